/* "What is set aside" in docs/verdicts.md, as the table lists it. */
#include <string.h>

#include "aggregator/analysis/run_status.h"
#include "aggregator/analysis/table_build.h"
#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(set_aside, .fini = scratch_release);

static const char *plain(void)
{
    return payload_stock_run(200, 600);
}

static RunStatus status_of(Store *store, const Entry *entry)
{
    const Table *table = pile_table(store);
    return run_status(&table->fleet, pile_input(table, entry));
}

Test(set_aside, what_cannot_vote_is_listed_with_its_reason)
{
    const struct {
        const char *reason, *run;
    } cases[] = {
        {"wrong_output", payload_set(plain(), "scans/0/arms/1/check", "'failed'")},
        {"wrong_output", payload_set(plain(), "scans/0/arms/1/rms_error", "0.11")},
        {"slept", payload_set(plain(), "scans/0/conditions", "{'slept': true}")},
        {"host_dominated", payload_stock_run(5000, 640)},
        {"implausible_bandwidth", payload_stock_run(29, 90)},
        {"implausible_bandwidth", payload_on_chip(payload_stock_run(0, 0), "M99")},
        {"implausible_ratio", payload_stock_run(640, 440)},
        {"noisy", payload_run(payload_uneven(6, 1, 1.6))},
        {"no_pair", payload_set(plain(), "scans/0/arms/0/cin", "2032")},
        {"no_pair", payload_set(plain(), "scans/0/arms/0/cin", "1920")},
        {"no_pair", payload_set(plain(), "scans/0/arms/1/kind", "'conv_from_the_future'")},
        {"off_lattice", payload_ultra(1, 0, 0)},
        {"failed", payload_run(PAYLOAD_FAILED_SCAN)},
        {"failed", payload_with(payload_run(""), "'error': {'step': 'open'}")},
        {"no_measurement", payload_run(payload_floor(90))},
        {"too_many_findings",
         payload_run(payload_repeat(
             payload_scan(payload_control(200), payload_repeat(payload_probe(600), 57)), 9))},
        {"energy_too_short", payload_set(payload_run(""), "energy", payload_energy(4, 6))},
        {"chip_mismatch", payload_set(plain(), "host/hw_model", "'Mac13,2'")},
        {"virtual_machine", payload_on_chip(plain(), "M4 Pro (Virtual)")},
        {"no_ane", payload_set(plain(), "host/brand", "'Intel(R) Core(TM) i7'")},
        {"unknown_chip", payload_set(plain(), "host/brand", NULL)},
        {"predates_build", payload_with(payload_on_macos(plain(), "27.0.1/26A434"),
                                        "'started': '2026-08-28T23:00:00Z'")},
        {"simulated", payload_set(plain(), "simulated", "true")},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Store *store = pile_new();
        const Entry *entry = pile_add(store, 1, cases[i].run);
        const Table *table = pile_table(store);

        expect_text(pile_reasons(store, entry), cases[i].reason);
        cr_expect_geq(status_of(store, entry).standing, STANDING_FAILED, "case %zu", i);
        for (size_t r = 0; r < table->rows.count; r++)
            cr_expect(table->rows.items[r].hidden, "case %zu has a row", i);
        for (size_t c = 0; c < table->chips.count; c++)
            cr_expect_eq(table->chips.items[c].headline.verdict.source, SOURCE_NONE, "case %zu", i);
    }
}

Test(set_aside, the_other_scans_still_count_and_each_reason_is_listed_once)
{
    Store *store = pile_new();
    const Entry *entry = pile_add(store, 1,
                                  payload_run(payload_uneven(6, 1, 1.6), PAYLOAD_FAILED_SCAN,
                                              payload_stock(200, 600), PAYLOAD_FAILED_SCAN));

    expect_text(pile_reasons(store, entry), "failed noisy");
    expect_number(pile_only_row(store)->figures.ratio, 3);
    cr_expect_eq(status_of(store, entry).standing, STANDING_PARTLY);
    expect_number(status_of(store, entry).ratio, 3);
}

Test(set_aside, no_pair_and_off_lattice_are_listed_only_if_the_run_has_nothing_else)
{
    Store *store = pile_new();
    const Entry *const entries[] = {
        pile_add(store, 1, payload_run(payload_scan(payload_probe(600)), payload_stock(200, 600))),
        pile_add(store, 2, payload_ultra(1, 1, 1))};

    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        expect_text(pile_reasons(store, entries[i]), "");
        cr_expect_eq(status_of(store, entries[i]).standing, STANDING_COUNTS);
    }
}

Test(set_aside, a_detail_holds_no_path)
{
    const char *scan =
        payload_set(PAYLOAD_FAILED_SCAN, "error/text", "'no room at /Users/ann/model'");
    Store *store = pile_new();

    pile_add(store, 1, payload_run(scan));
    const Table *table = pile_table(store);

    must_count(table->set_aside.count, 1);
    const char *detail = table->set_aside.items[0].detail;
    cr_expect(strstr(detail, "no room at") && !strstr(detail, "ann"), "%s", detail);
}

Test(set_aside, an_exclusion_holds_until_it_is_undone)
{
    Store *store = pile_new();
    const Entry *first = pile_add(store, 1, plain()), *second = pile_add(store, 1, plain());

    pile_exclude(store, first);
    expect_text(pile_reasons(store, first), "excluded");
    expect_text(pile_table(store)->set_aside.items[0].detail, "made up");
    expect_number(status_of(store, first).ratio, NAN);
    expect_number(pile_only_row(store)->runs, 1);

    pile_review(store, 1);
    pile_exclude_key(store, 1);
    expect_text(pile_reasons(store, second), "excluded");
    expect_text(pile_reasons(store, pile_add(store, 1, plain())), "excluded");
    expect_number(pile_table(store)->rows.count, 0);

    pile_undo(store, 3);
    expect_number(pile_only_row(store)->runs, 2);
}

Test(set_aside, a_table_that_uses_a_simulated_run_says_so)
{
    Store *store = pile_new();
    Table allowed;
    Error err;

    pile_add(store, 1, plain());
    must(table_build(&allowed, store, true, &err), &err);
    cr_expect_not(allowed.fleet.simulated);
    table_free(&allowed);

    pile_add(store, 2, payload_set(plain(), "simulated", "true"));
    must(table_build(&allowed, store, true, &err), &err);
    cr_expect(allowed.fleet.simulated && allowed.rows.items[0].machines == 2);
    table_free(&allowed);
    cr_expect_not(pile_table(store)->fleet.simulated);
}

static const char *only_note(const Entry *entry)
{
    Store *store = pile_new();

    pile_put(store, entry);
    const Table *table = pile_table(store);

    cr_expect(table->rows.count == 1 && table->notes.count <= 1);
    return table->notes.count ? table->notes.items[0].reason : NULL;
}

static const Entry *claiming(const char *class_name)
{
    return pile_record(payload_set(plain(), "scans/0/stored_class", class_name), "summary");
}

Test(set_aside, a_note_does_not_keep_a_run_from_counting)
{
    expect_text(only_note(claiming("'no_notch'")), "class_differs");
    expect_text(only_note(claiming("'m3_class_notch'")), NULL);
    expect_text(only_note(pile_bundle(1, payload_set(plain(), "host/translated", "true"))),
                "translated");
}
