/* Changes, their evidence, and the runs that would settle them: docs/compare.md. */
#include "aggregator/analysis/wanted.h"
#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(compare, .fini = scratch_release);

#define OLD "27.0.1/26A434"
#define NEW "27.2.1/26B131"

/* The control's and the probe's. */
typedef struct {
    double off_us, on_us;
} Times;

static const Times SLOW = {200, 640}, FLAT = {200, 204};

static const char *run_on(const char *os, Times times)
{
    return payload_on_macos(payload_stock_run(times.off_us, times.on_us), os);
}

/* Adds machines that are new to the store, and gives the key of the last. */
static uint32_t update_runs(Store *store, const char *before, const char *after, uint32_t machines)
{
    static uint32_t key = 100;

    for (uint32_t i = 0; i < machines; i++) {
        pile_add(store, ++key, before);
        pile_add(store, key, after);
    }
    return key;
}

static uint32_t update(Store *store, Times before, Times after, uint32_t machines)
{
    return update_runs(store, run_on(OLD, before), run_on(NEW, after), machines);
}

static void update_chip(Store *store, int number, Times after, uint32_t machines)
{
    const char *chip = scratch_text("M%d", 50 + number);

    update_runs(store, payload_on_chip(run_on(OLD, SLOW), chip),
                payload_on_chip(run_on(NEW, after), chip), machines);
}

static void release_comparison(void *comparison)
{
    compare_free(comparison);
}

static const Comparison *compared(Store *store, CompareRequest request)
{
    const Table *table = pile_table(store);
    Comparison *comparison = scratch_alloc(sizeof *comparison, release_comparison);
    Error err;

    must(compare_build(comparison, table, &request, &err), &err);
    return comparison;
}

static const Cell *cell_at(Store *store, size_t index)
{
    const Comparison *comparison = compared(store, (CompareRequest){0});

    cr_assert_lt(index, comparison->cells.count);
    return &comparison->cells.items[index];
}

static const char *words(const Cell *cell)
{
    const char *text =
        scratch_text("%s, %s", change_name(cell->change), evidence_name(cell->evidence));

    return cell->more_needed ? scratch_text("%s, %u more", text, cell->more_needed) : text;
}

static const char *said(Store *store)
{
    return words(cell_at(store, 0));
}

/* `change` */

