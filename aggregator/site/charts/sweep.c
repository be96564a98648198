#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"

enum { HEIGHT = 160, REACH_LINES = 2 * LATTICE_WINDOW_LINES + 32 };

typedef struct {
    double offset_lines;
    double speed; /* as a percentage of the control's */
} Point;

typedef struct {
    Shape probe;
    uint32_t cores;
    double depth;
    double below_lines, above_lines; /* to where speed is back; NAN if that is not known */
    Point points[SWEEP_MAX_POINTS];  /* in order of offset */
    size_t count;
} Curve;

double chart_lines_as_cin(Shape probe, uint32_t cores, double lines)
{
    return lines * LATTICE_LINE_BYTES * cores * probe.cin / (double)shape_bytes(probe);
}

static Label cin_at(const Curve *curve, double lines)
{
    return label_figure(curve->probe.cin + chart_lines_as_cin(curve->probe, curve->cores, lines), 0,
                        "");
}

static void add_point(Curve *curve, double lines, double slowdown)
{
    if (fabs(lines) <= REACH_LINES && curve->count < SWEEP_MAX_POINTS)
        curve->points[curve->count++] = (Point){lines, 100 / slowdown};
}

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

static void draw(Page *page, const Curve *curve)
{
    const Plot plot = {.page = page,
                       .x = {.min = -REACH_LINES, .max = REACH_LINES},
                       .y = {.max = 125, .step = 25},
                       .height = HEIGHT};
    const char *style = component_class_style(curve->depth);

    plot_begin(&plot, "curve", "Line chart of speed against Cin");
    if (isfinite(curve->below_lines + curve->above_lines))
        plot_band(&plot, -curve->below_lines, curve->above_lines, style, "the notch");
    plot_y_ticks(&plot, "%");
    for (int windows = -2; windows <= 2; windows++)
        plot_x_tick(&plot, windows * LATTICE_WINDOW_LINES,
                    cin_at(curve, windows * LATTICE_WINDOW_LINES).text);

    plot_path_begin(&plot, label_format("line %s", style).text);
    for (size_t i = 0; i < curve->count; i++)
        plot_path_point(&plot, i ? 'L' : 'M', curve->points[i].offset_lines,
                        curve->points[i].speed);
    plot_path_end(&plot);
    for (size_t i = 0; i < curve->count; i++)
        html(page->out, "<circle class='dot %s' cx='%.1f%%' cy='%.1f' r='3.5'/>\n", style,
             axis_percent(plot.x, curve->points[i].offset_lines),
             plot_y(&plot, curve->points[i].speed));

    const double at_notch = 100 / curve->depth;
    html(page->out, "<text class='strong halo middle' x='50%%' y='%.0f' dy='19'>%s</text>\n",
         plot_y(&plot, at_notch), label_figure(at_notch, 0, "%").text);
    plot_end(&plot, "Cin, the layer's input channels");
}

static void add_width(Page *page, const Curve *curve)
{
    const Label low = cin_at(curve, -curve->below_lines), high = cin_at(curve, curve->above_lines);

    if (isfinite(curve->below_lines) && isfinite(curve->above_lines))
        html(page->out, "The notch runs from about <b>Cin %s to %s</b>. ", low.text, high.text);
    else if (isfinite(curve->below_lines))
        html(page->out, "The notch begins at about <b>Cin %s</b>, and its end was not found. ",
             low.text);
    else if (isfinite(curve->above_lines))
        html(page->out, "The notch ends at about <b>Cin %s</b>, and its start was not found. ",
             high.text);
    else
        html(page->out, "%s ",
             verdict_is_affected(curve->depth) ? "The notch's edges were not found."
                                               : "There is no notch here.");
}

static void open_figure(Page *page, const Curve *curve)
{
    html(page->out, "<figure><h3>%.0f MiB per core <small>%s</small></h3>\n",
         lattice_mib_per_core(curve->probe, curve->cores),
         shape_label(curve->probe, HTML_TIMES).text);
    draw(page, curve);
    html(page->out, "<figcaption>");
    add_width(page, curve);
    html(page->out, "Depth %s.", label_ratio(curve->depth).text);
}

/* A row keeps only the mean of the sides that are known, so it stands for each side that was timed
 * far enough out. */
void chart_window(Page *page, const SiteChip *chip, const Row *window)
{
    const Timeline *timeline = chip->timeline;
    const Shape probe = window->experiment.on;
    Curve curve = {.probe = probe,
                   .cores = lattice_probe_cores(probe, window->host->ane_cores),
                   .depth = window->figures.depth,
                   .below_lines = NAN,
                   .above_lines = NAN};

    for (const Row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
        const double bytes = (double)shape_bytes(row->experiment.off) - (double)shape_bytes(probe);
        const double lines = bytes / curve.cores / LATTICE_LINE_BYTES;

        if (!is_point_of(row, window))
            continue;
        add_point(&curve, lines, row->figures.slowdown);
        if (lines <= -LATTICE_WINDOW_LINES)
            curve.below_lines = window->figures.width_lines;
        if (lines >= LATTICE_WINDOW_LINES)
            curve.above_lines = window->figures.width_lines;
    }
    qsort(curve.points, curve.count, sizeof curve.points[0], compare_points);
    open_figure(page, &curve);
}

void chart_sweep(Page *page, const Sweep *sweep)
{
    Curve curve = {.probe = sweep->pair->probe->shape,
                   .cores = sweep->pair->cores,
                   .depth = sweep->depth,
                   .below_lines = sweep->below_lines,
                   .above_lines = sweep->above_lines};

    for (size_t i = 0; i < sweep->point_count; i++)
        add_point(&curve, sweep->points[i].offset_lines, sweep->points[i].slowdown);
    open_figure(page, &curve);
}
