/* Votes and medians: "Rows" in docs/verdicts.md. */
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(rows, .fini = scratch_release);

static const Row *nth_of(const Table *table, Topic topic, size_t index)
{
    size_t i = 0;

    while (i < table->rows.count && !(table->rows.items[i].experiment.topic == topic && !index--))
        i++;
    cr_assert_lt(i, table->rows.count, "too few rows of topic %d", topic);
    return &table->rows.items[i];
}

static const char *stock_with(const char *name, const char *value)
{
    const char *scan = payload_set(payload_stock(200, 600), scratch_text("arms/0/%s", name), value);
    return payload_run(payload_set(scan, scratch_text("arms/1/%s", name), value));
}

Test(rows, one_run_gives_its_own_figures_and_interval)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_run(payload_uneven(7, 3, 4)));
    const Row *row = pile_only_row(store);

    cr_expect(row->source == SOURCE_OPEN && row->machines == 1 && row->runs == 1);
    expect_number(row->figures.control_ns, 200000);
    expect_number(row->figures.probe_ns, 600000);
    expect_number(row->figures.ratio, 3);
    expect_number(row->figures.low, 3);
    expect_number(row->figures.high, 4);
    expect_number(row->off_gbps, 2.0 * 4096 * 2016 / 200000);
    expect_number(row->on_gbps, 2.0 * 4096 * 2048 / 600000);
}

Test(rows, a_machine_has_one_vote_however_often_it_runs)
{
    static const double eager_us[] = {240, 200, 900, 210, 220};
    Store *store = pile_new();

    for (size_t i = 0; i < COUNT_OF(eager_us); i++)
        pile_add(store, 1, payload_stock_run(200, eager_us[i]));
    expect_number(pile_only_row(store)->figures.low, NAN);
    pile_add(store, 2, payload_stock_run(200, 600));
    pile_add(store, 3, payload_stock_run(200, 640));
    const Row *row = pile_only_row(store);

    cr_expect(row->machines == 3 && row->runs == 7);
    expect_number(row->figures.ratio, 3);
    expect_number(row->ratio_min, 1.1);
    expect_number(row->ratio_max, 3.2);
}

Test(rows, the_ratio_is_the_middle_vote_and_no_quotient_of_medians)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_stock_run(100, 500));
    pile_add(store, 2, payload_stock_run(200, 300));
    pile_add(store, 3, payload_stock_run(400, 800));
    const Row *row = pile_only_row(store);

    expect_number(row->figures.ratio, 2);
    expect_number(row->figures.control_ns, 200000);
    expect_number(row->figures.probe_ns, 500000);
}

Test(rows, the_votes_have_an_interval_from_six_machines)
{
    Store *store = pile_new();

    for (uint32_t key = 1; key <= 5; key++)
        pile_add(store, key, payload_stock_run(200, 600 + 20.0 * key));
    expect_number(pile_only_row(store)->figures.high, NAN);
    pile_add(store, 6, payload_stock_run(200, 600));
    const Row *row = pile_only_row(store);

    expect_number(row->figures.ratio, 3.25);
    expect_number(row->figures.low, 3);
    expect_number(row->figures.high, 3.5);
}

Test(rows, opposed_middle_votes_leave_a_row_split_with_both_figures)
{
    const Row *row = pile_only_row(history_store("1 26.1 1; 2 26.1 1.1; 3 26.1 3; 4 26.1 3.4"));

    cr_expect(row_is_split(row) && !row->quorum);
    expect_number(row->split.low, 1.1);
    expect_number(row->split.high, 3);
    expect_number(row->figures.probe_ns, NAN);
    expect_number(row->on_gbps, NAN);
    expect_number(pile_only_row(history_store("1 26.1 1.26; 2 26.1 1.34"))->figures.ratio, 1.3);
}

Test(rows, a_machine_whose_runs_are_split_abstains)
{
    Store *store = history_store("1 26.1 1; 1 26.1 3");

    cr_expect(row_is_split(pile_only_row(store)));
    history_add(store, "2-3 26.1 3.2");
    expect_number(pile_only_row(store)->figures.ratio, 3.2);
    cr_expect_not(pile_only_row(store)->quorum);
}

Test(rows, a_quorum_is_three_machines_that_are_not_opposed_or_a_reviewed_one)
{
    cr_expect_not(pile_only_row(history_store("1-2 26.1 3; 3 26.1 1"))->quorum);
    cr_expect(pile_only_row(history_store("1-2 26.1 3; 3 26.1 1.4"))->quorum);
    cr_expect(pile_only_row(history_store("r1 26.1 3"))->quorum);
}

Test(rows, a_pair_timed_twice_in_a_run_is_still_one_run)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_run(payload_stock(200, 400), payload_stock(200, 600)));
    const Row *row = pile_only_row(store);

    cr_expect(row->machines == 1 && row->runs == 1);
    expect_number(row->figures.ratio, 2.5);
}

Test(rows, unlike_runs_never_share_a_row)
{
    const char *plain = payload_stock_run(200, 600);
    const char *large = payload_run(payload_pair(4096, 4032, 4096, 400, 1200));
    const char *const runs[] = {
        plain,
        payload_on_chip(plain, "M5"),
        payload_on_macos(plain, "27.2.1/26B7131"),
        payload_set(plain, "scans/0/route", "'in_memory'"),
        payload_set(plain, "scans/0/dialect", "'ios16'"),
        payload_set(plain, "method/protocol", "2"),
        payload_set(plain, "method/scheduled", "true"),
        payload_set(plain, "scans/0/arms/0/cin", "2080"),
        payload_run(payload_scan(payload_arm("control", 4032, 2048, 200), payload_probe(600))),
        payload_run(payload_scan(payload_arm("control", 4160, 2048, 200), payload_probe(600))),
        stock_with("width", "32"),
        large,
        payload_set(payload_set(large, "scans/0/arms/0/kind", "'conv_int8'"), "scans/0/arms/1/kind",
                    "'conv_int8'"),
    };
    Store *store = pile_new();

    for (uint32_t i = 0; i < COUNT_OF(runs); i++) {
        pile_add(store, 1, runs[i]);
        pile_add(store, 2, runs[i]);
        cr_expect_eq(pile_table(store)->rows.count, i + 1, "run %u", i);
    }
}

