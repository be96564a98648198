/* Which cells there are, and which runs each holds against each other. */
#include "aggregator/analysis/comparison.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(cells, .fini = scratch_release);

#define BETA "26.5/25F5042g"
#define LATER_BETA "26.5/25F5068a"

static void release_comparison(void *comparison)
{
    comparison_free(comparison);
}

static const Comparison *compared(const char *story, CompareRequest request, const Filter *only)
{
    const Table *table = pile_table(history_store(story));
    Comparison *comparison = scratch_alloc(sizeof *comparison, release_comparison);
    Error err;

    must(comparison_build(comparison, table, &request, only, &err), &err);
    return comparison;
}

static const char *listed(const Comparison *comparison)
{
    return history_cells(comparison->cells.items, comparison->cells.count);
}

static CompareRequest between(const char *from, const char *to)
{
    CompareRequest request = {.chosen = true};

    cr_assert(macos_parse(from, &request.from) && macos_parse(to, &request.to));
    return request;
}

#define expect_asked(story, request, wanted)                                                       \
    expect_text(listed(compared(story, request, NULL)), wanted)
#define expect_cells(story, wanted) expect_asked(story, (CompareRequest){0}, wanted)

/* The timeline's own */

Test(cells, only_the_same_pair_on_the_same_chip_is_compared_and_never_a_published_figure)
{
    expect_cells("1 26.1 3; 1 26.2 3 large; 1 26.2 3 chip=M5; 1 - 3; published 26.2 1", "");
    expect_cells("1 26.1 1 chip=M3_Ultra; 1 26.2 1.8 chip=M3_Ultra",
                 "26.1 to 26.2: regressed, unconfirmed, 2 more");
}

Test(cells, between_eras_a_machines_last_vote_meets_its_first_under_the_boundarys_names)
{
    const Comparison *comparison = compared("1-3 26.0 3.1; 1-3 26.1 3; 4 26.2 3;"
                                            "5 26.3 1; 1-3 26.4 1.05; 1-3 26.5 1.1",
                                            (CompareRequest){0}, NULL);
    const Cell *cell = comparison->cells.items;

    must_count(comparison->cells.count, 5);
    expect_text(history_cells(cell + 2, 1), "26.2 to 26.3: fixed, confirmed");
    expect_number(cell[2].from.ratio, 3);
    expect_number(cell[2].to.ratio, 1.05);
    cr_expect(cell[2].begins && !cell[1].begins && !cell[3].begins);
}

Test(cells, a_pending_stretch_has_one)
{
    expect_cells("1-3 26.1 3; 1 26.2 1; 1-2 26.3 1", "26.1 to 26.2: fixed, unconfirmed, 1 more");
}

Test(cells, within_an_era_each_machine_meets_its_own_newest_earlier_vote)
{
    expect_cells("1-3 26.1 3; 1 26.2 3; 2 26.3 3; 1-3 26.4 2",
                 "26.1 to 26.2: unchanged, unconfirmed, 2 more; "
                 "26.1 to 26.3: unchanged, unconfirmed, 2 more; "
                 "26.1 to 26.4: improved, confirmed");
    expect_cells("1-3 26.1 3; 1-3 26.2 3; 1-3 26.3 3",
                 "26.1 to 26.2: unchanged, confirmed; 26.2 to 26.3: unchanged, confirmed");
}

Test(cells, but_never_across_a_confirmed_change_or_an_era)
{
    expect_cells("1-6 26.1 3; 1-3 26.2 2; 4-6 26.3 2",
                 "26.1 to 26.2: improved, confirmed; 26.2 to 26.3: unchanged, unpaired, 3 more");
    expect_cells("1-6 26.1 3; 1-3 26.2 1; 4-6 26.3 1",
                 "26.1 to 26.2: fixed, confirmed; 26.2 to 26.3: unchanged, unpaired, 3 more");
    expect_cells("1-5 26.1 3; 1-2 26.2 2; 3-5 26.3 2",
                 "26.1 to 26.2: improved, unconfirmed, 1 more; 26.1 to 26.3: improved, confirmed");
}

Test(cells, a_machine_is_paired_by_its_newest_build_and_not_if_its_runs_are_split)
{
    expect_cells("1-3 26.5 3; 1-3 26.6/25G70 1; 1-3 26.6/25G72 3",
                 "26.5 to 26.6: unchanged, confirmed");
    expect_cells("1-3 26.5 3; 1-3 26.6 3; 3 26.6 1",
                 "26.5 to 26.6: unchanged, unconfirmed, 1 more");
}

Test(cells, each_current_beta_meets_the_timeline_and_not_another_beta)
{
    const Comparison *comparison =
        compared("1-3 26.4 3; 1-3 " BETA " 1; 1-3 " LATER_BETA " 1", (CompareRequest){0}, NULL);

    expect_text(listed(comparison), "26.4 to 26.5 beta 25F5042g: fixed, confirmed; "
                                    "26.4 to 26.5 beta 25F5068a: fixed, confirmed");
    cr_expect(comparison->cells.items[0].beta);
    expect_cells("1-3 " BETA " 3; 1-3 " LATER_BETA " 1", "");
}

