/* One chip's votes on one pair, laid out by machine and by macOS. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_SERIES_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_SERIES_H

#include "aggregator/analysis/tally/votes.h"
#include "aggregator/analysis/timeline/timeline.h"

#define NO_COLUMN UINT32_MAX

/* Zero asks for the timeline's own cells. */
typedef struct {
    bool chosen; /* only from `from` to `to`, each from macos_parse, in either order */
    MacOS from, to;
    bool by_build; /* else: each build against those before it */
} CompareRequest;

/* A step, a build, or one of the two chosen ends. */
typedef struct {
    MacOS os;
    const Step *step;      /* only in the timeline's own series */
    bool apart;            /* no later column is held against it */
    uint32_t previous;     /* the nearest earlier one that is not apart, or NO_COLUMN */
    uint32_t first, count; /* in Series.by_column; there is at least one */
} Column;

/* A machine's runs by one method, on the newest build of a column that it ran. */
typedef struct {
    const Row *row;
    uint32_t machine, column;
    uint32_t method; /* the same number for the same route, dialect, protocol and scheduling */
    uint32_t input;  /* its first run */
    double off_ns, on_ns, ratio, floor_ns;
} SeriesVote;

/* Zero it first. It can be loaded again and again, which reuses its memory. */
typedef struct {
    VEC(Column) columns;
    VEC(SeriesVote) votes; /* by machine, column and method */
    Grouping by_column;    /* its items are positions in `votes` */
    VEC(SeriesVote) unsorted;
    Tally tally;
} Series;

/* `rows` are all those of one pair on the timeline's chip. Published figures are never compared. */
MUST_CHECK bool series_load(Series *series, const Fleet *fleet, const Timeline *timeline,
                            const Row *rows, size_t count, const CompareRequest *request,
                            Error *err);
void series_free(Series *series);

/* `index` is below the column's count. */
const SeriesVote *series_vote(const Series *series, uint32_t column, uint32_t index);

/* The same machine's vote just before, or just after, or NULL. */
const SeriesVote *series_before(const Series *series, const SeriesVote *vote);
const SeriesVote *series_after(const Series *series, const SeriesVote *vote);

#endif
