/* From releases to stretches, and from those to eras. */
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(eras, .fini = scratch_release);

#define expect_eras(story, wanted) expect_text(history_eras(history(story)), wanted)

#define SPLIT_ON(os) "21 " os " 1; 22 " os " 3;"

Test(eras, only_a_release_opposed_to_the_first_of_a_stretch_starts_another)
{
    expect_eras("1-3 26.1 3.2; 1-3 26.2 1.5; 1-3 26.3 1", "26.1..26.2 1.50, 26.3 1.00");
    expect_eras("1-3 26.1 1.32; 1-3 26.2 3; 1-3 26.3 1.25", "26.1..26.3 1.25");
    expect_eras("1-3 26.1 1.4; 1-3 26.2 1.32; 1-3 26.3 1.25", "26.1..26.2 1.32, 26.3 1.25");
}

Test(eras, a_split_release_joins_the_stretch_before_it_or_else_the_one_after)
{
    expect_eras("1-3 26.1 3;" SPLIT_ON("26.2") "1-3 26.3 1", "26.1..26.2 3.00, 26.3 1.00");
    expect_eras(SPLIT_ON("26.1") SPLIT_ON("26.2") "1-3 26.3 1", "26.1..26.3 1.00");
    expect_eras("1-3 26.1 3; 1-3 26.2 1;" SPLIT_ON("26.3"), "26.1 3.00, 26.2..26.3 1.00");
}

Test(eras, what_has_no_vote_neither_starts_nor_ends_one)
{
    expect_eras("1 26.0 failed; 1-3 26.1 3; published 26.2 1; 1-3 26.3 3; 1 26.4 3 large",
                "26.1..26.3 3.00");
    expect_eras("1-3 26.4 3; 1-3 26.5/25F5042g 1; 1-3 26.5 3", "26.4..26.5 3.00");
}

Test(eras, an_inner_stretch_without_a_quorum_is_dissolved)
{
    const Timeline *chip = history("1-3 26.1 3; 4-5 26.2 1; 4-5 26.3 1; 1-3 26.4 3.2");

    expect_text(history_eras(chip), "26.1..26.4 3.20");
    cr_expect_eq(history_step(chip, "26.3")->place, PLACE_DISSENT);
    expect_text(history_headline(&chip->headline), "open 3.20 from 3; machines: open 1.00 from 2");
}

Test(eras, a_stretch_gathers_its_quorum_from_all_its_releases)
{
    expect_eras("1-3 26.1 3; 4-5 26.2 1; 6 26.3 1; 1-3 26.4 3",
                "26.1 3.00, 26.2..26.3 1.00, 26.4 3.00");
    expect_eras("1-3 26.1 3; r4 26.2 1; 1-3 26.3 3", "26.1 3.00, 26.2 1.00, 26.3 3.00");
    expect_eras("1-3 26.1 3; 4-5 26.2 1; 6 26.2 3; 1-3 26.3 3", "26.1..26.3 3.00");
}

Test(eras, the_oldest_inner_stretch_is_dissolved_first)
{
    expect_eras("1-3 26.1 3; 4 26.2 1; 5 26.3 3; 1-3 26.4 1", "26.1..26.3 3.00, 26.4 1.00");
    expect_eras("1-3 26.0 3; 4 26.1 1; 5 26.2 3; 6 26.3 1; 7 26.4 3; 8-9 26.5 1",
                "26.0..26.4 3.00, pending 26.5 1.00");
}

Test(eras, the_first_stretch_needs_no_quorum)
{
    expect_eras("1 26.1 3; 2-4 26.2 1", "26.1 3.00, 26.2 1.00");
    expect_eras("1 26.1 3", "26.1 3.00");
}

Test(eras, the_last_stretch_is_pending_without_a_quorum_after_one_with)
{
    expect_eras("r1 26.1 3; 2-3 26.2 1; 2-3 26.3 1", "26.1 3.00, pending 26.2..26.3 1.00");
    expect_eras("1-9 26.1 3; r10 26.2 1", "26.1 3.00, 26.2 1.00");
    expect_eras("1-9 26.1 3; 1-2 26.2 1; 3 26.2 3", "26.1 3.00, pending 26.2 1.00");
}

