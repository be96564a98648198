#include "common/verdict/power.h"

#include <math.h>

bool power_check_sample(const PowerSample *previous, PowerSample sample, Error *err)
{
    if (isnan(sample.watts) || sample.watts == 0)
        return error_set(err, "power_missing", "at %.1f s the power sensor gave no reading",
                         sample.at_s);
    if (sample.watts < 0 || sample.watts > POWER_MAX_W)
        return error_set(err, "power_implausible",
                         "at %.1f s the power sensor read %g W, which is not between 0 and %g W",
                         sample.at_s, sample.watts, POWER_MAX_W);
    if (previous && sample.at_s - previous->at_s > POWER_MAX_GAP_S)
        return error_set(err, "power_gap",
                         "at %.1f s the power went unread for %.1f s, and the limit is %g s",
                         previous->at_s, sample.at_s - previous->at_s, POWER_MAX_GAP_S);
    return true;
}

static double interpolate(const PowerSample *left, double at_s)
{
    const PowerSample *right = left + 1;
    const double share = (at_s - left->at_s) / (right->at_s - left->at_s);

    return left->watts + share * (right->watts - left->watts);
}

/* The last sample at or before `at_s`. */
static const PowerSample *sample_before(const PowerTrace *trace, double at_s)
{
    size_t low = 0, high = trace->count;

    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (trace->items[middle].at_s <= at_s)
            low = middle;
        else
            high = middle;
    }
    return &trace->items[low];
}

double power_joules(const PowerTrace *trace, double from_s, double to_s)
{
    if (trace->count == 0 || from_s > to_s || from_s < trace->items[0].at_s ||
        to_s > trace->items[trace->count - 1].at_s)
        return NAN;

    double joules = 0;
    for (const PowerSample *left = sample_before(trace, from_s); left->at_s < to_s; left++) {
        const double start_s = fmax(from_s, left[0].at_s);
        const double end_s = fmin(to_s, left[1].at_s);
        joules += (end_s - start_s) * (interpolate(left, start_s) + interpolate(left, end_s)) / 2;
    }
    return joules;
}
