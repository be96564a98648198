#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/pages/changes.h"
#include "aggregator/site/pages/pages.h"
#include "common/base/text.h"

/* Changes of several pairs may lead to one tile: the first kind in Change speaks for them. */
static const Cell *find_news(const TopN *news, const Headline *tile)
{
    const Cell *found = NULL;

    for (size_t i = 0; i < news->count; i++) {
        const Cell *cell = news->items[i];
        if (text_equal(cell->chip, tile->chip) &&
            text_equal(cell->to.os.version, tile->os_version) &&
            (!found || cell->change < found->change))
            found = cell;
    }
    return found;
}

static void add_tile(Page *page, const Headline *tile, const TopN *news)
{
    if (!tile) {
        html(page->out, "<td class='vacant'>");
        return;
    }
    const Verdict *verdict = &tile->verdict;
    const Cell *cell = find_news(news, tile);

    html(page->out, "<td class='tile %s'><b>%s</b>", component_class_style(verdict->ratio),
         verdict_class_label(verdict_class(verdict->ratio)));
    if (verdict->source != SOURCE_NONE)
        html(page->out, " %s <small><span class='mark %s'>%s %s</span></small>",
             label_ratio(verdict->ratio).text, source_name(verdict->source),
             label_number(verdict->machines).text, source_name(verdict->source));
    if (tile->disputed)
        html(page->out, " <small>disputed</small>");
    if (cell)
        html(page->out, " <a href='%s'>✓ %s</a>", changes_path(page->site, cell).text,
             changes_label(cell->change).text);
}

/* The newest version comes first, since a phone shows little more than one column. */
static void add_headings(Page *page, bool unversioned)
{
    const Site *site = page->site;

    html(page->out, "<thead><tr><th scope='col'>Chip");
    for (size_t i = site->version_count; i-- > 0;)
        html(page->out, "<th scope='col'>%s", site->versions[i]);
    if (unversioned)
        html(page->out, "<th scope='col'>Not recorded");
    if (site->version_count == 0)
        html(page->out, "<th scope='col'>Your macOS");
}

static void add_row(Page *page, const SiteChip *chip, bool unversioned, const TopN *news)
{
    const Site *site = page->site;

    component_chip(grid_row(page, NULL), chip->name);
    for (size_t i = site->version_count; i-- > 0;)
        add_tile(page, table_find_version(site->table, chip->name, site->versions[i]), news);
    if (unversioned)
        add_tile(page, table_find_version(site->table, chip->name, ""), news);
    if (site->version_count == 0)
        html(page->out, "<td class='vacant'>wanted");
}

static void add_matrix(Page *page, const TopN *news)
{
    const Site *site = page->site;
    const bool unversioned = site->table->unversioned.count > 0;

    if (site->table->chips.count == 0) {
        component_invitation(page, "No chip has been measured yet.", NULL);
        return;
    }
    html(page->out, "<div class='scroll' role='group' aria-label='Chips by macOS' tabindex='0'>\n"
                    "<table class='matrix'>");
    add_headings(page, unversioned);
    html(page->out, "\n<tbody>");
    for (size_t i = 0; i < site->chips.count; i++)
        if (site->chips.items[i].headline)
            add_row(page, &site->chips.items[i], unversioned, news);
    grid_end(page, site->chips_left_out);
}

static void add_picker(Page *page)
{
    const size_t count = page->site->version_count;

    if (count >= 2)
        changes_picker(page, count - 2, count - 1, false);
    else
        component_invitation(page, "A comparison takes runs on two versions of macOS.", NULL);
}

static void add_news(Page *page, const TopN *news)
{
    if (news->count == 0) {
        component_invitation(
            page,
            "No change has been confirmed. What it takes is the same Macs before and "
            "after an update, which the agent can see to by itself.",
            "watch on");
        return;
    }
    html(page->out, "<ul class='cards'>\n");
    for (size_t i = 0; i < news->count; i++) {
        const Cell *cell = news->items[i];
        html(page->out,
             "<li><h3><a href='%s'>%s on %s</a> <span class='badge %s'>%s</span></h3><p>",
             changes_path(page->site, cell).text, cell->chip, cell->to.name,
             change_name(cell->change), changes_label(cell->change).text);
        changes_describe(page, cell);
        html(page->out, "</p>\n");
    }
    html(page->out, "</ul>\n");
}

void macos_page(Page *page)
{
    TopN news;

    changes_news(page->site, &news);
    page_begin(page, "macos.html", TAB_MACOS, "The notch over macOS updates");
    add_matrix(page_slot(page, "matrix"), &news);
    add_picker(page_slot(page, "picker"));
    add_news(page_slot(page, "news"), &news);
    page_end(page);
}
