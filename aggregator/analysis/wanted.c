#include "aggregator/analysis/wanted.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/verdict/verdict.h"

typedef struct {
    Wanted *wanted;
    const char *newest_release; /* what a Mac that updates today gets */
    const char *chip;
    uint32_t ane_cores;
    const Step *newest_beta; /* of this chip, or NULL */
    Want spare;              /* stands in for one that there was no room for */
    bool failed;
} Asking;

/* `step` is NULL for any macOS. The result is good until the next call. */
static Want *PRINTF_LIKE(5) ask(Asking *asking, WantReason reason, const Step *step,
                                uint32_t machines, const char *format, ...)
{
    Want *want = vec_push(asking->wanted);
    char detail[sizeof want->detail];
    va_list values;

    asking->failed = asking->failed || !want;
    want = want ? want : &asking->spare;
    *want = (Want){.reason = reason,
                   .preset = asking->ane_cores >= LATTICE_DUAL_CORES ? "dual" : "stock",
                   .to = step ? step->os : (MacOS){"", ""},
                   .machines = machines};
    va_start(values, format);
    vsnprintf(detail, sizeof detail, format, values);
    va_end(values);
    text_copy(want->chip, sizeof want->chip, asking->chip);
    text_copy(want->detail, sizeof want->detail, detail);
    return want;
}

/* Whether a volunteer can still update to it. */
static bool is_offered(const Asking *asking, const Step *step)
{
    const int age = macos_compare_versions(asking->newest_release, step->os.version);

    if (step->place >= PLACE_TOO_NEW)
        return false;
    return macos_is_beta(&step->os) ? step == asking->newest_beta && age < 0 : age <= 0;
}

/* Any macOS will do in place of one that is superseded, since an update brings a later one. */
static const Step *if_offered(const Asking *asking, const Step *step)
{
    return is_offered(asking, step) ? step : NULL;
}

static uint32_t short_of_quorum(uint32_t machines)
{
    return machines < VERDICT_QUORUM ? VERDICT_QUORUM - machines : 1;
}

/* A superseded release is asked for only of machines that have the first half of the pair. */
static void ask_to_confirm(Asking *asking, const Cell *cell)
{
    if (cell->change == CHANGE_UNCHANGED || cell->more_needed == 0 ||
        !(is_offered(asking, cell->step) || (!cell->beta && cell->waiting >= cell->more_needed)))
        return;
    ask(asking, WANT_CONFIRM_CHANGE, cell->step, cell->more_needed,
        "It seems that %s. Run on the same Mac before and after the update.",
        change_text(cell->change))
        ->from = cell->from.os;
}

static const MacOS *newest_sweep(const Timeline *chip)
{
    const MacOS *newest = NULL;

    for (const Row *row = chip->rows; row < chip->rows + chip->row_count; row++)
        if (row->experiment.topic == TOPIC_POINT && row->source != SOURCE_PUBLISHED &&
            timeline_step(chip, &row->host->os)->place < PLACE_TOO_NEW &&
            (!newest || macos_compare(&row->host->os, newest) > 0))
            newest = &row->host->os;
    return newest;
}

static bool is_standing_fix(const Asking *asking, const Timeline *chip, const Cell *cell)
{
    return cell->change == CHANGE_FIXED && cell_is_news(cell) && step_has_votes(cell->step) &&
           (step_is_in_timeline(cell->step) ? cell->step->stretch + 1 >= chip->era_count
                                            : is_offered(asking, cell->step));
}

static void ask_about_cells(Asking *asking, const Timeline *chip)
{
    const MacOS *swept = newest_sweep(chip);

    for (const Cell *cell = chip->cells; cell < chip->cells + chip->cell_count; cell++) {
        if (!cell_is_of_lattice(cell))
            continue;
        ask_to_confirm(asking, cell);
        if (is_standing_fix(asking, chip, cell) &&
            (!swept || macos_compare(swept, &cell->step->os) < 0))
            ask(asking, WANT_SWEEP_AFTER_FIX, if_offered(asking, cell->step), 1,
                "The fix in %s is confirmed. A run with --preset sweep would show whether the "
                "notch has only moved.",
                cell->to.name.text)
                ->preset = "sweep";
    }
}

