/* What one run says to the person who made it. The other files here only print this. */
#ifndef ANEFLEET_AGENT_REPORT_FINDINGS_H
#define ANEFLEET_AGENT_REPORT_FINDINGS_H

#include "agent/report/energy.h"
#include "common/base/buf.h"
#include "common/verdict/compiler_flag.h"
#include "common/verdict/fix.h"
#include "common/verdict/sweep.h"

typedef enum { ANSWER_UNKNOWN, ANSWER_NOT_AFFECTED, ANSWER_AFFECTED } Answer;

/* An arm that the compiler would not take. */
typedef struct {
    const Scan *scan;
    const char *role;
    Shape shape;
    Failure failure;
} Refusal;

/* It points into the run, which must outlive it. */
typedef struct {
    const Run *run;
    Pairs pairs;
    Fixes fixes;
    VEC(Sweep) sweeps;
    VEC(Refusal) refusals;
    Joules joules;

    Answer answer;
    const Pair *deciding; /* NULL when the answer is unknown */
    Error why_unknown;    /* set only then */
    Error failure; /* the first failed step, wrong output or rejected energy record, if any */

    const cJSON *anec; /* the compiler probe's record; NULL if it did not run */
    CompilerFlag compiler_flag_outcome;
} Findings;

/* Call findings_free either way. */
MUST_CHECK bool findings_make(Findings *findings, const Run *run, Error *err);
void findings_free(Findings *findings);

/* Whether the scan failed or any of its outputs was wrong. If so, `why` says how. */
bool findings_scan_failed(const Scan *scan, Error *why);

/* Puts a failure into words: the step, the message, and the domain and code if there are any. */
void findings_explain(const Failure *failure, Error *why);

#endif
