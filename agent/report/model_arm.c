#include "agent/report/model_arm.h"

#include <math.h>

#include "agent/model/functions.h"
#include "common/base/text.h"

#define INDENT "  "

static const char *const agreement_texts[AGREEMENT_COUNT] = {
    [AGREEMENT_BASELINE] = "the baseline for the others",
    [AGREEMENT_AGREE] = "agree with the baseline",
    [AGREEMENT_DIFFER] = "DIFFER from the baseline",
    [AGREEMENT_OTHER_SHAPE] = "DIFFER from the baseline in number or shape",
    [AGREEMENT_ALL_ZERO] = "ALL ZERO, so its time may say nothing of a working model",
    [AGREEMENT_NOT_FINITE] = "NOT FINITE for this input",
    [AGREEMENT_UNREAD] = "not compared, as only arrays and images can be",
};

static const cJSON *find(const cJSON *result, const char *list, size_t index)
{
    const cJSON *item;

    cJSON_ArrayForEach(item, json_get_array(result, list))
        if (json_get_number(item, "model") == (double)index)
            return item;
    return NULL;
}

ModelArm model_arm_of(const Attempt *attempt, const cJSON *result, size_t index)
{
    const cJSON *ran = find(result, "arms", index);
    const Device units = scan_job_units(&attempt->units, index);

    return (ModelArm){
        .path = attempt->models.paths[index / scan_job_copies(&attempt->units)],
        .units = attempt->way.route == ROUTE_CORE_ML ? core_ml_device_names[units] : NULL,
        .found = ran ? ran : find(result, "refused", index),
    };
}

void model_arm_add_name(const ModelArm *arm, Buf *out)
{
    buf_add_printable(out, arm->path);
    if (arm->units)
        buf_printf(out, " on %s", arm->units);
}

static void add_line(Buf *line, Buf *out)
{
    buf_add_text(out, INDENT);
    buf_add_wrapped(out, buf_text(line), sizeof INDENT - 1);
    buf_free(line);
}

static void add_functions(const cJSON *found, Buf *out)
{
    const char *function = json_get_text(found, "function");
    const cJSON *functions = json_get_array(found, "functions");
    Buf line = buf_new(out->max_size);

    if (!function)
        return;
    buf_add_text(&line, "function: ");
    buf_add_printable(&line, function);
    if (cJSON_GetArraySize(functions) > 1) {
        buf_add_text(&line, "; it also has ");
        functions_add_names(functions, function, &line);
    }
    add_line(&line, out);
}

static double operations_on(const cJSON *found, Device device)
{
    return json_get_number(json_get_object(json_get_object(found, "plan"), "operations"),
                           core_ml_device_names[device]);
}

/* NAN if there is no plan. */
static double operation_count(const cJSON *found)
{
    return operations_on(found, DEVICE_ANE) + operations_on(found, DEVICE_GPU) +
           operations_on(found, DEVICE_CPU);
}

/* One operation in a thousand on the CPU is still a round trip, so it is never rounded away. */
static double percent(double part, double whole)
{
    return part == 0 || part == whole ? 100 * part / whole
                                      : fmin(fmax(round(100 * part / whole), 1), 99);
}

static void add_plan(const ModelArm *arm, Buf *out)
{
    const cJSON *error = json_get_object(json_get_object(arm->found, "plan"), "error");
    const double count = operation_count(arm->found);
    const int wanted = text_index(arm->units, core_ml_device_names, DEVICE_COUNT);
    Buf line = buf_new(out->max_size);

    if (wanted < 0)
        return;
    if (isnan(count)) {
        buf_add_text(&line, "operations: no compute plan: ");
        buf_add_printable(&line, text_or(json_get_text(error, "text"), "no reason was given"));
    } else {
        buf_printf(&line, "operations: %.0f%% ane, %.0f%% gpu, %.0f%% cpu, of %.0f",
                   percent(operations_on(arm->found, DEVICE_ANE), count),
                   percent(operations_on(arm->found, DEVICE_GPU), count),
                   percent(operations_on(arm->found, DEVICE_CPU), count), count);
        if (operations_on(arm->found, (Device)wanted) == 0)
            buf_printf(&line, ", so this is NOT a figure for the %s", arm->units);
    }
    add_line(&line, out);
}

static void add_outputs(const cJSON *found, bool alone, Buf *out)
{
    const cJSON *outputs = json_get_object(found, "outputs");
    const int kind =
        text_index(json_get_text(outputs, "agreement"), agreement_names, AGREEMENT_COUNT);
    const double difference = json_get_number(outputs, "difference");

    if (kind < 0 || (alone && (kind == AGREEMENT_BASELINE || kind == AGREEMENT_UNREAD)))
        return;
    buf_printf(out, INDENT "outputs: %s", agreement_texts[kind]);
    if (!isnan(difference))
        buf_printf(out, " (RMS difference %.1f%%)%s", 100 * difference,
                   difference == 0 ? ", and are identical" : "");
    buf_add_char(out, '\n');
}

void model_arm_add_notes(const ModelArm *arm, bool alone, Buf *out)
{
    add_functions(arm->found, out);
    add_plan(arm, out);
    add_outputs(arm->found, alone, out);
}

void model_arm_write(const ModelArm *arm, JsonWriter *json)
{
    const double count = operation_count(arm->found);

    json_put_text(json, "model", arm->path);
    json_put_text(json, "units", arm->units);
    json_put_text(json, "function", json_get_text(arm->found, "function"));
    json_put_value(json, "functions", json_get_array(arm->found, "functions"));
    if (isnan(count)) {
        json_put_null(json, "operations");
    } else {
        json_open_object(json, "operations");
        json_put_number(json, "count", count);
        for (Device device = 0; device < DEVICE_COUNT; device++)
            json_put_fixed(json, core_ml_device_names[device],
                           operations_on(arm->found, device) / count, 6);
        json_close(json);
    }
    json_put_value(json, "outputs", json_get_object(arm->found, "outputs"));
}
