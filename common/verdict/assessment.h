/* What one run says: the only judgement of a run. The agent's screens, the digest and the run's
 * page all print this. What depends on other runs, such as copies and rulings, is the aggregator's.
 *
 * Each reason is an Error whose message is a clause in lower case. */
#ifndef ANEFLEET_COMMON_VERDICT_ASSESSMENT_H
#define ANEFLEET_COMMON_VERDICT_ASSESSMENT_H

#include "common/verdict/compiler_flag.h"
#include "common/verdict/energy.h"
#include "common/verdict/fix.h"
#include "common/verdict/sweep.h"

enum {
    /* A build's release date may be a little late in the table, and developers get builds early. */
    ASSESSMENT_DAYS_BEFORE_BUILD = 30,
    /* Pairs, fixes, sweep points and so on. Each can be a row of the table, and a few KiB of bundle
     * can hold over ten thousand. The built-in presets give under 100. */
    ASSESSMENT_MAX_FINDINGS = 512,
};

/* It points into the run, which must outlive it. */
typedef struct {
    const Run *run;
    Pairs pairs;
    Fixes fixes;
    VEC(Sweep) sweeps;
    Energy energy;          /* no arms unless the run has a record, and that is sound */
    Error energy_rejection; /* no code unless it was rejected */
    CompilerFlag compiler_flag;
    size_t finding_count;

    const Pair *deciding; /* the worst that votes. NULL if the run cannot tell, and then: */
    Error why_unknown;
    bool set_aside; /* as a whole, for that reason. No pair or fix is then without an objection */

    Error failure; /* the first failed step, wrong output or rejected energy record, if any */
} Assessment;

/* Fails only for lack of memory. Call assessment_free either way. */
MUST_CHECK bool assessment_make(Assessment *assessment, const Run *run, Error *err);
void assessment_free(Assessment *assessment);

/* Whether the scan should have given a pair, and gave none. */
bool assessment_lacks_pair(const Assessment *assessment, const Scan *scan);

/* Whether the scan failed or any of its outputs was wrong. If so, `why` says how. */
bool assessment_scan_failed(const Scan *scan, Error *why);

/* Puts a failure into words: the step, the message, and the domain and code if there are any. */
void assessment_explain(const Failure *failure, Error *why);

/* The same without the step. */
void assessment_quote(const Failure *failure, Error *why);

/* What the Mac's owner can do about a run that went wrong. The other reasons either say that
 * themselves, or leave nothing to be done. */
typedef enum { REMEDY_NONE, REMEDY_RUN_AGAIN, REMEDY_REPORT } Remedy;

Remedy assessment_remedy(const Assessment *assessment);

#endif
