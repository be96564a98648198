#include "aggregator/site/pages/changes.h"

#include <math.h>
#include <string.h>

#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/pages/pages.h"

enum { MOST_NEWS = 50, VERSION_WEIGHT_SHIFT = 40 };

/* Whether the cell is a confirmed change, on a chip that has a page. */
static bool is_news(const Site *site, const Cell *cell)
{
    return cell->evidence == EVIDENCE_CONFIRMED && cell->change != CHANGE_UNCHANGED &&
           catalog_chip(site, cell->chip);
}

static int compare_newest_first(const void *a, const void *b)
{
    const Cell *first = *(const void *const *)a, *second = *(const void *const *)b;
    int order = macos_compare_versions(second->to.os.version, first->to.os.version);
    return THEN_BY(order, ORDER_OF(first, second));
}

void changes_news(const Site *site, TopN *news)
{
    *news = (TopN){.limit = MOST_NEWS};
    for (size_t i = 0; i < site->changes.cells.count; i++) {
        const Cell *cell = &site->changes.cells.items[i];
        if (!is_news(site, cell))
            continue;
        const int recency = catalog_version(site, cell->to.os.version) + 1;
        top_n_offer(news, cell,
                    ((uint64_t)recency << VERSION_WEIGHT_SHIFT) +
                        top_n_weight(cell->source, cell->paired));
    }
    qsort(news->items, news->count, sizeof news->items[0], compare_newest_first);
}

SitePath changes_path(const Site *site, const Cell *cell)
{
    const int from = catalog_version(site, cell->from.os.version);
    const int to = catalog_version(site, cell->to.os.version);

    return from >= 0 && to > from ? paths_comparison(site, (size_t)from, (size_t)to)
                                  : (SitePath){"macos.html"};
}

Label changes_label(Change change)
{
    Label label = label_format("%s", change_name(change));

    for (char *at = label.text; (at = strchr(at, '_'));)
        *at = ' ';
    return label;
}

void changes_describe(Page *page, const Cell *cell)
{
    html(page->out,
         "From macOS %s to %s at %s, %s. The ratio went from %s to %s, and %u of the %s that ran "
         "both agree.",
         cell->from.name, cell->to.name, shape_label(cell->experiment.on, HTML_TIMES).text,
         change_text(cell->change), label_ratio(cell->from.ratio).text,
         label_ratio(cell->to.ratio).text, cell->agreeing,
         label_count(cell->paired, "machine").text);
}

static void add_choice(Page *page, size_t version, size_t from, size_t to, bool chosen)
{
    html(page->out, "<a href='%s%s'", page->root, paths_comparison(page->site, from, to).text);
    if (chosen)
        html(page->out, " aria-current='true'");
    html(page->out, ">%s</a>\n", page->site->versions[version]);
}

/* A choice that would cross the other end moves that end too, so any two are two clicks away. */
void changes_picker(Page *page, size_t from, size_t to, bool current)
{
    const size_t count = page->site->version_count;

    html(page->out, "<div class='picker'><nav class='pills' aria-label='From'><b>From</b>\n");
    for (size_t i = 0; i + 1 < count; i++)
        add_choice(page, i, i, MAX_OF(to, i + 1), current && i == from);
    html(page->out, "</nav><nav class='pills' aria-label='To'><b>To</b>\n");
    for (size_t i = 1; i < count; i++)
        add_choice(page, i, MIN_OF(from, i - 1), i, current && i == to);
    html(page->out, "</nav></div>\n");
    if (page->site->versions_left_out > 0)
        html(page->out,
             "<p class='note'>Not shown: %s that few have run. Compare those with "
             "<code>anefleet-aggregator compare --from OS --to OS</code>.</p>\n",
             label_count(page->site->versions_left_out, "version").text);
}

static void add_move(Page *page, const char *title, Label from, Label to, double factor)
{
    html(grid_column(page, title)->out, "<td class='n' data-key='%.4f'>%s → %s",
         isfinite(factor) ? factor : 0, from.text, to.text);
    if (isfinite(factor))
        html(page->out, " <small>%s</small>",
             label_format("%+ld%%", lround(100 * (factor - 1))).text);
}

