#include "aggregator/analysis/significance.h"

#include <string.h>

#include "aggregator/fleet/median.h"

static bool fell(double shift)
{
    return shift < 1 - COMPARE_MARGIN;
}

static bool rose(double shift)
{
    return shift > 1 + COMPARE_MARGIN;
}

Change significance_label(Shift shift, double ratio_before, double ratio_after)
{
    if (fell(shift.on) && fell(shift.ratio))
        return verdict_is_affected(ratio_before) && !verdict_is_affected(ratio_after)
                   ? CHANGE_FIXED
                   : CHANGE_IMPROVED;
    if (rose(shift.off) && fell(shift.ratio))
        return CHANGE_CONTROL_SLOWER;
    if (rose(shift.on) && rose(shift.ratio))
        return CHANGE_REGRESSED;
    if (fell(shift.off) || rose(shift.off) || fell(shift.on) || rose(shift.on))
        return CHANGE_SHIFTED;
    return CHANGE_UNCHANGED;
}

/* The chance that so many machines cross the margin the same way by luck, with one of those that
 * agree discounted as a possible liar. */
static double vote_test(Change change, uint32_t paired, uint32_t agreeing)
{
    if (change == CHANGE_UNCHANGED || paired < VERDICT_QUORUM || 2 * agreeing <= paired)
        return 1;
    return fmin(1, 2 * stats_binomial_tail(paired - 1, agreeing - 1, COMPARE_RERUN_CHANCE));
}

static bool passes(const Cell *cell, uint32_t more, double level)
{
    const uint32_t paired = cell->paired + more, agreeing = cell->agreeing + more;

    if (cell->change == CHANGE_UNCHANGED)
        return paired >= VERDICT_QUORUM && agreeing >= COMPARE_STEADY_SHARE * paired;
    return vote_test(cell->change, paired, agreeing) <= level;
}

static bool in_family(const Cell *cell)
{
    return cell->paired >= VERDICT_QUORUM &&
           experiment_lattice_index(&cell->experiment, cell->ane_cores) >= 0;
}

static int compare_updates(const Cell *a, const Cell *b)
{
    int order = strcmp(a->from.name, b->from.name);
    return THEN_BY(order, strcmp(a->to.name, b->to.name));
}

static int compare_for_holm(const void *a, const void *b)
{
    const Cell *left = *(Cell *const *)a, *right = *(Cell *const *)b;
    int order = compare_updates(left, right);

    THEN_BY(order, ORDER_OF(in_family(right), in_family(left)));
    THEN_BY(order, ORDER_OF(left->p_value, right->p_value));
    return THEN_BY(order, ORDER_OF(left, right));
}

/* Holm's method, over one update's cells with the smallest p first. A cell outside the family is
 * held to the strictest level that it would meet if it joined. */
static void weigh_update(Cell **cells, size_t count)
{
    size_t family = 0, confirmed = 0;

    while (family < count && in_family(cells[family]))
        family++;
    while (confirmed < family &&
           cells[confirmed]->p_value <= COMPARE_ALPHA / (double)(family - confirmed))
        confirmed++;
    for (size_t i = 0; i < count; i++) {
        Cell *cell = cells[i];
        const double level = COMPARE_ALPHA / (double)(family + (i >= family));
        while (i >= confirmed && !passes(cell, cell->more_needed, level))
            cell->more_needed++;
        cell->evidence = cell->paired == 0        ? EVIDENCE_UNPAIRED
                         : cell->more_needed == 0 ? EVIDENCE_CONFIRMED
                                                  : EVIDENCE_UNCONFIRMED;
    }
}

bool significance_weigh(Cell *cells, size_t count, Error *err)
{
    VEC(Cell *) order = {0};

    for (size_t i = 0; i < count; i++) {
        cells[i].p_value = vote_test(cells[i].change, cells[i].paired, cells[i].agreeing);
        if (!vec_append(&order, &cells[i])) {
            vec_free(&order);
            return error_no_memory(err);
        }
    }
    vec_sort(&order, compare_for_holm);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_updates(order.items[start], order.items[end]) == 0)
            end++;
        weigh_update(order.items + start, end - start);
    }
    vec_free(&order);
    return true;
}

typedef struct {
    const Input *input;
    double ratio;
} Rerun;

static int compare_reruns(const void *a, const void *b)
{
    const Rerun *left = a, *right = b;
    int order = ORDER_OF(left->input->machine, right->input->machine);

    THEN_BY(order, ORDER_OF(left->input->started_s, right->input->started_s));
    THEN_BY(order, id_compare(&left->input->id, &right->input->id));
    return THEN_BY(order, ORDER_OF(left->ratio, right->ratio));
}

static void add_moves(const Fleet *fleet, const Row *row, Medians *moves)
{
    VEC(Rerun) runs = {0};

    for (size_t i = 0; i < row->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[row->findings[i]];
        const Rerun run = {&fleet->inputs.items[finding->input], finding->figures.ratio};
        moves->failed |= !vec_append(&runs, run);
    }
    vec_sort(&runs, compare_reruns);
    for (size_t i = 1; i < runs.count; i++) {
        const Rerun *earlier = &runs.items[i - 1], *later = &runs.items[i];
        if (earlier->input->machine == later->input->machine && earlier->input != later->input)
            median_add(moves, fabs(later->ratio / earlier->ratio - 1));
    }
    vec_free(&runs);
}

bool significance_rerun_spread(const Table *table, RerunSpread *spread, Error *err)
{
    Medians moves = {0};
    size_t over = 0;

    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        if (row->experiment.topic == TOPIC_PAIR && row->host->os.build[0] &&
            row->runs > row->machines)
            add_moves(&table->fleet, row, &moves);
    }
    const size_t count = moves.values.count;
    for (size_t i = 0; i < count; i++)
        over += moves.values.items[i] > COMPARE_MARGIN;
    *spread = (RerunSpread){
        .reruns = (uint32_t)count,
        .p95 = stats_quantile(moves.values.items, count, 0.95),
        .over_margin = count > 0 ? (double)over / (double)count : (double)NAN,
    };
    spread->median = median_take(&moves);
    vec_free(&moves.values);
    return !moves.failed || error_no_memory(err);
}
