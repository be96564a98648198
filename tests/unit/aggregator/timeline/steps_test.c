/* Releases and betas: which there are, which are believed, and what each one's machines say. */
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(steps, .fini = scratch_release);

#define expect_release(story, wanted)                                                              \
    expect_text(history_headline(&history_step(history(story), "26.1")->headline), wanted)

static const char *places(const Timeline *chip)
{
    Buf *out = scratch_buf();

    for (size_t i = 0; i < chip->step_count; i++)
        buf_printf(out, "%s%s: %s", i ? ", " : "", macos_name(&chip->steps[i].os).text,
                   place_name(chip->steps[i].place));
    return buf_text(out);
}

static const char *place_of(const char *story, const char *os)
{
    return place_name(history_step(history(story), os)->place);
}

static bool has_quorum(const char *story)
{
    return history_step(history(story), "26.1")->quorum;
}

/* A release so many major versions past the newest in the build table. */
static const char *ahead(uint32_t majors)
{
    return scratch_text("%u.0", macos_major(macos_newest_known(true)) + majors);
}

Test(steps, forks_and_security_responses_are_their_release_and_each_beta_is_a_step)
{
    const Timeline *chip = history("1 26.3.1/25D2128 3; 2 26.3.1/25D771280a 3; 3 26.3.1 3;"
                                   "1 26.6/25G5065a 3; 1 26.6/25G5028f 3; 1 26.6/25G70 3; 1 - 3");

    expect_text(places(chip), ": not_recorded, 26.3.1: era, 26.6 beta 25G5028f: beta, "
                              "26.6 beta 25G5065a: beta, 26.6: era");
    expect_text(history_headline(&history_step(chip, "26.3.1")->headline), "open 3.00 from 3");
}

Test(steps, versions_are_in_order_of_number)
{
    expect_text(places(history("1 26.10 3; 1 26.9 3; 1 15.7 3; 1 26.9.1 3")),
                "15.7: era, 26.9: era, 26.9.1: era, 26.10: era");
}

Test(steps, a_beta_is_never_pooled_with_its_release)
{
    const Timeline *chip = history("1-4 26.6/25G5065a 1; 1 26.6/25G70 3");

    expect_text(history_headline(&history_step(chip, "26.6")->headline), "open 3.00 from 1");
    expect_text(history_headline(&chip->headline), "open 3.00 from 1");
}

Test(steps, each_machine_votes_from_the_newest_build_that_it_ran)
{
    expect_release("1 26.1/25B9 3; 1 26.1/25B9 3; 1 26.1/25B78 1", "open 1.00 from 1");
    expect_release("1-3 26.1/25B77 3; 1 26.1/25B78 3.4; 2 26.1/25B78 3.2", "open 3.20 from 3");
    expect_release("1 26.1/25B78 3; 1 26.1/25B770780a 1", "open 1.00 from 1");
    expect_release("1 26.1/25B77 3; 1 26.1/25B78 failed", "open 3.00 from 1");
}

Test(steps, the_most_trusted_source_gives_the_ratio)
{
    expect_release("published 26.1 3.1; legacy 26.1 2.5", "legacy 2.50 from 1");
    expect_release("legacy 26.1 2.5; legacy 26.1 2.5; 1 26.1 2", "open 2.00 from 1");
    expect_release("1-4 26.1 2; r5 26.1 1.5", "reviewed 1.50 from 1");
    expect_release("1-9 26.1 1; r10 26.1 3", "reviewed 3.00 from 1; source: open 1.00 from 9");
}

Test(steps, open_machines_yield_to_legacy_runs_if_split_or_few_and_opposed)
{
    expect_release("legacy 26.1 3; 1-2 26.1 1", "legacy 3.00 from 1; source: open 1.00 from 2");
    expect_release("legacy 26.1 3; 1-3 26.1 1", "open 1.00 from 3; source: legacy 3.00 from 1");
    expect_release("legacy 26.1 1.34; 1 26.1 1.26", "open 1.26 from 1");
    expect_release("legacy 26.1 3; 1-4 26.1 1; 5-8 26.1 3.2",
                   "legacy 3.00 from 1; machines: open 1.00 from 4");
}

Test(steps, split_reviewed_machines_yield_to_nobody)
{
    expect_release("r1 26.1 1; r2 26.1 3; 3-9 26.1 3; legacy 26.1 3",
                   "reviewed 1.00 or 3.00 from 2; split");
}

Test(steps, a_machine_whose_own_runs_are_split_abstains)
{
    expect_release("1 26.1 1; 1 26.1 3", "open 1.00 or 3.00 from 1; split");
    expect_release("1 26.1 1; 1 26.1 3; 2 26.1 3.2", "open 3.20 from 1");
    expect_release("1 26.1 1; 1 26.1 3; 1 26.1 3.2", "open 3.00 from 1");
}

