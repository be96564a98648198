#include "aggregator/analysis/compare/spread.h"

#include "aggregator/analysis/tally/sides.h"

typedef struct {
    const Input *input;
    const Figures *figures;
} Rerun;

static int compare_reruns(const void *a, const void *b)
{
    const Rerun *left = a, *right = b;
    int order = ORDER_OF(left->input->machine, right->input->machine);

    THEN_BY(order, ORDER_OF(left->input->started_s, right->input->started_s));
    THEN_BY(order, id_compare(&left->input->id, &right->input->id));
    THEN_BY(order, ORDER_OF(left->figures->ratio, right->figures->ratio));
    return THEN_BY(order, ORDER_OF(left->figures, right->figures));
}

static double move(double from, double to)
{
    return fabs(to / from - 1);
}

static void add_moves(const Fleet *fleet, const Row *row, Medians *ratios, Medians *times)
{
    VEC(Rerun) runs = {0};

    for (size_t i = 0; i < row->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[row->findings[i]];
        const Rerun run = {&fleet->inputs.items[finding->input], &finding->figures};
        ratios->failed |= !vec_append(&runs, run);
    }
    vec_sort(&runs, compare_reruns);
    for (size_t i = 1; i < runs.count; i++) {
        const Rerun *earlier = &runs.items[i - 1], *later = &runs.items[i];
        const Figures *from = earlier->figures, *to = later->figures;

        if (earlier->input->machine != later->input->machine || earlier->input == later->input)
            continue;
        median_add(ratios, move(from->ratio, to->ratio));
        median_add(times, fmax(move(from->control_ns, to->control_ns),
                               move(from->probe_ns, to->probe_ns)));
    }
    vec_free(&runs);
}

/* Frees the column. */
static Moves sum_up(Medians *column)
{
    const size_t count = column->values.count;
    size_t over = 0;

    for (size_t i = 0; i < count; i++)
        over += column->values.items[i] > SIDES_MARGIN;
    const Moves moves = {.median = stats_median(column->values.items, count),
                         .p95 = stats_quantile(column->values.items, count, 0.95),
                         .over_margin = count > 0 ? (double)over / (double)count : (double)NAN};
    vec_free(&column->values);
    return moves;
}

bool spread_measure(RerunSpread *spread, const Fleet *fleet, const Rows *rows, Error *err)
{
    Medians ratios = {0}, times = {0};

    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->items[i];
        if (row->experiment.topic == TOPIC_PAIR && row->host->os.build[0] &&
            row->runs > row->machines)
            add_moves(fleet, row, &ratios, &times);
    }
    spread->reruns = (uint32_t)ratios.values.count;
    spread->ratio = sum_up(&ratios);
    spread->times = sum_up(&times);
    return !(ratios.failed || times.failed) || error_no_memory(err);
}
