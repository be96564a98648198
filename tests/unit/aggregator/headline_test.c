/* "A chip's headline" in docs/verdicts.md, and what the table says of each build. */
#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(headline, .fini = scratch_release);

#define OLD "26.6.2/25G83"
#define NEW "27.2.1/26B131"

static const Headline *headline(Store *store)
{
    const Table *table = pile_table(store);

    must_count(table->chips.count, 1);
    return &table->chips.items[0];
}

/* "open 3.00 from 2", then " against published 1.00" if it is disputed. */
static const char *words(const Headline *line)
{
    cr_assert_not_null(line);
    if (line->verdict.source == SOURCE_NONE)
        return "no verdict";
    const char *lead = scratch_text("%s %.2f from %u", source_name(line->verdict.source),
                                    line->verdict.ratio, line->verdict.machines);

    return line->disputed ? scratch_text("%s against %s %.2f", lead,
                                         source_name(line->other.source), line->other.ratio)
                          : lead;
}

static const char *said(Store *store)
{
    return words(headline(store));
}

static const char *with_ratio(double ratio)
{
    return payload_stock_run(200, 200 * ratio);
}

static void add(Store *store, uint32_t key, const char *os, double ratio)
{
    pile_add(store, key, payload_on_macos(with_ratio(ratio), os));
}

static const char *said_of(const char *run)
{
    Store *store = pile_new();

    pile_add(store, 1, run);
    expect_number(pile_table(store)->set_aside.count, 0);
    return said(store);
}

Test(headline, one_run_gives_its_worst_pair_of_the_lattice)
{
    expect_text(said_of(payload_run(payload_uneven(3, 1.4, 2.5))), "open 2.50 from 1");
    expect_text(said_of(payload_run(payload_uneven(8, 1.2, 1.4))), "open 1.20 from 1");
    expect_text(said_of(payload_run(payload_stock(200, 200), payload_stock(200, 600))),
                "open 3.00 from 1");
    expect_text(said_of(payload_on_macos(payload_on_chip(with_ratio(3), "M99 Max"), "40.1/39B7")),
                "open 3.00 from 1");
    expect_text(said_of(payload_run(payload_pair(14336, 4064, 4096, 2000, 9000))), "no verdict");
}

Test(headline, on_32_cores_flat_takes_both_decisive_pairs)
{
    expect_text(said_of(payload_ultra(1.5, 0, 0)), "open 1.50 from 1");
    expect_text(said_of(payload_ultra(1, 1.6, 1.8)), "open 1.80 from 1");
    expect_text(said_of(payload_ultra(1.2, 1.1, 1)), "open 1.10 from 1");
    expect_text(said_of(payload_ultra(1, 1, 0)), "no verdict");
}

Test(headline, a_machine_may_time_the_decisive_pairs_in_two_runs)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_ultra(0, 1, 0));
    pile_add(store, 2, payload_ultra(0, 0, 1.2));
    expect_text(said(store), "no verdict");
    pile_add(store, 1, payload_ultra(0, 0, 1.1));
    expect_text(said(store), "open 1.10 from 1");
}

Test(headline, partial_dual_runs_give_way_to_a_whole_one_of_their_source)
{
    Store *store = pile_new();

    for (uint32_t key = 1; key <= 3; key++)
        pile_add(store, key, payload_ultra(1, 3, 0));
    expect_text(said(store), "open 3.00 from 3");
    pile_add(store, 4, payload_ultra(1, 1.6, 1.8));
    expect_text(said(store), "open 1.80 from 1");
    pile_review(store, 4);
    pile_review(store, 1);
    pile_undo(store, 1);
    expect_text(said(store), "reviewed 3.00 from 1");
}

Test(headline, a_machine_has_one_vote_across_rows_and_one_on_each_chip)
{
    Store *store = pile_new();

    pile_add(store, 1, with_ratio(2));
    pile_add(store, 1, payload_set(with_ratio(3), "scans/0/route", "'in_memory'"));
    pile_add(store, 1, payload_set(with_ratio(7), "method/scheduled", "true"));
    pile_add(store, 2, payload_on_macos(with_ratio(4), "27.2.1/26B7131"));
    expect_text(said(store), "open 3.50 from 2");
    expect_number(headline(store)->verdict.ratio_min, 3);
    expect_number(headline(store)->verdict.ratio_max, 4);

    pile_add(store, 1, payload_on_chip(with_ratio(1), "M10"));
    const Table *table = pile_table(store);
    must_count(table->chips.count, 2);
    expect_text(words(&table->chips.items[0]), "open 3.50 from 2");
    expect_text(words(&table->chips.items[1]), "open 1.00 from 1");
}