static void add_time_move(Page *page, const char *title, double from_ns, double to_ns)
{
    add_move(page, title, label_microseconds(from_ns), label_microseconds(to_ns), to_ns / from_ns);
}

static void add_evidence(Page *page, const Cell *cell)
{
    if (cell->evidence == EVIDENCE_CONFIRMED)
        html(page->out, "<b>✓ confirmed</b>");
    else
        html(page->out, "%s", evidence_name(cell->evidence));
    if (cell->evidence == EVIDENCE_UNPAIRED)
        html(page->out, " <small>no Mac ran both</small>");
    else
        html(page->out, " <small>%u of %u agree</small>", cell->agreeing, cell->paired);
    if (cell->evidence == EVIDENCE_UNCONFIRMED)
        html(page->out, " <small>%u more needed</small>", cell->more_needed);
}

static void add_cell(Page *page, const Cell *cell)
{
    component_chip(grid_row(page, "Chip"), cell->chip);
    component_experiment(grid_cell(page, "Probe"), &cell->experiment);
    html(grid_cell(page, "Change")->out, "<span class='badge %s'>%s</span>",
         change_name(cell->change), changes_label(cell->change).text);
    add_evidence(grid_cell(page, "Evidence"), cell);
    add_move(page, ">Ratio", label_ratio(cell->from.ratio), label_ratio(cell->to.ratio),
             cell->to.ratio / cell->from.ratio);
    add_time_move(page, ">Probe, µs", cell->from.on_ns, cell->to.on_ns);
    add_time_move(page, ">Control, µs", cell->from.off_ns, cell->to.off_ns);
    add_time_move(page, ">Floor, µs", cell->from.floor_ns, cell->to.floor_ns);
    component_source(grid_cell(page, "Source"), cell->source);
}

static void add_cells(Page *page, const Comparison *comparison)
{
    TopN cells = {.limit = TOP_N_CAPACITY};

    for (size_t i = 0; i < comparison->cells.count; i++) {
        const Cell *cell = &comparison->cells.items[i];
        if (catalog_chip(page->site, cell->chip))
            top_n_offer(&cells, cell, top_n_weight(cell->source, cell->paired));
    }
    if (cells.count == 0) {
        component_invitation(page, "No chip has the same experiment on both of these versions.",
                             NULL);
        return;
    }
    grid_begin(page, "Changes on each chip");
    for (size_t i = 0; i < cells.count; i++)
        add_cell(page, cells.items[i]);
    grid_end(page, comparison->cells.count - cells.count);
}

static void add_meanings(Page *page)
{
    for (Change change = CHANGE_FIXED; change <= CHANGE_UNCHANGED; change++)
        html(page->out, "<div><dt><span class='badge %s'>%s</span></dt><dd>%s</dd></div>\n",
             change_name(change), changes_label(change).text, change_text(change));
}

static void add_margin(Page *page)
{
    const RerunSpread *spread = &page->site->changes.spread;

    html(page->out, "A time or a ratio has moved only if it moved by more than %.0f%%.",
         100 * COMPARE_MARGIN);
    if (spread->reruns > 0)
        html(page->out,
             " For scale: over %s of one Mac on one build, the ratio moved by a median of %.1f%%, "
             "and by at most %.1f%% in 95%% of them.",
             label_count(spread->reruns, "rerun").text, 100 * spread->median, 100 * spread->p95);
}

bool comparison_page(Page *page, size_t from, size_t to, Error *err)
{
    const char *const *versions = page->site->versions;
    const Label title = label_format("macOS %s to %s", versions[from], versions[to]);
    CompareRequest request = {.chosen = true};
    Comparison comparison = {0};

    if (!macos_parse(versions[from], &request.from) || !macos_parse(versions[to], &request.to))
        return error_set(err, "not_found", "%s cannot be compared", title.text);
    const bool ok = compare_build(&comparison, page->site->table, &request, err);
    if (ok) {
        page_begin(page, "comparison.html", TAB_MACOS, title.text);
        page_text(page, "title", title.text);
        changes_picker(page_slot(page, "picker"), from, to, true);
        add_cells(page_slot(page, "cells"), &comparison);
        add_margin(page_slot(page, "margin"));
        add_meanings(page_slot(page, "meanings"));
        page_end(page);
    }
    compare_free(&comparison);
    return ok;
}
