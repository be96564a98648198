#include "aggregator/analysis/votes.h"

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

static Vote vote_of(Medians *column, const Fleet *fleet, const Member *members, size_t count)
{
    const Finding *findings = fleet->findings.items, *first = &findings[members[0].item];
    const Input *inputs = fleet->inputs.items;
    Vote vote = {.machine = members[0].major,
                 .runs = count_runs(fleet, members, count),
                 .figures = first->figures,
                 .floor_ns = inputs[first->input].floor_ns};

    if (count == 1)
        return vote;
    vote.figures.low = vote.figures.high = NAN;
    MEDIAN_OF(vote.figures.off, column, count, findings[members[i].item].figures.off);
    MEDIAN_OF(vote.figures.on, column, count, findings[members[i].item].figures.on);
    MEDIAN_OF(vote.figures.ratio, column, count, findings[members[i].item].figures.ratio);
    MEDIAN_OF(vote.floor_ns, column, count, inputs[findings[members[i].item].input].floor_ns);
    return vote;
}

bool tally_rows(Tally *tally, const Fleet *fleet, const Row *const *rows, size_t count, Error *err)
{
    Grouping *by_machine = &tally->by_machine;

    tally->votes.count = by_machine->count = 0;
    for (uint32_t r = 0; r < count; r++) {
        for (size_t i = 0; i < rows[r]->finding_count; i++) {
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
        *vote = vote_of(&tally->column, fleet, by_machine->items + start, end - start);
        vote->row = rows[by_machine->items[start].minor];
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
    *median = (Vote){0};
    for (size_t i = 0; i < count; i++) {
        median->runs += votes[i].runs;
        median_add(column, votes[i].figures.ratio);
    }
    const Estimate ratio = stats_estimate(column->values.items, column->values.count);
    column->values.count = 0;
    median->figures =
        (Figures){.ratio = ratio.value, .low = (float)ratio.low, .high = (float)ratio.high};
    MEDIAN_OF(median->figures.off, column, count, votes[i].figures.off);
    MEDIAN_OF(median->figures.on, column, count, votes[i].figures.on);
    MEDIAN_OF(median->floor_ns, column, count, votes[i].floor_ns);
    return !column->failed || error_no_memory(err);
}

void tally_free(Tally *tally)
{
    vec_free(&tally->votes);
    vec_free(&tally->column.values);
    vec_free(&tally->by_machine);
}
