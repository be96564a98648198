/* How long a model takes: the profile's `timing`, applied. docs/virtual-mac.md has the model. */
#ifndef VIRTUAL_MAC_TIMING_H
#define VIRTUAL_MAC_TIMING_H

#include "tests/virtual-mac/base/names.h"
#include "tests/virtual-mac/mil/mil.h"

/* The weights that one evaluation of a function streams, and how long it takes to stream and use
 * them, without noise. */
typedef struct {
    Unit unit;
    double bytes;
    double duration_ns;
} Stream;

Stream timing_stream(const MilFunction *function, Unit unit);

/* What stands between the program and the engine. Each adds its own time to a call. */
typedef enum { CALLER_CLIENT, CALLER_IN_MEMORY, CALLER_CORE_ML, CALLERS } Caller;

/* The factor by which a program, once loaded, runs fast or slow until it is unloaded. */
double timing_load_factor(void);

/* Takes the time of one evaluation that was called at `started_ns`, and returns that time. */
uint64_t timing_evaluate(uint64_t started_ns, Stream stream, double load_factor, Caller caller);

/* Takes the time that the profile gives under a name such as "compile_ms". */
void timing_take(const char *name);

#endif
