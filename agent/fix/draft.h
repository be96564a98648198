/* Making a new folder appear whole or not at all. It is written inside a hidden one beside its
 * place, and then renamed. What a killed run leaves there, the next one clears away. */
#ifndef ANEFLEET_AGENT_FIX_DRAFT_H
#define ANEFLEET_AGENT_FIX_DRAFT_H

#include "common/base/file.h"

typedef struct {
    const char *place;
    Path hidden;
    Path result, scratch; /* in that; neither exists at first */
    FolderLock lock;
} Draft;

/* Waits for any other run that has the same place. Fails with `exists`, `unwritable`, or `usage` if
 * the place is inside `input`. Call draft_end either way. */
MUST_CHECK bool draft_begin(Draft *draft, const char *place, const char *input, Error *err);

/* Moves `result` to its place. */
MUST_CHECK bool draft_commit(const Draft *draft, Error *err);

void draft_end(Draft *draft);

#endif