Test(rows, names_presets_and_releases_do_not_part_a_row)
{
    const char *run = payload_set(payload_stock_run(200, 600), "scans/0/name", "'mine'");
    Store *store = pile_new();

    run = payload_set(payload_set(run, "method/preset", "'mine'"), "agent/version", "'9.0.0'");
    pile_add(store, 1, payload_set(run, "host/hw_model", "'Mac16,11'"));
    pile_add(store, 2, payload_stock_run(200, 600));
    expect_number(pile_only_row(store)->machines, 2);
}

Test(rows, each_source_has_its_own)
{
    Store *store = pile_new();
    uint32_t seen = 0;

    pile_add(store, 1, payload_stock_run(200, 600));
    pile_add(store, 2, payload_stock_run(200, 600));
    pile_review(store, 1);
    pile_put(store, pile_record(payload_stock_run(200, 600), "report"));
    pile_put(store, pile_published(3));
    const Table *table = pile_table(store);

    must_count(table->rows.count, 4);
    for (size_t i = 0; i < table->rows.count; i++)
        seen |= 1u << table->rows.items[i].source;
    expect_number(seen, (1u << SOURCE_NONE) - 1);
}

Test(rows, published_figures_stay_as_printed)
{
    Store *store = pile_new();

    pile_put(store, pile_published(3.22));
    const Row *row = pile_only_row(store);

    expect_number(row->figures.ratio, 3.22);
    expect_number(row->off_gbps, 80);
    expect_number(row->on_gbps, NAN);
    expect_text(row->credit, "Invented");
}

Test(rows, a_fix_is_keyed_by_two_whole_arms)
{
    static const struct {
        Shape fix;
        double speedup;
    } wanted[] = {{{4096, 2048, KIND_SPLIT_COUT, 2, 1}, 1},
                  {{4096, 2048, KIND_SPLIT_COUT, 3, 1}, 4},
                  {{4096, 2048, KIND_SPLIT_CIN, 3, 1}, 3},
                  {{4160, 2048, KIND_FP16, 1, 1}, 2.5}};
    Store *store = pile_new();
    size_t found = 0;

    pile_add(store, 1,
             payload_run(payload_scan(payload_control(200), payload_probe(600),
                                      payload_split("cout", 2, 600), payload_split("cout", 3, 150),
                                      payload_split("cin", 3, 200),
                                      payload_arm("fix", 4160, 2048, 240))));
    const Table *table = pile_table(store);

    must_count(table->rows.count, 1 + COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const Row *row = nth_of(table, TOPIC_FIX, i);

        cr_expect(shape_equal(row->experiment.on, shape_of(4096, 2048, KIND_FP16)));
        for (size_t w = 0; w < COUNT_OF(wanted); w++)
            found += shape_equal(row->experiment.off, wanted[w].fix) &&
                     row->figures.speedup == wanted[w].speedup;
    }
    must_count(found, COUNT_OF(wanted));
}

Test(rows, sweeps_energy_and_refused_arms_have_rows_too)
{
    const char *sweep = payload_sweep(3, 192, (const uint32_t[]){2032, 2040, 2056, 2064, 2080, 0});
    const char *run = payload_run(
        payload_with(sweep, "'refused': [{'cout': 4096, 'cin': 2048, 'kind': 'conv_lut4'}]"));
    Store *store = pile_new();

    pile_add(store, 1, payload_set(run, "energy", payload_energy(5, 6)));
    const Table *table = pile_table(store);
    enum { PAIRS = 1, WINDOWS = 1, POINTS = 7, METERED = 2, REFUSED = 1 };

    must_count(table->rows.count, PAIRS + WINDOWS + POINTS + METERED + REFUSED);
    expect_number(nth_of(table, TOPIC_WINDOW, 0)->figures.depth, 3);
    expect_number(round(nth_of(table, TOPIC_WINDOW, 0)->figures.width_lines), 192);
    expect_number(nth_of(table, TOPIC_POINT, 3)->figures.slowdown, 3);
    expect_number(nth_of(table, TOPIC_ENERGY, 1)->figures.joules, 20 * 5 / 1000.0);
    expect_number(nth_of(table, TOPIC_ENERGY, 1)->figures.ratio, 2);
    cr_expect_eq(nth_of(table, TOPIC_REFUSED, 0)->experiment.on.kind, KIND_LUT4);
}

Test(rows, a_stock_row_on_32_cores_is_hidden_while_every_machine_is_flat)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_ultra(1, 0, 0));
    cr_expect(pile_only_row(store)->hidden);
    pile_add(store, 2, payload_ultra(2, 0, 0));
    cr_expect_not(pile_only_row(store)->hidden);
    cr_expect(row_is_split(pile_only_row(store)));
    pile_add(store, 3, payload_ultra(1.1, 0, 0));
    cr_expect_not(pile_only_row(store)->hidden, "the headline rests on it");
    expect_number(pile_only_row(store)->figures.ratio, 1.1);
}