Test(compare, the_highest_matching_row_names_the_change)
{
    static const struct {
        const char *change;
        Times before, after;
    } cases[] = {
        {"fixed", {200, 640}, {200, 204}},          {"fixed", {200, 260}, {200, 204}},
        {"fixed", {200, 640}, {200, 259}},          {"fixed", {200, 640}, {400, 404}},
        {"improved", {200, 640}, {200, 260}},       {"improved", {200, 259}, {200, 204}},
        {"improved", {200, 1000}, {200, 919}},      {"control_slower", {200, 640}, {630, 640}},
        {"control_slower", {200, 640}, {800, 808}}, {"regressed", {200, 204}, {200, 640}},
        {"regressed", {200, 1000}, {200, 1081}},    {"shifted", {200, 640}, {300, 960}},
        {"shifted", {200, 640}, {100, 320}},        {"shifted", {200, 640}, {100, 640}},
        {"shifted", {200, 640}, {216.2, 640}},      {"unchanged", {200, 1000}, {200, 921}},
        {"unchanged", {200, 1000}, {200, 1079}},    {"unchanged", {200, 410}, {200, 390}},
        {"unchanged", {200, 270}, {214, 251}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Store *store = pile_new();

        update(store, cases[i].before, cases[i].after, 3);
        cr_expect_str_eq(said(store), scratch_text("%s, confirmed", cases[i].change),
                         "case %zu: %s", i, said(store));
    }
}

Test(compare, only_paired_machines_describe_the_sides)
{
    Store *store = pile_new();

    update_runs(store,
                payload_on_macos(payload_run(payload_stock(200, 640), payload_floor(90)), OLD),
                payload_run(payload_stock(210, 420), payload_floor(120)), 1);
    pile_add(store, 1, run_on(NEW, (Times){900, 4000}));
    pile_add(store, 2, run_on(NEW, (Times){900, 4000}));
    const Cell *cell = cell_at(store, 0);

    expect_text(words(cell), "improved, unconfirmed, 2 more");
    cr_expect(cell->paired == 1 && cell->from.machines == 1 && cell->to.machines == 3);
    expect_number(cell->from.on_ns, 640000);
    expect_number(cell->from.floor_ns, 90000);
    expect_number(cell->to.off_ns, 210000);
    expect_number(cell->to.ratio, 2);
    expect_number(cell->to.floor_ns, 120000);
}

Test(compare, a_shift_is_the_median_of_the_machines_own_shifts)
{
    Store *store = pile_new();

    update(store, (Times){100, 300}, (Times){100, 300}, 1);
    update(store, (Times){200, 600}, (Times){400, 1200}, 1);
    update(store, (Times){400, 1200}, (Times){400, 1200}, 1);
    cr_expect_eq(cell_at(store, 0)->change, CHANGE_UNCHANGED);
}

/* `evidence` */

Test(compare, evidence_grows_with_paired_machines)
{
    Store *store = pile_new();

    pile_add(store, 1, run_on(OLD, FLAT));
    pile_add(store, 2, run_on(NEW, SLOW));
    expect_text(said(store), "regressed, unpaired, 3 more");
    update(store, FLAT, SLOW, 2);
    expect_text(said(store), "regressed, unconfirmed, 1 more");
    update(store, FLAT, FLAT, 1);
    expect_text(said(store), "regressed, unconfirmed, 1 more");
    expect_number(cell_at(store, 0)->p_value, 2 * (1 - 0.98 * 0.98));
    update(store, FLAT, SLOW, 1);
    expect_text(said(store), "regressed, confirmed");
    expect_number(cell_at(store, 0)->p_value, 2 * (3 * 0.02 * 0.02 * 0.98 + 0.02 * 0.02 * 0.02));
}

Test(compare, more_than_half_must_agree)
{
    Store *store = pile_new();

    update(store, FLAT, SLOW, 4);
    update(store, FLAT, FLAT, 4);
    expect_text(said(store), "regressed, unconfirmed, 1 more");
}

Test(compare, unchanged_takes_three_machines_in_four)
{
    Store *store = pile_new();

    update(store, SLOW, SLOW, 2);
    expect_text(said(store), "unchanged, unconfirmed, 1 more");
    update(store, SLOW, FLAT, 1);
    expect_text(said(store), "unchanged, unconfirmed, 1 more");
    update(store, SLOW, SLOW, 1);
    expect_text(said(store), "unchanged, confirmed");
    update(store, SLOW, FLAT, 1);
    expect_text(said(store), "unchanged, unconfirmed, 3 more");
}

/* Three of five gives p = 0.0047, which is under 0.05 / 10 and over 0.05 / 11. */
static Store *three_of_five_among(int cells)
{
    Store *store = pile_new();

    update_chip(store, 0, FLAT, 3);
    update_chip(store, 0, SLOW, 2);
    for (int chip = 1; chip < cells; chip++)
        update_chip(store, chip, SLOW, 3);
    return store;
}

Test(compare, more_cells_ask_for_more_evidence)
{
    Store *store = three_of_five_among(10);

    expect_text(said(store), "fixed, confirmed");
    update_chip(store, 10, SLOW, 2);
    expect_text(said(store), "fixed, confirmed");
    update_chip(store, 10, SLOW, 1);
    expect_text(said(store), "fixed, unconfirmed, 1 more");
}

Test(compare, by_holms_method_a_confirmed_cell_eases_the_level_for_the_next)
{
    Store *store = three_of_five_among(10);

    update_chip(store, 10, FLAT, 3);
    expect_text(said(store), "fixed, confirmed");
}

Test(compare, another_update_or_a_cell_outside_the_lattice_asks_for_no_more)
{
    const char *slow = payload_run(payload_pair(8192, 2016, 2048, 400, 1200));
    const char *flat = payload_run(payload_pair(8192, 2016, 2048, 400, 404));
    Store *store = three_of_five_among(10);

    update_runs(store, payload_on_macos(slow, OLD), flat, 3);
    update_runs(store, payload_on_macos(slow, OLD), slow, 2);
    update_runs(store, payload_on_chip(run_on("26.6", SLOW), "M70"),
                payload_on_chip(run_on(NEW, SLOW), "M70"), 3);
    expect_text(words(cell_at(store, 0)), "fixed, unconfirmed, 1 more");
    expect_text(cell_at(store, 1)->chip, "M50");
    expect_text(words(cell_at(store, 1)), "fixed, confirmed");
}

Test(compare, three_reviewed_machines_decide_alone)
{
    Store *store = pile_new();

    update(store, SLOW, FLAT, 7);
    for (int i = 0; i < 3; i++) {
        cr_expect_eq(cell_at(store, 0)->change, CHANGE_FIXED);
        pile_review(store, update(store, SLOW, SLOW, 1));
    }
    expect_text(said(store), "unchanged, confirmed");
    cr_expect(cell_at(store, 0)->source == SOURCE_REVIEWED && cell_at(store, 0)->paired == 3);
}

Test(compare, profiler_runs_are_never_paired)
{
    Store *store = pile_new();

    pile_put(store, pile_record(run_on(OLD, SLOW), "report"));
    pile_put(store, pile_record(run_on(NEW, FLAT), "report"));
    expect_text(said(store), "fixed, unpaired, 3 more");
    cr_expect_eq(cell_at(store, 0)->source, SOURCE_LEGACY);
}

/* Which cells there are */

static const char *steps(Store *store, CompareRequest request)
{
    const Comparison *comparison = compared(store, request);
    Buf *out = scratch_buf();

    for (size_t i = 0; i < comparison->cells.count; i++)
        buf_printf(out, "%s%s to %s", i ? ", " : "", comparison->cells.items[i].from.name,
                   comparison->cells.items[i].to.name);
    return buf_text(out);
}

static CompareRequest between(const char *from, const char *to)
{
    CompareRequest request = {.chosen = true};

    cr_assert(macos_parse(from, &request.from) && macos_parse(to, &request.to));
    return request;
}

Test(compare, only_like_is_compared_with_like)
{
    const char *later = run_on(NEW, SLOW);
    Store *store = pile_new();

    pile_add(store, 1, run_on(OLD, SLOW));
    pile_add(store, 1, payload_set(later, "method/scheduled", "true"));
    pile_add(store, 1, payload_set(later, "method/protocol", "2"));
    pile_add(store, 1, payload_set(later, "scans/0/route", "'in_memory'"));
    pile_add(store, 1, payload_set(later, "scans/0/dialect", "'ios16'"));
    pile_add(store, 1, payload_set(later, "scans/0/arms/0/cin", "2080"));
    pile_add(store, 1, payload_on_chip(later, "M5"));
    pile_add(store, 1, run_on("10.16", SLOW));
    pile_put(store, pile_record(later, "report"));
    expect_text(steps(store, (CompareRequest){0}), "");
    pile_add(store, 1, later);
    expect_text(steps(store, (CompareRequest){0}), "27.0.1 to 27.2.1");
}

Test(compare, a_flat_stock_pair_on_an_ultra_is_still_compared)
{
    Store *store = pile_new();

    update_runs(store, payload_on_macos(payload_ultra(1, 0, 0), OLD), payload_ultra(1.8, 0, 0), 1);
    cr_expect_eq(cell_at(store, 0)->change, CHANGE_REGRESSED);
}

Test(compare, builds_are_taken_in_order_or_by_their_exact_names)
{
    Store *store = pile_new();

    pile_add(store, 1, run_on("26.6/25G72", SLOW));
    pile_add(store, 1, run_on("26.6/25G5065a", SLOW));
    pile_add(store, 1, run_on("26.6/25G70", FLAT));
    pile_add(store, 1, run_on(OLD, SLOW));
    expect_text(steps(store, (CompareRequest){0}), "26.6 to 27.0.1");
    expect_text(steps(store, (CompareRequest){.by_build = true}),
                "26.6/25G5065a to 26.6/25G70, 26.6/25G70 to 26.6/25G72, 26.6/25G72 to " OLD);
    expect_text(steps(store, between("25G70", "27.0.1")), "25G70 to 27.0.1");
    expect_text(steps(store, between("26.6", "27.0")), "");
}

Test(compare, a_version_held_against_its_own_build_stands_for_the_others)
{
    Store *store = pile_new();

    update_runs(store, run_on("26.6/25G70", SLOW), run_on("26.6/25G72", FLAT), 1);
    const Comparison *comparison = compared(store, between("26.6", "25G72"));

    must_count(comparison->cells.count, 1);
    expect_number(comparison->cells.items[0].from.ratio, 3.2);
}

Test(compare, a_version_that_few_ran_cannot_hide_an_update)
{
    Store *store = pile_new();

    pile_add(store, 1, run_on("27.1", SLOW));
    update(store, FLAT, SLOW, 2);
    pile_add(store, 2, run_on(OLD, FLAT));
    pile_add(store, 3, run_on(NEW, SLOW));
    expect_text(steps(store, (CompareRequest){0}), "27.0.1 to 27.1, 27.1 to 27.2.1");
    update(store, FLAT, SLOW, 1);
    expect_text(steps(store, (CompareRequest){0}),
                "27.0.1 to 27.1, 27.1 to 27.2.1, 27.0.1 to 27.2.1");
    expect_text(words(cell_at(store, 2)), "regressed, confirmed");
}

Test(compare, the_rerun_spread_is_of_one_machines_consecutive_runs_on_one_build)
{
    static const struct {
        int hour;
        double on_us;
    } runs[] = {{2, 673.2}, {0, 600}, {1, 612}};
    Store *store = pile_new();

    for (size_t i = 0; i < COUNT_OF(runs); i++)
        pile_add(store, 1,
                 payload_set(payload_stock_run(200, runs[i].on_us), "started",
                             scratch_text("'2026-12-25T0%d:00:00Z'", runs[i].hour)));
    pile_add(store, 1, run_on(OLD, FLAT));
    pile_add(store, 2, run_on(NEW, FLAT));
    const RerunSpread spread = compared(store, (CompareRequest){0})->spread;

    expect_number(spread.reruns, 2);
    expect_number(spread.median, (0.02 + 0.1) / 2);
    expect_number(spread.p95, 0.02 + 0.95 * (0.1 - 0.02));
    expect_number(spread.over_margin, 0.5);
}

/* `wanted` */

static const char *wanted_of(Store *store, const char *chip)
{
    Buf *out = scratch_buf();
    Wanted wanted;
    Error err;

    must(wanted_build(&wanted, pile_table(store), compared(store, (CompareRequest){0}), &err),
         &err);
    for (size_t i = 0; i < wanted.count; i++) {
        const Want *want = &wanted.items[i];

        if (text_equal(want->chip, chip))
            buf_printf(out, "%s%s: %u %s on %s", out->size ? ", " : "",
                       want_reason_name(want->reason), want->machines, want->preset,
                       text_or(want->to, "any"));
    }
    vec_free(&wanted);
    return buf_text(out);
}

Test(compare, runs_are_wanted_until_a_chip_is_settled)
{
    Store *store = pile_new();

    expect_text(wanted_of(store, "M3 Ultra"), "never_measured: 3 dual on any");
    pile_add(store, 1, payload_ultra(1, 0, 0));
    expect_text(wanted_of(store, "M3 Ultra"), "no_verdict: 3 dual on any");

    pile_put(store, pile_published(3.2));
    expect_text(wanted_of(store, "M4 Pro"), "no_signed_run: 3 stock on any");
    pile_add(store, 1, run_on(NEW, FLAT));
    expect_text(wanted_of(store, "M4 Pro"),
                "disputed: 2 stock on any, few_machines: 2 stock on 27.2.1");
}

Test(compare, runs_are_wanted_until_a_change_is_confirmed)
{
    Store *store = pile_new();

    update(store, SLOW, FLAT, 2);
    expect_text(wanted_of(store, "M4 Pro"),
                "confirm_change: 1 stock on 27.2.1, few_machines: 1 stock on 27.2.1, "
                "few_machines: 1 stock on 27.0.1");
    update(store, SLOW, FLAT, 1);
    expect_text(wanted_of(store, "M4 Pro"), "");
}
