#include "aggregator/site/pages/chip_timeline.h"

#include "aggregator/render/words.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/changes.h"

enum { MOST_ERAS = 12, MOST_CELLS = 40 };

static void add_era(Page *page, const Stretch *era, bool pending)
{
    Headline headline = {.verdict = era->verdict, .caveat = era->to->headline.caveat};

    if (!verdict_is_flat(&era->verdict))
        headline.caveat = CAVEAT_NONE;
    html(grid_row(page, "macOS")->out, "%s", era->from->os.version);
    if (era->to != era->from)
        html(page->out, " to %s", era->to->os.version);
    if (pending)
        html(page->out, " <small>pending</small>");
    component_headline(grid_cell(page, "Class"), &headline);
    grid_number(page, ">Ratio", component_ratio(&era->verdict));
    grid_speed(page, ">Control, GB/s", era->verdict.off_gbps, era->verdict.off_ns);
    grid_speed(page, ">Probe, GB/s", era->verdict.on_gbps, era->verdict.on_ns);
    grid_number(page, ">Machines", label_number(era->verdict.machines));
    component_source(grid_cell(page, "Source"), era->verdict.source);
}

void chip_eras(Page *page, const SiteChip *chip)
{
    const Timeline *timeline = chip->timeline;
    const size_t count = timeline->stretches.count, shown = MIN_OF(count, MOST_ERAS);

    html(page->out, "<p>%s</p>\n", words_rule(timeline).text);
    if (count == 0)
        return;
    grid_begin(page, "Eras, the newest first");
    for (size_t i = count; i-- > count - shown;)
        add_era(page, &timeline->stretches.items[i], i >= timeline->era_count);
    grid_end(page, count - shown);
}

void chip_changes(Page *page, const SiteChip *chip)
{
    const Timeline *timeline = chip->timeline;
    TopN cells = {.limit = MOST_CELLS};

    for (size_t i = 0; i < timeline->cell_count; i++) {
        const Cell *cell = &timeline->cells[i];
        if (!cell_is_retired(cell))
            top_n_offer(&cells, cell,
                        (cell->change != CHANGE_UNCHANGED ? TOP_N_FAVOURED : 0) +
                            top_n_weight(cell->source, cell->paired));
    }
    changes_sort(&cells);
    if (cells.count > 0)
        changes_table(page, &cells, false);
    else
        invitation_to_add(page, "No update can be compared on this chip yet.", "watch on");
}
