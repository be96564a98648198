#include "agent/doctor/figures.h"

#include <math.h>

/* NAN if it has no such calls. */
static double median_of(const Arm *arm, CallRange calls)
{
    double *copy = calls.first + calls.count <= arm->sample_count
                       ? vec_duplicate(arm->samples_ns + calls.first, calls.count * sizeof *copy)
                       : NULL;
    const double median_ns = copy ? stats_median(copy, calls.count) : (double)NAN;

    free(copy);
    return median_ns;
}

PairFigures figures_of_pair(const AttemptOutcome *outcome, Route route, const Chip *chip,
                            size_t control, CallRange calls)
{
    PairFigures pair = {NAN, NAN, NAN, OBJECTION_NO_MEASUREMENT};
    Scan scan = {.route = route_names[route]};
    ScanDecoder decoder = {0};
    Error ignored;

    if (scan_decode_arms(&decoder, outcome->result, &scan, &ignored) &&
        control + 1 < scan.arm_count) {
        const Arm *a = &scan.arms[control], *b = a + 1;
        const bool all = calls.count == 0;

        pair.control_ns = all ? a->median_ns : median_of(a, calls);
        pair.probe_ns = all ? b->median_ns : median_of(b, calls);
        pair.ratio = all ? pair_ratio(b, a).value : pair.probe_ns / pair.control_ns;
        pair.objection = pair_objection_to_timings(&scan, a, b, chip);
    }
    scan_free(&scan);
    return pair;
}

void figures_write(const PairFigures *pair, JsonWriter *json, const char *name)
{
    json_open_object(json, name);
    json_put_fixed(json, "control_us", pair->control_ns / NS_PER_US, 1);
    json_put_fixed(json, "probe_us", pair->probe_ns / NS_PER_US, 1);
    json_put_fixed(json, "ratio", pair->ratio, 3);
    json_put_text(json, "objection", pair_objection_code(pair->objection));
    json_close(json);
}

void figures_add_ratio(RouteRatios *ratios, double ratio)
{
    ratios->lowest = ratios->count > 0 ? fmin(ratios->lowest, ratio) : ratio;
    ratios->highest = fmax(ratios->highest, ratio);
    ratios->count++;
}

void figures_write_agreement(const RouteRatios *ratios, JsonWriter *json)
{
    const bool affected = verdict_is_affected(ratios->lowest);

    json_open_object(json, "agreement");
    json_put_uint(json, "working", ratios->count);
    if (ratios->count > 1) {
        json_put_bool(json, "agree", affected == verdict_is_affected(ratios->highest));
        json_put_bool(json, "affected", affected);
        json_put_fixed(json, "lowest", ratios->lowest, 3);
        json_put_fixed(json, "highest", ratios->highest, 3);
    }
    json_close(json);
}
