#include "aggregator/analysis/compare/cells.h"

#include "aggregator/analysis/compare/judge.h"
#include "common/verdict/verdict.h"

/* These keep the work linear when one key claims thousands of versions. No real Mac meets them. */
enum { MOST_VOTES_BACK = 256, MOST_VOTES_ON = 16, MOST_COLUMNS_BACK = 16, MOST_LOOKS_AHEAD = 16 };

/* The columns of a cell. The earlier side is from `floor` up to `first`, and the later from there
 * up to `end`. Of those that are apart, only `first` itself takes part. */
typedef struct {
    uint32_t floor, first, end;
    bool begins; /* the sides are two whole stretches */
} Span;

/* The earlier side as a whole. It is kept, since many betas may follow one release. */
typedef struct {
    uint32_t newest, oldest; /* its columns */
    Summary summary;
    uint32_t waiting;
} Earlier;

typedef struct {
    const Fleet *fleet;
    const Timeline *timeline;
    Cells *cells;
    Series series;
    Roll roll;
    Matches matches;
    VoteList side;
    Judge judge;
    Earlier earlier;
    uint32_t looks_ahead; /* of this series */
} Work;

static bool is_apart(const Series *series, const SeriesVote *vote)
{
    return series->columns.items[vote->column].apart;
}

/* The machine's newest vote on the earlier side: by the method of `to` if `like`, else by any. */
static const SeriesVote *find_earlier(const Series *series, Span span, const SeriesVote *to,
                                      bool like)
{
    const SeriesVote *vote = to;

    for (size_t back = 0; back < MOST_VOTES_BACK; back++) {
        vote = series_before(series, vote);
        if (!vote || vote->column < span.floor)
            break;
        if (vote->column < span.first && !is_apart(series, vote) &&
            (!like || vote->method == to->method))
            return vote;
    }
    return NULL;
}

/* `first` is the machine's first vote on the later side. A like pair is worth a longer gap. */
static Match find_match(const Series *series, Span span, const SeriesVote *first)
{
    const SeriesVote *to = first, *from;

    for (size_t on = 0; to && to->column < span.end && on < MOST_VOTES_ON; on++) {
        if ((to->column == span.first || !is_apart(series, to)) &&
            (from = find_earlier(series, span, to, true)))
            return (Match){from, to};
        to = series_after(series, to);
    }
    return (Match){find_earlier(series, span, first, false), first};
}

/* Adds the column's machines that the side does not have yet. */
static void add_to_side(Work *work, uint32_t column)
{
    for (uint32_t i = 0; i < work->series.columns.items[column].count; i++) {
        const SeriesVote *vote = series_vote(&work->series, column, i);
        if (roll_is_first(&work->roll, vote->machine) && !vec_append(&work->side, vote))
            work->judge.column.failed = true;
    }
}

static void begin_side(Work *work)
{
    work->side.count = 0;
    roll_begin(&work->roll);
}

static bool has_run_since(const Series *series, const SeriesVote *vote)
{
    const SeriesVote *later = vote;

    while (later && later->column == vote->column)
        later = series_after(series, later);
    return later != NULL;
}

/* A whole stretch, or else as many of the latest columns as make a quorum. */
static void take_earlier(Work *work, Span span)
{
    const Column *columns = work->series.columns.items;
    Earlier *earlier = &work->earlier;
    uint32_t column = columns[span.first].previous;

    if (!span.begins && earlier->newest == column && earlier->oldest >= span.floor)
        return;
    *earlier = (Earlier){.newest = column};
    begin_side(work);
    for (size_t back = 1; column != NO_COLUMN && column >= span.floor; back++) {
        add_to_side(work, column);
        earlier->oldest = column;
        column = columns[column].previous;
        if (!span.begins && (work->side.count >= VERDICT_QUORUM || back == MOST_COLUMNS_BACK))
            break;
    }
    if (work->judge.column.failed)
        return;
    earlier->summary = judge_summary(&work->side, &work->judge.column);
    for (size_t i = 0; i < work->side.count; i++)
        earlier->waiting += !has_run_since(&work->series, work->side.items[i]);
}

