/* A machine's vote on its chip. */
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(votes, .fini = scratch_release);

static const char *said(Store *store)
{
    return history_headline(&history_chip(store)->headline);
}

static const char *with_ratio(double ratio)
{
    return payload_stock_run(200, 200 * ratio);
}

static const char *said_of(const char *run)
{
    Store *store = pile_new();

    pile_add(store, 1, run);
    expect_number(pile_table(store)->set_aside.count, 0);
    return said(store);
}

Test(votes, one_run_gives_its_worst_pair_of_the_lattice)
{
    expect_text(said_of(payload_run(payload_uneven(3, 1.4, 2.5))), "open 2.50 from 1");
    expect_text(said_of(payload_run(payload_uneven(8, 1.2, 1.4))), "open 1.20 from 1");
    expect_text(said_of(payload_run(payload_stock(200, 200), payload_stock(200, 600))),
                "open 3.00 from 1");
    expect_text(said_of(payload_on_chip(with_ratio(3), "M99 Max")), "open 3.00 from 1");
    expect_text(said_of(payload_run(payload_pair(14336, 4064, 4096, 2000, 9000))), "no verdict");
}

Test(votes, on_32_cores_flat_takes_both_decisive_pairs)
{
    expect_text(said_of(payload_ultra(1.5, 0, 0)), "open 1.50 from 1");
    expect_text(said_of(payload_ultra(1, 1.6, 1.8)), "open 1.80 from 1");
    expect_text(said_of(payload_ultra(1.2, 1.1, 1)), "open 1.10 from 1");
    expect_text(said_of(payload_ultra(1, 1, 0)), "no verdict");
}

Test(votes, a_machine_may_time_the_decisive_pairs_in_two_runs)
{
    Store *store = pile_new();

    pile_add(store, 1, payload_ultra(0, 1, 0));
    pile_add(store, 2, payload_ultra(0, 0, 1.2));
    expect_text(said(store), "no verdict");
    pile_add(store, 1, payload_ultra(0, 0, 1.1));
    expect_text(said(store), "open 1.10 from 1");
}

Test(votes, partial_dual_runs_give_way_to_a_whole_one_of_their_source)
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

Test(votes, a_machine_has_one_vote_across_rows_and_one_on_each_chip)
{
    Store *store = pile_new();

    pile_add(store, 1, with_ratio(2));
    pile_add(store, 1, payload_set(with_ratio(3), "scans/0/route", "'in_memory'"));
    pile_add(store, 1, payload_set(with_ratio(7), "method/scheduled", "true"));
    pile_add(store, 2, payload_on_macos(with_ratio(4), "27.2.1/26B7131"));
    expect_text(said(store), "open 3.50 from 2");
    expect_number(history_chip(store)->headline.verdict.ratio_min, 3);
    expect_number(history_chip(store)->headline.verdict.ratio_max, 4);

    pile_add(store, 1, payload_on_chip(with_ratio(1), "M10"));
    const Table *table = pile_table(store);
    must_count(table->chips.count, 2);
    expect_text(history_headline(&table->chips.items[0].headline), "open 3.50 from 2");
    expect_text(history_headline(&table->chips.items[1].headline), "open 1.00 from 1");
}

Test(votes, the_rule_for_32_cores_applies_within_each_release)
{
    Store *store = history_store("1 26.1 1.6 dual1 chip=M3_Ultra; 1 26.1 1.8 dual2 chip=M3_Ultra;"
                                 "2-4 26.2 3 dual1 chip=M3_Ultra");

    expect_text(said(store), "open 3.00 from 3");
    history_add(store, "5 26.3 1 dual1 chip=M3_Ultra; 5 26.4 1 dual2 chip=M3_Ultra");
    expect_text(history_eras(history_chip(store)), "26.1..26.2 3.00");
}

Test(votes, a_split_pair_leaves_the_machine_split_unless_another_is_slow)
{
#define SPLIT_PAIR "1 26.1 1 dual1 chip=M3_Ultra; 1 26.1 3 dual1 chip=M3_Ultra;"
    expect_text(said(history_store(SPLIT_PAIR "1 26.1 1 dual2 chip=M3_Ultra")),
                "open 1.00 or 3.00 from 1; split");
    expect_text(said(history_store(SPLIT_PAIR "1 26.1 1.8 dual2 chip=M3_Ultra")),
                "open 1.80 from 1");
}

Test(votes, the_model_is_the_most_common_of_the_machines_that_decide)
{
    expect_text(history("1-4 26.1 3 model=Mac16,7; 5 26.2 3 model=Mac16,7;"
                        "6-7 26.2 3 model=Mac16,11")
                    ->hw_model,
                "Mac16,11");
    expect_text(history("1 26.1 3")->hw_model, NULL);
}
