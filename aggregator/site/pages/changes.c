#include "aggregator/site/pages/changes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "aggregator/render/words.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"

enum { MOST_NEWS = 50, VERSION_WEIGHT_SHIFT = 40 };

static int compare_cells(const void *a, const void *b)
{
    const Cell *first = *(const void *const *)a, *second = *(const void *const *)b;
    int order = macos_compare(&second->to.os, &first->to.os);

    THEN_BY(order, ORDER_OF(cell_is_slowdown(second), cell_is_slowdown(first)));
    THEN_BY(order, ORDER_OF(cell_is_news(second), cell_is_news(first)));
    return THEN_BY(order, ORDER_OF(first, second));
}

void changes_sort(TopN *cells)
{
    qsort(cells->items, cells->count, sizeof cells->items[0], compare_cells);
}

void changes_news(const Site *site, bool with_retired, TopN *news)
{
    *news = (TopN){.limit = MOST_NEWS};
    for (size_t i = 0; i < site->table->cells.count; i++) {
        const Cell *cell = &site->table->cells.items[i];

        if (!cell_is_news(cell) || (cell_is_retired(cell) && !with_retired))
            continue;
        if (catalog_chip(site, cell->chip))
            top_n_offer(
                news, cell,
                ((uint64_t)systems_rank(&site->systems, &cell->to.os) << VERSION_WEIGHT_SHIFT) +
                    top_n_weight(cell->source, cell->paired));
        else
            news->left_out++;
    }
    changes_sort(news);
}

SitePath changes_path(const Site *site, const Cell *cell)
{
    SitePath path;

    snprintf(path.text, sizeof path.text, "%.100s#changes",
             paths_chip(catalog_chip(site, cell->chip)).text);
    return path;
}

const char *changes_style(const Cell *cell)
{
    return change_name(cell_is_slowdown(cell) ? CHANGE_REGRESSED : cell->change);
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
         "both agree.%s",
         cell->from.name.text, cell->to.name.text,
         shape_label(cell->experiment.on, HTML_TIMES).text, change_text(cell->change),
         label_ratio(cell->from.ratio).text, label_ratio(cell->to.ratio).text, cell->agreeing,
         label_count(cell->paired, "machine").text,
         cell->like_for_like ? "" : " The runs before and after were not made alike.");
}

/* A choice that cannot stand against the other end takes its place, and that end moves on. */
static const System *partner_of(const SiteSystems *systems, const System *choice,
                                const System *other, const System *old)
{
    if (systems_can_compare(choice, other))
        return other;
    if (systems_can_compare(choice, old))
        return old;
    for (size_t i = systems->count; i-- > 0;)
        if (systems_can_compare(choice, &systems->items[i]))
            return &systems->items[i];
    return NULL;
}

/* The listed system that is this one, or else the one before it. */
static const System *listed(const SiteSystems *systems, const MacOS *os)
{
    const size_t rank = systems_rank(systems, os);

    return &systems->items[rank > 0 ? rank - 1 : 0];
}

static void add_choices(Page *page, bool is_from, const MacOS *own, const MacOS *other,
                        bool current)
{
    const SiteSystems *systems = &page->site->systems;
    const char *title = is_from ? "From" : "To";

    html(page->out, "<nav class='pills' aria-label='%s'><b>%s</b>\n", title, title);
    for (const System *choice = systems->items; choice < systems->items + systems->count;
         choice++) {
        const System *partner =
            partner_of(systems, choice, listed(systems, other), listed(systems, own));

        if (!partner)
            continue;
        html(page->out, "<a href='%s%s'", page->root,
             paths_comparison(is_from ? &choice->os : &partner->os,
                              is_from ? &partner->os : &choice->os)
                 .text);
        if (choice->kind != SYSTEM_RELEASE)
            html(page->out, " class='minor'");
        if (current && macos_compare(&choice->os, own) == 0)
            html(page->out, " aria-current='true'");
        html(page->out, ">%s</a>\n", macos_name(&choice->os).text);
    }
    html(page->out, "</nav>");
}

void changes_picker(Page *page, const MacOS *from, const MacOS *to, bool current)
{
    const size_t *left_out = page->site->systems.left_out;
    const size_t missing =
        left_out[SYSTEM_RELEASE] + left_out[SYSTEM_BETA] + left_out[SYSTEM_BUILD];

    html(page->out, "<div class='picker'>");
    add_choices(page, true, from, to, current);
    add_choices(page, false, to, from, current);
    html(page->out, "</div>\n");
    if (missing > 0)
        html(page->out,
             "<p class='note'>Not shown: %s that few have run. Compare those with "
             "<code>anefleet-aggregator compare --from OS --to OS</code>.</p>\n",
             label_count(missing, "version").text);
}

static void add_move(Page *page, const char *title, Label from, Label to, double factor)
{
    html(grid_open_cell(page, title)->out, " class='n' data-key='%.4f'>%s → %s",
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
    const Label doubts = words_doubts(cell);

    if (cell->evidence == EVIDENCE_CONFIRMED)
        html(page->out, "<b>✓ confirmed</b>");
    else
        html(page->out, "%s", evidence_name(cell->evidence));
    if (cell->evidence != EVIDENCE_UNPAIRED)
        html(page->out, " <small>%u of %u agree</small>", cell->agreeing, cell->paired);
    else
        html(page->out, " <small>%s ran both</small>",
             cell->paired > 0 ? "too few Macs" : "no Mac");
    if (doubts.text[0])
        html(page->out, " <small>%s</small>", doubts.text + strlen(", "));
}

static void add_cell(Page *page, const Cell *cell, bool by_chip)
{
    if (by_chip)
        component_chip(grid_row(page, "Chip"), cell->chip);
    else
        html(grid_row(page, "Update")->out, "%s <small>from %s</small>", cell->to.name.text,
             cell->from.name.text);
    component_experiment(grid_cell(page, "Probe"), &cell->experiment);
    html(grid_cell(page, "Change")->out, "<span class='badge %s%s'>%s</span>", changes_style(cell),
         cell->evidence == EVIDENCE_CONFIRMED ? "" : " unsure", changes_label(cell->change).text);
    add_evidence(grid_cell(page, "Evidence"), cell);
    add_move(page, ">Ratio", label_ratio(cell->from.ratio), label_ratio(cell->to.ratio),
             cell->to.ratio / cell->from.ratio);
    add_time_move(page, ">Probe, µs", cell->from.on_ns, cell->to.on_ns);
    add_time_move(page, ">Control, µs", cell->from.off_ns, cell->to.off_ns);
    add_time_move(page, ">Floor, µs", cell->from.floor_ns, cell->to.floor_ns);
    component_source(grid_cell(page, "Source"), cell->source);
}

void changes_table(Page *page, const TopN *cells, bool by_chip)
{
    grid_begin(page, by_chip ? "Changes on each chip" : "Changes at each update");
    for (size_t i = 0; i < cells->count; i++)
        add_cell(page, cells->items[i], by_chip);
    grid_end(page, cells->left_out);
}
