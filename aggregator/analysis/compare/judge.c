#include "aggregator/analysis/compare/judge.h"

#include "common/verdict/verdict.h"

/* Each is the later figure over the earlier one. */
typedef struct {
    double off, on, ratio;
} Shift;

static bool fell(double shift, bool like)
{
    return shift < (like ? 1 - SIDES_MARGIN : 1 / CELL_WIDE_FACTOR);
}

static bool rose(double shift, bool like)
{
    return shift > (like ? 1 + SIDES_MARGIN : CELL_WIDE_FACTOR);
}

static Change label_of(Shift shift, double ratio_before, double ratio_after, bool like)
{
    if (fell(shift.on, like) && fell(shift.ratio, like))
        return verdict_is_affected(ratio_before) && !verdict_is_affected(ratio_after)
                   ? CHANGE_FIXED
                   : CHANGE_IMPROVED;
    if (rose(shift.off, like) && fell(shift.ratio, like))
        return CHANGE_CONTROL_SLOWER;
    if (rose(shift.on, like) && rose(shift.ratio, like))
        return CHANGE_REGRESSED;
    if (fell(shift.off, like) || rose(shift.off, like) || fell(shift.on, like) ||
        rose(shift.on, like))
        return CHANGE_SHIFTED;
    return CHANGE_UNCHANGED;
}

static Shift shift_of(const Match *match)
{
    const SeriesVote *from = match->from, *to = match->to;

    return (Shift){to->off_ns / from->off_ns, to->on_ns / from->on_ns, to->ratio / from->ratio};
}

static Change own_label(const Match *match, bool like)
{
    return label_of(shift_of(match), match->from->ratio, match->to->ratio, like);
}

/* Real Macs keep their ratios, but not their times: whole runs have come out 11% and 66% slower,
 * the dispatch floor with them. `floor_move_ns` is NAN if it is not known. */
static bool is_beyond_drift(double from_ns, double to_ns, double floor_move_ns)
{
    return fmax(from_ns, to_ns) >= CELL_WIDE_FACTOR * fmin(from_ns, to_ns) &&
           !(fabs(to_ns - from_ns) < 2 * fabs(floor_move_ns));
}

static bool rests_on_control(Change change)
{
    return change == CHANGE_SHIFTED || change == CHANGE_CONTROL_SLOWER;
}

/* Of a machine that has the cell's label. */
static bool confirms(const Match *match, const Cell *cell)
{
    const SeriesVote *from = match->from, *to = match->to;

    return !rests_on_control(cell->change) ||
           (is_beyond_drift(from->off_ns, to->off_ns, to->floor_ns - from->floor_ns) &&
            (to->off_ns > from->off_ns) == (cell->to.off_ns > cell->from.off_ns));
}

Summary judge_summary(const VoteList *votes, Medians *column)
{
    const SeriesVote *const *all = votes->items;
    const size_t count = votes->count;
    Summary summary = {
        .side.machines = (uint32_t)count, .any = all[0], .source = all[0]->row->source};
    Middle split;

    for (size_t i = 0; i < count; i++)
        median_add(column, all[i]->method);
    const double method = median_take_middle(column).low;
    for (size_t i = 0; i < count; i++) {
        summary.any = all[i]->method == method ? all[i] : summary.any;
        summary.source = all[i]->row->source == summary.source ? summary.source : SOURCE_OPEN;
        median_add(column, all[i]->ratio);
    }
    const double ratio = sides_median(column, &split);
    summary.split = isnan(ratio);
    summary.side.ratio = summary.split ? split.high : ratio;
#define IF_HEARD(figure) (all[i]->ratio < split.high ? (double)NAN : (figure))
    MEDIAN_OF(summary.side.off_ns, column, count, IF_HEARD(all[i]->off_ns));
    MEDIAN_OF(summary.side.on_ns, column, count, IF_HEARD(all[i]->on_ns));
    MEDIAN_OF(summary.side.floor_ns, column, count, IF_HEARD(all[i]->floor_ns));
#undef IF_HEARD
    return summary;
}

static bool is_reviewed(const Match *match)
{
    return match->to->row->source == SOURCE_REVIEWED;
}

static bool is_like(const Match *match)
{
    return match->from->method == match->to->method;
}

/* Leaves the others out, if there are enough of these. Returns how many of these there are. */
static size_t prefer(Matches *matches, bool (*is_better)(const Match *))
{
    size_t better = 0, kept = 0;

    for (size_t i = 0; i < matches->count; i++)
        better += is_better(&matches->items[i]);
    for (size_t i = 0; i < matches->count; i++)
        if (better < VERDICT_QUORUM || is_better(&matches->items[i]))
            matches->items[kept++] = matches->items[i];
    matches->count = kept;
    return better;
}

static void describe(Cell *cell, const Summary *from, const Summary *to)
{
    cell->from = from->side;
    cell->to = to->side;
    cell->experiment = to->any->row->experiment;
    cell->source = from->source == to->source ? to->source : SOURCE_OPEN;
}

