/* The compiler probe: does Apple's ANE compiler have an option that splits a core's weight
 * transfer? The agent sends ten real option keys and five invented ones to the compiler's option
 * serialiser and records the text that comes back. It is judged here. */
#ifndef ANEFLEET_COMMON_VERDICT_COMPILER_FLAG_H
#define ANEFLEET_COMMON_VERDICT_COMPILER_FLAG_H

#include "common/base/buf.h"

typedef enum { ANEC_UNKNOWN, ANEC_NONE_FOUND, ANEC_FLAG_FOUND } AnecOutcome;

enum { ANEC_MAX_TEXT = 4096 };

/* `serialized` may be NULL. Text with no flag at all shows nothing, and is ANEC_UNKNOWN. */
AnecOutcome anec_outcome(const char *serialized);

/* Appends "added FLAG..; removed FLAG..", or nothing if both have the same flags. */
void anec_add_difference(Buf *out, const char *before, const char *after);

/* "unknown", "none_found" or "flag_found". */
const char *anec_outcome_name(AnecOutcome outcome);
AnecOutcome anec_outcome_named(const char *name);

#endif
