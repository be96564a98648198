/* Parts of the table: filters, groups of chips, and lists of runs. */
#include "aggregator/analysis/groups.h"
#include "aggregator/analysis/run_list.h"
#include "common/base/timestamp.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(filter, .fini = scratch_release);
TestSuite(groups, .fini = scratch_release);
TestSuite(run_list, .fini = scratch_release);

static const Filter *only(const char *text)
{
    Filter *filter = scratch_alloc(sizeof *filter, NULL);
    Error err;

    must(filter_parse(filter, text, &err), &err);
    return filter;
}

Test(filter, it_admits_one_of_its_chips_on_one_of_its_systems)
{
    static const struct {
        const char *only, *chip, *os;
        bool admitted;
    } cases[] = {
        {"M4 Pro", "M4 Pro", "26.1", true},
        {"M4", "M4 Pro", "26.1", false},
        {" apple m4-pro , ,M5 ", "M4 Pro", "26.1", true},
        {"Mac30,3", "M4 Pro", "26.1", false},
        {"26.6", "M1", "26.6/25G70", true},
        {"26.6", "M1", "26.6.1/25G76", false},
        {"26.6", "M1", "26.6/25G5065a", false},
        {"25G5065a", "M1", "26.6/25G5065a", true},
        {"26.6 beta 25G5065a", "M1", "26.6/25G5065a", true},
        {"M1,M2,26.1,26.2", "M2", "26.1", true},
        {"M1,M2,26.1,26.2", "M3", "26.1", false},
        {"M1,M2,26.1,26.2", "M2", "26.3", false},
        {"M1,26.1", NULL, "26.1", true},
        {"M1,26.1", "M1", NULL, true},
        {"M1,26.1", "M2", NULL, false},
    };
    MacOS os;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(!cases[i].os || macos_parse(cases[i].os, &os));
        cr_expect_eq(filter_admits(only(cases[i].only), cases[i].chip, cases[i].os ? &os : NULL),
                     cases[i].admitted, "case %zu", i);
    }
    cr_expect(filter_admits(NULL, "M1", &os) && filter_admits(&(Filter){0}, "M1", &os));
}

Test(filter, it_takes_from_one_name_to_its_limit_of_any_length)
{
    Filter filter;
    Error err;

    expect_failure(filter_parse(&filter, "", &err), &err, ERROR_USAGE);
    expect_failure(filter_parse(&filter, " , ", &err), &err, ERROR_USAGE);
    expect_number(only(payload_repeat("M1", FILTER_MAX_TERMS))->count, FILTER_MAX_TERMS);
    expect_failure(filter_parse(&filter, payload_repeat("M1", FILTER_MAX_TERMS + 1), &err), &err,
                   ERROR_USAGE);
    cr_expect_not(filter_admits(only(scratch_text("%0300d", 7)), "M1", NULL));
}

static void release_groups(void *groups)
{
    groups_free(groups);
}

static const Groups *grouped(const char *story, GroupBy by, const Filter *filter)
{
    const Table *table = pile_table(history_store(story));
    Groups *groups = scratch_alloc(sizeof *groups, release_groups);
    Error err;

    must(groups_build(groups, table, by, filter, &err), &err);
    return groups;
}

/* Each group with its step and its number of chips. */
static const char *listed(const Groups *groups)
{
    Buf *out = scratch_buf();

    for (size_t i = 0; i < groups->groups.count; i++) {
        const Group *group = &groups->groups.items[i];

        buf_printf(out, "%s%s on %s: %zu", i ? ", " : "", group->members->group.text,
                   macos_name(&group->members->step->os).text, group->count);
    }
    return buf_text(out);
}

#define CHIPS                                                                                      \
    "1 26.1 3 chip=M10; 1 26.2 3 chip=M2_Max; 1 26.1 3 chip=M2_Pro; 1 26.1 3 chip=M2;"             \
    "1 26.1 3 chip=A18_Pro; 1 26.3 failed chip=M2"

Test(groups, they_come_in_the_chips_order_and_then_from_the_oldest_macos)
{
    expect_text(listed(grouped(CHIPS, GROUP_BY_GENERATION, NULL)),
                "M2 on 26.1: 2, M2 on 26.2: 1, M10 on 26.1: 1, other on 26.1: 1");
    expect_text(listed(grouped(CHIPS, GROUP_BY_TIER, NULL)),
                "base on 26.1: 2, Pro on 26.1: 1, Max on 26.2: 1, other on 26.1: 1");
    expect_text(listed(grouped(CHIPS, GROUP_BY_TIER, only("M10,M2 Max,26.1"))), "base on 26.1: 1");
    expect_text(listed(grouped("", GROUP_BY_TIER, NULL)), "");
}