/* Describes both sides by the paired machines, or with `only_agreeing` by those that have the
 * cell's label. Returns whether either side is split. */
static bool describe_paired(Judge *judge, Cell *cell, const Matches *matches, bool only_agreeing)
{
    Summary ends[2];

    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        judge->list.count = 0;
        for (const Match *match = matches->items; match < matches->items + matches->count; match++)
            if (!only_agreeing || own_label(match, cell->like_for_like) == cell->change)
                judge->column.failed |= !vec_append(&judge->list, end ? match->to : match->from);
        if (judge->list.count == 0)
            return false;
        ends[end] = judge_summary(&judge->list, &judge->column);
    }
    describe(cell, &ends[0], &ends[1]);
    return ends[0].split || ends[1].split;
}

/* The label of the median shifts, unless more machines have another: half fixed and half unchanged
 * is not "improved". */
static void label_paired(Judge *judge, Cell *cell, const Matches *matches)
{
    size_t machines[CHANGE_UNCHANGED + 1] = {0};
    const bool split = describe_paired(judge, cell, matches, false);
    Shift shift;

    MEDIAN_OF(shift.off, &judge->column, matches->count, shift_of(&matches->items[i]).off);
    MEDIAN_OF(shift.on, &judge->column, matches->count, shift_of(&matches->items[i]).on);
    MEDIAN_OF(shift.ratio, &judge->column, matches->count, shift_of(&matches->items[i]).ratio);
    const Change median = label_of(shift, cell->from.ratio, cell->to.ratio, cell->like_for_like);

    for (size_t i = 0; i < matches->count; i++)
        machines[own_label(&matches->items[i], cell->like_for_like)]++;
    cell->change = median;
    for (Change change = 0; change <= CHANGE_UNCHANGED; change++)
        if (machines[change] > machines[cell->change])
            cell->change = change;
    if (split || cell->change != median)
        describe_paired(judge, cell, matches, true);
}

static void label_unpaired(Cell *cell, const Summary *from, const Summary *to)
{
    const Side *before = &from->side, *after = &to->side;
    const Shift shift = {after->off_ns / before->off_ns, after->on_ns / before->on_ns,
                         after->ratio / before->ratio};

    describe(cell, from, to);
    cell->like_for_like = from->any->method == to->any->method;
    cell->change = label_of(shift, before->ratio, after->ratio, cell->like_for_like);
}

/* The fewest agreeing machines that would make three, and more than half; or for `unchanged`, three
 * like pairs and three quarters. */
static uint32_t more_needed(const Cell *cell, int64_t confirming, int64_t like_pairs)
{
    const int64_t paired = cell->paired;
    const int64_t more = cell->change == CHANGE_UNCHANGED
                             ? MAX_OF(VERDICT_QUORUM - like_pairs, 3 * paired - 4 * confirming)
                             : MAX_OF(VERDICT_QUORUM - confirming, paired - 2 * confirming + 1);

    return (uint32_t)MAX_OF(more, 0);
}

bool judge_cell(Judge *judge, Cell *cell, const Fleet *fleet, Matches *matches, const Summary *from,
                const Summary *to)
{
    prefer(matches, is_reviewed);
    const size_t like_pairs = prefer(matches, is_like);
    const bool sound_sides = !from->split && !to->split;
    const bool unpaired =
        matches->count == 0 || (matches->count < VERDICT_QUORUM && sound_sides &&
                                MIN_OF(from->side.machines, to->side.machines) >= VERDICT_QUORUM);
    uint32_t confirming = 0;

    if (unpaired && !sound_sides)
        return false;
    cell->like_for_like = like_pairs == matches->count;
    if (unpaired)
        label_unpaired(cell, from, to);
    else
        label_paired(judge, cell, matches);

    cell->paired = (uint32_t)matches->count;
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = &matches->items[i];

        if (own_label(match, cell->like_for_like) != cell->change)
            continue;
        cell->agreeing++;
        confirming += confirms(match, cell);
        median_add(&judge->column, (double)fleet->inputs.items[match->to->input].started_s);
    }
    cell->dated_s = (int64_t)fmax(median_take_middle(&judge->column).low, 0);
    cell->more_needed = more_needed(cell, confirming, (int64_t)like_pairs);
    cell->evidence = unpaired                ? EVIDENCE_UNPAIRED
                     : cell->more_needed > 0 ? EVIDENCE_UNCONFIRMED
                                             : EVIDENCE_CONFIRMED;
    cell->drift = cell->more_needed > 0 && rests_on_control(cell->change) &&
                  !is_beyond_drift(cell->from.off_ns, cell->to.off_ns,
                                   cell->to.floor_ns - cell->from.floor_ns);
    if (cell->drift)
        cell->more_needed = 0;
    return true;
}

void judge_free(Judge *judge)
{
    vec_free(&judge->list);
    vec_free(&judge->column.values);
}
