/* What became of a run, and of its machine's vote. */
#include "aggregator/analysis/run_status.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(roles, .fini = scratch_release);

static const char *standing_in(Store *store, const Entry *entry)
{
    const Table *table = pile_table(store);

    return standing_name(run_status(&table->fleet, pile_input(table, entry)).standing);
}

Test(roles, every_vote_has_one)
{
    static const struct {
        const char *others, *run, *role;
    } cases[] = {
        {"1-2 26.1 3", "3 26.1 3", "decides"},
        {"1 26.1 3", "2 26.2 3", "decides"},
        {"1 26.1 3", "2 26.1 1", "decides"},
        {"1-3 26.2 3", "1 26.1 3", "agrees"},
        {"r1 26.1 3", "2 26.1 3", "agrees"},
        {"r1 26.1 3", "2 26.1 1", "dissents"},
        {"1-3 26.1 3; 1-3 26.3 3", "4 26.2 1", "dissents"},
        {"published - 3", "1 26.1 1", "dissents"},
        {"1-3 26.2 1", "1 26.1 3", "earlier_era"},
        {"1-3 26.1 3", "1 26.2 1", "pending"},
        {"1-3 26.4 3", "1 26.5/25F5042g 3", "beta"},
        {"1-3 26.5 3", "1 26.5/25F5042g 3", "beta"},
        {"", "1 26.5/25F5042g 3", "decides"},
        {"r1 26.1 3", "2 26.99 1", "not_known"},
        {"1 26.1 3", "2 999.0 1", "too_new"},
        {"1 26.1 3", "legacy - 3", "outside"},
        {"", "legacy - 3", "decides"},
        {"1 26.1 1; 2 26.1 3", "1 26.1 3", "abstains"},
        {"1 26.6/25G72 1", "1 26.6/25G70 3", "replaced"},
        {"1 26.1 2 dual1 chip=M3_Ultra; 1 26.1 2 dual2 chip=M3_Ultra",
         "2 26.1 3 dual1 chip=M3_Ultra", "outranked"},
        {"1 26.1 3", "1 26.1 1 coreml", "outranked"},
        {"1 26.1 1 coreml; 1 26.1 1 coreml", "1 26.1 3", "decides"},
        {"1 26.6/25G70 3", "1 26.6/25G72 3 coreml", "outranked"},
        {"1 26.6/25G72 3 coreml", "1 26.6/25G70 3", "decides"},
        {"1 26.6/25G72 3 coreml", "1 26.6/25G70 3 coreml", "replaced"},
        {"1 26.1 3", "1 26.2 3 coreml", "decides"},
        {"1 26.1 3", "2 26.1 3 coreml", "decides"},
        {"1 26.1 3", "1 26.1 3 large", NULL},
        {"1 26.1 3", "1 26.1 failed", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Store *store = history_store(cases[i].others);
        const Entry *entry = history_add(store, cases[i].run);
        const Table *table = pile_table(store);
        const char *role = role_name(table_role_of(table, pile_input(table, entry)));

        cr_expect(text_equal(role, cases[i].role), "case %zu: %s", i, text_or(role, "none"));
    }
}

Test(roles, an_excluded_run_has_no_vote_although_its_machine_does)
{
    Store *store = history_store("1 26.1 3");
    const Entry *entry = history_add(store, "1 26.1 3");

    pile_exclude(store, entry);
    const Table *table = pile_table(store);
    cr_expect_null(table_vote_of(table, pile_input(table, entry)));
    expect_text(standing_in(store, entry), "excluded");
}

Test(roles, a_runs_standing_says_how_much_of_it_counts)
{
    const struct {
        const char *run, *standing;
    } cases[] = {
        {payload_stock_run(200, 600), "counts"},
        {payload_run(payload_stock(200, 600), PAYLOAD_FAILED_SCAN), "partly"},
        {payload_run(PAYLOAD_FAILED_SCAN), "failed"},
        {payload_with(payload_run(""), "'error': {'step': 'open'}"), "failed"},
        {payload_run(payload_uneven(6, 1, 1.6)), "set_aside"},
        {payload_set(payload_run(PAYLOAD_FAILED_SCAN), "simulated", "true"), "set_aside"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Store *store = pile_new();

        expect_text(standing_in(store, pile_add(store, 1, cases[i].run)), cases[i].standing);
    }
}

Test(roles, the_lesser_file_of_one_run_is_a_duplicate)
{
    const Entry *log = pile_record(payload_stock_run(200, 600), "log");
    Store *store = pile_new();

    pile_put(store, log);
    pile_put(store, pile_record(payload_stock_run(200, 600), "report"));
    expect_text(standing_in(store, log), "duplicate");
}
