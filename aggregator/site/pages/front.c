#include <math.h>

#include "aggregator/render/timeline_columns.h"
#include "aggregator/render/words.h"
#include "aggregator/site/charts/charts.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/pages.h"

enum { MOST_WANTS = 9 };

static void add_stats(Page *page)
{
    const Site *site = page->site;
    const Headline *worst = NULL;
    size_t judged = 0, slowed = 0;

    for (size_t i = 0; i < site->chips.count; i++) {
        const Headline *headline = &site->chips.items[i].timeline->headline;
        if (isnan(headline->verdict.ratio))
            continue;
        judged++;
        slowed += verdict_is_affected(headline->verdict.ratio) || headline->caveat != CAVEAT_NONE;
        if (!worst || headline->verdict.ratio > worst->verdict.ratio)
            worst = headline;
    }
    component_stat(page, "Chips with a verdict", label_number(judged).text,
                   label_format("of %zu", site->chips.count).text);
    component_stat(page, "Slowed", label_number(slowed).text,
                   label_format("of those %zu", judged).text);
    component_stat(page, "Deepest notch", label_ratio(worst ? worst->verdict.ratio : NAN).text,
                   worst ? worst->chip : "");
    component_stat(page, "Runs sent in", label_number(site->runs.count).text,
                   site->runs.count ? "" : "yours can be the first");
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
        html(page->out, "<p class='empty'>No chip has been measured yet.</p>");
        return;
    }
    grid_begin(page, "The verdict on each chip");
    for (size_t i = 0; i < site->chips.count; i++)
        if (catalog_is_measured(&site->chips.items[i]))
            add_chip(page, site->chips.items[i].timeline);
    grid_end(page, site->chips_left_out);
}

static void add_want(Page *page, const Want *want)
{
    html(page->out, "<li><h3>");
    component_chip(page, want->chip);
    html(page->out, " <small>%s", label_count(want->machines, "Mac").text);
    if (want->to.version[0])
        html(page->out, " on %s%s%s", macos_name(&want->from).text,
             want->from.version[0] ? " and " : "", macos_name(&want->to).text);
    html(page->out, "</small></h3><p>%s</p>\n", want->detail);
}

/* The wants that differ only in their chip are a row of names. The others have a card each. */
static const char *heading_of(WantReason reason)
{
    if (reason == WANT_NEVER_MEASURED)
        return "Never measured";
    return reason == WANT_NO_SIGNED_RUN ? "No signed run yet" : NULL;
}

/* Returns how many it showed, as does the next. */
static size_t add_cards(Page *page)
{
    const Wanted *wanted = &page->site->wanted;
    size_t shown = 0;

    for (size_t i = 0; i < wanted->count && shown < MOST_WANTS; i++) {
        const Want *want = &wanted->items[i];
        if (heading_of(want->reason) || !catalog_chip(page->site, want->chip))
            continue;
        if (shown++ == 0)
            html(page->out, "<ul class='cards'>\n");
        add_want(page, want);
    }
    if (shown > 0)
        html(page->out, "</ul>\n");
    return shown;
}

static size_t add_names(Page *page, WantReason reason)
{
    const Wanted *wanted = &page->site->wanted;
    size_t shown = 0;

    for (size_t i = 0; i < wanted->count; i++) {
        const Want *want = &wanted->items[i];
        if (want->reason != reason || !catalog_chip(page->site, want->chip))
            continue;
        if (shown++ == 0)
            html(page->out, "<h3>%s</h3><p class='pills'>\n", heading_of(reason));
        component_chip(page, want->chip);
    }
    if (shown > 0)
        html(page->out, "</p>\n");
    return shown;
}

static void add_wanted(Page *page)
{
    size_t left_out = page->site->wanted.count;

    if (left_out == 0)
        html(page->out, "<p class='empty'>Nothing is unsettled, until the next macOS.</p>\n");
    left_out -= add_cards(page);
    left_out -= add_names(page, WANT_NEVER_MEASURED);
    left_out -= add_names(page, WANT_NO_SIGNED_RUN);
    if (left_out > 0)
        html(page->out, "<p class='note'><a href='data/wanted.md'>%s more</a></p>\n",
             label_number(left_out).text);
}

void front_page(Page *page)
{
    page_begin(page, "front.html", TAB_RESULTS, "The Neural Engine notch, chip by chip");
    invitation_to_run(page_slot(page, "command"));
    add_stats(page_slot(page, "stats"));
    chart_speeds(page_slot(page, "chart"));
    add_table(page_slot(page, "table"));
    add_wanted(page_slot(page, "wanted"));
    page_end(page);
}
