#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/components.h"

enum {
    HEIGHT = 200,
    MOST_SAMPLES = 600, /* of an arm */
    MOST_ROUND_LABELS = 12,
    LABEL_HEIGHT = 30,
};

#define HEADROOM                                                                                   \
    1.25               /* over the slowest round's median; a call above the axis sits on its edge  \
                        */
#define ROUND_FILL 0.7 /* of a round's width, that its calls take */

static double slowest_round_us(const Arm *arm)
{
    double slowest = 0;

    for (size_t i = 0; i < arm->round_count; i++)
        slowest = fmax(slowest, arm->round_median_ns[i]);
    return slowest / NS_PER_US;
}

static size_t count_samples(const Arm *arm)
{
    const cJSON *round;
    size_t count = 0;

    cJSON_ArrayForEach(round, arm->ns)
        count += (size_t)cJSON_GetArraySize(round);
    return count;
}

/* Each call is a stroke of no length, whose cap is the mark. */
static void add_calls(const Plot *plot, const Arm *arm, const char *style)
{
    const size_t stride = count_samples(arm) / MOST_SAMPLES + 1;
    const cJSON *round, *sample;
    size_t number = 0, seen = 0;

    plot_path_begin(plot, style);
    cJSON_ArrayForEach(round, arm->ns) {
        const double calls = cJSON_GetArraySize(round);
        size_t call = 0;
        number++;
        cJSON_ArrayForEach(sample, round) {
            const double within = ((double)call++ + 0.5) / calls - 0.5;
            if (seen++ % stride != 0)
                continue;
            plot_path_point(plot, 'M', (double)number + ROUND_FILL * within,
                            sample->valuedouble / NS_PER_US);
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
