/* ANECompiler.framework's option serialiser, which turns a dictionary of options into flags. It may
 * crash or hang, so only a worker calls it. */
#ifndef ANEFLEET_AGENT_ANE_COMPILER_H
#define ANEFLEET_AGENT_ANE_COMPILER_H

#include "agent/darwin/runtime.h"

typedef struct {
    const char *key;
    bool is_number; /* else a boolean */
    int64_t value;
} CompilerOption;

extern const Library compiler_library;

enum { COMPILER_MAX_OPTIONS = 16 };

/* Appends the flags for at most COMPILER_MAX_OPTIONS options. */
MUST_CHECK bool compiler_serialise(const CompilerOption *options, size_t count, Buf *flags,
                                   Fault *fault);

#endif
