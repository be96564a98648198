/* What the charts share.
 *
 * A chart has a height in pixels and any width: its x coordinates are percentages, so it stretches
 * while its text keeps its size. The element is the plotting area alone. Labels hang outside it,
 * in margins that the style sheet gives to each kind. */
#ifndef ANEFLEET_AGGREGATOR_SITE_CHARTS_PLOT_H
#define ANEFLEET_AGGREGATOR_SITE_CHARTS_PLOT_H

#include "aggregator/site/common/page.h"

enum { PLOT_TOP = 28, PLOT_BOTTOM = 44 }; /* pixels above and below the area */

typedef struct {
    double min, max;
    double step; /* between ticks, on a linear axis */
    bool logarithmic;
} PlotAxis;

/* From zero to a round number at or above `largest`, in a few steps. */
PlotAxis axis_from_zero(double largest);

/* From 0 to 100. What is off the axis lands on its end. */
double axis_percent(PlotAxis axis, double value);

typedef struct {
    Page *page;
    PlotAxis x, y;
    unsigned height; /* of the area */
} Plot;

/* With the margins above and below. */
unsigned plot_whole_height(const Plot *plot);

/* `kind` is the style sheet's class, and `summary` is for those who cannot see the chart. */
void plot_begin(const Plot *plot, const char *kind, const char *summary);
void plot_end(const Plot *plot, const char *x_title);

/* The pixel at which `value` lies on the y axis. */
double plot_y(const Plot *plot, double value);

/* A grid line and its label. */
void plot_x_tick(const Plot *plot, double value, const char *label);
void plot_y_ticks(const Plot *plot, const char *title);

/* Shades from `from` to `to` on the x axis, with a label above. */
void plot_band(const Plot *plot, double from, double to, const char *style, const char *label);

/* The name of a row in the left margin, with a note under it. A long name is cut. */
void plot_row_label(const Plot *plot, double y, const char *name, const char *note);

/* A path takes no percentages. So between these two calls, coordinates are those that
 * plot_path_point writes, in a box that stretches with the chart. */
void plot_path_begin(const Plot *plot, const char *style);
void plot_path_point(const Plot *plot, char command, double x, double y);
void plot_path_end(const Plot *plot);

#endif