Test(steps, a_quorum_is_three_machines_or_a_reviewed_one_not_counting_opposed_votes)
{
    cr_expect(has_quorum("1-3 26.1 3"));
    cr_expect(has_quorum("r1 26.1 3; 2-9 26.1 1"));
    cr_expect(has_quorum("1-2 26.1 3; legacy 26.1 3"));
    cr_expect(has_quorum("1-2 26.1 1.34; 3 26.1 1.26"));
    cr_expect_not(has_quorum("1-2 26.1 3; 1-2 26.1 3"));
    cr_expect_not(has_quorum("1-2 26.1 3; 3 26.1 1"));
    cr_expect_not(has_quorum("1-2 26.1 3; 3 26.1 1; 3 26.1 3"));
    cr_expect_not(has_quorum("1-2 26.1 3; published 26.1 3"));
    cr_expect_not(has_quorum("1-3 26.1 3; 4-6 26.1 1"));
}

Test(steps, an_unknown_release_stays_out_only_on_a_chip_with_a_reviewed_machine)
{
    expect_text(place_of("1 26.1 3; 2 26.99 3", "26.99"), "era");
    expect_text(place_of("r1 26.1 3; 2 26.99 3", "26.99"), "not_known");
    expect_text(place_of("r1 26.1 3; 2 26.2 3", "26.2"), "era");
    expect_text(place_of("r1 26.99 3", "26.99"), "era");
    expect_text(place_of("r1 26.99/25Z5001a 3; 2 26.99 3", "26.99"), "not_known");
}

Test(steps, a_reviewed_machine_of_any_chip_makes_a_release_known_unless_its_run_is_excluded)
{
    Store *store = history_store("r1 26.1 3; 2 26.99 3");
    const Entry *other = history_add(store, "r3 26.99 3 chip=M5");

    cr_expect(history_step(table_find_chip(pile_table(store), "M4 Pro"), "26.99")->known);
    pile_exclude(store, other);
    cr_expect_not(history_step(table_find_chip(pile_table(store), "M4 Pro"), "26.99")->known);
}

Test(steps, over_one_major_version_past_the_newest_known_is_too_new)
{
    const char *next = ahead(1), *far = ahead(2), *beta = scratch_text("%s/99A5001a", far);

    expect_text(place_of(scratch_text("1 %s 3", next), next), "era");
    expect_text(place_of(scratch_text("1-3 %s 3; 1 %s 3", next, far), far), "too_new");
    expect_text(place_of(scratch_text("1 %s 3", beta), beta), "too_new");
    expect_text(place_of(scratch_text("r1 %s 3; 2 %s 3", next, beta), beta), "beta");
    expect_text(place_of(scratch_text("r1 %s 3", ahead(9)), ahead(9)), "era");
}

Test(steps, what_is_too_new_keeps_its_rows_and_nothing_else)
{
    const Timeline *chip = history(scratch_text("1-3 26.1 3; 1-3 %s 1", ahead(2)));

    expect_number(chip->row_count, 2);
    expect_number(chip->cell_count, 0);
    expect_text(history_eras(chip), "26.1 3.00");
    cr_expect_null(chip->pending);
    expect_text(history_headline(&history(scratch_text("1-3 %s 1", ahead(2)))->headline),
                "no verdict");
}

Test(steps, a_beta_is_current_while_it_is_newer_than_every_release_with_a_quorum)
{
#define BETA "26.5/25F5042g"
    expect_text(place_of("1-3 26.4 3; 1 " BETA " 1; 1-2 26.6 3", BETA), "beta");
    expect_text(place_of("1 " BETA " 1; 1-3 26.5 3", BETA), "old_beta");
    expect_text(place_of("1 " BETA " 1; r2 26.6 3", BETA), "old_beta");
    expect_text(place_of("1 " BETA " 1; 1-3 26.5/25F5068a 3", BETA), "beta");
    expect_text(place_of(scratch_text("1 " BETA " 1; 1-3 %s 3", ahead(2)), BETA), "beta");
}

Test(steps, a_step_is_broken_while_every_run_on_it_failed)
{
    Store *store = history_store("1-2 26.1 failed; published 26.1 3");
    const Step *step = history_step(history_chip(store), "26.1");

    cr_assert(step_is_broken(step));
    expect_text(step->failure->step, "load");
    expect_number(step->failed_runs, 2);
    history_add(store, "3 26.1 3");
    cr_expect_not(step_is_broken(history_step(history_chip(store), "26.1")));
}
