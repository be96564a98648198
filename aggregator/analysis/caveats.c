#include "aggregator/analysis/caveats.h"

#include "aggregator/analysis/compare/cell.h"
#include "common/verdict/verdict.h"

static bool is_of_headline(const Timeline *timeline, const Row *row, const Step *step)
{
    const Verdict *verdict = &timeline->headline.verdict;

    if (row->source == SOURCE_PUBLISHED || step->place == PLACE_NOT_RECORDED)
        return !sides_opposed(timeline->outside[row->source].ratio, verdict->ratio);
    if (timeline->rule == RULE_BETA)
        return step == timeline_step(timeline, verdict->os);
    return step->place == PLACE_ERA && timeline->rule != RULE_NO_QUORUM &&
           step->stretch + 1 >= timeline->era_count;
}

/* A slow chip with 32 cores is flat on some pairs of its lattice. */
static bool is_outvoted(const Timeline *timeline, const Row *row)
{
    const Verdict *verdict = &timeline->headline.verdict;
    const double ratio = row->figures.ratio;

    return row_lattice_index(row) >= 0 &&
           (verdict_is_split(verdict) ||
            (sides_opposed(ratio, verdict->ratio) &&
             (verdict_is_affected(ratio) || row->host->ane_cores < LATTICE_DUAL_CORES)));
}

/* Makes it the headline's `elsewhere`, if it can be and is the worst so far. */
static void offer(Headline *headline, const Row *row)
{
    const Experiment *experiment = &row->experiment;

    if (!verdict_is_flat(&headline->verdict) || experiment->topic != TOPIC_PAIR ||
        experiment->on.kind != KIND_FP16 || row_lattice_index(row) >= 0 ||
        !verdict_is_affected(row->figures.ratio) ||
        (!row->quorum && row->source != headline->verdict.source))
        return;
    headline->caveat = CAVEAT_ELSEWHERE;
    if (!headline->elsewhere || row->figures.ratio > headline->elsewhere->figures.ratio)
        headline->elsewhere = row;
}

/* A pair outside the lattice may be mended within an era. Its slow rows are then history. */
static void judge_pair(Timeline *timeline, Row *rows, size_t count)
{
    const Row *mended = NULL;

    for (Row *row = rows; row < rows + count; row++) {
        Step *step = timeline_step(timeline, &row->host->os);

        offer(&step->headline, row);
        row->current = is_of_headline(timeline, row, step) && !is_outvoted(timeline, row);
        if (row->current && row->quorum && !verdict_is_affected(row->figures.ratio) &&
            (!mended || macos_compare(&row->host->os, &mended->host->os) > 0))
            mended = row;
    }
    for (Row *row = rows; row < rows + count; row++) {
        if (mended && row_lattice_index(row) < 0 &&
            sides_opposed(row->figures.ratio, mended->figures.ratio) &&
            macos_compare(&row->host->os, &mended->host->os) < 0)
            row->current = false;
        if (row->current)
            offer(&timeline->headline, row);
    }
}

/* Between two stretches there is no cell if they share no pair, or if no machine ran both and one
 * is split on it. Their own speeds must tell then. */
static bool began_with_slower_control(const Timeline *timeline, size_t index)
{
    const Stretch *stretch = &timeline->stretches.items[index];

    if (stretch->cell || index == 0)
        return stretch->cell && stretch->cell->change == CHANGE_CONTROL_SLOWER;
    const Verdict *before = &stretch[-1].verdict, *after = &stretch->verdict;
    return before->off_gbps > after->off_gbps * CELL_WIDE_FACTOR &&
           after->on_gbps <= before->on_gbps * CELL_WIDE_FACTOR;
}

/* A later release of the era may give the control its speed back. */
static bool is_still_slow(const Timeline *timeline, size_t index, const Verdict *now)
{
    return began_with_slower_control(timeline, index) &&
           !(now->off_gbps >=
             timeline->stretches.items[index - 1].verdict.off_gbps * (1 - SIDES_MARGIN));
}

static void mark_all_slow(Headline *headline)
{
    if (verdict_is_flat(&headline->verdict))
        headline->caveat = CAVEAT_ALL_SLOW;
}

void caveats_find(Timeline *timeline)
{
    for (size_t start = 0, end; start < timeline->row_count; start = end) {
        end = rows_pair_end(timeline->rows, start, timeline->row_count);
        judge_pair(timeline, timeline->rows + start, end - start);
    }
    for (Step *step = timeline->steps; step < timeline->steps + timeline->step_count; step++)
        if (step_is_in_timeline(step) && timeline->stretches.count > 0 &&
            is_still_slow(timeline, step->stretch, &step->headline.verdict))
            mark_all_slow(&step->headline);
    for (const Cell *cell = timeline->cells; cell < timeline->cells + timeline->cell_count; cell++)
        if (!step_is_in_timeline(cell->step) && cell_is_of_lattice(cell) &&
            verdict_is_affected(cell->from.ratio) && cell->change == CHANGE_CONTROL_SLOWER)
            mark_all_slow(&timeline_step(timeline, &cell->step->os)->headline);
    if ((timeline->rule == RULE_RELEASE || timeline->rule == RULE_ERA) &&
        is_still_slow(timeline, timeline->era_count - 1, &timeline->headline.verdict))
        mark_all_slow(&timeline->headline);
}
