/* What was measured once counts once: docs/verdicts.md, docs/bundle.md and docs/intake.md. */
#include <string.h>

#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(duplicates, .fini = scratch_release);

static const char *standing(Store *store, const Entry *entry)
{
    static const char *const names[] = {"used", "set aside", "duplicate", "withdrawn"};
    return names[pile_input(pile_table(store), entry)->status];
}

static const Entry *put(Store *store, const Entry *entry)
{
    cr_assert_eq(pile_put(store, entry), STORE_ADDED);
    return entry;
}

static bool is_smaller(const Entry *a, const Entry *b)
{
    return id_compare(&a->id, &b->id) < 0;
}

Test(duplicates, of_two_bundles_of_one_run_the_smaller_id_counts_unless_it_is_excluded)
{
    Store *store = pile_new();
    const Entry *three = put(store, pile_bundle(1, payload_stock_run(200, 600)));
    const Entry *four = put(store, pile_bundle(1, payload_stock_run(200, 800)));
    const bool three_wins = is_smaller(three, four);

    expect_number(pile_only_row(store)->figures.ratio, three_wins ? 3 : 4);
    expect_text(standing(store, three_wins ? four : three), "duplicate");
    expect_number(pile_table(store)->set_aside.count, 0);
    pile_exclude(store, three_wins ? three : four);
    expect_number(pile_only_row(store)->figures.ratio, three_wins ? 4 : 3);
}

Test(duplicates, another_key_with_the_same_run_id_is_another_run)
{
    Store *store = pile_new();

    put(store, pile_bundle(1, payload_stock_run(200, 600)));
    put(store, pile_bundle(2, payload_stock_run(200, 800)));
    expect_number(pile_only_row(store)->machines, 2);
}

Test(duplicates, copied_samples_go_to_a_reviewed_key_else_to_the_smallest_id)
{
    Store *store = pile_new();
    const Entry *copies[3];
    uint32_t least = 0, greatest = 0;

    for (uint32_t key = 0; key < COUNT_OF(copies); key++) {
        /* The same rounds, in another order. */
        double us[3] = {600, 600, 600};

        us[key] = 610;
        const char *scan =
            payload_scan(payload_control(200), payload_rounds("probe", 4096, 2048, us, 3));
        copies[key] = put(store, pile_bundle(key, payload_run(scan)));
        least = is_smaller(copies[key], copies[least]) ? key : least;
        greatest = is_smaller(copies[greatest], copies[key]) ? key : greatest;
    }
    for (uint32_t key = 0; key < COUNT_OF(copies); key++)
        expect_text(pile_reasons(store, copies[key]), key == least ? "" : "copied_samples");
    pile_review(store, greatest);
    for (uint32_t key = 0; key < COUNT_OF(copies); key++)
        expect_text(pile_reasons(store, copies[key]), key == greatest ? "" : "copied_samples");
    expect_number(pile_only_row(store)->machines, 1);
}

Test(duplicates, a_copy_is_a_copy_under_another_chip_macos_or_width)
{
    const char *run = payload_stock_run(200, 600);
    Store *store = pile_new();

    put(store, pile_bundle(1, run));
    put(store, pile_bundle(2, payload_on_chip(run, "M5")));
    put(store, pile_bundle(3, payload_on_macos(run, "26.6")));
    put(store, pile_bundle(4, payload_set(payload_set(run, "scans/0/arms/0/width", "2"),
                                          "scans/0/arms/1/width", "2")));
    expect_number(pile_only_row(store)->machines, 1);
    expect_number(pile_table(store)->set_aside.count, 3);
}

/* The keys vary so that the id which must not decide comes out both smaller and larger. */
Test(duplicates, a_bundle_keeps_its_samples_from_a_profiler_file)
{
    const char *run = payload_stock_run(200, 600);

    for (uint32_t key = 0; key < 8; key++) {
        Store *store = pile_new();
        const Entry *report = put(store, pile_record(run, "report"));

        put(store, pile_bundle(key, run));
        cr_expect_eq(pile_only_row(store)->source, SOURCE_OPEN);
        expect_text(standing(store, report), "duplicate");
    }
}

Test(duplicates, a_bundle_that_collects_the_samples_of_several_comes_last)
{
    const char *first = payload_stock(200, 600), *second = payload_stock(200, 640);

    for (uint32_t key = 3; key < 11; key++) {
        Store *store = pile_new();
        const Entry *collector = put(store, pile_bundle(key, payload_run(first, second)));

        put(store, pile_bundle(1, payload_run(first)));
        put(store, pile_bundle(2, payload_run(second)));
        expect_text(pile_reasons(store, collector), "copied_samples");
        expect_number(pile_only_row(store)->machines, 2);
    }
}

