#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"
#include "common/verdict/sweep.h"

enum { HEIGHT = 160, REACH_LINES = 2 * LATTICE_WINDOW_LINES + 32 };

typedef struct {
    double offset_lines;
    double speed; /* as a percentage of the control's */
} Point;

typedef struct {
    Point points[SWEEP_MAX_POINTS];
    size_t count;
} Curve;

static bool is_point_of(const Row *row, const Row *window)
{
    Experiment as_window = row->experiment;

    as_window.topic = TOPIC_WINDOW;
    as_window.off = window->experiment.off;
    return row->experiment.topic == TOPIC_POINT && row->source == window->source &&
           platform_compare(row->host, window->host) == 0 &&
           experiment_compare(&as_window, &window->experiment) == 0;
}

static int compare_points(const void *a, const void *b)
{
    return ORDER_OF(((const Point *)a)->offset_lines, ((const Point *)b)->offset_lines);
}

static void trace(Curve *curve, const Timeline *chip, const Row *window)
{
    const Shape probe = window->experiment.on;
    const uint32_t cores = lattice_probe_cores(probe, window->host->ane_cores);

    for (size_t i = 0; i < chip->row_count && curve->count < SWEEP_MAX_POINTS; i++) {
        const Row *row = &chip->rows[i];
        if (!is_point_of(row, window))
            continue;
        const double bytes = (double)shape_bytes(row->experiment.off) - (double)shape_bytes(probe);
        const double lines = bytes / cores / (double)LATTICE_LINE_BYTES;
        if (fabs(lines) <= REACH_LINES)
            curve->points[curve->count++] = (Point){lines, 100 / row->figures.slowdown};
    }
    qsort(curve->points, curve->count, sizeof curve->points[0], compare_points);
}

void chart_sweep(Page *page, const SiteChip *chip, const Row *window)
{
    const Plot plot = {.page = page,
                       .x = {.min = -REACH_LINES, .max = REACH_LINES},
                       .y = {.max = 125, .step = 25},
                       .height = HEIGHT};
    const char *style = component_class_style(window->figures.depth);
    Curve curve = {0};

    trace(&curve, chip->timeline, window);
    plot_begin(&plot, "curve", "Line chart of speed against distance from the notch");
    plot_band(&plot, -LATTICE_WINDOW_LINES, LATTICE_WINDOW_LINES, "none", "reported window");
    plot_y_ticks(&plot, "%");
    for (int windows = -2; windows <= 2; windows++)
        plot_x_tick(&plot, windows * LATTICE_WINDOW_LINES,
                    label_format(windows ? "%+d" : "%d", windows * LATTICE_WINDOW_LINES).text);

    plot_path_begin(&plot, label_format("line %s", style).text);
    for (size_t i = 0; i < curve.count; i++)
        plot_path_point(&plot, i ? 'L' : 'M', curve.points[i].offset_lines, curve.points[i].speed);
    plot_path_end(&plot);
    for (size_t i = 0; i < curve.count; i++)
        html(page->out, "<circle class='dot %s' cx='%.1f%%' cy='%.1f' r='3.5'/>\n", style,
             axis_percent(plot.x, curve.points[i].offset_lines),
             plot_y(&plot, curve.points[i].speed));

    const double at_notch = 100 / window->figures.depth;
    html(page->out, "<text class='strong halo middle' x='50%%' y='%.0f' dy='19'>%s</text>\n",
         plot_y(&plot, at_notch), label_figure(at_notch, 0, "%").text);
    plot_end(&plot, "lines per core from the notch");
}