Test(eras, with_no_quorum_the_last_stretch_needs_more_votes_than_the_one_before)
{
    expect_eras("1-2 26.1 3; 1-2 26.2 1", "26.1 3.00, pending 26.2 1.00");
    expect_eras("1 26.1 3; 2-3 26.2 1", "26.1 3.00, 26.2 1.00");
    expect_eras("1 26.1 3; 1 26.2 1; 1 26.3 1", "26.1 3.00, 26.2..26.3 1.00");
    expect_eras("1 26.1 3; 1 26.2 1; 1 26.2 1", "26.1 3.00, pending 26.2 1.00");
    expect_eras("1 26.0 3; 2 26.1 1; 1 26.2 3; 3-4 26.3 1", "26.0..26.2 3.00, pending 26.3 1.00");
}

Test(eras, the_figure_is_that_of_the_newest_unsplit_release_with_a_quorum)
{
    expect_eras("1-3 26.1 3; 1-3 26.2 2.5; 1-2 26.3 2; 1-3 26.4 3; 4-6 26.4 1", "26.1..26.4 2.50");
    expect_eras("1-9 26.1 3; r10 26.2 2.5", "26.1..26.2 2.50");
}

Test(eras, else_it_is_the_median_of_each_machines_newest_vote_on_its_side)
{
    expect_eras("1 26.1 9; 2 26.1 3; 1 26.2 2; 3 26.3 2.4", "26.1..26.3 2.40");
    expect_eras("1 26.1 2; 2 26.1 3; 1 26.2 1; 3 26.3 4", "26.1..26.3 3.00");
    expect_eras("1 26.1 2; legacy 26.2 3; legacy 26.3 3", "26.1..26.3 2.00");
}

Test(eras, a_chip_whose_every_release_is_split_has_none)
{
    const Timeline *chip = history(SPLIT_ON("26.1") "1-2 26.2 1.1; 3-4 26.2 3.2");

    expect_text(history_eras(chip), "");
    expect_text(history_headline(&chip->headline), "open 1.10 or 3.20 from 4; split");
    cr_expect_eq(chip->rule, RULE_SPLIT);
}

Test(eras, an_unknown_release_enters_no_stretch_on_a_chip_with_a_reviewed_machine)
{
    expect_eras("r1 26.1 3; 2-9 26.1.99 1; 2-4 26.2 3; 2-9 26.99 1", "26.1..26.2 3.00");
    expect_eras("1 26.1 3; 2-9 26.1.99 1; 2-4 26.2 3", "26.1 3.00, 26.1.99 1.00, 26.2 3.00");
}

Test(eras, keys_can_add_eras_around_a_reviewed_release_and_cannot_change_it)
{
    expect_eras("2-9 26.1 1; r1 26.2 3; 2-9 26.2 1; 2-9 26.3 1", "26.1 1.00, 26.2 3.00, 26.3 1.00");
    expect_eras("r1 26.2 3; 2-9 26.3 1; r1 26.3 3", "26.2..26.3 3.00");
}

Test(eras, each_has_the_lattice_cell_that_began_it_and_moved_most)
{
    const Timeline *chip =
        history("1-3 26.1 1.6 dual1 chip=M3_Ultra; 1-3 26.1 1.9 dual2 chip=M3_Ultra;"
                "1-3 26.1 5 large chip=M3_Ultra; 1-3 26.2 1 large chip=M3_Ultra;"
                "1-3 26.2 1 dual1 chip=M3_Ultra; 1-3 26.2 1 dual2 chip=M3_Ultra");

    must_count(chip->era_count, 2);
    cr_expect_null(chip->stretches.items[0].cell);
    expect_text(history_change(chip->stretches.items[1].cell), "fixed, confirmed");
    expect_number(chip->stretches.items[1].cell->from.ratio, 1.9);
}