static void ask_about_failure(Asking *asking, const Step *step)
{
    const char *error = text_or(step->failure->error, "no error was given");

    ask(asking, WANT_FAILING, step, 1,
        "Every run failed, at the step %s: %s%s Send the output of `anefleet-agent doctor`, or a "
        "run of a newer agent.",
        text_or(step->failure->step, "unknown"), error, text_ends_with(error, ".") ? "" : ".");
}

static void ask_about_step(Asking *asking, const Step *step)
{
    const Verdict *verdict = &step->headline.verdict;

    if (step_is_broken(step))
        ask_about_failure(asking, step);
    else if (step_has_votes(step) && step->headline.dispute != DISPUTE_NONE)
        ask(asking, WANT_DISPUTED, step, short_of_quorum(verdict->machines),
            "Some runs are flat and others are affected.");
    else if (step_has_votes(step) && !step->quorum)
        ask(asking, WANT_FEW_MACHINES, step, short_of_quorum(verdict->machines),
            "It takes three machines to outvote a faulty one.");
    else if (step->has_pair && verdict->source == SOURCE_NONE)
        ask(asking, WANT_NO_VERDICT, step, VERDICT_QUORUM,
            "No run on it has timed enough of the chip's lattice to tell.");
}

static void ask_for_review(Asking *asking, const Timeline *chip)
{
    const Stretch *era = timeline_newest_era(chip);
    const Step *reviewed = NULL;

    for (const Step *step = chip->steps; step < chip->steps + chip->step_count; step++)
        if (step_is_in_timeline(step) && step->headline.verdict.source == SOURCE_REVIEWED)
            reviewed = step;
    if (reviewed && era && reviewed < era->from)
        ask(asking, WANT_REVIEWED_RERUN, if_offered(asking, era->to), 1,
            "The verdict changed at %s, and no reviewed machine has run since %s.",
            era->from->os.version, reviewed->os.version);
    else if (chip->pending && chip->pending->place == PLACE_NOT_KNOWN)
        ask(asking, WANT_REVIEWED_RERUN, if_offered(asking, chip->pending), 1,
            "Open machines report a change on %s, which no reviewed machine has run.",
            chip->pending->os.version);
}

/* About the present chip, whose requests are the last. */
static bool has_asked(const Asking *asking, WantReason reason)
{
    const Wanted *wanted = asking->wanted;

    for (size_t i = wanted->count; i-- > 0 && text_equal(wanted->items[i].chip, asking->chip);)
        if (wanted->items[i].reason == reason)
            return true;
    return false;
}

/* `offered` says whether a step of the chip has had its own say. */
static void ask_about_headline(Asking *asking, const Timeline *chip, bool offered)
{
    const Headline *headline = &chip->headline;
    const Verdict *verdict = chip->pending ? &chip->pending_verdict : &headline->verdict;
    const Verdict *keys = verdict->source <= SOURCE_OPEN ? verdict : &headline->other;
    const uint32_t machines = short_of_quorum(keys->source <= SOURCE_OPEN ? keys->machines : 0);

    if (headline->dispute != DISPUTE_NONE && has_asked(asking, WANT_DISPUTED))
        return;
    if (headline->verdict.source == SOURCE_NONE)
        ask(asking, WANT_NO_VERDICT, NULL, machines,
            chip->votes.count > 0 ? "Its only votes are on a macOS that is too new to be believed."
                                  : "No run so far could tell.");
    else if (headline->dispute != DISPUTE_NONE)
        ask(asking, WANT_DISPUTED, NULL, machines,
            "Some find it flat and others find it affected.");
    else if (verdict->source > SOURCE_OPEN)
        ask(asking, WANT_NO_SIGNED_RUN, NULL, machines,
            headline->verdict.source > SOURCE_OPEN
                ? "Only published figures or profiler files give its verdict."
                : "Only profiler files show the change that is pending.");
    else if (!offered && verdict->source == SOURCE_OPEN && verdict->machines < VERDICT_QUORUM)
        ask(asking, WANT_FEW_MACHINES, NULL, machines,
            "It takes three machines to outvote a faulty one.");
}

