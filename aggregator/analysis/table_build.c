#include "aggregator/analysis/table_build.h"

#include "aggregator/analysis/caveats.h"
#include "aggregator/analysis/compare/cells.h"
#include "aggregator/analysis/headline.h"
#include "aggregator/analysis/set_aside.h"
#include "aggregator/analysis/timeline/eras.h"
#include "aggregator/analysis/timeline/steps.h"
#include "aggregator/fleet/load.h"
#include "common/base/text.h"

/* Where a list is empty, its parts point here instead of at NULL. */
static Row no_rows[1];
static const Cell no_cells[1];

static bool list_credits(Table *table, Error *err)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i].credit &&
            !vec_append(&table->credits, table->rows.items[i].credit))
            return error_no_memory(err);
    vec_sort(&table->credits, text_compare_items);
    vec_unique(&table->credits, text_compare_items);
    return true;
}

/* Runs can disagree only about a chip that our table lacks. */
static uint32_t cores_of(const Build *builds, size_t count)
{
    const Build *busiest = builds;

    for (size_t i = 1; i < count; i++)
        if (builds[i].runs > busiest->runs)
            busiest = &builds[i];
    return busiest->host->ane_cores;
}

/* Gives each chip its builds, its steps and its rows. */
static bool list_chips(Table *table, Error *err)
{
    const Build *builds = table->builds.items;
    Row *rows = table->rows.count > 0 ? table->rows.items : no_rows;

    for (size_t build = 0, row = 0; build < table->builds.count;) {
        const char *name = builds[build].host->chip;
        Timeline chip = {.builds = {&builds[build], 0},
                         .steps = &table->steps.items[builds[build].step - table->steps.items],
                         .rows = &rows[row]};

        for (; build < table->builds.count && text_equal(builds[build].host->chip, name); build++)
            chip.builds.count++;
        for (; row < table->rows.count && text_equal(rows[row].host->chip, name); row++)
            chip.row_count++;
        chip.step_count = (size_t)(builds[build - 1].step - chip.steps) + 1;
        chip.headline = (Headline){name, cores_of(chip.builds.items, chip.builds.count), no_verdict,
                                   .other = no_verdict};
        if (!vec_append(&table->chips, chip))
            return error_no_memory(err);
    }
    return true;
}

static void share_out_failures(const Table *table)
{
    for (size_t i = 0; i < table->failures.count; i++) {
        const FailureCount *failure = &table->failures.items[i];
        Step *step = timeline_step(table_find_chip(table, failure->host->chip), &failure->host->os);

        if (!step->failure || failure->machines > step->failure->machines)
            step->failure = failure;
    }
}

static void share_out_cells(Table *table)
{
    const Cell *cells = table->cells.count > 0 ? table->cells.items : no_cells;

    for (size_t i = 0, cell = 0; i < table->chips.count; i++) {
        Timeline *chip = &table->chips.items[i];

        chip->cells = &cells[cell];
        for (; cell < table->cells.count && cells[cell].chip == chip->headline.chip; cell++)
            chip->cell_count++;
    }
}

static bool find_eras(Timeline *chip, const Fleet *fleet, Poll *poll, Error *err)
{
    if (!machine_verdicts_gather(&chip->votes, fleet, chip->rows, chip->row_count, err))
        return false;
    steps_judge(chip, poll);
    return eras_build(chip, poll, err);
}

/* The cells lie between eras, and the headline says what the cells found. */
static bool judge_chips(Table *table, Error *err)
{
    const Fleet *fleet = &table->fleet;
    Timeline *chips = table->chips.items;
    Poll poll = {0};
    bool ok = roll_open(&poll.roll, fleet, err);

    for (size_t i = 0; ok && i < table->chips.count; i++)
        ok = find_eras(&chips[i], fleet, &poll, err);
    ok = ok &&
         cells_build(&table->cells, fleet, chips, table->chips.count, &(CompareRequest){0}, err);
    share_out_cells(table);
    for (size_t i = 0; ok && i < table->chips.count; i++) {
        ok = headline_choose(&chips[i], fleet, &poll, err);
        caveats_find(&chips[i]);
    }
    ok = ok && (!poll.column.failed || error_no_memory(err));
    poll_free(&poll);
    return ok;
}

bool table_analyse(Table *table, Error *err)
{
    const Fleet *fleet = &table->fleet;

    if (!rows_build(&table->rows, &table->row_findings, fleet, err) || !list_credits(table, err) ||
        !builds_build(&table->builds, fleet, err) ||
        !steps_list(&table->steps, &table->builds, fleet, err) || !list_chips(table, err) ||
        !failures_build(&table->failures, fleet, err))
        return false;
    share_out_failures(table);
    return judge_chips(table, err) && set_aside_build(table, err) && notes_build(table, err);
}

bool table_build(Table *table, Store *store, bool allow_simulated, Error *err)
{
    *table = (Table){0};
    return fleet_load(&table->fleet, store, allow_simulated, err) && table_analyse(table, err);
}