Test(headline, the_most_trusted_source_leads)
{
    Store *store = pile_new();

    pile_put(store, pile_published(3.2));
    expect_text(said(store), "published 3.20 from 1");
    pile_put(store, pile_record(with_ratio(3.1), "log"));
    pile_put(store, pile_record(with_ratio(2.9), "log"));
    expect_text(said(store), "legacy 3.00 from 2");
    pile_put(store, pile_record(payload_on_macos(with_ratio(2.5), OLD), "report"));
    expect_text(said(store), "legacy 2.50 from 1");
    for (uint32_t key = 1; key <= 4; key++)
        pile_add(store, key, with_ratio(key == 4 ? 1.5 : 2));
    expect_text(said(store), "open 2.00 from 4");
    pile_review(store, 4);
    expect_text(said(store), "reviewed 1.50 from 1");
}

Test(headline, it_takes_three_open_keys_to_contradict_another_source)
{
    Store *store = pile_new();

    pile_put(store, pile_published(3.2));
    pile_add(store, 1, with_ratio(1.3));
    expect_text(said(store), "open 1.30 from 1");
    pile_add(store, 2, with_ratio(1));
    expect_text(said(store), "published 3.20 from 1 against open 1.15");
    pile_add(store, 3, with_ratio(1));
    expect_text(said(store), "open 1.00 from 3 against published 3.20");
    pile_add(store, 4, with_ratio(3));
    pile_review(store, 4);
    expect_text(said(store), "reviewed 3.00 from 1 against open 1.00");
}

Test(headline, the_newest_version_with_three_machines_leads)
{
    Store *store = pile_new();

    add(store, 1, OLD, 3);
    add(store, 2, OLD, 3);
    add(store, 1, NEW, 1);
    expect_text(said(store), "open 2.00 from 2");
    expect_text(headline(store)->verdict.os_version, NULL);
    add(store, 3, OLD, 3);
    add(store, 2, NEW, 1);
    expect_text(said(store), "open 3.00 from 3");
    expect_text(headline(store)->verdict.os_version, "26.6.2");
    add(store, 3, NEW, 1);
    expect_text(said(store), "open 1.00 from 3");
    expect_text(headline(store)->verdict.os_version, "27.2.1");
}

Test(headline, versions_are_in_order_of_number_and_an_unknown_one_is_no_quorum)
{
    Store *store = pile_new();

    for (uint32_t key = 1; key <= 3; key++)
        add(store, key, "", 5);
    add(store, 1, "26.10", 1);
    add(store, 1, "26.9", 9);
    expect_text(said(store), "open 5.00 from 3");
    expect_number(headline(store)->verdict.ratio_min, 1);
    expect_number(headline(store)->verdict.ratio_max, 5);
}

Test(headline, each_version_alone_follows_the_same_rules)
{
    Store *store = pile_new();

    add(store, 1, OLD, 3);
    add(store, 1, NEW, 1);
    add(store, 2, "", 1.1);
    pile_put(store, pile_published(3.2));
    pile_add(store, 3, payload_on_macos(payload_run(PAYLOAD_FAILED_SCAN), "27.0.1"));
    const Table *table = pile_table(store);

    expect_text(words(table_find_version(table, "M4 Pro", "26.6.2")), "open 3.00 from 1");
    expect_text(words(table_find_version(table, "M4 Pro", "27.0.1")), "no verdict");
    expect_text(words(table_find_version(table, "M4 Pro", "27.2.1")), "open 1.00 from 1");
    expect_text(words(table_find_version(table, "M4 Pro", "")),
                "published 3.20 from 1 against open 1.10");
    cr_expect_null(table_find_version(table, "M4 Pro", "27.2"));
}

static const Build *only_build(Store *store)
{
    const Table *table = pile_table(store);

    must_count(table->builds.count, 1);
    return &table->builds.items[0];
}

static void add_probe(Store *store, uint32_t key, const char *options)
{
    pile_add(store, key,
             payload_set(with_ratio(3), "anec", scratch_text("{'serialized': '%s'}", options)));
}

Test(headline, a_build_has_the_flag_when_most_machines_that_could_tell_found_one)
{
    Store *store = pile_new();

    add_probe(store, 1, "");
    add_probe(store, 2, "");
    cr_expect_eq(only_build(store)->anec, COMPILER_FLAG_UNKNOWN);
    add_probe(store, 3, "--a");
    add_probe(store, 4, "--split-kernel-dma");
    add_probe(store, 4, "--split-kernel-dma");
    cr_expect_eq(only_build(store)->anec, COMPILER_FLAG_NONE_FOUND);
    expect_text(only_build(store)->anec_text, "--a");
    add_probe(store, 5, "--split-kernel-dma");
    cr_expect_eq(only_build(store)->anec, COMPILER_FLAG_FOUND);
    expect_text(only_build(store)->anec_text, "--split-kernel-dma");
}

Test(headline, a_build_counts_its_runs_and_those_that_failed)
{
    Store *store = pile_new();

    pile_add(store, 1, with_ratio(3));
    pile_add(store, 1, payload_run(PAYLOAD_FAILED_SCAN, PAYLOAD_FAILED_SCAN));
    pile_add(store, 2, payload_with(payload_run(""), "'error': {'step': 'open'}"));
    pile_exclude(store, pile_add(store, 3, payload_run(PAYLOAD_FAILED_SCAN)));
    expect_number(only_build(store)->runs, 3);
    expect_number(only_build(store)->failed_runs, 2);
}