static void ask_about_chip(Asking *asking, const Timeline *chip)
{
    const Step *end = chip->steps + chip->step_count;
    bool offered = false;

    asking->chip = chip->headline.chip;
    asking->ane_cores = chip->headline.ane_cores;
    asking->newest_beta = NULL;
    for (const Step *step = chip->steps; step < end; step++)
        if (step->place == PLACE_BETA)
            asking->newest_beta = step;
    for (const Step *step = chip->steps; step < end; step++) {
        if (!is_offered(asking, step))
            continue;
        ask_about_step(asking, step);
        offered = offered ||
                  (step_has_votes(step) && (step_is_in_timeline(step) || chip->rule == RULE_BETA));
    }
    ask_about_cells(asking, chip);
    ask_for_review(asking, chip);
    ask_about_headline(asking, chip, offered);
}

static void ask_for_unmeasured(Asking *asking, const Table *table)
{
    for (size_t index = 0; chip_known(index).family != CHIP_UNNAMED; index++) {
        const Chip chip = chip_known(index);

        asking->chip = chip.name;
        asking->ane_cores = chip.ane_cores;
        if (!table_find_chip(table, chip.name))
            ask(asking, WANT_NEVER_MEASURED, NULL, VERDICT_QUORUM,
                "The table has no result for this chip.");
    }
    asking->chip = NULL;
}

static void ask_as_requested(Asking *asking, const RunRequests *requests)
{
    for (size_t i = 0; i < requests->count; i++) {
        const RunRequest *request = &requests->items[i];

        asking->chip = request->chip;
        ask(asking, WANT_REQUESTED, NULL, request->machines, "%s", request->reason)->preset =
            request->preset;
    }
}

static const char *newest_release(const Table *table)
{
    const char *newest = macos_newest_known(false);

    for (size_t i = 0; i < table->steps.count; i++) {
        const Step *step = &table->steps.items[i];

        if (step_is_in_timeline(step) && step->quorum &&
            macos_compare_versions(step->os.version, newest) > 0)
            newest = step->os.version;
    }
    return newest;
}

static int compare_requests(const void *first, const void *second)
{
    const Want *a = first, *b = second;
    int order = ORDER_OF(a->reason, b->reason);

    THEN_BY(order, chip_compare_names(a->chip, b->chip));
    if (a->reason == WANT_REQUESTED)
        THEN_BY(order, text_compare(a->preset, b->preset));
    THEN_BY(order, macos_compare(&b->to, &a->to));
    return THEN_BY(order, macos_compare(&b->from, &a->from));
}

static int compare_wants(const void *a, const void *b)
{
    const Want *left = a, *right = b;
    int order = compare_requests(left, right);

    THEN_BY(order, ORDER_OF(left->machines, right->machines));
    THEN_BY(order, text_compare(left->preset, right->preset));
    return THEN_BY(order, text_compare(left->detail, right->detail));
}

bool wanted_build(Wanted *wanted, const Table *table, Error *err)
{
    Asking asking = {.wanted = wanted, .newest_release = newest_release(table)};

    *wanted = (Wanted){0};
    ask_as_requested(&asking, &table->requests);
    ask_for_unmeasured(&asking, table);
    for (size_t i = 0; i < table->chips.count; i++)
        ask_about_chip(&asking, &table->chips.items[i]);

    /* One run answers for all of a chip's pairs, so ask once. */
    vec_sort(wanted, compare_wants);
    vec_unique(wanted, compare_requests);
    return !asking.failed || error_no_memory(err);
}

const char *want_reason_name(WantReason reason)
{
    static const char *const names[] = {
        "requested",       "confirm_change", "failing",    "disputed",      "reviewed_rerun",
        "sweep_after_fix", "never_measured", "no_verdict", "no_signed_run", "few_machines"};
    return names[reason];
}
