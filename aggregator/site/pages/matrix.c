#include "aggregator/site/pages/matrix.h"

#include "aggregator/render/words.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/changes.h"

enum { MOST_MARKS = 3 };

static const MacOS not_recorded;

/* The newest comes first, since a phone shows little more than one column. */
typedef struct {
    const MacOS *items[SYSTEMS_MAX_RELEASES + 1];
    size_t count;
} MatrixColumns;

static void find_marks(TopN *marks, const Timeline *chip, const Step *step)
{
    *marks = (TopN){.limit = MOST_MARKS};
    for (const Cell *cell = chip->cells; cell < chip->cells + chip->cell_count; cell++)
        if (cell->step == step && cell->change != CHANGE_UNCHANGED && !cell->drift)
            top_n_offer(marks, cell,
                        4u * cell_is_slowdown(cell) + 2u * cell_is_news(cell) +
                            cell_is_of_lattice(cell));
    changes_sort(marks);
}

static void add_marks(Page *page, const TopN *marks)
{
    for (size_t i = 0; i < marks->count; i++) {
        const Cell *cell = marks->items[i];
        const bool sure = cell_is_news(cell);

        html(page->out, " <a class='change %s%s' href='%s'>%s%s%s <small>%s</small></a>",
             changes_style(cell), sure ? "" : " unsure", changes_path(page->site, cell).text,
             sure ? "✓ " : "", changes_label(cell->change).text, sure ? "" : ", unconfirmed",
             shape_label(cell->experiment.on, HTML_TIMES).text);
    }
    if (marks->left_out > 0)
        html(page->out, " <small>and %s more</small>", label_number(marks->left_out).text);
}

/* A tile on which anything got slower is never green. */
static const char *tile_style(const Headline *headline, const TopN *marks)
{
    return marks->count > 0 && cell_is_slowdown(marks->items[0]) &&
                   verdict_is_flat(&headline->verdict) && headline->caveat == CAVEAT_NONE
               ? "none"
               : component_headline_style(headline);
}

static void add_tile(Page *page, const Timeline *chip, const Step *step)
{
    const Headline *headline = &step->headline;
    const Verdict *verdict = &headline->verdict;
    TopN marks;

    if (step_is_broken(step)) {
        html(page->out,
             "<td class='tile none'><b>every run failed</b> <small class='why'>%s</small>",
             words_failure(step).text);
        return;
    }
    find_marks(&marks, chip, step);
    html(page->out, "<td class='tile %s'><b>%s</b>", tile_style(headline, &marks),
         words_headline(headline));
    if (verdict->source != SOURCE_NONE)
        html(page->out, " %s <small><span class='mark %s'>%s %s</span></small>",
             component_ratio(verdict).text, source_name(verdict->source),
             label_number(verdict->machines).text, source_name(verdict->source));
    if (headline->dispute != DISPUTE_NONE)
        html(page->out, " <small>disputed</small>");
    if (step_is_doubted(step))
        html(page->out, " <small>%s</small>", words_place(step->place));
    add_marks(page, &marks);
}

static bool has_any(const Timeline *chip, const MatrixColumns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        if (timeline_step(chip, columns->items[i]))
            return true;
    return false;
}

static void add_row(Page *page, const SiteChip *chip, const MatrixColumns *columns)
{
    component_chip(grid_row(page, NULL), chip->name);
    for (size_t i = 0; i < columns->count; i++) {
        const Step *step = timeline_step(chip->timeline, columns->items[i]);

        if (step)
            add_tile(page, chip->timeline, step);
        else
            html(page->out, "<td class='vacant'>");
    }
}

static void add_matrix(Page *page, const char *caption, const MatrixColumns *columns,
                       size_t left_out)
{
    const Site *site = page->site;

    html(page->out,
         "<div class='scroll' role='group' aria-label='%s' tabindex='0'>\n"
         "<table class='matrix'><thead><tr><th scope='col'>Chip",
         caption);
    for (size_t i = 0; i < columns->count; i++)
        html(page->out, "<th scope='col'>%s",
             columns->items[i] == &not_recorded ? "Not recorded"
                                                : macos_name(columns->items[i]).text);
    html(page->out, "\n<tbody>");
    for (const SiteChip *chip = site->chips.items; chip < site->chips.items + site->chips.count;
         chip++)
        if (catalog_is_measured(chip) && has_any(chip->timeline, columns))
            add_row(page, chip, columns);
    grid_end(page, site->chips_left_out);
    if (left_out > 0)
        html(page->out, "<p class='note'>Not shown: %s that few have run.</p>\n",
             label_count(left_out, "column").text);
}

static MatrixColumns columns_of(const SiteSystems *systems, SystemKind kind)
{
    MatrixColumns columns = {.count = 0};

    for (size_t i = systems->count; i-- > 0;)
        if (systems->items[i].kind == kind)
            columns.items[columns.count++] = &systems->items[i].os;
    return columns;
}

void matrix_releases(Page *page)
{
    const Site *site = page->site;
    MatrixColumns columns = columns_of(&site->systems, SYSTEM_RELEASE);
    bool unversioned = false;

    for (const SiteChip *chip = site->chips.items; chip < site->chips.items + site->chips.count;
         chip++)
        unversioned = unversioned ||
                      (catalog_is_measured(chip) && timeline_step(chip->timeline, &not_recorded));
    if (unversioned)
        columns.items[columns.count++] = &not_recorded;
    if (columns.count > 0)
        add_matrix(page, "Chips by macOS", &columns, site->systems.left_out[SYSTEM_RELEASE]);
    else
        invitation_to_add(page, "No chip has been measured on a release yet.", NULL);
}

void matrix_betas(Page *page)
{
    const SiteSystems *systems = &page->site->systems;
    const MatrixColumns columns = columns_of(systems, SYSTEM_BETA);

    if (columns.count == 0)
        return;
    html(page->out, "<section id='betas'><h2>Betas</h2>\n<p>A beta is never pooled with a release, "
                    "since what it changes may not ship.</p>\n");
    add_matrix(page, "Chips by beta", &columns, systems->left_out[SYSTEM_BETA]);
    html(page->out, "</section>\n");
}