Test(cells, so_does_a_release_that_entered_no_stretch)
{
    expect_cells("r1 26.1 3; 2-4 26.1 3; 2-4 26.1.99 1; 2-4 26.2 3",
                 "26.1 to 26.1.99: fixed, confirmed; 26.1 to 26.2: unchanged, confirmed");
}

Test(cells, a_beta_does_not_confirm_a_change_again)
{
    expect_cells("1-6 26.3 3; 1-3 26.4 1; 4-6 " BETA " 1",
                 "26.3 to 26.4: fixed, confirmed; "
                 "26.4 to 26.5 beta 25F5042g: unchanged, unpaired, 3 more");
}

Test(cells, an_old_betas_is_kept_for_the_feed_if_the_release_bore_it_out)
{
    const char *borne_out = "1-3 26.4 3; 1-3 " BETA " 1; 1-3 26.5 1";
    const Timeline *chip = history(borne_out);

    must_count(chip->cell_count, 2);
    cr_expect(cell_is_retired(&chip->cells[0]) && chip->cells[1].repeats == 0);
    expect_cells(borne_out, "26.4 to 26.5: fixed, confirmed");
    expect_number(history("1-3 26.4 3; 1-3 " BETA " 1; 1-3 26.5 3")->cell_count, 1);
}

Test(cells, each_counts_the_earlier_confirmed_ones_with_its_change)
{
    const Timeline *chip = history("1-3 26.0 3; 1-3 26.1 1; 1-3 26.2 3; 1-3 26.3 1; 1-3 26.4 3");

    must_count(chip->cell_count, 4);
    for (size_t i = 0; i < chip->cell_count; i++)
        expect_number(chip->cells[i].repeats, i >= 2);
    expect_number(history("1-3 26.0 4; 1 26.1 3; 1-3 26.2 2")->cells[1].repeats, 0);
}

/* On request */

#define BUILDS "1 26.6/25G72 3; 1 26.6/25G5065a 3; 1 26.6/25G70 1; 1 27.0.1/26A434 3"

Test(cells, builds_are_taken_in_order_or_by_their_exact_names)
{
    expect_asked(BUILDS, (CompareRequest){.by_build = true},
                 "26.6/25G5065a to 26.6/25G70: fixed, unconfirmed, 2 more; "
                 "26.6/25G70 to 26.6/25G72: regressed, unconfirmed, 2 more; "
                 "26.6/25G72 to 27.0.1/26A434: unchanged, unconfirmed, 2 more");
    expect_asked(BUILDS, between("25G70", "27.0.1"),
                 "25G70 to 27.0.1: regressed, unconfirmed, 2 more");
    expect_asked(BUILDS, between("27.0.1", "25G70"), "27.0.1 to 25G70: fixed, unconfirmed, 2 more");
    expect_asked(BUILDS, between("26.6", "27.0"), "");
}

Test(cells, a_version_held_against_its_own_build_stands_for_the_other_releases)
{
    expect_asked(BUILDS, between("26.6", "25G72"), "26.6 to 25G72: regressed, unconfirmed, 2 more");
    cr_expect(compared(BUILDS, between("25G5065a", "26.6"), NULL)->cells.items[0].beta);
}

Test(cells, two_ends_must_differ)
{
    const CompareRequest same = between("25G70", "26.6/25G70"), own = between("26.6", "25G70");

    cr_expect(comparison_has_two_ends(&own) && !comparison_has_two_ends(&same));
}

Test(cells, a_filter_goes_by_the_later_side_and_changes_no_cell)
{
    Filter only;
    Error err;

    must(filter_parse(&only, "M4 Pro,26.3", &err), &err);
    expect_text(listed(compared("1-3 26.2 3; 1-3 26.3 1; 1-3 26.4 1; 1 26.2 3 chip=M5;"
                                "1 26.3 3 chip=M5",
                                (CompareRequest){0}, &only)),
                "26.2 to 26.3: fixed, confirmed");
}

Test(cells, a_step_on_which_every_run_failed_is_listed_while_it_matters)
{
    const char *old_beta = "1 " BETA " failed; 1-3 26.5 3";

    expect_number(compared("1 26.6/25G70 failed; 1 26.6/25G72 failed", (CompareRequest){0}, NULL)
                      ->broken.count,
                  1);
    expect_number(compared(old_beta, (CompareRequest){0}, NULL)->broken.count, 0);
    expect_number(compared(old_beta, between(BETA, "26.5"), NULL)->broken.count, 1);
}

Test(cells, the_rerun_spread_is_of_one_machines_consecutive_runs_on_one_build)
{
    const Table *table = pile_table(
        history_store("1 26.6/25G70 240/807.84 day=2026-12-03; 1 26.6/25G70 200/600 day=2026-12-01;"
                      "1 26.6/25G70 200/612 day=2026-12-02; 1 26.6/25G72 1; 2 26.6/25G70 1"));
    RerunSpread spread;
    Error err;

    must(spread_measure(&spread, &table->fleet, &table->rows, &err), &err);
    expect_number(spread.reruns, 2);
    expect_number(spread.ratio.median, (0.02 + 0.1) / 2);
    expect_number(spread.ratio.p95, 0.02 + 0.95 * (0.1 - 0.02));
    expect_number(spread.ratio.over_margin, 0.5);
    expect_number(spread.times.median, (0.02 + 0.32) / 2);
}
