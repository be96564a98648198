#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/top_n.h"
#include "common/base/text.h"

enum { ROW_HEIGHT = 52, POINTER_HEIGHT = 28, MOST_BUILDS = 16, MOST_DOTS = 50 };

#define LEAST_REACH 4.0
#define MOST_REACH 16.0
#define HEADROOM 1.15

static double largest_ratio(const SiteChip *chip, const Strip *strip)
{
    return chip->dots.dots.items[strip->first + strip->count - 1].ratio;
}

static Plot begin(Page *page, double largest, unsigned height, const char *summary)
{
    static const double ticks[] = {1, VERDICT_MILDER_RATIO, VERDICT_NOTCH_RATIO, 3, 5, 10};
    const double reach = fmin(fmax(HEADROOM * largest, LEAST_REACH), MOST_REACH);
    const Plot plot = {.page = page,
                       .x = {.min = VERDICT_LOWEST_RATIO, .max = reach, .logarithmic = true},
                       .height = height};

    plot_begin(&plot, "machines", summary);
    plot_band(&plot, plot.x.min, VERDICT_MILDER_RATIO, "flat", "flat");
    plot_band(&plot, VERDICT_MILDER_RATIO, VERDICT_NOTCH_RATIO, "milder", "milder");
    plot_band(&plot, VERDICT_NOTCH_RATIO, plot.x.max, "notch", "notch");
    for (size_t i = 0; i < COUNT_OF(ticks) && ticks[i] < reach; i++)
        plot_x_tick(&plot, ticks[i], label_format("%g×", ticks[i]).text);
    return plot;
}

static void add_dot(const Plot *plot, const Dot *dot, double y)
{
    static const char *const outlines[] = {
        [SOURCE_REVIEWED] = "M0-6 6 0 0 6-6 0z",
        [SOURCE_OPEN] = "M0-4.5a4.5 4.5 0 1 0 .01 0z",
        [SOURCE_LEGACY] = "M-4-4h8v8h-8z",
        [SOURCE_PUBLISHED] = "M0-6 6 5H-6z",
    };

    html(plot->page->out, "<svg x='%.1f%%' y='%.0f'><path class='dot %s' d='%s'/></svg>\n",
         axis_percent(plot->x, dot->ratio), y, component_class_style(dot->ratio),
         outlines[dot->source]);
}

/* A crowd is drawn as evenly spaced ranks, its two ends included, which keeps its shape. */
static void add_strip(const Plot *plot, const SiteChip *chip, const Strip *strip, double middle)
{
    static const int lanes[] = {0, -8, 8, -16, 16, -4, 4, -12, 12};
    const size_t shown = MIN_OF(strip->count, MOST_DOTS);
    const MacOS *os = strip->host ? &strip->host->os : NULL;

    if (os)
        plot_row_label(plot, middle, os->version[0] ? component_version(os).text : "unknown",
                       os->build);
    else
        plot_row_label(plot, middle, "All Macs", "any macOS");
    for (size_t i = 0; i < shown; i++) {
        const size_t rank = shown > 1 ? i * (strip->count - 1) / (shown - 1) : 0;
        add_dot(plot, &chip->dots.dots.items[strip->first + rank],
                middle + lanes[i % COUNT_OF(lanes)]);
    }
    html(plot->page->out, "<text x='100%%' y='%.0f' dx='8' dy='4'>%s</text>\n", middle,
         label_number(strip->count).text);
}

static void end(const Plot *plot)
{
    html(plot->page->out, "<text class='muted' x='100%%' y='%u' dx='8' dy='-8'>Macs</text>\n",
         PLOT_TOP);
    plot_end(plot, "probe time over control time");
}

size_t chart_machines(Page *page, const SiteChip *chip)
{
    TopN strips = {.limit = MOST_BUILDS};
    double largest = 0;

    for (size_t i = 0; i < chip->dots.strips.count; i++) {
        const Strip *strip = &chip->dots.strips.items[i];
        top_n_offer(&strips, strip,
                    top_n_favour_newest(&strips, i, chip->dots.strips.count) +
                        top_n_weight(strip->source, strip->count));
    }
    for (size_t i = 0; i < strips.count; i++)
        largest = fmax(largest, largest_ratio(chip, strips.items[i]));

    const Plot plot = begin(page, largest, ROW_HEIGHT * (unsigned)strips.count,
                            "Dot chart of each machine's ratio on each macOS build");
    for (size_t i = 0; i < strips.count; i++) {
        const unsigned top = PLOT_TOP + ROW_HEIGHT * (unsigned)i;
        if (i > 0)
            html(page->out, "<line class='gap' x2='100%%' y1='%u' y2='%u'/>\n", top, top);
        add_strip(&plot, chip, strips.items[i], top + ROW_HEIGHT / 2.0);
    }
    end(&plot);
    return strips.left_out;
}

void chart_place(Page *page, const SiteChip *chip, const Strip *build, double ratio)
{
    const Strip *all = &chip->dots.all;
    const double largest = fmax(largest_ratio(chip, all), build ? largest_ratio(chip, build) : 0);
    const Plot plot =
        begin(page, fmax(ratio, largest), POINTER_HEIGHT + ROW_HEIGHT * (build ? 2 : 1),
              "Dot chart of this run's ratio among its chip's machines");
    const double x = axis_percent(plot.x, ratio);
    const unsigned top = PLOT_TOP + POINTER_HEIGHT;

    html(page->out,
         "<line class='pointer' x1='%.1f%%' x2='%.1f%%' y1='%u' y2='%u'/>"
         "<text class='strong middle' x='%.1f%%' y='%u' dy='16'>this run</text>\n",
         x, x, top - 6, PLOT_TOP + plot.height, x, PLOT_TOP);
    add_strip(&plot, chip, all, top + 0.5 * ROW_HEIGHT);
    if (build)
        add_strip(&plot, chip, build, top + 1.5 * ROW_HEIGHT);
    end(&plot);
}
