/* What a cell's change is called, and how far it is believed. */
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(change, .fini = scratch_release);

/* The control's and the probe's, in µs. */
#define SLOW "200/640"
#define FLAT "200/204"

static const Cell *only_cell(const char *story)
{
    const Timeline *chip = history(story);

    must_count(chip->cell_count, 1);
    return chip->cells;
}

/* Those machines on two releases. Each figure may bring options. */
#define UPDATE(keys, before, after) keys " 26.1 " before "; " keys " 26.2 " after ";"
#define expect_change(story, wanted) expect_text(history_change(only_cell(story)), wanted)

/* `change` */

Test(change, the_highest_matching_row_names_it)
{
    static const char *const cases[][3] = {
        {"fixed", SLOW, FLAT},
        {"fixed", "200/260", FLAT},
        {"fixed", SLOW, "200/259"},
        {"fixed", SLOW, "400/404"},
        {"improved", SLOW, "200/260"},
        {"improved", "200/259", FLAT},
        {"improved", "200/1000", "200/919"},
        {"control_slower", SLOW, "630/640"},
        {"control_slower", SLOW, "800/808"},
        {"regressed", FLAT, SLOW},
        {"regressed", "200/1000", "200/1081"},
        {"shifted", SLOW, "300/960"},
        {"shifted", SLOW, "100/320"},
        {"shifted", SLOW, "100/640"},
        {"shifted", SLOW, "216.2/640"},
        {"unchanged", "200/1000", "200/921"},
        {"unchanged", "200/1000", "200/1079"},
        {"unchanged", "200/410", "200/390"},
        {"unchanged", "200/270", "214/251"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Cell *cell =
            only_cell(scratch_text(UPDATE("1-3", "%s", "%s"), cases[i][1], cases[i][2]));

        cr_expect_str_eq(change_name(cell->change), cases[i][0], "case %zu: %s", i,
                         history_change(cell));
        expect_number(cell->agreeing, 3);
    }
}

Test(change, only_paired_machines_describe_the_sides)
{
    const Cell *cell =
        only_cell(UPDATE("1", SLOW " floor=90", "210/420 floor=120") "2-3 26.2 900/4000");

    expect_text(history_change(cell), "improved, unconfirmed, 2 more");
    cr_expect(cell->paired == 1 && cell->from.machines == 1 && cell->to.machines == 3);
    expect_number(cell->from.on_ns, 640000);
    expect_number(cell->from.floor_ns, 90000);
    expect_number(cell->to.off_ns, 210000);
    expect_number(cell->to.ratio, 2);
    expect_number(cell->to.floor_ns, 120000);
}

Test(change, a_shift_is_the_median_of_the_machines_own_shifts)
{
    expect_change(UPDATE("1", "100/300", "100/300") UPDATE("2", "200/600", "400/1200")
                      UPDATE("3", "400/1200", "400/1200"),
                  "unchanged, unconfirmed, 1 more");
}

Test(change, half_fixed_and_half_not_gives_no_figure_between_them)
{
    const Cell *cell = only_cell(UPDATE("1-2", SLOW, FLAT) UPDATE("3-4", SLOW, SLOW));

    expect_text(history_change(cell), "fixed, unconfirmed, 1 more");
    expect_number(cell->to.ratio, 1.02);
}

/* `evidence` */

Test(change, it_is_confirmed_by_three_paired_machines_that_are_more_than_half)
{
    expect_change("1 26.1 " FLAT "; 2 26.2 " SLOW, "regressed, unpaired, 3 more");
    expect_change(UPDATE("1-2", FLAT, SLOW), "regressed, unconfirmed, 1 more");
    expect_change(UPDATE("1-2", FLAT, SLOW) UPDATE("3", FLAT, FLAT),
                  "regressed, unconfirmed, 1 more");
    expect_change(UPDATE("1-3", FLAT, SLOW) UPDATE("4-5", FLAT, FLAT), "regressed, confirmed");
    expect_change(UPDATE("1-4", FLAT, SLOW) UPDATE("5-8", FLAT, FLAT),
                  "regressed, unconfirmed, 1 more");
    expect_change(UPDATE("r1", FLAT, SLOW), "regressed, unconfirmed, 2 more");
}

Test(change, unchanged_takes_three_machines_in_four)
{
    expect_change(UPDATE("1-2", SLOW, SLOW), "unchanged, unconfirmed, 1 more");
    expect_change(UPDATE("1-2", SLOW, SLOW) UPDATE("4", SLOW, FLAT),
                  "unchanged, unconfirmed, 1 more");
    expect_change(UPDATE("1-3", SLOW, SLOW) UPDATE("4", SLOW, FLAT), "unchanged, confirmed");
    expect_change(UPDATE("1-3", SLOW, SLOW) UPDATE("4-5", SLOW, FLAT),
                  "unchanged, unconfirmed, 3 more");
}

Test(change, three_reviewed_machines_decide_alone)
{
    const Cell *cell = only_cell(UPDATE("1-7", SLOW, FLAT) UPDATE("r8-10", SLOW, SLOW));

    expect_text(history_change(cell), "unchanged, confirmed");
    cr_expect(cell->source == SOURCE_REVIEWED && cell->paired == 3);
    expect_change(UPDATE("1-7", SLOW, FLAT) UPDATE("r8-9", SLOW, SLOW), "fixed, confirmed");
}

Test(change, profiler_runs_are_never_paired)
{
    const Cell *cell = only_cell(UPDATE("legacy", SLOW, FLAT));

    expect_text(history_change(cell), "fixed, unpaired, 3 more");
    cr_expect_eq(cell->source, SOURCE_LEGACY);
}

Test(change, with_few_pairs_and_three_on_each_side_the_medians_give_it)
{
    expect_change(UPDATE("1-2", SLOW, "200/900") "3-5 26.1 " SLOW "; 6-8 26.2 " SLOW,
                  "unchanged, unpaired, 6 more");
    expect_change(UPDATE("1", SLOW, "200/900") "3-5 26.1 " SLOW "; 6 26.2 " SLOW,
                  "regressed, unconfirmed, 2 more");
    expect_change(UPDATE("1-3", SLOW, "200/900") "4-9 26.1 " SLOW "; 10-15 26.2 " SLOW,
                  "regressed, confirmed");
}

/* Like for like */

Test(change, machines_are_paired_across_methods_on_a_factor_of_one_and_a_half)
{
    static const char *const methods[] = {"in_memory", "ios16", "protocol2", "scheduled"};

    for (size_t i = 0; i < COUNT_OF(methods); i++)
        expect_change(scratch_text(UPDATE("1-3", SLOW, FLAT " %s"), methods[i]),
                      "fixed, confirmed, unlike");
    expect_change(UPDATE("1-3", SLOW, "200/962 ios16"), "regressed, confirmed, unlike");
    expect_change(UPDATE("1-3", SLOW, "200/426 ios16"), "improved, confirmed, unlike");
}

Test(change, an_unlike_cell_is_never_confirmed_unchanged)
{
    expect_change(UPDATE("1-9", SLOW, "200/958 ios16"), "unchanged, unconfirmed, 3 more, unlike");
    expect_change(UPDATE("1-9", SLOW, "200/428 ios16"), "unchanged, unconfirmed, 3 more, unlike");
}

Test(change, one_unlike_pair_marks_the_cell_until_three_like_ones_leave_it_out)
{
    expect_change(UPDATE("1-2", SLOW, "200/500") UPDATE("4", SLOW, "200/500 ios16"),
                  "unchanged, unconfirmed, 1 more, unlike");

    const Cell *cell = only_cell(UPDATE("1-3", SLOW, "200/500") UPDATE("4-9", SLOW, SLOW " ios16"));
    expect_text(history_change(cell), "improved, confirmed");
    expect_number(cell->paired, 3);
}

Test(change, a_machine_with_several_methods_is_paired_once_and_with_its_like)
{
    const Cell *cell =
        only_cell(UPDATE("1-3", SLOW " scheduled",
                         SLOW " scheduled") "1-3 26.1 200/900; 1-3 26.2 200/400 in_memory");

    expect_text(history_change(cell), "unchanged, confirmed");
    expect_number(cell->paired, 3);
}

/* Drift */

Test(change, what_rests_on_the_control_takes_a_factor_of_one_and_a_half)
{
    expect_change(UPDATE("1-3", SLOW, "300/960"), "shifted, confirmed");
    expect_change(UPDATE("1-3", "300/960", SLOW), "shifted, confirmed");
    expect_change(UPDATE("1-9", SLOW, "299/957"), "shifted, unconfirmed, drift");
    expect_change(UPDATE("1-3", SLOW, "300/640"), "control_slower, confirmed");
    expect_change(UPDATE("1-9", SLOW, "299/640"), "control_slower, unconfirmed, drift");
    expect_change(UPDATE("1-2", SLOW, "300/640"), "control_slower, unconfirmed, 1 more");
}

Test(change, and_twice_the_floors_move_where_that_is_known)
{
    expect_change(UPDATE("1-3", SLOW " floor=90", "400/1280 floor=190"), "shifted, confirmed");
    expect_change(UPDATE("1-3", SLOW " floor=90", "400/1280 floor=191"),
                  "shifted, unconfirmed, drift");
    expect_change(UPDATE("1-3", "400/1280 floor=191", SLOW " floor=90"),
                  "shifted, unconfirmed, drift");
    expect_change(UPDATE("1-3", SLOW, "400/1280 floor=290"), "shifted, confirmed");
    expect_change(UPDATE("1-3", SLOW " floor=90", "260/265 floor=150"), "fixed, confirmed");
}

Test(change, drift_is_judged_for_each_machine_and_in_one_direction)
{
    expect_change(UPDATE("1-2", SLOW, "400/1280") UPDATE("3", SLOW, "230/736"),
                  "shifted, unconfirmed, 1 more");
    expect_change(UPDATE("1-2", SLOW, "400/1280") UPDATE("3", SLOW, "100/320"),
                  "shifted, unconfirmed, 1 more");
}

Test(change, a_slowdown_is_a_regression_or_a_slower_control)
{
    cr_expect(cell_is_slowdown(only_cell(UPDATE("1", FLAT, SLOW))));
    cr_expect(cell_is_slowdown(only_cell(UPDATE("1", SLOW, "630/640"))));
    cr_expect(cell_is_slowdown(only_cell(UPDATE("1", SLOW, "400/1280"))));
    cr_expect_not(cell_is_slowdown(only_cell(UPDATE("1", SLOW, "100/320"))));
    cr_expect_not(cell_is_slowdown(only_cell(UPDATE("1", SLOW, FLAT))));
}

Test(change, one_wrong_clock_cannot_date_it)
{
    const Cell *cell = only_cell("1-3 26.1 3; 1 26.2 1 day=2026-12-01; 2 26.2 1 day=2026-12-02;"
                                 "3 26.2 1 day=2031-01-01");
    int64_t middle_s;

    cr_assert(timestamp_parse("2026-12-02T10:00:00Z", &middle_s));
    cr_expect_eq(cell->dated_s, middle_s);
}