/* Takes each machine's first vote, and its match. Returns how many of those come from before the
 * earlier side's own columns. */
static uint32_t take_later(Work *work, Span span)
{
    const Series *series = &work->series;
    uint32_t from_before = 0;

    begin_side(work);
    for (uint32_t column = span.first; column < span.end; column++)
        if (column == span.first || !series->columns.items[column].apart)
            add_to_side(work, column);
    work->matches.count = 0;
    for (size_t i = 0; i < work->side.count; i++) {
        const Match match = find_match(series, span, work->side.items[i]);

        if (!match.from)
            continue;
        work->judge.column.failed |= !vec_append(&work->matches, match);
        const SeriesVote *newest = find_earlier(series, span, work->side.items[i], false);
        from_before += newest && newest->column < work->earlier.oldest;
    }
    return from_before;
}

static void name_side(Side *side, const Column *column, uint32_t machines)
{
    const MacOS *os = &column->os;

    side->os = *os;
    side->name = column->step ? macos_name(os)
                              : label_format("%s%s%s", os->version,
                                             os->version[0] && os->build[0] ? "/" : "", os->build);
    side->machines = machines;
}

/* The boundary between two stretches; otherwise the oldest that was used. */
static uint32_t column_to_name(const Work *work, Span span, const Cell *cell)
{
    uint32_t oldest = work->earlier.newest;

    if (span.begins)
        return oldest;
    if (cell->evidence == EVIDENCE_UNPAIRED)
        return work->earlier.oldest;
    oldest = NO_COLUMN;
    for (size_t i = 0; i < work->matches.count; i++)
        oldest = MIN_OF(oldest, work->matches.items[i].from->column);
    return oldest;
}

/* Returns whether it added a confirmed change. */
static bool add_cell(Work *work, Span span)
{
    const Column *columns = work->series.columns.items, *to = &columns[span.first];
    Cell cell = {.chip = work->timeline->headline.chip,
                 .ane_cores = work->timeline->headline.ane_cores,
                 .step = to->step,
                 .begins = span.begins};

    if (to->previous == NO_COLUMN)
        return false;
    take_earlier(work, span);
    const uint32_t from_before = take_later(work, span);
    if (work->judge.column.failed)
        return false;
    const Summary later = judge_summary(&work->side, &work->judge.column);
    if (!judge_cell(&work->judge, &cell, work->fleet, &work->matches, &work->earlier.summary,
                    &later))
        return false;

    name_side(&cell.from, &columns[column_to_name(work, span, &cell)],
              work->earlier.summary.side.machines + from_before);
    name_side(&cell.to, to, later.side.machines);
    cell.beta = macos_is_beta(&cell.from.os) || macos_is_beta(&cell.to.os);
    cell.waiting = work->earlier.waiting;
    work->judge.column.failed |= !vec_append(work->cells, cell);
    return cell_is_news(&cell);
}

static uint32_t stretch_of(const Column *column)
{
    return column->step ? column->step->stretch : 0;
}

static uint32_t end_of_stretch(const Series *series, uint32_t first)
{
    const Column *columns = series->columns.items;
    uint32_t end = first;

    while (end < series->columns.count && stretch_of(&columns[end]) == stretch_of(&columns[first]))
        end++;
    return end;
}

/* Whether the span's cell would be a confirmed change, and if so which. It adds nothing. */
static bool would_confirm(Work *work, Span span, Change *change)
{
    const size_t count = work->cells->count;
    const bool news = add_cell(work, span) && !work->judge.column.failed;

    if (news)
        *change = work->cells->items[count].change;
    work->cells->count = count;
    return news;
}

/* Whether the first change that a later column of the span confirms by itself is this one. */
static bool is_confirmed_later(Work *work, Span span, Change change)
{
    Change later;

    for (uint32_t i = span.first + 1; i < span.end; i++)
        if (!work->series.columns.items[i].apart &&
            would_confirm(work, (Span){span.floor, i, i + 1, false}, &later))
            return later == change;
    return false;
}

