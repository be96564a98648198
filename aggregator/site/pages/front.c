#include <math.h>
#include <string.h>

#include "aggregator/render/timeline_columns.h"
#include "aggregator/render/words.h"
#include "aggregator/site/charts/charts.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/pages.h"
#include "aggregator/site/pages/wanted.h"

typedef struct {
    size_t judged, slowed;
    const Headline *worst; /* NULL if no ratio is affected */
} Totals;

static Totals totals_of(const Site *site)
{
    Totals totals = {0};

    for (size_t i = 0; i < site->chips.count; i++) {
        const Headline *headline = &site->chips.items[i].timeline->headline;
        if (isnan(headline->verdict.ratio))
            continue;
        totals.judged++;
        totals.slowed +=
            verdict_is_affected(headline->verdict.ratio) || headline->caveat != CAVEAT_NONE;
        if (verdict_is_affected(headline->verdict.ratio) &&
            (!totals.worst || headline->verdict.ratio > totals.worst->verdict.ratio))
            totals.worst = headline;
    }
    return totals;
}

/* An answer never stands without what it rests on. */
static void add_basis(Page *page, const Timeline *chip)
{
    const Verdict *verdict = &chip->headline.verdict;

    if (verdict_is_affected(verdict->ratio))
        html(page->out, " <small>%s</small>", label_ratio(verdict->ratio).text);
    html(page->out, " <small>%s",
         verdict->source == SOURCE_PUBLISHED ? "published"
         : verdict->source == SOURCE_LEGACY  ? "unsigned"
                                             : label_count(verdict->machines, "Mac").text);
    if (chip->since)
        html(page->out, ", since %s", chip->since->os.version);
    html(page->out, "%s%s%s</small>", chip->rule == RULE_BETA ? ", on a beta" : "",
         chip->pending ? ", change pending" : "",
         chip->headline.dispute != DISPUTE_NONE && !verdict_is_split(verdict) ? ", disputed" : "");
}

/* A base chip, whose name is one word, starts its generation's row. */
static void add_tiles(Page *page)
{
    for (size_t i = 0; i < page->site->chips.count; i++) {
        const SiteChip *chip = &page->site->chips.items[i];
        const Headline *headline = &chip->timeline->headline;

        if (!chip->known)
            continue;
        html(page->out, "<li class='%s%s'><a href='%s'><b>%s</b> <span>%s</span>",
             headline->verdict.source == SOURCE_NONE ? "unknown"
                                                     : component_headline_style(headline),
             strchr(chip->name, ' ') ? "" : " base", paths_chip(chip).text, chip->name,
             component_chip_answer(chip));
        if (headline->verdict.source != SOURCE_NONE)
            add_basis(page, chip->timeline);
        html(page->out, "</a>\n");
    }
}

static void add_stats(Page *page, const Totals *totals)
{
    const Site *site = page->site;
    const Headline *worst = totals->worst;

    component_stat(page, "With a verdict", label_number(totals->judged).text,
                   label_format("of %zu chips", site->chips.count).text);
    component_stat(page, "Slowed", label_number(totals->slowed).text,
                   label_format("of those %zu", totals->judged).text);
    component_stat(page, "Most affected", label_ratio(worst ? worst->verdict.ratio : NAN).text,
                   worst ? worst->chip : "");
    component_stat(page, "Runs on this site", label_number(site->runs.count).text,
                   site->runs.count ? "" : "add the first");
}

static void add_chip(Page *page, const Timeline *chip)
{
    const Headline *headline = &chip->headline;
    const Verdict *verdict = &headline->verdict;
    const Words remarks = words_remarks(chip);
    Record record;

    record_begin(&record, page->site->table);
    columns_of_chip(&record, chip);
    component_chip(grid_row(page, "Chip"), headline->chip);
    component_headline(grid_cell(page, "Class"), headline);
    if (remarks.text[0])
        html(page->out, " <small class='dispute'>%s</small>", remarks.text);
    else if (headline->dispute != DISPUTE_NONE)
        html(page->out, " <small class='dispute'><b>disputed</b>: %s has %s</small>",
             source_name(headline->other.source), label_ratio(headline->other.ratio).text);
    grid_number(page, ">Ratio", label_ratio(verdict->ratio));
    grid_plain(page, &record, ">Range");
    grid_plain(page, &record, ">Machines");
    component_source(grid_cell(page, "Source"), verdict->source);
    grid_plain(page, &record, "macOS");
}

static void add_table(Page *page)
{
    const Site *site = page->site;

    if (site->table->chips.count == 0) {
        component_empty(page, "No chip has a result yet.");
        return;
    }
    grid_begin(page, "The verdict on each chip");
    for (size_t i = 0; i < site->chips.count; i++)
        if (catalog_is_measured(&site->chips.items[i]))
            add_chip(page, site->chips.items[i].timeline);
    grid_end(page, site->chips_left_out);
}

/* The width that Eileen Yoon reports, for the stock probe. */
static void add_reported_width(Page *page)
{
    const LatticePair *pair = lattice_pair(0);
    const Shape probe = shape_of(pair->cout, pair->cin_on, KIND_FP16);
    const double side = chart_lines_as_cin(probe, LATTICE_STOCK_CORES, LATTICE_WINDOW_LINES);

    html(page->out,
         "an FP16 layer with %u outputs, on %u cores, is slowed <b>between Cin %.0f and %.0f</b>, "
         "and most at %u",
         probe.cout, LATTICE_STOCK_CORES, probe.cin - side, probe.cin + side, probe.cin);
}

static void add_summary(Words *words, const Site *site, const Totals *totals)
{
    words_add(words, "On some Apple chips, a model's layer runs far slower on the Neural Engine at "
                     "certain sizes. ");
    if (totals->judged > 0)
        words_add(words, "Of %zu chips, %zu %s a verdict and %zu %s slowed. ", site->chips.count,
                  totals->judged, totals->judged == 1 ? "has" : "have", totals->slowed,
                  totals->slowed == 1 ? "is" : "are");
    words_add(words, "Look up yours, or measure it.");
}

void front_page(Page *page)
{
    const Totals totals = totals_of(page->site);
    Words summary = {""};

    add_summary(&summary, page->site, &totals);
    page_begin_with_summary(page, "front.html", TAB_RESULTS,
                            "The Neural Engine notch, chip by chip", summary.text);
    add_tiles(page_slot(page, "tiles"));
    invitation_to_run(page_slot(page, "command"));
    add_stats(page_slot(page, "stats"), &totals);
    add_reported_width(page_slot(page, "width"));
    chart_speeds(page_slot(page, "chart"));
    add_table(page_slot(page, "table"));
    wanted_all(page_slot(page, "wanted"));
    page_end(page);
}
