/* What holds of any history. Each failure prints its own, which history_store takes as it is. */
#include "aggregator/render/report.h"
#include "common/base/rng.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(random_history, .fini = scratch_release);

enum { SEEDS = 30, KEYS = 8, REVIEWED_KEY = 1 };

#define DRAW(rng, choices) ((choices)[rng_below(rng, COUNT_OF(choices))])

static const char *const releases[] = {"26.1", "26.2", "26.3", "26.4", "26.5", "26.6/25G72"};

/* Each macOS has a figure of its own, which most runs follow. None lies near the boundary between
 * the sides unless `close`. */
static const char *draw_history(Rng *rng, bool close, const char *options)
{
    static const char *const others[] = {"26.6/25G70", "26.5/25F5042g", "27.0/26A5353q",
                                         "26.99",      "999.0",         "-"};
    static const char *const figures[] = {"1",       "1.05", "630/640", "2.2",  "3.2",
                                          "300/960", "1.22", "1.28",    "1.31", "1.4"};
    static const char *const extras[] = {"large", "ios16", "floor=90", "dual1", "dual2"};
    const uint32_t figure_count = COUNT_OF(figures) - (close ? 0 : 4);
    Buf *out = scratch_buf();

    for (uint32_t systems = 1 + rng_below(rng, 7); systems > 0; systems--) {
        const char *os = rng_below(rng, 4) ? DRAW(rng, releases) : DRAW(rng, others);
        const char *usual = figures[rng_below(rng, figure_count)];

        for (uint32_t runs = 1 + rng_below(rng, 7); runs > 0; runs--) {
            const uint32_t who = rng_below(rng, KEYS + 1);
            const char *figure = rng_below(rng, 5) ? usual : figures[rng_below(rng, figure_count)];

            buf_printf(out, "%s %s %s %s %s; ", who ? scratch_text("%u", who) : "legacy", os,
                       rng_below(rng, 20) ? figure : "failed",
                       rng_below(rng, 5) ? "" : DRAW(rng, extras), options);
        }
    }
    if (!options[0] && rng_below(rng, 3) == 0)
        buf_printf(out, "published - %s; ", rng_below(rng, 2) ? "3.2" : "1.1");
    if (rng_below(rng, 3) == 0)
        buf_printf(out, "r%d - failed %s; ", REVIEWED_KEY, options);
    return buf_text(out);
}

static void for_each_seed(void (*check)(Rng *))
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        check(&(Rng){seed});
        scratch_release();
    }
}

static const char *every_report(const Table *table)
{
    Buf *out = scratch_buf();
    Error err;

    for (Format format = FORMAT_TEXT; format <= FORMAT_JSON; format++) {
        const Report report = {table, format, NULL, out};

        for (ReportKind kind = 0; kind <= REPORT_MODERATION; kind++)
            must(report_write(table, &(ReportRequest){kind, format}, out, &err), &err);
        must(report_write(table,
                          &(ReportRequest){REPORT_COMPARISON, format, .compare.by_build = true},
                          out, &err),
             &err);
        for (size_t i = 0; format != FORMAT_CSV && i < table->chips.count; i++)
            must(report_explain_chip(&report, &table->chips.items[i], &err), &err);
    }
    must(buf_check(out, &err), &err);
    return buf_text(out);
}

/* Takes the entries out of the list in a random order. */
static const char *reports_of(HistoryEntries entries, bool reviewed, Rng *rng)
{
    Store *store = pile_new();

    while (entries.count > 0) {
        const Entry **drawn = &entries.items[rng_below(rng, entries.count)];

        pile_put(store, *drawn);
        *drawn = entries.items[--entries.count];
    }
    if (reviewed)
        pile_review(store, REVIEWED_KEY);
    return every_report(pile_table(store));
}

static void check_order(Rng *rng)
{
    const char *first_chip = draw_history(rng, true, "");
    const char *story = scratch_text("%s%s", first_chip, draw_history(rng, true, "chip=M3_Ultra"));
    const HistoryEntries entries = history_entries(story);
    const bool reviewed = rng_below(rng, 2);
    const char *reports = reports_of(entries, reviewed, rng);

    cr_expect(text_equal(reports_of(entries, reviewed, rng), reports), "%s", story);
}

Test(random_history, every_report_is_the_same_in_any_order)
{
    for_each_seed(check_order);
}

static void check_eras(Rng *rng)
{
    const char *story = draw_history(rng, false, "");
    const Timeline *chip = history(story);
    const Stretch *stretches = chip->stretches.items;

    cr_expect(chip->stretches.count - chip->era_count <= 1, "%s", story);
    for (size_t i = 1; i < chip->stretches.count; i++) {
        cr_expect(sides_opposed(stretches[i - 1].verdict.ratio, stretches[i].verdict.ratio) &&
                      stretches[i - 1].to < stretches[i].from,
                  "%s", story);
        cr_expect(stretches[i].quorum || i + 1 == chip->stretches.count, "%s", story);
    }
    cr_expect(!chip->since || (chip->era_count > 1 && stretches[chip->era_count - 2].quorum), "%s",
              story);
}

