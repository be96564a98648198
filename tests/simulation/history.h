/* An invented history of one chip: what each macOS truly does, and who ran what on which day.
 * docs/error-rates.md describes the model. It knows nothing of the rules that judge it. */
#ifndef ANEFLEET_TESTS_SIMULATION_HISTORY_H
#define ANEFLEET_TESTS_SIMULATION_HISTORY_H

#include "tests/simulation/world.h"

enum { FEWEST_MACHINES = 6, MOST_MACHINES = 200, RELEASES = 6 };

typedef enum { TRUTH_FIX, TRUTH_REGRESSION, TRUTH_NO_CHANGE, TRUTH_COUNT } Truth;

typedef struct {
    double day;
    uint32_t machine;
    const char *os_name;
    uint32_t release; /* from 0; of a beta, the release that it leads to */
    bool is_beta;
    bool is_affected; /* what it reads, which may be wrong */
} HistoryRun;

typedef struct {
    Truth truth;
    uint32_t machines;
    uint32_t new_release; /* the one that brings the change, if there is one */
    bool was_affected;    /* before that */
    VEC(HistoryRun) runs; /* in order of day */
} History;

/* A share `one_off` of the machines run once and never again. The others come back after updates.
 */
History history_invent(Rng *rng, double one_off);
void history_free(History *history);

/* The truth about a release. */
bool history_is_affected(const History *history, uint32_t release);

/* The number of the release with that version, which must be one of the history's. */
uint32_t history_release_of(const MacOS *os);

#endif
