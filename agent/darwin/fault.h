/* A step of the native path that failed, in the form that a bundle records.
 *
 * Unlike an Error, a Fault is published: its text is printable and holds no path. */
#ifndef ANEFLEET_AGENT_DARWIN_FAULT_H
#define ANEFLEET_AGENT_DARWIN_FAULT_H

#include "common/base/json_writer.h"

typedef struct {
    char step[16];   /* "compile", "load" and so on; empty if nothing has failed */
    char domain[96]; /* an NSError's, or one of ours below */
    int64_t code;    /* an NSError's code or a signal's number; 0 if there is none */
    char text[1000];
} Fault;

#define FAULT_OURS "anefleet"
#define FAULT_CRASH "anefleet.crash"
#define FAULT_HANG "anefleet.hang"
#define FAULT_INTERRUPTED "anefleet.interrupted"

void fault_record(Fault *fault, const char *step, const char *domain, int64_t code,
                  const char *text);

/* fault_record, in the domain FAULT_OURS. */
void fault_format(Fault *fault, const char *step, const char *format, ...) PRINTF_LIKE(3);

/* These give false, as error_set does. */
#define fault_set(...) (fault_format(__VA_ARGS__), error_result())
#define fault_from_error(fault, step, err) fault_set(fault, step, "%s", (err)->message)
#define fault_no_memory(fault, step) fault_set(fault, step, "there is not enough memory")

static inline bool fault_is_set(const Fault *fault)
{
    return fault->step[0] != '\0';
}

/* As an object of step, domain, code and text, and back. NULL reads as no fault. */
void fault_write(const Fault *fault, JsonWriter *json, const char *name);
void fault_read(Fault *fault, const cJSON *object);

#endif
