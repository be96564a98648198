/* The options with which `time` and `energy` run other people's models. */
#ifndef ANEFLEET_AGENT_MEASURE_MODEL_OPTIONS_H
#define ANEFLEET_AGENT_MEASURE_MODEL_OPTIONS_H

#include "agent/measure/attempt.h"
#include "common/base/cli.h"

/* Entries for a command's table. */
#define OPTION_OF_FUNCTION                                                                         \
    {                                                                                              \
        "function", "NAME", "the function of each model to run"                                    \
    }
#define OPTION_OF_UNITS                                                                            \
    {                                                                                              \
        "units", "LIST", "run each model through Core ML on each of ane,gpu,cpu"                   \
    }

/* The positions of those two and of OPTION_OF_ROUTE. */
typedef struct {
    int function, units, route;
} ModelOptions;

/* Fills in an attempt on the operands, with the default protocol, and gives the size of all its
 * arms. Fails with `usage`, or as user_model_inspect does. */
MUST_CHECK bool model_options_read(const CliArgs *args, ModelOptions options, size_t max_arms,
                                   Attempt *attempt, uint64_t *bytes, Error *err);

#endif