Test(duplicates, a_run_keeps_what_it_did_not_copy)
{
    const char *copied = payload_stock(200, 600);
    Store *store = pile_new();
    const Entry *partly = put(store, pile_bundle(2, payload_run(copied, payload_stock(200, 800))));

    put(store, pile_bundle(1, payload_run(copied)));
    pile_review(store, 1);
    const Table *table = pile_table(store);

    expect_text(pile_reasons(store, partly), "copied_samples");
    expect_text(standing(store, partly), "used");
    must_count(table->rows.count, 2);
    expect_number(table->rows.items[1].figures.ratio, 4);
}

Test(duplicates, the_files_of_one_profiler_run_are_one_machine)
{
    const char *stock = payload_stock(500, 900), *large = payload_pair(8192, 2016, 2048, 500, 800);
    const char *whole = payload_on_chip(payload_run(stock, large), "M3 Ultra");
    Store *store = pile_new();
    const Entry *log = put(store, pile_record(whole, "log"));
    const Entry *summary = put(store, pile_record(whole, "summary"));

    expect_text(standing(store, log), "duplicate");
    expect_text(standing(store, summary), "used");
    put(store, pile_record(payload_on_chip(payload_run(stock), "M3 Ultra"), "report"));
    put(store, pile_record(payload_on_chip(payload_run(large), "M3 Ultra"), "report"));
    const Table *table = pile_table(store);

    expect_text(standing(store, summary), "duplicate");
    cr_expect(table->rows.count == 2 && table->set_aside.count == 0);
    expect_number(table->chips.items[0].headline.verdict.machines, 1);
    expect_number(table->chips.items[0].headline.verdict.ratio, 1.8);
}

Test(duplicates, bare_medians_give_way_to_samples_in_their_own_row)
{
    Store *store = pile_new();
    const Entry *log = put(store, pile_record(payload_stock_run(200, 400), "log"));

    put(store, pile_record(payload_on_macos(payload_stock_run(200, 500), "26.6"), "report"));
    expect_text(pile_reasons(store, log), "");
    put(store, pile_record(payload_stock_run(200, 600), "report"));
    expect_text(pile_reasons(store, log), "no_samples");
}

Test(duplicates, a_file_written_beside_a_bundle_gives_way_to_it_and_goes_with_it)
{
    const char *run = payload_stock_run(200, 600);
    const char *json =
        payload_set(payload_as_record(run, "summary"), "run_id",
                    scratch_text("'%s'", run_id_format(&payload_decode(run)->run_id).text));
    Store *store = pile_new();
    Entry side = {0};
    Error err;

    must(entry_from_record(&side, INPUT_PROFILER, json, strlen(json), &err), &err);
    expect_text(standing(store, put(store, &side)), "used");
    put(store, pile_bundle(1, run));
    expect_text(standing(store, &side), "duplicate");
    put(store, pile_withdrawal(1, run));
    expect_text(standing(store, &side), "withdrawn");
    expect_number(pile_table(store)->rows.count, 0);
    entry_free(&side);
}

Test(duplicates, the_same_times_on_two_chips_or_systems_count_once_the_wrong_one_is_excluded)
{
    const char *run = payload_stock_run(200, 600);
    const char *const rivals[] = {payload_on_chip(run, "M5"), payload_on_macos(run, "26.1"),
                                  payload_on_macos(run, "27.2.1/26B7131")};
    static const char *const forms[] = {"log", "summary", "report"};

    for (size_t i = 0; i < COUNT_OF(rivals) * COUNT_OF(forms); i++) {
        const char *form = forms[i % COUNT_OF(forms)];
        Store *store = pile_new();
        const Entry *right = put(store, pile_record(run, form));
        const Entry *wrong = put(store, pile_record(rivals[i / COUNT_OF(forms)], form));

        expect_text(pile_reasons(store, right), "conflict");
        expect_text(pile_reasons(store, wrong), "conflict");
        expect_number(pile_table(store)->rows.count, 0);
        pile_exclude(store, wrong);
        expect_text(standing(store, right), "used");
        expect_text(pile_only_row(store)->host->chip, "M4 Pro");
        expect_text(pile_only_row(store)->host->os.build, "26B131");
    }
}

Test(duplicates, a_file_that_says_less_or_a_log_beside_its_report_is_no_conflict)
{
    const char *run = payload_stock_run(200, 600);
    Store *store = pile_new();

    put(store, pile_record(run, "log"));
    put(store, pile_record(payload_on_macos(run, ""), "log"));
    expect_number(pile_only_row(store)->machines, 1);

    store = pile_new();
    put(store, pile_record(run, "report"));
    expect_text(standing(store, put(store, pile_record(payload_on_chip(run, "M5"), "log"))),
                "duplicate");
    expect_text(pile_only_row(store)->host->chip, "M4 Pro");
}
