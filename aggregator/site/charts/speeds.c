#include <math.h>

#include "aggregator/render/words.h"
#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"

enum {
    ROW_HEIGHT = 48,
    BAR_HEIGHT = 15,
    FILE_FRAME_HEIGHT = 112, /* what templates/chart.svg adds above and below */
};

/* So that the longest bar's label stays inside the area. */
#define HEADROOM 1.12

static const Verdict *verdict_of(const SiteChip *chip)
{
    const Verdict *verdict = &chip->timeline->headline.verdict;
    return verdict->source != SOURCE_NONE ? verdict : NULL;
}

static Plot lay_out(Page *page)
{
    Plot plot = {.page = page};
    double fastest = 0;

    for (size_t i = 0; i < page->site->chips.count; i++) {
        const Verdict *verdict = verdict_of(&page->site->chips.items[i]);
        if (verdict) {
            fastest = fmax(fastest, fmax(verdict->off_gbps, verdict->on_gbps));
            plot.height += ROW_HEIGHT;
        }
    }
    plot.height = MAX_OF(plot.height, ROW_HEIGHT);
    plot.x = axis_from_zero(HEADROOM * fastest);
    return plot;
}

static void add_bar(const Plot *plot, double top, double gbps, const char *style, const char *name)
{
    const double width = axis_percent(plot->x, gbps);

    html(plot->page->out,
         "<rect class='%s' y='%.0f' width='%.1f%%' height='%u' rx='2'/>"
         "<text class='halo' x='%.1f%%' y='%.0f' dx='6' dy='12'>%s",
         style, top, width, BAR_HEIGHT, width, top, label_figure(gbps, 1, "").text);
    if (name)
        html(plot->page->out, "<tspan class='muted'> %s</tspan>", name);
    html(plot->page->out, "</text>\n");
}

static void add_chip(const Plot *plot, const SiteChip *chip, unsigned row)
{
    const Headline *headline = &chip->timeline->headline;
    const Verdict *verdict = &headline->verdict;
    const double middle = PLOT_TOP + ROW_HEIGHT * (row + 0.5);
    Buf *out = plot->page->out;

    html(out, "<g class='%s'>", component_headline_style(headline));
    plot_row_label(plot, middle, chip->name,
                   chip->timeline->rule == RULE_BETA ? "beta" : source_name(verdict->source));
    add_bar(plot, middle - BAR_HEIGHT - 1, verdict->off_gbps, "control", row ? NULL : "control");
    add_bar(plot, middle + 1, verdict->on_gbps, "probe", row ? NULL : "probe");
    html(out,
         "<text class='strong' x='100%%' y='%.0f' dx='28' dy='-2'>%s</text>"
         "<text class='tinted' x='100%%' y='%.0f' dx='28' dy='13'>%s%s</text></g>\n",
         middle, label_ratio(verdict->ratio).text, middle, words_headline(headline),
         headline->dispute != DISPUTE_NONE ? "?" : "");
}

void chart_speeds(Page *page)
{
    const Plot plot = lay_out(page);
    unsigned row = 0;

    plot_begin(&plot, "speeds", "Bar chart of the control's and the probe's speed on each chip");
    for (long i = 0; i <= lround(plot.x.max / plot.x.step); i++)
        plot_x_tick(&plot, (double)i * plot.x.step,
                    label_format("%g", (double)i * plot.x.step).text);
    html(page->out, "<text class='muted' x='100%%' y='%u' dx='28' dy='-6'>ratio</text>\n",
         PLOT_TOP);
    for (size_t i = 0; i < page->site->chips.count; i++)
        if (verdict_of(&page->site->chips.items[i]))
            add_chip(&plot, &page->site->chips.items[i], row++);
    if (row == 0)
        html(page->out, "<text class='halo middle' x='50%%' y='%u'>No verdict yet</text>\n",
             PLOT_TOP + ROW_HEIGHT / 2u);
    plot_end(&plot, "weights streamed, GB/s");
}

void chart_speeds_file(const Site *site, Buf *out)
{
    Page page = page_new(site, "", out);
    const Plot plot = lay_out(&page);
    const unsigned height = FILE_FRAME_HEIGHT + plot_whole_height(&plot);

    page_use_template(&page, "chart.svg");
    html(page_slot(&page, "height")->out, "%u", height);
    html(page_slot(&page, "height")->out, "%u", height);
    page_add_asset(page_slot(&page, "style"), "static/chart.css");
    page_text(&page, "simulated", page.simulated ? "SIMULATED: " : "");
    chart_speeds(page_slot(&page, "chart"));
    page_slot(&page, NULL);
}
