/* Did a macOS update change anything? docs/compare.md gives the rules and their error rates. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_H

#include "aggregator/analysis/table.h"
#include "aggregator/digest/experiment.h"

#define COMPARE_MARGIN 0.08       /* a smaller move is no move */
#define COMPARE_RERUN_CHANCE 0.02 /* assumed: that a plain rerun crosses the margin one way */
#define COMPARE_ALPHA 0.05
#define COMPARE_STEADY_SHARE 0.75 /* of the machines, to confirm that nothing changed */

typedef enum {
    CHANGE_FIXED,
    CHANGE_IMPROVED,
    CHANGE_CONTROL_SLOWER,
    CHANGE_REGRESSED,
    CHANGE_SHIFTED,
    CHANGE_UNCHANGED,
} Change;

typedef enum { EVIDENCE_UNPAIRED, EVIDENCE_UNCONFIRMED, EVIDENCE_CONFIRMED } Evidence;

/* One end of a cell: the medians of the paired machines, or lacking any, of all. */
typedef struct {
    char name[32]; /* "27.2.1", "26B131" or "27.2.1/26B131" */
    MacOS os;      /* what the name stands for; "" matches any */
    double off_ns, on_ns, ratio, floor_ns;
    uint32_t machines; /* all that ran it */
} Side;

typedef struct {
    const char *chip;
    uint32_t ane_cores;
    Experiment experiment;
    Source source;
    Side from, to;
    Change change;
    Evidence evidence;
    uint32_t paired, agreeing;
    uint32_t more_needed; /* agreeing machines that would confirm it; 0 once it is */
    double p_value;       /* of the vote test; 1 where that does not apply */
} Cell;

/* How far the ratio moves between one machine's consecutive runs on one build, as shares. */
typedef struct {
    uint32_t reruns;
    double median, p95;
    double over_margin; /* the share of reruns that moved further than COMPARE_MARGIN */
} RerunSpread;

typedef struct {
    VEC(Cell) cells; /* by chip, experiment, kind of source, and OS */
    RerunSpread spread;
} Comparison;

/* Zero asks for each chip's consecutive versions. */
typedef struct {
    bool chosen; /* only from `from` to `to`, each from macos_parse */
    MacOS from, to;
    bool by_build; /* else: consecutive builds */
} CompareRequest;

/* The comparison points into the table. Call compare_free either way. */
MUST_CHECK bool compare_build(Comparison *comparison, const Table *table,
                              const CompareRequest *request, Error *err);
void compare_free(Comparison *comparison);

/* False if `from` and `to` name the same macOS, however each is written. */
bool compare_has_two_ends(const CompareRequest *request);

/* Whether the row is of that macOS, in which "" matches any version or build. */
bool compare_is_on(const Row *row, const MacOS *os);

const char *change_name(Change change);
const char *evidence_name(Evidence evidence);

/* A clause for people, in lower case. */
const char *change_text(Change change);

#endif