Test(groups, a_group_counts_classes_and_gives_ranges_and_no_average)
{
    const Groups *groups = grouped("1-3 26.1 3 chip=M4; 4 26.1 1 chip=M4_Pro;"
                                   "5 26.1 1.1 chip=M4_Max; 6 26.1 5 chip=M4_Max",
                                   GROUP_BY_GENERATION, NULL);
    const Group *group = groups->groups.items;

    must_count(groups->groups.count, 1);
    cr_expect(group->classes[CLASS_NOTCH] == 1 && group->classes[CLASS_NO_NOTCH] == 1 &&
              group->classes[CLASS_UNKNOWN] == 1 && group->classes[CLASS_MILDER] == 0);
    expect_number(group->machines, 6);
    expect_number(group->ratio.low, 1);
    expect_number(group->ratio.high, 3);
}

/* The day of each. */
static const char *runs_in(Store *store, RunFilter filter)
{
    Buf *out = scratch_buf();
    InputList list = {0};
    Error err;

    must(run_list_build(&list, &pile_table(store)->fleet, &filter, &err), &err);
    for (size_t i = 0; i < list.count; i++)
        buf_printf(out, "%s%.10s", i ? " " : "",
                   list.items[i]->started_s ? timestamp_format(list.items[i]->started_s).text
                                            : "-");
    vec_free(&list);
    return buf_text(out);
}

#define expect_order(story, wanted)                                                                \
    expect_text(runs_in(history_store(story), (RunFilter){0}), wanted)
#define THREE "1 26.1 3 day=2026-12-01; 2 26.1 3 day=2026-12-03; 3 26.1 3 day=2026-12-02;"

Test(run_list, the_newest_run_is_first_and_one_without_a_date_last)
{
    expect_order(THREE "legacy - 3; published - 3", "2026-12-03 2026-12-02 2026-12-01 -");
    expect_order("", "");
}

Test(run_list, a_wrong_clock_goes_last_however_often_that_machine_ran)
{
    expect_order(THREE "4 26.1 3 day=2031-01-01; 4 26.1 3 day=2031-01-02; 4 26.1 3 day=2031-01-03",
                 "2026-12-03 2026-12-02 2026-12-01 2031-01-03 2031-01-02 2031-01-01");
    expect_order(THREE "4 26.1 3 day=2031-01-01; 5 26.1 3 day=2040-01-01",
                 "2026-12-03 2026-12-02 2026-12-01 2040-01-01 2031-01-01");
}

Test(run_list, a_small_lead_or_one_that_three_machines_share_is_believed)
{
    expect_order(THREE "4 26.1 3 day=2027-02-01", "2027-02-01 2026-12-03 2026-12-02 2026-12-01");
    expect_order("1 26.1 3 day=2026-12-01; 2-4 26.1 3 day=2028-01-01",
                 "2028-01-01 2028-01-01 2028-01-01 2026-12-01");
    expect_order("1 26.1 3 day=2026-12-01; 2 26.1 3 day=2031-01-01", "2031-01-01 2026-12-01");
}

Test(run_list, each_filter_narrows_it_and_a_withdrawn_run_never_shows)
{
    Store *store = history_store("1 26.1 3 day=2026-12-01; r2 26.2 3 day=2026-12-02 agent=0.2.0;"
                                 "1 26.1 failed day=2026-12-03 chip=M5; legacy - 3");
    const char *withdrawn = pile_unique(payload_stock_run(200, 600));
    const PublicKey key = pile_key(1);

    pile_put(store, pile_bundle(1, withdrawn));
    pile_put(store, pile_withdrawal(1, withdrawn));
    expect_text(runs_in(store, (RunFilter){.key = &key}), "2026-12-03 2026-12-01");
    expect_text(runs_in(store, (RunFilter){.key = &key, .only = only("M5")}), "2026-12-03");
    expect_text(runs_in(store, (RunFilter){.agent = "0.2.0"}), "2026-12-02");
    expect_text(runs_in(store, (RunFilter){.source = &(Source){SOURCE_LEGACY}}), "-");
    expect_text(runs_in(store, (RunFilter){.standing = &(Standing){STANDING_FAILED}}),
                "2026-12-03");
}
