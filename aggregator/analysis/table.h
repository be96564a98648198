/* The cross-chip table: a pure function of the fleet. Every list here is sorted by its content, so
 * the same inputs give the same table in any order. Pointers point into the Table. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_H

#include "aggregator/digest/experiment.h"
#include "aggregator/fleet/fleet.h"
#include "common/verdict/compiler_flag.h"
#include "common/verdict/pair.h"

/* Like findings, with one vote for each machine. */
typedef struct {
    const Platform *host;
    Source source;
    Experiment experiment;
    Figures figures; /* the medians of the votes; see Topic. The interval is that of the votes from
                        six machines up, the run's own for one run, and else none */
    double ratio_min, ratio_max; /* of the votes */
    double off_gbps, on_gbps;    /* for a pair */
    uint32_t machines, runs;
    bool hidden;              /* a 16-core pair, flat on every 32-core Mac: only compared */
    const char *credit;       /* for published figures, else NULL */
    const uint32_t *findings; /* in Fleet.findings, each machine's together */
    uint32_t finding_count;
} Row;

/* What one source says of a chip. With none, `source` is SOURCE_NONE and the rest NAN or 0. */
typedef struct {
    Source source;
    uint32_t machines;
    double ratio, ratio_min, ratio_max;
    double off_gbps, on_gbps; /* of the machines' worst pairs; may be NAN */
    const char *os_version;   /* if every vote is from one known version, else NULL */
} Verdict;

typedef struct {
    const char *chip;
    uint32_t ane_cores;
    const char *os_version; /* NULL in Table.chips, and "" in Table.unversioned */
    Verdict verdict;
    bool disputed;
    Verdict other; /* the figure that disputes it */
} Headline;

/* What happened on one chip and one macOS build. */
typedef struct {
    const Platform *host;
    Verdict verdict; /* of its version */
    uint32_t runs, failed_runs;
    uint32_t anec_machines[COMPILER_FLAG_FOUND + 1]; /* by outcome */
    CompilerFlag anec;     /* what most of the machines that could tell found */
    const char *anec_text; /* the options as most of those serialised them, or NULL */
} Build;

typedef struct {
    const Input *input;
    const char *reason, *detail;
} InputNote;

typedef VEC(InputNote) InputNotes;

typedef VEC(Headline) Headlines;

typedef struct {
    Fleet fleet;
    Headlines chips;           /* every chip with a run, with or without a verdict */
    Headlines versions;        /* by chip, then by macOS version */
    Headlines unversioned;     /* by chip: of the results that name no macOS */
    VEC(Row) rows;             /* by chip, topic, experiment, OS and source */
    VEC(Build) builds;         /* by chip, then by OS */
    VEC(const char *) credits; /* of the published rows, each once */
    InputNotes set_aside;
    InputNotes notes;       /* on inputs that are used */
    uint32_t *row_findings; /* what Row.findings points into */
} Table;

void table_free(Table *table);

/* In Table.versions, or for "" in Table.unversioned. NULL if it is not there. */
const Headline *table_find_version(const Table *table, const char *chip, const char *os_version);

#endif
