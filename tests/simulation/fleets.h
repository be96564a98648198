/* How often the timeline tells the truth about invented histories. */
#ifndef ANEFLEET_TESTS_SIMULATION_FLEETS_H
#define ANEFLEET_TESTS_SIMULATION_FLEETS_H

#include "tests/simulation/history.h"
#include "tests/simulation/noise.h"

/* Each is asked at the end of a history, unless it names a moment. */
typedef enum {
    /* Of fleets in which three machines ran the new release. */
    ASK_HEADLINE_RIGHT,
    /* At the moment that so many have. */
    ASK_RIGHT_AT_THIRD,
    ASK_RIGHT_AT_FOURTH,
    ASK_RIGHT_AT_FIFTH,
    ASK_RIGHT_OR_WARNED_AT_THIRD, /* `pending` has the truth, or the headline is disputed */
    ASK_RIGHT_AT_THIRD_AGREEING,  /* the third machine that reads the new release rightly */

    /* Of all fleets. An era is false if none of its releases is truly on its side. */
    ASK_FALSE_ERA,
    ASK_FALSE_OLDEST_ERA, /* with a true one after it */
    ASK_FALSE_ERA_WITH_QUORUM,
    ASK_FALSE_CHANGE, /* a confirmed change between releases that the truth does not have */

    /* Of fleets with that truth, in which three machines ran releases on both sides of it. */
    ASK_FIX_CONFIRMED,
    ASK_FIX_CONFIRMED_BY_JUST_THREE, /* and no more did */
    ASK_REGRESSION_CONFIRMED,

    ASK_COUNT,
} Question;

typedef struct {
    size_t yes, asked;
} Count;

enum { SIZE_BANDS = 4 };

/* The fewest machines of each band, and then one more than the most of the last. */
extern const uint32_t FLEET_SIZES[SIZE_BANDS + 1];

typedef struct {
    Count all, by_size[SIZE_BANDS], by_truth[TRUTH_COUNT];
} Answers;

typedef struct {
    Answers answers[ASK_COUNT];
    /* What the model came to: of machines, and of runs. */
    Count ran_once, ran_a_beta, wrong_votes;
} Fleets;

/* `one_off` is as for history_invent. */
Fleets fleets_judge(World *world, const Noise *noise, double one_off, size_t trials);

#endif
