#include "aggregator/analysis/compare.h"

#include <stdio.h>

#include "aggregator/analysis/significance.h"
#include "aggregator/analysis/votes.h"
#include "common/base/text.h"

/* One machine's votes before and after. */
typedef struct {
    const Vote *from, *to;
} Match;

typedef struct {
    const Fleet *fleet;
    Comparison *comparison;
    VEC(const Row *) series; /* one chip's like rows, oldest first */
    VEC(const Row *) chosen;
    VEC(Match) matches;
    Tally from, to;
} Work;

bool compare_has_two_ends(const CompareRequest *request)
{
    const MacOS *from = &request->from, *to = &request->to;
    return !(from->build[0] && text_equal(from->build, to->build)) && macos_compare(from, to) != 0;
}

bool compare_is_on(const Row *row, const MacOS *os)
{
    return (!os->version[0] || text_equal(os->version, row->host->os.version)) &&
           (!os->build[0] || text_equal(os->build, row->host->os.build));
}

/* A version can be held against one of its own builds. Then it stands for the other builds. */
static bool is_on_side(const Row *row, const MacOS *os, const MacOS *other)
{
    return compare_is_on(row, os) && (os->build[0] || !compare_is_on(row, other));
}

static bool count_side(Work *work, const MacOS *os, const MacOS *other, Tally *tally, Side *side,
                       Error *err)
{
    work->chosen.count = 0;
    for (size_t i = 0; i < work->series.count; i++)
        if (is_on_side(work->series.items[i], os, other) &&
            !vec_append(&work->chosen, work->series.items[i]))
            return error_no_memory(err);
    if (!tally_rows(tally, work->fleet, work->chosen.items, work->chosen.count, err))
        return false;
    side->os = *os;
    side->machines = (uint32_t)tally->votes.count;
    snprintf(side->name, sizeof side->name, "%s%s%s", os->version,
             os->version[0] && os->build[0] ? "/" : "", os->build);
    return true;
}

static bool match_machines(Work *work, bool reviewed_only, Error *err)
{
    const Vote *to = work->to.votes.items, *const end = to + work->to.votes.count;

    work->matches.count = 0;
    for (size_t i = 0; i < work->from.votes.count; i++) {
        const Vote *from = &work->from.votes.items[i];
        while (to < end && to->machine < from->machine)
            to++;
        const Match match = {from, to};
        if (to < end && to->machine == from->machine &&
            (!reviewed_only || from->row->source == SOURCE_REVIEWED) &&
            !vec_append(&work->matches, match))
            return error_no_memory(err);
    }
    return true;
}

static Shift shift_of(const Figures *from, const Figures *to)
{
    return (Shift){to->control_ns / from->control_ns, to->probe_ns / from->probe_ns,
                   to->ratio / from->ratio};
}

static Shift match_shift(const Match *match)
{
    return shift_of(&match->from->figures, &match->to->figures);
}

static void describe_side(Side *side, const Vote *median)
{
    side->off_ns = median->figures.control_ns;
    side->on_ns = median->figures.probe_ns;
    side->ratio = median->figures.ratio;
    side->floor_ns = median->floor_ns;
}

static bool all_reviewed(const Tally *tally)
{
    for (size_t i = 0; i < tally->votes.count; i++)
        if (tally->votes.items[i].row->source != SOURCE_REVIEWED)
            return false;
    return true;
}

/* Describes both sides by the votes that are left in the tallies. */
static bool describe_sides(Work *work, Cell *cell, Shift *shift, Error *err)
{
    Vote from, to;

    if (!tally_median(&work->from, &from, err) || !tally_median(&work->to, &to, err))
        return false;
    describe_side(&cell->from, &from);
    describe_side(&cell->to, &to);
    *shift = shift_of(&from.figures, &to.figures);
    if (all_reviewed(&work->from) && all_reviewed(&work->to))
        cell->source = SOURCE_REVIEWED;
    return true;
}

static bool judge(Work *work, Cell *cell, Error *err)
{
    Match *matches = work->matches.items;
    const size_t count = work->matches.count;
    Medians *column = &work->from.column;
    Shift shift;

    /* Only the paired machines describe the sides. Each moves forward, so none is overwritten. */
    for (size_t i = 0; i < count; i++) {
        work->from.votes.items[i] = *matches[i].from;
        work->to.votes.items[i] = *matches[i].to;
        matches[i] = (Match){&work->from.votes.items[i], &work->to.votes.items[i]};
    }
    if (count > 0)
        work->from.votes.count = work->to.votes.count = count;
    if (!describe_sides(work, cell, &shift, err))
        return false;
    if (count > 0) {
        MEDIAN_OF(shift.off, column, count, match_shift(&matches[i]).off);
        MEDIAN_OF(shift.on, column, count, match_shift(&matches[i]).on);
        MEDIAN_OF(shift.ratio, column, count, match_shift(&matches[i]).ratio);
    }
    cell->change = significance_label(shift, cell->from.ratio, cell->to.ratio);
    cell->paired = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        cell->agreeing +=
            significance_label(match_shift(&matches[i]), matches[i].from->figures.ratio,
                               matches[i].to->figures.ratio) == cell->change;
    return !column->failed || error_no_memory(err);
}

