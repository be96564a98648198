/* `fix`: a copy of a Core ML model whose layers are split off the notch. */
#ifndef ANEFLEET_AGENT_FIX_FIX_H
#define ANEFLEET_AGENT_FIX_FIX_H

#include "agent/fix/plan.h"
#include "common/base/file.h"

/* A layer that was split, or that needed it and was left. Its texts are safe to print. */
typedef struct {
    const char *name, *file, *function, *operation;
    Weight weight; /* zeroed if it could not be read */
    Plan plan;
} FixedLayer;

/* Set the first three, and zero the rest. */
typedef struct {
    const char *input, *output; /* with no slash at the end */
    uint32_t forced;            /* see plan_layer */

    VEC(FixedLayer) layers;
    size_t split_count;
    uint64_t input_bytes, output_bytes;
    bool is_pipeline;
    uint32_t function_count;
    const char *best_function; /* the narrowest that has a split: there the gain shows best */
    uint32_t best_width;
    uint32_t unread_stages; /* of a pipeline, in the older format */
    FileNames texts;
} FixRun;

/* Writes the whole output or none of it. Fails with `not_found`, `bad_model`, or as draft_begin,
 * compile_package and rewrite_program do. Call fix_free either way. */
MUST_CHECK bool fix_run(FixRun *run, Error *err);
void fix_free(FixRun *run);

#endif
