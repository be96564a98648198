#include "aggregator/site/charts/plot.h"

#include <math.h>
#include <string.h>

#include "common/base/text.h"

enum { MOST_STEPS = 5, PATH_UNITS_PER_PERCENT = 10, ROW_NAME_CAPACITY = 10, STAMP_HEIGHT = 18 };

PlotAxis axis_from_zero(double largest)
{
    static const double round_steps[] = {1, 2, 5, 10};
    const double reach = isfinite(largest) && largest > 0 ? largest : 1;
    const double magnitude = pow(10, floor(log10(reach / MOST_STEPS)));
    double step = magnitude;

    for (size_t i = 0; i < COUNT_OF(round_steps) && step * MOST_STEPS < reach; i++)
        step = round_steps[i] * magnitude;
    return (PlotAxis){.max = ceil(reach / step) * step, .step = step};
}

double axis_percent(PlotAxis axis, double value)
{
    const double share = axis.logarithmic ? log(value / axis.min) / log(axis.max / axis.min)
                                          : (value - axis.min) / (axis.max - axis.min);
    return 100 * fmin(fmax(share, 0), 1);
}

double plot_y(const Plot *plot, double value)
{
    return PLOT_TOP + plot->height * (1 - axis_percent(plot->y, value) / 100);
}

unsigned plot_whole_height(const Plot *plot)
{
    return PLOT_TOP + plot->height + PLOT_BOTTOM + (plot->page->simulated ? STAMP_HEIGHT : 0);
}

void plot_begin(const Plot *plot, const char *kind, const char *summary)
{
    html(plot->page->out,
         "<svg class='chart %s' role='img' aria-label='%s%s' width='100%%' height='%u'>\n", kind,
         plot->page->simulated ? "Simulated. " : "", summary, plot_whole_height(plot));
}

void plot_end(const Plot *plot, const char *x_title)
{
    Buf *out = plot->page->out;
    const unsigned bottom = PLOT_TOP + plot->height;

    html(out, "<text class='muted middle' x='50%%' y='%u' dy='38'>%s</text>\n", bottom, x_title);
    if (plot->page->simulated)
        html(out, "<text class='stamp middle' x='50%%' y='%u' dy='-4'>SIMULATED</text>\n",
             plot_whole_height(plot));
    html(out, "</svg>\n");
}

void plot_x_tick(const Plot *plot, double value, const char *label)
{
    const double x = axis_percent(plot->x, value);
    const unsigned bottom = PLOT_TOP + plot->height;

    html(plot->page->out,
         "<line class='grid' x1='%.1f%%' x2='%.1f%%' y1='%u' y2='%u'/>"
         "<text class='muted middle' x='%.1f%%' y='%u' dy='17'>%s</text>\n",
         x, x, PLOT_TOP, bottom, x, bottom, label);
}

void plot_y_ticks(const Plot *plot, const char *title)
{
    for (long i = 0; i <= lround(plot->y.max / plot->y.step); i++) {
        const double value = (double)i * plot->y.step, y = plot_y(plot, value);
        html(plot->page->out,
             "<line class='grid' x2='100%%' y1='%.0f' y2='%.0f'/>"
             "<text class='muted end' x='-8' y='%.0f' dy='4'>%s</text>\n",
             y, y, y, label_format("%g", value).text);
    }
    html(plot->page->out, "<text class='muted end' x='-8' y='12'>%s</text>\n", title);
}

void plot_band(const Plot *plot, double from, double to, const char *style, const char *label)
{
    const double left = axis_percent(plot->x, from), right = axis_percent(plot->x, to);

    html(plot->page->out,
         "<g class='%s'><rect class='band' x='%.1f%%' width='%.1f%%' y='%u' height='%u'/>"
         "<text class='tinted middle' x='%.1f%%' y='%u' dy='-8'>%s</text></g>\n",
         style, left, right - left, PLOT_TOP, plot->height, (left + right) / 2, PLOT_TOP, label);
}

void plot_row_label(const Plot *plot, double y, const char *name, const char *note)
{
    char shown[ROW_NAME_CAPACITY];

    text_copy(shown, sizeof shown, name);
    html(plot->page->out,
         "<text class='strong end' x='-10' y='%.0f' dy='-2'>%s%s</text>"
         "<text class='muted end' x='-10' y='%.0f' dy='13'>%s</text>\n",
         y, shown, strlen(shown) < strlen(name) ? "…" : "", y, note);
}

void plot_path_begin(const Plot *plot, const char *style)
{
    const unsigned height = PLOT_TOP + plot->height;

    html(plot->page->out,
         "<svg height='%u' viewBox='0 0 %u %u' preserveAspectRatio='none'><path class='%s' d='",
         height, 100u * PATH_UNITS_PER_PERCENT, height, style);
}

void plot_path_point(const Plot *plot, char command, double x, double y)
{
    buf_printf(plot->page->out, "%c%.0f %.1f", command,
               PATH_UNITS_PER_PERCENT * axis_percent(plot->x, x), plot_y(plot, y));
}

void plot_path_end(const Plot *plot)
{
    html(plot->page->out, "'/></svg>\n");
}
