#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"

enum {
    HEIGHT = 200,
    MOST_SAMPLES = 600, /* of an arm */
    MOST_ROUND_LABELS = 8,
    LABEL_HEIGHT = 30,
};

/* Over the slowest round's median. A call above the axis sits on its edge. */
#define HEADROOM 1.25
#define ROUND_FILL 0.7 /* of a round's width, that its calls take */

static double slowest_round_us(const Arm *arm)
{
    double slowest = 0;

    for (size_t i = 0; i < arm->round_count; i++)
        slowest = fmax(slowest, arm->rounds[i].median_ns);
    return slowest / NS_PER_US;
}

/* Each call is a stroke of no length, whose cap is the mark. */
static void add_calls(const Plot *plot, const Arm *arm, const char *style)
{
    const size_t stride = arm->sample_count / MOST_SAMPLES + 1;
    size_t seen = 0;

    plot_path_begin(plot, style);
    for (size_t i = 0; i < arm->round_count; i++) {
        const Round *round = &arm->rounds[i];

        for (size_t call = 0; call < round->sample_count; call++) {
            const double within = ((double)call + 0.5) / (double)round->sample_count - 0.5;

            if (seen++ % stride != 0)
                continue;
            plot_path_point(plot, 'M', (double)i + 1 + ROUND_FILL * within,
                            round->samples_ns[call] / NS_PER_US);
            buf_add_text(plot->page->out, "h.1");
        }
    }
    plot_path_end(plot);
}

static void add_label(const Plot *plot, const Arm *arm, const char *name, double y)
{
    html(plot->page->out,
         "<text class='strong' x='100%%' y='%.0f' dx='8' dy='-2'>%s</text>"
         "<text class='muted' x='100%%' y='%.0f' dx='8' dy='12'>%s µs</text>\n",
         y, name, y, label_microseconds(arm->median_ns).text);
}

static void add_labels(const Plot *plot, const Pair *pair)
{
    const double probe_y = plot_y(plot, pair->probe->median_ns / NS_PER_US);
    const double control_y = plot_y(plot, pair->control->median_ns / NS_PER_US);
    const double gap = control_y - probe_y;
    const double push = copysign(fmax(LABEL_HEIGHT - fabs(gap), 0) / 2, gap);

    add_label(plot, pair->probe, "■ probe", probe_y - push);
    add_label(plot, pair->control, "● control", control_y + push);
}

void chart_samples(Page *page, const Pair *pair)
{
    const size_t rounds = MAX_OF(pair->control->round_count, pair->probe->round_count);
    const double slowest = fmax(slowest_round_us(pair->control), slowest_round_us(pair->probe));
    const Plot plot = {.page = page,
                       .x = {.min = 0.5, .max = (double)rounds + 0.5},
                       .y = axis_from_zero(HEADROOM * slowest),
                       .height = HEIGHT};

    plot_begin(&plot, "samples", "Dot chart of the time of each call, by round");
    plot_y_ticks(&plot, "µs");
    for (size_t round = 1; round <= rounds; round += (rounds - 1) / MOST_ROUND_LABELS + 1)
        plot_x_tick(&plot, (double)round, label_number(round).text);
    add_calls(&plot, pair->control, "calls");
    add_calls(&plot, pair->probe,
              label_format("calls square %s", component_class_style(pair->ratio.value)).text);
    add_labels(&plot, pair);
    plot_end(&plot, "round");
}
