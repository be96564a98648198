#include "aggregator/analysis/tally/votes.h"

enum { FETCH_BATCH = 32 };

/* A run may hold one pair in several scans. A bundle's findings lie together, and the files of a
 * profiler run are one run. */
static uint32_t count_runs(const Fleet *fleet, const Member *members, size_t count)
{
    const Finding *findings = fleet->findings.items;
    uint32_t runs = 1;

    for (size_t i = 1; i < count; i++) {
        const uint32_t input = findings[members[i].item].input;
        runs += input != findings[members[i - 1].item].input &&
                fleet->inputs.items[input].type == INPUT_BUNDLE;
    }
    return runs;
}

static uint32_t first_run(const Fleet *fleet, const Member *members, size_t count)
{
    const Input *inputs = fleet->inputs.items;
    uint32_t first = fleet->findings.items[members[0].item].input;

    for (size_t i = 1; i < count; i++) {
        const uint32_t input = fleet->findings.items[members[i].item].input;
        int order = ORDER_OF(inputs[input].started_s, inputs[first].started_s);

        if (THEN_BY(order, id_compare(&inputs[input].id, &inputs[first].id)) < 0)
            first = input;
    }
    return first;
}

/* Takes the column's ratios. Returns false if they are split. */
static bool take_ratio(Vote *vote, Medians *column)
{
    vote->figures = FIGURES_UNKNOWN;
    vote->figures.ratio = vote->row->experiment.topic == TOPIC_PAIR
                              ? sides_median(column, &vote->split)
                              : median_take(column);
    return isnan(vote->split.low);
}

static Vote vote_of(Medians *column, const Fleet *fleet, const Row *row, const Member *members,
                    size_t count)
{
    const Finding *findings = fleet->findings.items, *first = &findings[members[0].item];
    const Input *inputs = fleet->inputs.items;
    Vote vote = {.machine = members[0].major,
                 .runs = count_runs(fleet, members, count),
                 .input = first_run(fleet, members, count),
                 .row = row,
                 .figures = first->figures,
                 .split = NO_SPLIT,
                 .floor_ns = inputs[first->input].floor_ns};

    if (count == 1)
        return vote;
    for (size_t i = 0; i < count; i++)
        median_add(column, findings[members[i].item].figures.ratio);
    if (!take_ratio(&vote, column))
        return vote;
    MEDIAN_OF(vote.figures.off, column, count, findings[members[i].item].figures.off);
    MEDIAN_OF(vote.figures.on, column, count, findings[members[i].item].figures.on);
    MEDIAN_OF(vote.floor_ns, column, count, inputs[findings[members[i].item].input].floor_ns);
    return vote;
}

/* A row's findings and inputs lie all over the fleet, so ask memory for many at once. GCC drops a
 * call that only prefetches, unless it is inlined. */
__attribute__((always_inline)) static inline void
fetch_ahead(const Fleet *fleet, const uint32_t *findings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&fleet->findings.items[findings[i]].figures);
        __builtin_prefetch(&fleet->findings.items[findings[i]].say);
    }
    for (size_t i = 0; i < count; i++) {
        const Input *input = &fleet->inputs.items[fleet->findings.items[findings[i]].input];

        __builtin_prefetch(&input->started_s);
        __builtin_prefetch(&input->type);
    }
}

bool tally_rows(Tally *tally, const Fleet *fleet, const Row *const *rows, size_t count, Error *err)
{
    Grouping *by_machine = &tally->by_machine;

    tally->votes.count = by_machine->count = 0;
    for (uint32_t r = 0; r < count; r++) {
        for (size_t i = 0; i < rows[r]->finding_count; i++) {
            if (i % FETCH_BATCH == 0)
                fetch_ahead(fleet, rows[r]->findings + i,
                            MIN_OF(rows[r]->finding_count - i, FETCH_BATCH));
            const uint32_t finding = rows[r]->findings[i];
            const Input *input = &fleet->inputs.items[fleet->findings.items[finding].input];
            if (tally->lattice_only && fleet->findings.items[finding].say == SAY_NONE)
                continue;
            if (!grouping_add(by_machine, input->machine, r, finding, err))
                return false;
        }
    }
    if (!grouping_sort(by_machine, err))
        return false;
    for (size_t start = 0, end; start < by_machine->count; start = end) {
        Vote *vote = vec_push(&tally->votes);
        if (!vote)
            return error_no_memory(err);
        end = grouping_major_end(by_machine, start);
        *vote = vote_of(&tally->column, fleet, rows[by_machine->items[start].minor],
                        by_machine->items + start, end - start);
    }
    return !tally->column.failed || error_no_memory(err);
}

bool tally_median(Tally *tally, Vote *median, Error *err)
{
    const Vote *votes = tally->votes.items;
    const size_t count = tally->votes.count;
    Medians *column = &tally->column;

    if (count == 1) {
        *median = votes[0];
        return true;
    }
    *median = (Vote){.row = votes[0].row, .split = NO_SPLIT, .floor_ns = NAN};
    for (size_t i = 0; i < count; i++) {
        median->runs += votes[i].runs;
        median_add(column, votes[i].figures.ratio);
    }
    const Estimate ratio = stats_estimate(column->values.items, column->values.count);
    if (take_ratio(median, column)) {
        median->figures.low = (float)ratio.low;
        median->figures.high = (float)ratio.high;
        MEDIAN_OF(median->figures.off, column, count, votes[i].figures.off);
        MEDIAN_OF(median->figures.on, column, count, votes[i].figures.on);
    }
    for (size_t i = 0; isnan(ratio.value) && i < count; i++)
        median->split = (Middle){fmin(median->split.low, votes[i].split.low),
                                 fmax(median->split.high, votes[i].split.high)};
    return !column->failed || error_no_memory(err);
}

void tally_free(Tally *tally)
{
    vec_free(&tally->votes);
    vec_free(&tally->column.values);
    vec_free(&tally->by_machine);
}