static bool add_cell(Work *work, const MacOS *from, const MacOS *to, size_t least_paired,
                     Error *err)
{
    const Row *like = work->series.items[0];
    Cell cell = {.chip = like->host->chip,
                 .ane_cores = like->host->ane_cores,
                 .experiment = like->experiment,
                 .source = like->source == SOURCE_LEGACY ? SOURCE_LEGACY : SOURCE_OPEN};

    if (!count_side(work, from, to, &work->from, &cell.from, err) ||
        !count_side(work, to, from, &work->to, &cell.to, err))
        return false;
    if (cell.from.machines == 0 || cell.to.machines == 0)
        return true;
    if (!match_machines(work, true, err) ||
        (work->matches.count < VERDICT_QUORUM && !match_machines(work, false, err)))
        return false;
    return work->matches.count < least_paired ||
           (judge(work, &cell, err) &&
            (vec_append(&work->comparison->cells, cell) || error_no_memory(err)));
}

/* A step that only one or two machines ran would hide what many saw across it. So the steps with a
 * quorum are also held against each other, and `last_quorum` is the latest of them so far. */
static bool add_step(Work *work, const MacOS *from, const MacOS *to, MacOS *last_quorum, Error *err)
{
    const size_t place = work->comparison->cells.count;

    if (!add_cell(work, from, to, 0, err))
        return false;
    if (place == work->comparison->cells.count)
        return true;
    const Cell *cell = &work->comparison->cells.items[place];
    if (cell->from.machines >= VERDICT_QUORUM) {
        *last_quorum = *from;
        return true;
    }
    return cell->to.machines < VERDICT_QUORUM || !last_quorum->version[0] ||
           add_cell(work, last_quorum, to, VERDICT_QUORUM, err);
}

static bool add_series(Work *work, const CompareRequest *request, Error *err)
{
    MacOS previous = {0}, last_quorum = {0};

    if (request->chosen)
        return work->series.count == 0 || add_cell(work, &request->from, &request->to, 0, err);
    for (size_t i = 0; i < work->series.count; i++) {
        MacOS os = work->series.items[i]->host->os;
        if (!request->by_build)
            os = macos_identify(os.version, NULL);
        if ((request->by_build && !os.build[0]) || macos_compare(&os, &previous) == 0)
            continue;
        if (previous.version[0] && !add_step(work, &previous, &os, &last_quorum, err))
            return false;
        previous = os;
    }
    return true;
}

/* Profiler runs have an experiment of their own (protocol 0), so they never join signed ones. */
static bool continues_series(const Row *first, const Row *row)
{
    return text_equal(first->host->chip, row->host->chip) &&
           experiment_compare(&first->experiment, &row->experiment) == 0;
}

bool compare_build(Comparison *comparison, const Table *table, const CompareRequest *request,
                   Error *err)
{
    Work work = {.fleet = &table->fleet, .comparison = comparison};
    const Row *rows = table->rows.items;
    bool ok = true;

    *comparison = (Comparison){0};
    for (size_t start = 0, end = 0; ok && start < table->rows.count; start = end) {
        work.series.count = 0;
        for (; ok && end < table->rows.count && continues_series(&rows[start], &rows[end]); end++)
            if (rows[end].experiment.topic == TOPIC_PAIR && rows[end].source != SOURCE_PUBLISHED &&
                rows[end].host->os.version[0])
                ok = vec_append(&work.series, &rows[end]) || error_no_memory(err);
        ok = ok && add_series(&work, request, err);
    }
    vec_free(&work.series);
    vec_free(&work.chosen);
    vec_free(&work.matches);
    tally_free(&work.from);
    tally_free(&work.to);
    return ok && significance_weigh(comparison->cells.items, comparison->cells.count, err) &&
           significance_rerun_spread(table, &comparison->spread, err);
}

void compare_free(Comparison *comparison)
{
    vec_free(&comparison->cells);
}

static const struct {
    const char *name, *text;
} changes[] = {
    [CHANGE_FIXED] = {"fixed", "the probe got faster and the notch is gone"},
    [CHANGE_IMPROVED] = {"improved", "the probe got faster and the notch is shallower"},
    [CHANGE_CONTROL_SLOWER] = {"control_slower", "the control got slower, which is no fix"},
    [CHANGE_REGRESSED] = {"regressed", "the probe got slower and the notch is deeper"},
    [CHANGE_SHIFTED] = {"shifted", "a time moved, but not as a fix or a regression would"},
    [CHANGE_UNCHANGED] = {"unchanged", "neither time moved"},
};

const char *change_name(Change change)
{
    return changes[change].name;
}

const char *change_text(Change change)
{
    return changes[change].text;
}

const char *evidence_name(Evidence evidence)
{
    static const char *const names[] = {"unpaired", "unconfirmed", "confirmed"};
    return names[evidence];
}
