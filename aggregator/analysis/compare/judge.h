/* What to call a change, and how far to believe it. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_JUDGE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_JUDGE_H

#include "aggregator/analysis/compare/cell.h"
#include "aggregator/analysis/compare/series.h"

/* One machine before and after. */
typedef struct {
    const SeriesVote *from, *to;
} Match;

typedef VEC(Match) Matches;
typedef VEC(const SeriesVote *) VoteList;

/* What some machines' votes come to. */
typedef struct {
    Side side;             /* without its name */
    const SeriesVote *any; /* one with the middle method, which is the majority's if there is one */
    Source source;         /* open, unless all have another */
    bool split;            /* then the figures are those of the affected half */
} Summary;

/* `votes` is not empty. */
Summary judge_summary(const VoteList *votes, Medians *column);

/* Scratch room. Zero is empty, and running out of memory sticks in `column.failed`. */
typedef struct {
    VoteList list;
    Medians column;
} Judge;

/* Fills the cell's figures, change and evidence from the machines that ran both sides, or from the
 * whole of each side where those are too few. Returns false if there is nothing to say. */
bool judge_cell(Judge *judge, Cell *cell, const Fleet *fleet, Matches *matches, const Summary *from,
                const Summary *to);

void judge_free(Judge *judge);

#endif
