/* What each saved run said, in the order in which they were made. */
#ifndef ANEFLEET_AGENT_HOME_HISTORY_H
#define ANEFLEET_AGENT_HOME_HISTORY_H

#include "agent/home/saved_bundles.h"
#include "common/verdict/verdict.h"

typedef struct {
    SavedBundle item;
    Label unreadable; /* the error's code, or "", and only then: */
    int64_t started_s, saved_s;
    MacOS os;
    Label hw_model, preset, agent_version;
    bool simulated, scheduled;
    NotchClass notch_class; /* CLASS_UNKNOWN if it could not tell */
    double ratio;           /* and then NAN */
} PastRun;

typedef VEC(PastRun) History;

/* The oldest first. Free it with vec_free either way. */
MUST_CHECK bool history_read(const Home *home, History *history, Error *err);

/* Whether it was made on that model. Migration Assistant carries the home folder to a new Mac. */
bool history_is_of_model(const PastRun *past, const char *hw_model);

/* The newest run with a verdict that the same Mac made on an earlier macOS, or NULL. */
const PastRun *history_before_update(const History *history, const Run *run);

#endif
