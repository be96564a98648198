/* What the table says of each build. */
#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(builds, .fini = scratch_release);

static const Build *only_build(Store *store)
{
    const Table *table = pile_table(store);

    must_count(table->builds.count, 1);
    return &table->builds.items[0];
}

static void add_probe(Store *store, uint32_t key, const char *options)
{
    pile_add(store, key,
             payload_set(payload_stock_run(200, 600), "anec",
                         scratch_text("{'serialized': '%s'}", options)));
}

Test(builds, a_build_has_the_flag_when_most_machines_that_could_tell_found_one)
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

Test(builds, a_build_counts_its_runs_and_those_that_failed)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_stock_run(200, 600));
    pile_add(store, 1, payload_run(PAYLOAD_FAILED_SCAN, PAYLOAD_FAILED_SCAN));
    pile_add(store, 2, payload_with(payload_run(""), "'error': {'step': 'open'}"));
    pile_exclude(store, pile_add(store, 3, payload_run(PAYLOAD_FAILED_SCAN)));
    expect_number(only_build(store)->runs, 3);
    expect_number(only_build(store)->failed_runs, 2);
}
