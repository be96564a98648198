/* The compiler probe: does Apple's ANE compiler have an option that splits a core's weight
 * transfer? The agent sends ten real option keys and five invented ones to the compiler's option
 * serialiser and records the text that comes back. It is judged here. */
#ifndef ANEFLEET_COMMON_VERDICT_COMPILER_FLAG_H
#define ANEFLEET_COMMON_VERDICT_COMPILER_FLAG_H

#include "common/base/buf.h"

typedef enum { COMPILER_FLAG_UNKNOWN, COMPILER_FLAG_NONE_FOUND, COMPILER_FLAG_FOUND } CompilerFlag;

enum { COMPILER_FLAG_MAX_TEXT = 4096 };

/* `serialized` may be NULL. Text with no flag shows nothing, and is COMPILER_FLAG_UNKNOWN. */
CompilerFlag compiler_flag_outcome(const char *serialized);

/* Appends "added FLAG..; removed FLAG..", or nothing if both have the same flags. */
void compiler_flag_add_difference(Buf *out, const char *before, const char *after);

/* "unknown", "none_found" or "flag_found". */
const char *compiler_flag_name(CompilerFlag outcome);
CompilerFlag compiler_flag_named(const char *name);

#endif
