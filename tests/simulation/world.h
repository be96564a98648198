/* Invented runs, put through the product's own decoder, verdicts, store and analysis. Only the
 * signature is left out. Any failure ends the program. */
#ifndef ANEFLEET_TESTS_SIMULATION_WORLD_H
#define ANEFLEET_TESTS_SIMULATION_WORLD_H

#include "aggregator/analysis/table.h"
#include "common/base/rng.h"
#include "common/verdict/pair.h"

enum { MOST_ROUNDS = 12, MOST_CALLS = 12 };

/* The stock pair's samples: the control's, then the probe's. */
typedef struct {
    size_t rounds, calls;
    double ns[2][MOST_ROUNDS][MOST_CALLS];
} Samples;

/* What the product makes of one run. */
typedef struct {
    Estimate ratio;
    bool is_kept, is_noisy, is_affected;
} Judgement;

typedef struct {
    Rng rng;
    Store *store;
    Moderation log;
    Table table;
} World;

void world_require(bool ok, const Error *err);
double world_normal(Rng *rng);

/* Zeroes, for the caller to free. */
double *world_numbers(size_t count);

/* Of a name such as "27.0" or "26.3/25D125", as a run's `os_name` is. */
MacOS world_macos(const char *name);

Judgement world_judge(const Samples *samples);

/* Each trial begins with an empty store. */
void world_begin(World *world);
void world_end(World *world);

void world_add_run(World *world, uint32_t machine, uint32_t chip, const char *os_name,
                   const Samples *samples);
void world_review(World *world, uint32_t machine);
const Table *world_table(World *world);

#endif