/* Machines meet a change on different releases, and those that met it earlier would outvote the
 * rest as unchanged. So a change that no release confirms alone is paired as one between eras is.
 */
static bool add_cell_in_era(Work *work, uint32_t floor, uint32_t column)
{
    const size_t count = work->cells->count;
    const bool news = add_cell(work, (Span){floor, column, column + 1, false});

    if (news || work->cells->count == count)
        return news;
    const Cell own = work->cells->items[count];
    if (own.change == CHANGE_UNCHANGED || own.drift || work->looks_ahead++ >= MOST_LOOKS_AHEAD)
        return false;

    const Span rest = {floor, column, end_of_stretch(&work->series, column), false};
    Change change;
    if (!would_confirm(work, rest, &change) || change != own.change ||
        is_confirmed_later(work, rest, change))
        return false;
    work->cells->count = count;
    return add_cell(work, rest);
}

/* No machine is paired across a confirmed change, or those that skipped its release would confirm
 * it again at each later one. */
static void add_series(Work *work)
{
    const Column *columns = work->series.columns.items;
    uint32_t stretch_start = 0, last_change = 0;

    work->earlier.newest = NO_COLUMN;
    work->looks_ahead = 0;
    for (uint32_t i = 0; i < work->series.columns.count; i++) {
        const Column *column = &columns[i];

        if (column->apart) {
            add_cell(work, (Span){last_change, i, i + 1, false});
        } else if (column->previous != NO_COLUMN &&
                   stretch_of(column) != stretch_of(&columns[column->previous])) {
            if (add_cell(work, (Span){stretch_start, i, end_of_stretch(&work->series, i), true}))
                last_change = i;
            stretch_start = i;
        } else if ((!column->step || column->step->place != PLACE_PENDING) &&
                   add_cell_in_era(work, MAX_OF(stretch_start, last_change), i)) {
            last_change = i;
        }
    }
}

/* Of one pair's cells, from `first` on: counts repeated changes, and drops an old beta's unless it
 * was news and the next release shows the same. */
static void settle_series(Cells *cells, size_t first)
{
    uint32_t repeats[CHANGE_UNCHANGED + 1] = {0};
    size_t kept = first;

    for (size_t i = first, next = first; i < cells->count; i++) {
        Cell cell = cells->items[i];

        while (next < cells->count && (next <= i || cells->items[next].beta))
            next++;
        cell.repeats = repeats[cell.change];
        repeats[cell.change] += cell_is_news(&cell) && !cell.beta;
        if (!cell_is_retired(&cell) || (cell_is_news(&cell) && next < cells->count &&
                                        cells->items[next].change == cell.change))
            cells->items[kept++] = cell;
    }
    cells->count = kept;
}

static bool add_chip(Work *work, const CompareRequest *request, Error *err)
{
    const Timeline *timeline = work->timeline;
    const Row *rows = timeline->rows;

    for (size_t start = 0, end; start < timeline->row_count; start = end) {
        const size_t first_cell = work->cells->count;

        end = rows_pair_end(rows, start, timeline->row_count);
        if (rows[start].experiment.topic != TOPIC_PAIR)
            continue;
        if (!series_load(&work->series, work->fleet, timeline, rows + start, end - start, request,
                         err))
            return false;
        add_series(work);
        settle_series(work->cells, first_cell);
    }
    return !work->judge.column.failed || error_no_memory(err);
}

bool cells_build(Cells *cells, const Fleet *fleet, const Timeline *timelines, size_t count,
                 const CompareRequest *request, Error *err)
{
    Work work = {.fleet = fleet, .cells = cells};
    bool ok = roll_open(&work.roll, fleet, err);

    for (size_t i = 0; ok && i < count; i++) {
        work.timeline = &timelines[i];
        ok = add_chip(&work, request, err);
    }
    series_free(&work.series);
    roll_free(&work.roll);
    vec_free(&work.matches);
    vec_free(&work.side);
    judge_free(&work.judge);
    return ok;
}
