#include "common/verdict/energy_check.h"

#include "common/base/text.h"
#include "common/verdict/power.h"

static bool check_readings(const EnergyRecord *record, Error *err)
{
    const PowerSample *samples = record->trace.items;

    if (record->failure.step)
        return error_set(err, "energy_failed", "the energy measurement failed at the step %s: %s",
                         record->failure.step,
                         text_or(record->failure.text, "no reason was given"));
    if (record->conditions.slept > 0)
        return error_set(err, "slept", "the Mac slept during the energy measurement");
    for (size_t i = 0; i < record->trace.count; i++)
        if (!power_check_sample(i > 0 ? &samples[i - 1] : NULL, samples[i], err))
            return false;
    for (size_t i = 0; i < record->arm_count; i++) {
        if (record->arms[i].wrong_output)
            return error_set(err, "wrong_output", "the %s arm computed the wrong output",
                             shape_label(record->arms[i].shape, SHAPE_TIMES).text);
        if (record->arms[i].not_on_ane)
            return error_set(err, "not_on_ane",
                             "no compute plan puts the %s arm on the Neural Engine",
                             shape_label(record->arms[i].shape, SHAPE_TIMES).text);
    }
    return true;
}

static bool is_mirrored_cycle(const EnergyBlock *blocks, size_t arm_count)
{
    bool seen[ENERGY_MAX_ARMS] = {false};

    for (size_t i = 0; i < arm_count; i++) {
        if (seen[blocks[i].arm] || blocks[i].arm != blocks[2 * arm_count - 1 - i].arm)
            return false;
        seen[blocks[i].arm] = true;
    }
    return true;
}

static bool check_cycles(const EnergyRecord *record, Error *err)
{
    const size_t length = 2 * record->arm_count;

    for (size_t first = 0; first < record->block_count; first += length) {
        if (first + length > record->block_count ||
            !is_mirrored_cycle(&record->blocks[first], record->arm_count))
            return error_set(err, "energy_unbalanced",
                             "cycle %zu does not run each arm once and then again in reverse",
                             first / length + 1);
    }
    return true;
}

EnergySpan energy_check_idle(const EnergyRecord *record, size_t block)
{
    const PowerTrace *trace = &record->trace;

    return (EnergySpan){
        block > 0 ? record->blocks[block - 1].end_s : trace->items[0].at_s,
        block < record->block_count ? record->blocks[block].start_s
                                    : trace->items[trace->count - 1].at_s,
    };
}

static bool check_span(const char *what, size_t index, EnergySpan span, int min_s, Error *err)
{
    if (span.to_s - span.from_s >= min_s)
        return true;
    return error_set(err, "energy_too_short", "%s %zu lasts %.1f s, and the sensor needs %d s",
                     what, index + 1, span.to_s - span.from_s, min_s);
}

/* This also shows that the blocks are in order and that the samples cover them. */
static bool check_lengths(const EnergyRecord *record, Error *err)
{
    for (size_t i = 0; i < record->block_count; i++) {
        const EnergySpan span = {record->blocks[i].start_s, record->blocks[i].end_s};
        if (!check_span("block", i, span, ENERGY_MIN_BLOCK_S, err))
            return false;
    }
    for (size_t i = 0; i <= record->block_count; i++)
        if (!check_span("idle period", i, energy_check_idle(record, i), ENERGY_MIN_IDLE_S, err))
            return false;
    return true;
}

bool energy_check(const EnergyRecord *record, Error *err)
{
    /* The agent stops at a bad sample, so that must be found before the cycle that it cut short. */
    if (!check_readings(record, err))
        return false;
    *err = record->malformed;
    return !err->code[0] && check_cycles(record, err) && check_lengths(record, err);
}
