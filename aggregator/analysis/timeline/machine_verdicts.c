#include "aggregator/analysis/timeline/machine_verdicts.h"

#include "aggregator/analysis/tally/votes.h"
#include "common/verdict/verdict.h"

/* Times through Core ML are never pooled with the others. */
static int compare_places(const Row *a, const Row *b)
{
    int order = platform_compare(a->host, b->host);

    THEN_BY(order, ORDER_OF(a->source, b->source));
    return THEN_BY(order, ORDER_OF(experiment_is_core_ml(&a->experiment),
                                   experiment_is_core_ml(&b->experiment)));
}

static int compare_rows(const void *a, const void *b)
{
    const Row *left = *(const Row *const *)a, *right = *(const Row *const *)b;
    int order = compare_places(left, right);

    THEN_BY(order, ORDER_OF(row_lattice_index(left), row_lattice_index(right)));
    return THEN_BY(order, ORDER_OF(left, right));
}

/* Takes each tally's vote of that machine, if that is the next one, and keeps the worst. A split
 * pair leaves the machine split, unless another is slow beyond doubt. */
static bool add_machine(MachineVerdicts *machines, const Fleet *fleet, const Tally *tallies,
                        size_t *next, uint32_t machine, Error *err)
{
    LatticeVote lattice = {0};
    const Vote *worst = NULL, *split = NULL;

    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++) {
        if (next[t] == tallies[t].votes.count || tallies[t].votes.items[next[t]].machine != machine)
            continue;
        const Vote *vote = &tallies[t].votes.items[next[t]++];
        if (isnan(vote->figures.ratio))
            split = vote;
        if (verdict_vote_add(&lattice, vote->row->experiment.on, vote->row->host->ane_cores,
                             vote->figures.ratio))
            worst = vote;
    }
    if (split && !verdict_is_affected(lattice.ratio))
        worst = split;
    else if (!worst || !verdict_vote_tells(&lattice, worst->row->host->ane_cores))
        return true;

    const Row *row = worst->row;
    const MachineVerdict own = {
        .row = row,
        .ratio = worst->figures.ratio,
        .low = (float)worst->split.low,
        .high = (float)worst->split.high,
        .off_ns = (float)worst->figures.control_ns,
        .on_ns = (float)worst->figures.probe_ns,
        .machine = machine,
        .input = worst->input,
        .grade = (uint8_t)(2 * fleet->findings.items[row->findings[0]].sampled +
                           verdict_vote_is_complete(&lattice, row->host->ane_cores)),
    };
    return vec_append(machines, own) || error_no_memory(err);
}

/* `rows` are of one place, in the lattice's order. */
static bool add_build(MachineVerdicts *machines, const Fleet *fleet, const Row *const *rows,
                      size_t count, Tally *tallies, Error *err)
{
    size_t next[LATTICE_PAIR_COUNT] = {0};

    for (size_t t = 0, start = 0, end = 0; t < LATTICE_PAIR_COUNT; t++, start = end) {
        while (end < count && row_lattice_index(rows[end]) == (int)t)
            end++;
        tallies[t].lattice_only = true;
        if (!tally_rows(&tallies[t], fleet, rows + start, end - start, err))
            return false;
    }
    /* Each tally is in order of machine, so they merge. */
    for (;;) {
        uint32_t machine = UINT32_MAX;
        for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++)
            if (next[t] < tallies[t].votes.count)
                machine = MIN_OF(machine, tallies[t].votes.items[next[t]].machine);
        if (machine == UINT32_MAX)
            return true;
        if (!add_machine(machines, fleet, tallies, next, machine, err))
            return false;
    }
}

bool machine_verdicts_gather(MachineVerdicts *machines, const Fleet *fleet, const Row *rows,
                             size_t count, Error *err)
{
    Tally tallies[LATTICE_PAIR_COUNT] = {0};
    VEC(const Row *) list = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++)
        if (row_lattice_index(&rows[i]) >= 0)
            ok = vec_append(&list, &rows[i]) || error_no_memory(err);
    vec_sort(&list, compare_rows);
    for (size_t start = 0, end = 0; ok && start < list.count; start = end) {
        const Row *first = list.items[start];

        while (end < list.count && compare_places(list.items[end], first) == 0)
            end++;
        ok = add_build(machines, fleet, list.items + start, end - start, tallies, err);
    }
    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++)
        tally_free(&tallies[t]);
    vec_free(&list);
    return ok;
}

static int compare_votes(const void *a, const void *b)
{
    const MachineVerdict *left = a, *right = b;
    int order = compare_places(left->row, right->row);

    return THEN_BY(order, ORDER_OF(left->machine, right->machine));
}

const MachineVerdict *machine_verdicts_find(const MachineVerdicts *machines, const Fleet *fleet,
                                            const Input *input)
{
    Row place = {.host = fleet_host(fleet, input), .source = (Source)input->source};
    const MachineVerdict wanted = {.row = &place, .machine = input->machine};
    bool votes = false;

    for (uint32_t i = 0; i < input->finding_count && !votes; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];
        if (finding->say != SAY_NONE && fleet_counts(fleet, finding)) {
            votes = true;
            place.experiment = fleet->row_keys.items[finding->row_key].experiment;
        }
    }
    return votes && machines->count > 0
               ? bsearch(&wanted, machines->items, machines->count, sizeof wanted, compare_votes)
               : NULL;
}
