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

double forecast_depth(Shape shape, uint32_t cores)
{
    return fmax(0, 1 - fabs(lattice_offset_lines(shape, cores)) / LATTICE_WINDOW_LINES);
}

void forecast_count_misses(const ChipEvidence *chip, size_t *measured, size_t *misses)
{
    *measured = *misses = 0;
    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (lattice_on_notch(measurement->shape, chip->cores)) {
            ++*measured;
            *misses += !verdict_is_affected(measurement->ratio);
        }
    }
}

/* A chip with two engines may run a job on one. It has been seen to, if a shape was slow that is on
 * the notch only at 16 cores. */
static bool may_use_one_engine(const ChipEvidence *chip)
{
    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (verdict_is_affected(measurement->ratio) &&
            lattice_probe_cores(measurement->shape, chip->cores) == LATTICE_STOCK_CORES)
            return true;
    }
    return false;
}

static uint32_t cores_for(const ChipEvidence *chip, Shape shape)
{
    return !lattice_in_window(shape, chip->cores) &&
                   lattice_in_window(shape, LATTICE_STOCK_CORES) && may_use_one_engine(chip)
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
        if (measurement->shape.cout == shape.cout &&
            bytes_between(measurement->shape, shape) < window)
            nearby = measurement;
    }
    return nearby;
}

/* The most trusted slow measurement that has times. */
static const Measurement *find_cost(const ChipEvidence *chip)
{
    const Measurement *best = NULL;

    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (verdict_is_affected(measurement->ratio) && measurement->lost_ns_per_byte > 0 &&
            (!best || fleet_table_compare_trust(chip, measurement, best) > 0))
            best = measurement;
    }
    return best;
}

/* Whether shapes with as many MiB a core were measured, and none of them was slow. */
static bool is_mended(const ChipEvidence *chip, Shape shape, uint32_t cores)
{
    const long multiple = lround(lattice_mib_per_core(shape, cores));
    bool measured = false;

    for (size_t i = 0; i < chip->measurements.count; i++) {
        const Measurement *measurement = &chip->measurements.items[i];
        if (!lattice_on_notch(measurement->shape, cores) ||
            lround(lattice_mib_per_core(measurement->shape, cores)) != multiple)
            continue;
        if (verdict_is_affected(measurement->ratio))
            return false;
        measured = true;
    }
    return measured;
}

static Outcome decide(const ChipEvidence *chip, Shape shape, const Forecast *forecast)
{
    const Measurement *nearby = forecast->basis;
    const bool slow = nearby && verdict_is_affected(nearby->ratio);

    if (nearby && shape_equal(nearby->shape, shape))
        return slow ? OUTCOME_MEASURED_HIT : OUTCOME_MEASURED_MISS;
    if (!lattice_in_window(shape, forecast->cores))
        return OUTCOME_CLEAR;
    if (nearby)
        return slow ? OUTCOME_PREDICTED_HIT : OUTCOME_CLEAR;
    if (chip->notch_class == CLASS_UNKNOWN)
        return OUTCOME_UNKNOWN;
    if (chip->elsewhere)
        return is_mended(chip, shape, forecast->cores) ? OUTCOME_CLEAR : OUTCOME_PREDICTED_HIT;
    return chip->notch_class == CLASS_NO_NOTCH ? OUTCOME_CLEAR : OUTCOME_PREDICTED_HIT;
}

Forecast forecast_shape(const ChipEvidence *chip, Shape shape)
{
    Forecast forecast = {.cores = cores_for(chip, shape)};

    forecast.basis = find_nearby(chip, shape, forecast.cores);
    forecast.outcome = decide(chip, shape, &forecast);
    if (!outcome_is_hit(forecast.outcome)) {
        forecast.lost_ns = forecast.outcome == OUTCOME_UNKNOWN ? NAN : 0;
        return forecast;
    }

    const bool measured = forecast.outcome == OUTCOME_MEASURED_HIT;
    if (!measured && !(forecast.basis && forecast.basis->lost_ns_per_byte > 0))
        forecast.basis = find_cost(chip);
    forecast.lost_ns = forecast.basis
                           ? forecast.basis->lost_ns_per_byte * (double)shape_bytes(shape) *
                                 (measured ? 1 : forecast_depth(shape, forecast.cores))
                           : NAN;
    return forecast;
}
