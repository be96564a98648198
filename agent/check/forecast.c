#include "agent/check/forecast.h"

#include <math.h>

static const struct {
    const char *name, *label;
} outcomes[OUTCOME_COUNT] = {
    [OUTCOME_MEASURED_HIT] = {"measured_hit", "measured hit"},
    [OUTCOME_PREDICTED_HIT] = {"predicted_hit", "predicted hit"},
    [OUTCOME_MEASURED_MISS] = {"measured_miss", "measured miss"},
    [OUTCOME_CLEAR] = {"clear", "clear"},
    [OUTCOME_UNKNOWN] = {"unknown", "unknown"},
};

bool outcome_is_hit(Outcome outcome)
{
    return outcome == OUTCOME_MEASURED_HIT || outcome == OUTCOME_PREDICTED_HIT;
}

const char *outcome_name(Outcome outcome)
{
    return outcomes[outcome].name;
}

const char *outcome_label(Outcome outcome)
{
    return outcomes[outcome].label;
}

double forecast_depth(Weight weight, uint32_t cores)
{
    return fmax(0, 1 - fabs(weight_offset_lines(weight, cores)) / LATTICE_WINDOW_LINES);
}

void forecast_count_misses(const ChipEvidence *chip, size_t *measured, size_t *misses)
{
    *measured = *misses = 0;
    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (measurement->shape.kind == KIND_FP16 &&
            lattice_on_notch(measurement->shape, chip->cores)) {
            ++*measured;
            *misses += !verdict_is_affected(measurement->ratio);
        }
    }
}

/* A chip with two engines may run a job on one. It has been seen to, if a shape was slow that is on
 * the notch only at 16 cores. Of a chip with no verdict, nobody knows. */
static bool may_use_one_engine(const ChipEvidence *chip)
{
    if (chip->notch_class == CLASS_UNKNOWN)
        return true;
    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (verdict_is_affected(measurement->ratio) &&
            lattice_probe_cores(measurement->shape, chip->cores) == LATTICE_STOCK_CORES)
            return true;
    }
    return false;
}

static bool in_window(Weight weight, uint32_t cores)
{
    return forecast_depth(weight, cores) > 0;
}

static uint32_t cores_for(const ChipEvidence *chip, Weight weight)
{
    return !in_window(weight, chip->cores) && in_window(weight, LATTICE_STOCK_CORES) &&
                   may_use_one_engine(chip)
               ? LATTICE_STOCK_CORES
               : chip->cores;
}

static uint64_t bytes_between(Shape a, Shape b)
{
    return MAX_OF(shape_bytes(a), shape_bytes(b)) - MIN_OF(shape_bytes(a), shape_bytes(b));
}

/* The measurement of this shape, or else of one that differs only in Cin and has it in its window.
 * Equal bytes are not enough: the M3 Ultra is slow at 4096x8192 and not at 8192x4096. */
static const Measurement *find_nearby(const ChipEvidence *chip, Shape shape, uint32_t cores)
{
    const uint64_t window = (uint64_t)LATTICE_WINDOW_LINES * LATTICE_LINE_BYTES * cores;
    const Measurement *nearby = NULL;

    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (shape_equal(measurement->shape, shape))
            return measurement;
        if (shape_alike(measurement->shape, shape) && measurement->shape.cout == shape.cout &&
            bytes_between(measurement->shape, shape) < window)
            nearby = measurement;
    }
    return nearby;
}

/* The most trusted slow measurement of that kind that has times. */
static const Measurement *find_cost(const ChipEvidence *chip, Kind kind)
{
    const Measurement *best = NULL;

    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (measurement->shape.kind == kind && measurement->shape.width <= LATTICE_MAX_WIDTH &&
            verdict_is_affected(measurement->ratio) && measurement->lost_ns_per_byte > 0 &&
            (!best || fleet_table_compare_trust(chip, measurement, best) > 0))
            best = measurement;
    }
    return best;
}

/* By the shapes of the same kind that have as many MiB a core: a hit if any of them was slow.
 * OUTCOME_UNKNOWN if none was measured. */
static Outcome by_likes(const ChipEvidence *chip, Weight weight, uint32_t cores)
{
    const long multiple = lround(weight_mib_per_core(weight, cores));
    const Kind kind = weight_kind(weight);
    Outcome outcome = OUTCOME_UNKNOWN;

    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Shape shape = chip->measurements.items[i].shape;
        if (shape.kind != kind || shape.width > LATTICE_MAX_WIDTH ||
            !lattice_on_notch(shape, cores) ||
            lround(lattice_mib_per_core(shape, cores)) != multiple)
            continue;
        if (verdict_is_affected(chip->measurements.items[i].ratio))
            return OUTCOME_PREDICTED_HIT;
        outcome = OUTCOME_CLEAR;
    }
    return outcome;
}

static Outcome decide(const ChipEvidence *chip, Weight weight, const Forecast *forecast)
{
    const Measurement *nearby = forecast->basis;
    const bool slow = nearby && verdict_is_affected(nearby->ratio);

    if (nearby && shape_equal(nearby->shape, weight_shape(weight)))
        return slow ? OUTCOME_MEASURED_HIT : OUTCOME_MEASURED_MISS;
    if (!in_window(weight, forecast->cores))
        return OUTCOME_CLEAR;
    if (nearby)
        return slow ? OUTCOME_PREDICTED_HIT : OUTCOME_CLEAR;

    const Outcome likes = by_likes(chip, weight, forecast->cores);
    if (likes == OUTCOME_PREDICTED_HIT)
        return likes;
    if (chip->notch_class == CLASS_UNKNOWN)
        return OUTCOME_UNKNOWN;
    if (likes == OUTCOME_CLEAR)
        return likes;
    return chip->notch_class == CLASS_NO_NOTCH && !chip->elsewhere ? OUTCOME_CLEAR
                                                                   : OUTCOME_PREDICTED_HIT;
}

Forecast forecast_weight(const ChipEvidence *chip, Weight weight, bool in_doubt)
{
    const Shape shape = weight_shape(weight);
    Forecast forecast = {.cores = cores_for(chip, weight)};

    forecast.basis = find_nearby(chip, shape, forecast.cores);
    forecast.outcome = decide(chip, weight, &forecast);
    if (outcome_is_hit(forecast.outcome) &&
        (in_doubt || (weight_is_wide(weight) && !forecast.basis)))
        forecast = (Forecast){OUTCOME_UNKNOWN, forecast.cores, NULL, NAN};
    if (!outcome_is_hit(forecast.outcome)) {
        forecast.lost_ns = forecast.outcome == OUTCOME_UNKNOWN ? NAN : 0;
        return forecast;
    }

    const bool measured = forecast.outcome == OUTCOME_MEASURED_HIT;
    if (!measured && !(forecast.basis && forecast.basis->lost_ns_per_byte > 0)) {
        const Measurement *own_kind = find_cost(chip, weight_kind(weight));
        forecast.basis = own_kind ? own_kind : find_cost(chip, KIND_FP16);
    }
    forecast.lost_ns = forecast.basis ? forecast.basis->lost_ns_per_byte * weight_bytes(weight) *
                                            (measured ? 1 : forecast_depth(weight, forecast.cores))
                                      : NAN;
    return forecast;
}
