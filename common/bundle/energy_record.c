#include "common/bundle/energy_record.h"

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
    const cJSON *watts = cJSON_IsArray(pair) ? cJSON_GetArrayItem(pair, 1) : NULL;
    PowerSample sample = {.watts = cJSON_GetNumberValue(watts)};

    if (!watts || watts->next || !(cJSON_IsNumber(watts) || cJSON_IsNull(watts)))
        return error_set(err, MALFORMED, "a power sample must be [nanoseconds, watts]");
    if (!decode_time(pair->child, &sample.at_s, err))
        return false;
    if (trace->count > 0 && sample.at_s <= trace->items[trace->count - 1].at_s)
        return error_set(err, MALFORMED, "the power samples are not in order of time");

    return vec_append(trace, sample) || error_no_memory(err);
}

static bool decode_arm(const cJSON *json, const char *route, MeteredArm *arm, Error *err)
{
    arm->shape.kind = KIND_UNKNOWN;
    if (!json_need_text(json, "role", &arm->role, err))
        return false;
    if (text_equal(arm->role, "model"))
        return true;
    if (!scan_decode_shape(json, &arm->shape, err))
        return false;
    arm->wrong_output = scan_decode_wrong_output(json);
    arm->not_on_ane = scan_decode_not_on_ane(json, route);
    return true;
}

static bool decode_block(const cJSON *json, const EnergyRecord *record, EnergyBlock *block,
                         Error *err)
{
    return json_need_uint(json, "arm", 0, (uint32_t)record->arm_count - 1, &block->arm, err) &&
           json_need_uint(json, "evaluations", 1, UINT32_MAX, &block->evaluations, err) &&
           decode_time(json_get(json, "start_ns"), &block->start_s, err) &&
           decode_time(json_get(json, "end_ns"), &block->end_s, err);
}

/* The samples come first: a record that was cut short by a bad one is rejected for that. */
static bool decode_lists(const cJSON *json, EnergyRecord *record, Error *err)
{
    const cJSON *list = need_items(json, "samples", ENERGY_MAX_SAMPLES, err), *item;

    cJSON_ArrayForEach(item, list)
        if (!decode_sample(item, &record->trace, err))
            return false;
    if (!list || !json_need_text(json, "route", &record->route, err) ||
        !(list = need_items(json, "arms", ENERGY_MAX_ARMS, err)))
        return false;
    cJSON_ArrayForEach(item, list)
        if (!decode_arm(item, record->route, &record->arms[record->arm_count++], err))
            return false;
    list = need_items(json, "blocks", 2 * (int)record->arm_count * ENERGY_MAX_CYCLES, err);
    cJSON_ArrayForEach(item, list)
        if (!decode_block(item, record, &record->blocks[record->block_count++], err))
            return false;
    return list != NULL;
}

EnergyRecord *energy_record_decode(const cJSON *json, Error *err)
{
    EnergyRecord *record = error_calloc(1, sizeof *record, err);
    Error why;

    if (!record)
        return NULL;
    record->dialect = text_or(json_get_text(json, "dialect"), "ios18");
    record->failure = scan_decode_failure(json);
    record->conditions = scan_decode_conditions(json);
    if (decode_lists(json, record, &why))
        return record;
    if (!error_is(&why, ERROR_NO_MEMORY)) {
        error_format(&record->malformed, MALFORMED, "%s", why.message);
        return record;
    }
    *err = why;
    energy_record_free(record);
    return NULL;
}

void energy_record_free(EnergyRecord *record)
{
    if (record)
        vec_free(&record->trace);
    free(record);
}
