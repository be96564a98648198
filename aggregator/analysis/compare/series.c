#include "aggregator/analysis/compare/series.h"

typedef struct {
    const Row *row;
    uint32_t method;
    bool chosen_to; /* the second of two chosen ends */
    Column column;
} PlacedRow;

typedef VEC(PlacedRow) PlacedRows;

/* A version can be held against one of its own builds. Then it stands for the other builds. */
static bool is_on_end(const MacOS *os, const MacOS *end, const MacOS *other)
{
    return macos_matches(os, end) && (end->build[0] || !macos_matches(os, other));
}

/* Returns whether the row has a column. */
static bool place(PlacedRow *placed, const Timeline *timeline, const CompareRequest *request)
{
    const MacOS *os = &placed->row->host->os;

    if (placed->row->source == SOURCE_PUBLISHED || !os->version[0])
        return false;
    if (request->chosen) {
        placed->chosen_to = is_on_end(os, &request->to, &request->from);
        placed->column.os = placed->chosen_to ? request->to : request->from;
        return placed->chosen_to || is_on_end(os, &request->from, &request->to);
    }
    const Step *step = timeline_step(timeline, os);
    placed->column = request->by_build
                         ? (Column){.os = *os}
                         : (Column){step->os, step, .apart = !step_is_in_timeline(step)};
    return step->place != PLACE_TOO_NEW && (!request->by_build || os->build[0]);
}

static int compare_columns(const PlacedRow *a, const PlacedRow *b)
{
    int order = ORDER_OF(a->chosen_to, b->chosen_to);

    return THEN_BY(order, macos_compare(&a->column.os, &b->column.os));
}

/* Within a column, the newest build comes first. */
static int compare_placed(const void *a, const void *b)
{
    const PlacedRow *left = a, *right = b;
    int order = compare_columns(left, right);

    THEN_BY(order, macos_compare(&right->row->host->os, &left->row->host->os));
    return THEN_BY(order, ORDER_OF(left->row, right->row));
}

static bool add_votes(Series *series, const Fleet *fleet, const PlacedRow *placed, Error *err)
{
    const uint32_t column = (uint32_t)series->columns.count - 1;

    if (!tally_rows(&series->tally, fleet, &placed->row, 1, err))
        return false;
    for (size_t i = 0; i < series->tally.votes.count; i++) {
        const Vote *vote = &series->tally.votes.items[i];
        const SeriesVote added = {.row = placed->row,
                                  .machine = vote->machine,
                                  .column = column,
                                  .method = placed->method,
                                  .input = vote->input,
                                  .off_ns = vote->figures.control_ns,
                                  .on_ns = vote->figures.probe_ns,
                                  .ratio = vote->figures.ratio,
                                  .floor_ns = vote->floor_ns};

        if (!grouping_add(&series->by_column, vote->machine, column, series->unsorted.count, err))
            return false;
        if (!vec_append(&series->unsorted, added))
            return error_no_memory(err);
    }
    return true;
}

/* Leaves out a machine's older builds of a column, and its split votes. */
static bool sort_by_machine(Series *series, Error *err)
{
    Grouping *by_machine = &series->by_column; /* until it is needed for that */
    const SeriesVote *all = series->unsorted.items;

    if (!grouping_sort(by_machine, err))
        return false;
    for (size_t start = 0, end; start < by_machine->count; start = end) {
        const Platform *newest = all[by_machine->items[start].item].row->host;

        end = grouping_end(by_machine, start);
        for (size_t i = start; i < end; i++) {
            const SeriesVote *vote = &all[by_machine->items[i].item];
            if (vote->row->host == newest && !isnan(vote->ratio) &&
                !vec_append(&series->votes, *vote))
                return error_no_memory(err);
        }
    }
    return true;
}

/* Drops the columns that are left with no vote. */
static bool index_columns(Series *series, Error *err)
{
    Grouping *by_column = &series->by_column;
    uint32_t kept = 0, previous = NO_COLUMN;
    bool ok = true;

    by_column->count = 0;
    for (size_t i = 0; ok && i < series->votes.count; i++)
        ok = grouping_add(by_column, series->votes.items[i].column, 0, i, err);
    ok = ok && grouping_sort(by_column, err);
    for (size_t start = 0, end; ok && start < by_column->count; start = end, kept++) {
        Column column = series->columns.items[by_column->items[start].major];

        end = grouping_major_end(by_column, start);
        column.previous = previous;
        column.first = (uint32_t)start;
        column.count = (uint32_t)(end - start);
        series->columns.items[kept] = column;
        previous = column.apart ? previous : kept;
        for (size_t i = start; i < end; i++)
            series->votes.items[by_column->items[i].item].column = kept;
    }
    series->columns.count = kept;
    return ok;
}

bool series_load(Series *series, const Fleet *fleet, const Timeline *timeline, const Row *rows,
                 size_t count, const CompareRequest *request, Error *err)
{
    PlacedRows placed = {0};
    uint32_t method = 0;
    bool ok = true;

    series->columns.count = series->votes.count = 0;
    series->by_column.count = series->unsorted.count = 0;
    for (size_t i = 0; ok && i < count; i++) {
        method += i > 0 && experiment_compare(&rows[i - 1].experiment, &rows[i].experiment) != 0;
        PlacedRow next = {.row = &rows[i], .method = method};
        ok = !place(&next, timeline, request) || vec_append(&placed, next) || error_no_memory(err);
    }
    vec_sort(&placed, compare_placed);
    for (size_t i = 0; ok && i < placed.count; i++) {
        const PlacedRow *next = &placed.items[i];

        if (i == 0 || compare_columns(next - 1, next) != 0)
            ok = vec_append(&series->columns, next->column) || error_no_memory(err);
        ok = ok && add_votes(series, fleet, next, err);
    }
    vec_free(&placed);
    return ok && sort_by_machine(series, err) && index_columns(series, err);
}

void series_free(Series *series)
{
    vec_free(&series->columns);
    vec_free(&series->votes);
    vec_free(&series->by_column);
    vec_free(&series->unsorted);
    tally_free(&series->tally);
}

const SeriesVote *series_vote(const Series *series, uint32_t column, uint32_t index)
{
    const Member *members = series->by_column.items + series->columns.items[column].first;

    return &series->votes.items[members[index].item];
}

const SeriesVote *series_before(const Series *series, const SeriesVote *vote)
{
    return vote > series->votes.items && vote[-1].machine == vote->machine ? vote - 1 : NULL;
}

const SeriesVote *series_after(const Series *series, const SeriesVote *vote)
{
    const SeriesVote *end = series->votes.items + series->votes.count;

    return vote + 1 < end && vote[1].machine == vote->machine ? vote + 1 : NULL;
}
