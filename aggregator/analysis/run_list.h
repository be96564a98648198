/* The runs that are held, as lists show them. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_RUN_LIST_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_RUN_LIST_H

#include "aggregator/analysis/filter.h"
#include "aggregator/analysis/run_status.h"

typedef VEC(const Input *) InputList;

/* Each may be NULL, for any. */
typedef struct {
    const Filter *only;
    const PublicKey *key;
    const char *agent;
    const Standing *standing;
    const Source *source;
} RunFilter;

/* Appends the bundles and profiler records that pass, but never a withdrawn one, and sorts them. */
MUST_CHECK bool run_list_build(InputList *list, const Fleet *fleet, const RunFilter *filter,
                               Error *err);

/* The newest first. A Mac's clock may be wrong, so a run dated long after all but one other machine
 * goes last, with those that have no date. */
void run_list_sort(InputList *list);

#endif