Test(random_history, neighbouring_eras_are_opposed_and_inner_ones_have_a_quorum)
{
    for_each_seed(check_eras);
}

/* No run lies between 1.05 and 2.2. */
static bool lies_between_the_sides(double ratio)
{
    return ratio > 1.06 && ratio < 2.19 && fabs(ratio - 1.1) > 1e-6;
}

static void check_figures(Rng *rng)
{
    const char *story = draw_history(rng, false, "");
    const Timeline *chip = history(story);
    bool invented = lies_between_the_sides(chip->headline.verdict.ratio);

    for (size_t i = 0; i < chip->row_count; i++)
        invented |= lies_between_the_sides(chip->rows[i].figures.ratio);
    for (size_t i = 0; i < chip->step_count; i++)
        invented |= lies_between_the_sides(chip->steps[i].headline.verdict.ratio);
    for (const Cell *cell = chip->cells; cell < chip->cells + chip->cell_count; cell++) {
        invented |=
            lies_between_the_sides(cell->from.ratio) || lies_between_the_sides(cell->to.ratio);
        cr_expect(cell->paired <= MIN_OF(cell->from.machines, cell->to.machines), "%s", story);
        cr_expect(cell->evidence != EVIDENCE_CONFIRMED ||
                      (cell->agreeing >= VERDICT_QUORUM && 2 * cell->agreeing > cell->paired),
                  "%s", story);
    }
    cr_expect_not(invented, "%s", story);
}

Test(random_history, no_figure_is_an_average_of_the_sides_and_no_count_is_impossible)
{
    for_each_seed(check_figures);
}

static const char *cells_of_first_chip(Store *store)
{
    const Timeline *chip = table_find_chip(pile_table(store), "M4 Pro");

    return scratch_text("%s: %s", history_eras(chip), history_cells(chip->cells, chip->cell_count));
}

/* Only a reviewed machine has a say beyond its own chip, by making a release known. */
static void check_other_chips(Rng *rng)
{
    const char *story = draw_history(rng, true, "");
    Store *store = history_store(story);
    const char *alone = cells_of_first_chip(store);

    for (uint32_t i = 0; i < 6; i++)
        history_add(store,
                    scratch_text("2-%u %s %s chip=M%u", 2 + rng_below(rng, 4), DRAW(rng, releases),
                                 rng_below(rng, 2) ? "3" : "1", 4 + rng_below(rng, 2)));
    cr_expect(text_equal(cells_of_first_chip(store), alone), "%s", story);
}

Test(random_history, a_chips_eras_and_cells_do_not_depend_on_other_chips)
{
    for_each_seed(check_other_chips);
}

static void check_reviewed(Rng *rng)
{
    const char *os = DRAW(rng, releases);
    Store *store = history_store(scratch_text("r20 %s 2.6", os));
    const HistoryEntries others = history_entries(draw_history(rng, true, ""));

    for (uint32_t i = 0; i < others.count; i++)
        pile_put(store, others.items[i]);
    const Step *step = history_step(history_chip(store), os);
    expect_text(history_verdict(&step->headline.verdict), "reviewed 2.60 from 1");
    cr_expect_eq(step->place, PLACE_ERA);
}

Test(random_history, nothing_moves_a_release_that_a_reviewed_machine_ran)
{
    for_each_seed(check_reviewed);
}

static size_t count_news(Store *store)
{
    const Timeline *chip = history_chip(store);
    size_t count = 0;

    for (size_t i = 0; i < chip->cell_count; i++)
        count += cell_is_news(&chip->cells[i]);
    return count;
}

/* The chip changes sides once, and every run tells the truth. */
static void check_more_data(Rng *rng)
{
    const uint32_t turn = 1 + rng_below(rng, COUNT_OF(releases) - 1), fixed = rng_below(rng, 2);
    Store *store = pile_new();
    Buf *story = scratch_buf();
    size_t news = 0;

    for (uint32_t runs = 0; runs < 30; runs++) {
        const uint32_t release = rng_below(rng, COUNT_OF(releases));
        const char *run = scratch_text("%u %s %s; ", rng_below(rng, KEYS), releases[release],
                                       (release < turn) == fixed ? "3.2" : "1");
        const size_t before = news;

        buf_add_text(story, run);
        history_add(store, run);
        news = count_news(store);
        cr_assert(news >= before && news <= 1, "%s", buf_text(story));
    }
}

Test(random_history, more_true_runs_neither_erase_a_confirmed_change_of_side_nor_repeat_it)
{
    for_each_seed(check_more_data);
}
