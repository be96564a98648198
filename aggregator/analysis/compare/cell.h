/* A cell: what one update did to one pair on one chip. docs/compare.md has the rules. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_CELL_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_CELL_H

#include "aggregator/analysis/timeline/timeline.h"

/* Between unlike runs, and of a control's time, it takes this factor to mean anything. */
#define CELL_WIDE_FACTOR 1.5

typedef enum {
    CHANGE_FIXED,
    CHANGE_IMPROVED,
    CHANGE_CONTROL_SLOWER,
    CHANGE_REGRESSED,
    CHANGE_SHIFTED,
    CHANGE_UNCHANGED,
} Change;

typedef enum { EVIDENCE_UNPAIRED, EVIDENCE_UNCONFIRMED, EVIDENCE_CONFIRMED } Evidence;

/* One end of a cell: the medians of the paired machines, or if the cell is unpaired, of all. */
typedef struct {
    Label name; /* for programs: "27.2.1", "27.3 beta 26C5047e", "26B131" or "27.2.1/26B131" */
    MacOS os;   /* what the name stands for; see macos_matches */
    double off_ns, on_ns, ratio, floor_ns;
    uint32_t machines; /* all that ran it */
} Side;

typedef struct Cell {
    const char *chip;
    uint32_t ane_cores;
    Experiment experiment; /* with the method of most of the later side */
    Source source;
    Side from, to;
    Change change;
    Evidence evidence;
    uint32_t paired, agreeing;
    uint32_t more_needed; /* agreeing machines that would confirm it; 0 if it is, or none would */
    uint32_t waiting;     /* machines of the earlier side that have run nothing since */
    bool like_for_like;
    bool beta;       /* either end is one */
    bool drift;      /* the times moved no further than a Mac's do by themselves */
    int64_t dated_s; /* when the middle one of the agreeing machines ran the later side */

    /* Only of the timeline's own cells. */
    const Step *step; /* of `to` */
    bool begins;      /* it lies between two stretches */
    uint32_t repeats; /* earlier confirmed cells of this pair with this change, betas apart */
} Cell;

typedef VEC(Cell) Cells;

bool cell_is_of_lattice(const Cell *cell);

/* A confirmed change. */
bool cell_is_news(const Cell *cell);

/* `regressed`, `control_slower`, or `shifted` with a slower control. */
bool cell_is_slowdown(const Cell *cell);

/* That of an old beta. It is kept only for the feed, and only if the release bore it out. */
bool cell_is_retired(const Cell *cell);

const char *change_name(Change change);
const char *evidence_name(Evidence evidence);

/* A clause for people, in lower case. */
const char *change_text(Change change);

#endif
