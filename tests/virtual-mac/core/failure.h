/* The profile's `failures`: which call of the native path goes wrong, and how. */
#ifndef VIRTUAL_MAC_FAILURE_H
#define VIRTUAL_MAC_FAILURE_H

#include "tests/virtual-mac/base/support.h"

enum { SUBJECT_LIST_SIZE = 256 };

/* The route of a step that `package` and `coreml` share. It matches a filter for either. */
#define ROUTE_EITHER "either"

/* What a failure's filters are matched against. In the lists, each word is followed by a space. */
typedef struct {
    const char *route;
    const char *dialect;
    char operations[SUBJECT_LIST_SIZE];
    char shapes[SUBJECT_LIST_SIZE];
} FailureSubject;

typedef enum {
    EFFECT_NONE,
    EFFECT_ERROR,
    EFFECT_SILENT,
    EFFECT_EXCEPTION,
    EFFECT_UNTOUCHED,
    EFFECT_WRONG,
    EFFECT_HANG,
    EFFECT_SLEEP,
} Effect;

typedef struct {
    Effect effect;
    const cJSON *error; /* domain, code and text, where the profile gives them */
} Failure;

/* Adds a word to one of a subject's lists, unless it is there or the list is full. */
void failure_list_add(char list[SUBJECT_LIST_SIZE], const char *word);

/* What befalls this call. A hang or a sleep happens in here, and is never returned. Steps that are
 * given no model pass a NULL subject, and are matched against the model last loaded. */
Failure failure_at(const char *step, const FailureSubject *subject);

/* The same, but a hang is returned, for a step that hangs without holding up its caller. */
Failure failure_due(const char *step, const FailureSubject *subject);

void failure_note_loaded(const FailureSubject *subject);

__attribute__((noreturn)) void failure_hang(void);

#endif
