/* The runs that would settle something. */
#include "aggregator/analysis/wanted.h"

#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(wanted, .fini = scratch_release);

/* What a Mac can still update to depends on the build table. These are newer than all of it. */
#define NEXT "27.98"
#define LAST "27.99"
#define BETA "27.99/26Z5001a"
#define LATER_BETA "27.99/26Z5002a"

static const char *wanted_of(Store *store, const char *chip)
{
    Buf *out = scratch_buf();
    Wanted wanted;
    Error err;

    cr_assert_lt(macos_compare_versions(macos_newest_known(true), NEXT), 0,
                 "the build table has overtaken this file's versions");
    must(wanted_build(&wanted, pile_table(store), &err), &err);
    for (const Want *want = wanted.items; want < wanted.items + wanted.count; want++)
        if (text_equal(want->chip, chip))
            buf_printf(out, "%s%s: %u %s on %s%s%s", out->size ? ", " : "",
                       want_reason_name(want->reason), want->machines, want->preset,
                       macos_name(&want->from).text, want->from.version[0] ? " and " : "",
                       text_or(macos_name(&want->to).text, "any"));
    vec_free(&wanted);
    return buf_text(out);
}

#define expect_wanted(story, wanted) expect_text(wanted_of(history_store(story), "M4 Pro"), wanted)

Test(wanted, runs_are_wanted_until_a_chip_is_settled)
{
    expect_text(wanted_of(pile_new(), "M3 Ultra"), "never_measured: 3 dual on any");
    expect_text(wanted_of(history_store("1 26.1 1 chip=M3_Ultra"), "M3 Ultra"),
                "no_verdict: 3 dual on any");
    expect_wanted("published - 3.2", "no_signed_run: 3 stock on any");
    expect_wanted("legacy 26.1 3.2", "no_signed_run: 3 stock on any");
    expect_wanted("published - 3.2; 1 26.1 1", "disputed: 2 stock on any");
    expect_wanted("1 26.1 3", "few_machines: 2 stock on any");
    expect_wanted("1-3 26.1 3", "");
}

Test(wanted, only_a_macos_that_is_still_offered_is_asked_for)
{
    expect_wanted("1-3 26.1 3; 4 26.2 3", "");
    expect_wanted("1-3 26.1 3; 4 " NEXT " 3", "few_machines: 2 stock on " NEXT);
    expect_wanted("1 " NEXT " 3; 1-3 " LAST " 3", "");
    expect_wanted("1-3 26.1 3; 4 " NEXT " 3; 5-7 " LAST " 3 chip=M5", "");
    expect_wanted("1-3 26.1 3; 4 999.0 1", "");
}

Test(wanted, keys_on_a_macos_that_is_not_believed_supersede_nothing)
{
    expect_wanted("1-3 26.1 3; 4 " NEXT " 3; 5-7 999.0 3", "few_machines: 2 stock on " NEXT);
    expect_wanted("r1 26.1 3 chip=M5; 5-7 " LAST " 3 chip=M5; 2-4 26.1 3; 8 " NEXT " 3",
                  "few_machines: 2 stock on " NEXT);
}

Test(wanted, of_betas_only_the_newest_is_asked_for_and_only_until_its_release)
{
    expect_wanted("1-3 26.1 3; 4 " BETA " 3; 4 " LATER_BETA " 3",
                  "few_machines: 2 stock on 27.99 beta 26Z5002a");
    expect_wanted("1-3 26.1 3; 4 " BETA " 3; 5-7 " LAST " 3 chip=M5", "");
    expect_wanted("1-3 26.1 3; 1 26.5/25F5042g 1", "");
}

Test(wanted, a_change_is_asked_for_until_it_is_confirmed)
{
    expect_wanted("1-2 26.1 3; 1-2 " NEXT " 2",
                  "confirm_change: 1 stock on 26.1 and " NEXT ", few_machines: 1 stock on " NEXT);
    expect_wanted("1-3 26.1 3; 1-3 " NEXT " 2", "");
    expect_wanted("1-3 26.1 3; 3-5 " NEXT " 3", "");
}

Test(wanted, on_a_superseded_release_only_if_enough_machines_have_not_updated)
{
    expect_wanted("1-3 26.1 3; 1-2 26.2 2", "confirm_change: 1 stock on 26.1 and 26.2");
    expect_wanted("1-2 26.1 3; 1-2 26.2 2; 3 26.3 2", "");
}

Test(wanted, drift_and_pairs_outside_the_lattice_ask_for_nothing)
{
    expect_wanted("1-3 26.1 200/640; 1-3 " NEXT " 240/768", "");
    expect_wanted("1-3 26.1 3; 1-3 " NEXT " 3; 1 26.1 3 large; 1 " NEXT " 1 large", "");
}

Test(wanted, one_run_answers_for_all_of_a_chips_pairs)
{
    expect_text(wanted_of(history_store("1-3 26.1 3 dual1 chip=M6; 1-3 26.1 3 dual2 chip=M6;"
                                        "1 26.2 2 dual1 chip=M6; 1 26.2 2 dual2 chip=M6"),
                          "M6"),
                "confirm_change: 2 dual on 26.1 and 26.2");
}

Test(wanted, a_step_on_which_every_run_fails_or_that_is_disputed_is_named)
{
    expect_wanted("1-3 26.1 3; 1 " BETA " failed", "failing: 1 stock on 27.99 beta 26Z5001a");
    expect_wanted("1-3 26.1 3; 1 26.2 failed", "");
    expect_wanted("1-3 " NEXT " 3; 4-5 " NEXT " 1", "disputed: 1 stock on " NEXT);
}

Test(wanted, a_reviewed_machine_is_asked_to_rerun_where_open_ones_report_a_change)
{
    expect_wanted("r1 26.1 1; 2-4 26.1 1; 2-4 26.2 3", "reviewed_rerun: 1 stock on any");
    expect_wanted("r1 26.1 1; 2-4 26.1 1; 2-4 " NEXT " 3", "reviewed_rerun: 1 stock on " NEXT);
    expect_wanted("r1 26.1 1; 2-4 26.1 1; 2-4 " NEXT " 3; 5-7 " LAST " 3 chip=M5",
                  "reviewed_rerun: 1 stock on any");
    expect_wanted("r1-3 26.1 1; 1-3 26.2 3", "");
}

Test(wanted, a_sweep_is_asked_for_after_a_fix_that_still_stands)
{
    expect_wanted("1-3 26.1 3; 1-3 " NEXT " 1", "sweep_after_fix: 1 sweep on " NEXT);
    expect_wanted("1-3 26.1 3; 1-3 26.2 1", "sweep_after_fix: 1 sweep on any");
    expect_wanted("1-3 26.1 3; 1-3 26.2 1; 1-3 26.3 3", "");
}

Test(wanted, only_a_sweep_from_after_the_fix_answers_that)
{
    const char *sweep =
        payload_run(payload_sweep(1, 192, (const uint32_t[]){2032, 2040, 2056, 2064, 2080, 0}));
    Store *store = history_store("1-3 26.1 3; 1-3 26.2 1");

    pile_add(store, 4, payload_on_macos(sweep, "999.0"));
    expect_text(wanted_of(store, "M4 Pro"), "sweep_after_fix: 1 sweep on any");
    pile_add(store, 4, payload_on_macos(sweep, "26.2"));
    expect_text(wanted_of(store, "M4 Pro"), "");
}
