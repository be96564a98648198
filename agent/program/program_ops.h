/* What differs between the private framework and Core ML. Only program*.c include this. */
#ifndef ANEFLEET_AGENT_PROGRAM_PROGRAM_OPS_H
#define ANEFLEET_AGENT_PROGRAM_PROGRAM_OPS_H

#include "agent/program/program.h"

struct ProgramOps {
    /* `close` purges, and may be called whether or not `open` was, or succeeded. */
    bool (*open)(Program *program, const char *folder, Fault *fault);
    void (*close)(Program *program);

    bool (*compile)(Program *program, Fault *fault); /* NULL if a load does that */
    bool (*load)(Program *program, Fault *fault);
    bool (*bind)(Program *program, Fault *fault);
    bool (*visit)(const Program *program, TensorSet set, TensorVisitor visitor, Fault *fault);
    bool (*evaluate)(Program *program, uint64_t *elapsed_ns, Fault *fault);
    bool (*unload)(Program *program, Fault *fault); /* also undoes `bind` */
    void (*describe)(const Program *program, JsonWriter *json);
};

extern const ProgramOps program_ane_ops;
extern const ProgramOps program_core_ml_ops;

/* For `describe`. It writes nothing of our own convolutions. */
void program_write_functions(const Program *program, const char *function, const cJSON *functions,
                             JsonWriter *json);

#endif
