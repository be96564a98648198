#include "common/verdict/pair.h"

#include <math.h>

#include "common/base/buf.h"

static const struct {
    const char *code, *text;
} objections[] = {
    [OBJECTION_WRONG_OUTPUT] = {"wrong_output", "the output was not the expected one"},
    [OBJECTION_NOT_ON_ANE] = {"not_on_ane",
                              "Core ML did not show that it ran on the Neural Engine"},
    [OBJECTION_SLEPT] = {"slept", "the Mac slept during the scan"},
    [OBJECTION_HOST_DOMINATED] = {"host_dominated",
                                  "the calls took so long that they timed the host, not the ANE"},
    [OBJECTION_TOO_FAST] = {"implausible_bandwidth",
                            "the weights moved at over twice the chip's memory bandwidth"},
    [OBJECTION_RATIO_TOO_LOW] = {"implausible_ratio", "the control was far slower than the probe"},
    [OBJECTION_NOISY] = {"noisy", "the timings vary too much to tell"},
    [OBJECTION_OFF_LATTICE] = {"off_lattice", "a flat 16-core pair says nothing of a 32-core chip; "
                                              "run again with --preset dual"},
    [OBJECTION_VIRTUAL_MACHINE] = {"virtual_machine", "it ran in a virtual machine"},
    [OBJECTION_NO_ANE] = {"no_ane", "an Intel Mac has no Neural Engine"},
    [OBJECTION_UNKNOWN_CHIP] = {"unknown_chip", "it names no chip"},
    [OBJECTION_CHIP_MISMATCH] = {"chip_mismatch", "the chip is not the one that its model has"},
    [OBJECTION_PREDATES_BUILD] = {"predates_build", "it is dated before its macOS build came out"},
    [OBJECTION_TOO_MANY_FINDINGS] = {"too_many_findings", "the run has too many findings"},
    [OBJECTION_NO_MEASUREMENT] = {"no_measurement", "it holds no timings"},
};

/* No real call takes no time, and a zero must not make a ratio infinite. */
static double quotient(double a_ns, double b_ns)
{
    return fmax(a_ns, 1) / fmax(b_ns, 1);
}

Estimate pair_ratio(const Arm *a, const Arm *b)
{
    const size_t rounds = MIN_OF(a->round_count, b->round_count);
    double ratios[RUN_MAX_ROUNDS];

    if (rounds == 0)
        return (Estimate){quotient(a->median_ns, b->median_ns), NAN, NAN};
    for (size_t i = 0; i < rounds; i++)
        ratios[i] = quotient(a->rounds[i].median_ns, b->rounds[i].median_ns);
    return stats_estimate(ratios, rounds);
}

static double bytes_between(const Arm *a, const Arm *b)
{
    return fabs((double)shape_bytes(a->shape) - (double)shape_bytes(b->shape));
}

/* One of the same Cout comes first, then the closest in size, then the smaller. */
static bool is_better_control(const Arm *a, const Arm *b, const Arm *probe)
{
    int order = ORDER_OF(a->shape.cout != probe->shape.cout, b->shape.cout != probe->shape.cout);

    THEN_BY(order, ORDER_OF(bytes_between(a, probe), bytes_between(b, probe)));
    return THEN_BY(order, ORDER_OF(shape_bytes(a->shape), shape_bytes(b->shape))) < 0;
}

static const Arm *find_control(const Scan *scan, const Arm *probe, uint32_t cores)
{
    const double reach = (double)shape_bytes(probe->shape) * VERDICT_CONTROL_BYTES;
    const Arm *best = NULL;

    for (const Arm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++)
        if (shape_alike(arm->shape, probe->shape) &&
            (arm->shape.cout == probe->shape.cout || arm->shape.cin == probe->shape.cin) &&
            !lattice_in_window(arm->shape, cores) && bytes_between(arm, probe) <= reach &&
            (!best || is_better_control(arm, best, probe)))
            best = arm;
    return best;
}

static bool is_host_dominated(const Arm *arm)
{
    const double units = (double)shape_bytes(arm->shape) / (double)(16 * MIB);
    return arm->median_ns >=
           VERDICT_HOST_DOMINATED_NS * fmax(1, units) * fmax(1, arm->shape.width / 256.0);
}

