#include "common/verdict/energy_record.h"

#include "common/base/text.h"

#define MALFORMED "energy_malformed"
#define MAX_TIME_NS UINT64_C(86400000000000) /* a day */

static bool decode_time(const cJSON *value, double *at_s, Error *err)
{
    uint64_t ns;

    if (!json_to_uint(value, 0, MAX_TIME_NS, &ns))
        return error_set(err, MALFORMED, "a time must be whole nanoseconds, within one day");
    *at_s = (double)ns / 1e9;
    return true;
}

/* The array, if it has from 1 to `max` items. */
static const cJSON *need_items(const cJSON *json, const char *name, int max, Error *err)
{
    const cJSON *items = json_get_array(json, name);

    if (items && items->child && cJSON_GetArraySize(items) <= max)
        return items;
    error_format(err, MALFORMED, "\"%s\" must be an array of 1 to %d items", name, max);
    return NULL;
}

static bool decode_sample(const cJSON *pair, PowerTrace *trace, Error *err)
{
    const PowerSample *previous = trace->count ? &trace->items[trace->count - 1] : NULL;
    const cJSON *watts = cJSON_IsArray(pair) ? cJSON_GetArrayItem(pair, 1) : NULL;
    PowerSample sample = {.watts = cJSON_GetNumberValue(watts)};

    if (!watts || watts->next || !(cJSON_IsNumber(watts) || cJSON_IsNull(watts)))
        return error_set(err, MALFORMED, "a power sample must be [nanoseconds, watts]");
    if (!decode_time(pair->child, &sample.at_s, err))
        return false;
    if (previous && sample.at_s <= previous->at_s)
        return error_set(err, MALFORMED, "the power samples are not in order of time");
    if (!power_check_sample(previous, sample, err))
        return false;

    PowerSample *slot = vec_push(trace);
    if (!slot)
        return error_no_memory(err);
    *slot = sample;
    return true;
}

static bool decode_arm(const cJSON *json, EnergyArm *arm, Error *err)
{
    arm->json = json;
    if (!json_need_text(json, "role", &arm->role, err))
        return false;
    if (text_equal(arm->role, "model")) {
        arm->shape.kind = KIND_UNKNOWN;
        return true;
    }
    if (!arm_decode_shape(json, &arm->shape, err))
        return false;
    if (arm_output_is_wrong(json))
        return error_set(err, "wrong_output", "the %ux%u arm computed the wrong output",
                         arm->shape.cout, arm->shape.cin);
    return true;
}

static bool decode_block(const cJSON *json, const Energy *energy, EnergyBlock *block, Error *err)
{
    return json_need_uint(json, "arm", 0, (uint32_t)energy->arm_count - 1, &block->arm, err) &&
           json_need_uint(json, "evaluations", 1, UINT32_MAX, &block->evaluations, err) &&
           decode_time(json_get(json, "start_ns"), &block->start_s, err) &&
           decode_time(json_get(json, "end_ns"), &block->end_s, err);
}

static bool decode_trace(const cJSON *json, PowerTrace *trace, Error *err)
{
    const cJSON *samples = need_items(json, "samples", ENERGY_MAX_SAMPLES, err);
    const cJSON *sample;

    cJSON_ArrayForEach(sample, samples)
        if (!decode_sample(sample, trace, err))
            return false;
    return samples != NULL;
}

static bool decode_arms(const cJSON *json, Energy *energy, Error *err)
{
    const cJSON *arms = need_items(json, "arms", ENERGY_MAX_ARMS, err);
    const cJSON *arm;

    cJSON_ArrayForEach(arm, arms)
        if (!decode_arm(arm, &energy->arms[energy->arm_count++], err))
            return false;
    return arms != NULL;
}

static bool decode_blocks(const cJSON *json, const Energy *energy, EnergyRecord *record, Error *err)
{
    const int max_blocks = 2 * (int)energy->arm_count * ENERGY_MAX_CYCLES;
    const cJSON *blocks = need_items(json, "blocks", max_blocks, err);
    const cJSON *block;

    cJSON_ArrayForEach(block, blocks)
        if (!decode_block(block, energy, &record->blocks[record->block_count++], err))
            return false;
    return blocks != NULL;
}

static bool check_course(const cJSON *json, Error *err)
{
    const Failure failure = failure_decode(json_get_object(json, "error"));

    if (failure.step)
        return error_set(err, "energy_failed", "the energy measurement failed at the step %s: %s",
                         failure.step, text_or(failure.text, "no reason was given"));
    if (json_get_bool(json_get_object(json, "conditions"), "slept", false))
        return error_set(err, "slept", "the Mac slept during the energy measurement");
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

static bool count_cycles(const EnergyRecord *record, Energy *energy, Error *err)
{
    const size_t length = 2 * energy->arm_count;

    for (size_t first = 0; first < record->block_count; first += length) {
        energy->cycle_count++;
        if (first + length > record->block_count ||
            !is_mirrored_cycle(&record->blocks[first], energy->arm_count))
            return error_set(err, "energy_unbalanced",
                             "cycle %zu does not run each arm once and then again in reverse",
                             energy->cycle_count);
    }
    return true;
}

EnergySpan energy_record_idle(const EnergyRecord *record, size_t block)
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
        if (!check_span("idle period", i, energy_record_idle(record, i), ENERGY_MIN_IDLE_S, err))
            return false;
    return true;
}

bool energy_record_decode(const cJSON *json, EnergyRecord *record, Energy *energy, Error *err)
{
    energy->dialect = text_or(json_get_text(json, "dialect"), "ios18");

    /* The agent stops at a bad sample, so that must be found before the cycle that it cut short. */
    const bool ok = check_course(json, err) && decode_trace(json, &record->trace, err) &&
                    json_need_text(json, "route", &energy->route, err) &&
                    decode_arms(json, energy, err) && decode_blocks(json, energy, record, err) &&
                    count_cycles(record, energy, err) && check_lengths(record, err);
    if (!ok && error_is(err, "bad_field"))
        return error_set(err, MALFORMED, "%s", err->message);
    return ok;
}
