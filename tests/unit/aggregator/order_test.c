/* The table is a pure function of the inputs and the moderation log. */
#include <string.h>

#include "aggregator/analysis/table_build.h"
#include "aggregator/fleet/load.h"
#include "aggregator/render/report.h"
#include "common/base/rng.h"
#include "tests/unit/aggregator/pile.h"
#include "tests/unit/support/expect.h"

TestSuite(order, .fini = scratch_release);

enum { KEYS = 5, RUNS = 40 };

typedef struct {
    const Entry *items[2 * RUNS];
    uint32_t count;
} Inputs;

static const char *draw_run(Rng *rng)
{
    static const char *const systems[] = {"26.6/25G70", "26.6/25G72", "27.2.1/26B131", ""};
    static const double ratios[] = {0.5, 1, 1.25, 1.5, 3};
    const double ratio = ratios[rng_below(rng, COUNT_OF(ratios))];
    const char *const runs[] = {
        payload_stock_run(200, 200 * ratio),
        payload_with(payload_stock_run(200, 200 * ratio),
                     scratch_text("'anec': {'serialized': '--option-%g'}", ratio)),
        payload_ultra(1, ratio, 1),
        payload_run(PAYLOAD_FAILED_SCAN, payload_scan(payload_control(200), payload_probe(600),
                                                      payload_split("cin", 2, 600 / ratio))),
    };
    const char *run = runs[rng_below(rng, COUNT_OF(runs))];

    return pile_unique(payload_on_macos(run, systems[rng_below(rng, COUNT_OF(systems))]));
}

/* Every other run has a companion that competes with it, or removes it. */
static Inputs draw_inputs(Rng *rng)
{
    Inputs inputs = {.items = {pile_published(3.2), pile_published(1.1)}, .count = 2};

    for (uint32_t i = 0; i < RUNS; i++) {
        const uint32_t key = rng_below(rng, KEYS);
        const char *run = draw_run(rng);

        inputs.items[inputs.count++] = pile_bundle(key, run);
        if (i % 8 == 0)
            inputs.items[inputs.count++] = pile_withdrawal(key, run);
        else if (i % 8 == 2)
            inputs.items[inputs.count++] = pile_bundle((key + 1) % KEYS, run);
        else if (i % 8 == 4)
            inputs.items[inputs.count++] = pile_bundle(key, payload_on_chip(run, "M5"));
        else if (i % 8 == 6)
            inputs.items[inputs.count++] = pile_record(run, i % 16 == 6 ? "log" : "report");
    }
    return inputs;
}

static void shuffle(Inputs *inputs, Rng *rng)
{
    for (uint32_t left = inputs->count; left > 1; left--) {
        const uint32_t other = rng_below(rng, left);
        const Entry *last = inputs->items[left - 1];

        inputs->items[left - 1] = inputs->items[other];
        inputs->items[other] = last;
    }
}

static const char *reports(const Table *table)
{
    Buf *out = scratch_buf();
    Error err;

    for (ReportKind kind = 0; kind <= REPORT_MODERATION; kind++)
        must(report_write(table, &(ReportRequest){.kind = kind, .format = FORMAT_JSON}, out, &err),
             &err);
    return buf_text(out);
}

static const char *reports_of(const Inputs *inputs)
{
    Store *store = pile_new();

    pile_review(store, 0);
    for (uint32_t i = 0; i < inputs->count; i++)
        pile_put(store, inputs->items[i]);
    return reports(pile_table(store));
}

Test(order, the_same_inputs_give_the_same_bytes_in_any_order)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        Rng rng = {seed};
        Inputs inputs = draw_inputs(&rng);
        const char *first = reports_of(&inputs);

        cr_assert(strstr(first, "copied_samples") && strstr(first, "paired_machines"));
        for (int round = 0; round < 5; round++) {
            shuffle(&inputs, &rng);
            cr_expect(text_equal(reports_of(&inputs), first), "seed %d, round %d", (int)seed,
                      round);
        }
    }
}

Test(order, a_loader_that_is_kept_gives_what_a_fresh_one_does)
{
    Rng rng = {4};
    Inputs inputs = draw_inputs(&rng);
    Store *store = pile_new();
    Loader loader = {0};
    Table table;
    Error err;

    shuffle(&inputs, &rng);
    for (uint32_t i = 0; i < inputs.count; i++) {
        pile_put(store, inputs.items[i]);
        if (i == 15)
            pile_review(store, 0);
        if (i == 30)
            pile_exclude_key(store, 1);
        if (i == 45)
            pile_undo(store, 2);
        table = (Table){0};
        must(fleet_reload(&table.fleet, store, &loader, &err) && table_analyse(&table, &err), &err);
        cr_expect(text_equal(reports(&table), reports(pile_table(store))), "after input %u", i);
        table_free(&table);
    }
    loader_free(&loader);
}