bool pair_is_too_fast(const Arm *arm, const Chip *chip)
{
    const double limit_gbps = VERDICT_BANDWIDTH_FACTOR * chip->memory_gbps;
    return arm->median_ns < 1 ||
           (limit_gbps > 0 && shape_gbps(arm->shape, arm->median_ns) > limit_gbps);
}

static Confidence confidence_of(const Pair *pair)
{
    const double low = pair->ratio.low, high = pair->ratio.high;

    if (isnan(low))
        return pair->control->spread > VERDICT_NOISE_LIMIT ||
                       pair->probe->spread > VERDICT_NOISE_LIMIT
                   ? CONFIDENCE_NOISY
                   : CONFIDENCE_SINGLE;
    if (verdict_class(low) == verdict_class(high))
        return CONFIDENCE_CLEAR;
    if (verdict_is_affected(low) || high <= low * (1 + VERDICT_NOISE_LIMIT))
        return CONFIDENCE_BORDERLINE;
    return CONFIDENCE_NOISY;
}

Objection pair_objection_to_timings(const Scan *scan, const Arm *a, const Arm *b, const Chip *chip)
{
    if (a->wrong_output || b->wrong_output)
        return OBJECTION_WRONG_OUTPUT;
    if (a->not_on_ane || b->not_on_ane)
        return OBJECTION_NOT_ON_ANE;
    if (scan->conditions.slept > 0)
        return OBJECTION_SLEPT;
    if (is_host_dominated(a) || is_host_dominated(b))
        return OBJECTION_HOST_DOMINATED;
    if (pair_is_too_fast(a, chip) || pair_is_too_fast(b, chip))
        return OBJECTION_TOO_FAST;
    return OBJECTION_NONE;
}

static Objection objection_to(const Pair *pair, const Run *run)
{
    const Objection to_timings =
        pair_objection_to_timings(pair->scan, pair->control, pair->probe, &run->chip);

    if (to_timings != OBJECTION_NONE)
        return to_timings;
    if (pair->ratio.value < VERDICT_LOWEST_RATIO)
        return OBJECTION_RATIO_TOO_LOW;
    if (pair->confidence == CONFIDENCE_NOISY)
        return OBJECTION_NOISY;
    if (verdict_is_off_lattice(pair->probe->shape, run->ane_cores, pair->ratio.value))
        return OBJECTION_OFF_LATTICE;
    return OBJECTION_NONE;
}

static void judge(Pair *pair, const Run *run)
{
    pair->ratio = pair_ratio(pair->probe, pair->control);
    pair->notch_class = is_host_dominated(pair->control) || is_host_dominated(pair->probe)
                            ? CLASS_HOST_DOMINATED
                            : verdict_class(pair->ratio.value);
    pair->confidence = confidence_of(pair);
    pair->objection = objection_to(pair, run);
}

bool pair_find_all(const Run *run, Pairs *pairs, Error *err)
{
    for (size_t s = 0; s < run->scan_count; s++) {
        const Scan *scan = &run->scans[s];
        for (size_t a = 0; a < scan->arm_count; a++) {
            const Arm *probe = &scan->arms[a];
            const uint32_t cores = lattice_probe_cores(probe->shape, run->ane_cores);
            const Arm *control = cores ? find_control(scan, probe, cores) : NULL;
            if (!control)
                continue;
            Pair pair = {.scan = scan, .control = control, .probe = probe, .cores = cores};
            judge(&pair, run);
            if (!vec_append(pairs, pair))
                return error_no_memory(err);
        }
    }
    return true;
}

bool pair_is_sound(const Pair *pair)
{
    return pair->objection == OBJECTION_NONE || pair->objection >= OBJECTION_OFF_LATTICE;
}

const char *pair_confidence_name(Confidence confidence)
{
    static const char *const names[] = {"clear", "borderline", "single", "noisy"};
    return names[confidence];
}

const char *pair_objection_code(Objection objection)
{
    return objections[objection].code;
}

const char *pair_objection_text(Objection objection)
{
    return objections[objection].text;
}
