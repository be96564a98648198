#include "agent/report/energy.h"

#include <math.h>
#include <stdio.h>

#include "agent/report/json_fields.h"
#include "agent/report/run_tables.h"

#define MJ_PER_J 1e3

enum { NAME_COLUMNS = 24, JOULE_DECIMALS = 9, RATIO_DECIMALS = 4 };

bool joules_judge(Joules *joules, const cJSON *record, Error *err)
{
    *joules = (Joules){.record = record};
    if (record && !energy_judge(record, &joules->energy, &joules->rejection) &&
        error_is(&joules->rejection, ERROR_NO_MEMORY))
        return error_no_memory(err);
    return true;
}

static void add_name(const Joules *joules, size_t index, Buf *out)
{
    const EnergyArm *arm = &joules->energy.arms[index];
    const size_t start = out->size;

    buf_add_printable(out, joules->names ? joules->names[index] : arm->role);
    if (arm->shape.cout > 0)
        buf_printf(out, " %s", run_tables_shape_cell(arm->shape).text);
    if (arm->shape.cout > 0 && arm->shape.kind != KIND_FP16)
        buf_printf(out, " %s", kind_label(arm->shape.kind));
    if (out->size - start > NAME_COLUMNS)
        buf_printf(out, "\n  %*s", NAME_COLUMNS, "");
    else
        buf_add_repeated(out, ' ', NAME_COLUMNS - (out->size - start));
}

static void add_arm(const Joules *joules, size_t index, Buf *out)
{
    const EnergyArm *arm = &joules->energy.arms[index];
    char interval[64] = "-";

    if (!isnan(arm->joules.low))
        snprintf(interval, sizeof interval, "%.3f to %.3f", arm->joules.low * MJ_PER_J,
                 arm->joules.high * MJ_PER_J);
    buf_add_text(out, "  ");
    add_name(joules, index, out);
    buf_printf(out, "%9.1f %9.3f %10.3f  %-16s", arm->mean_ns / NS_PER_US,
               arm->system_joules.value * MJ_PER_J, arm->joules.value * MJ_PER_J, interval);
    if (index == joules->energy.baseline)
        buf_add_text(out, " baseline\n");
    else if (isnan(arm->gain.value))
        buf_add_text(out, " -\n");
    else
        buf_printf(out, " %.2fx\n", arm->gain.value);
}

void joules_add_text(const Joules *joules, Buf *out)
{
    const Energy *energy = &joules->energy;

    if (!joules->record)
        return;
    if (joules->rejection.code[0]) {
        buf_printf(out, "\nNo energy result (%s): %s.\n", joules->rejection.code,
                   joules->rejection.message);
        return;
    }
    buf_printf(out,
               "\nEnergy for one evaluation (experimental), over %zu cycle%s; idle is %.1f W:\n",
               energy->cycle_count, energy->cycle_count == 1 ? "" : "s", energy->idle_w);
    buf_printf(out, "  %*s       µs  mJ total  mJ - idle  interval         gain\n", NAME_COLUMNS,
               "");
    for (size_t i = 0; i < energy->arm_count; i++)
        add_arm(joules, i, out);
}

static void write_arm(const Joules *joules, size_t index, JsonWriter *json)
{
    const EnergyArm *arm = &joules->energy.arms[index];

    json_open_object(json, NULL);
    json_put_text(json, "role", arm->role);
    if (joules->names)
        json_put_text(json, "model", joules->names[index]);
    if (arm->shape.cout > 0) {
        json_put_text(json, "kind", kind_name(arm->shape.kind));
        json_put_uint(json, "cout", arm->shape.cout);
        json_put_uint(json, "cin", arm->shape.cin);
    }
    json_put_bool(json, "baseline", index == joules->energy.baseline);
    json_put_uint(json, "evaluations", arm->evaluations);
    json_put_fixed(json, "mean_us", arm->mean_ns / NS_PER_US, 3);
    json_fields_estimate(json, "joules", arm->joules, JOULE_DECIMALS);
    json_fields_estimate(json, "system_joules", arm->system_joules, JOULE_DECIMALS);
    json_fields_estimate(json, "gain", arm->gain, RATIO_DECIMALS);
    json_close(json);
}

void joules_write(const Joules *joules, JsonWriter *json)
{
    if (!joules->record)
        return;
    json_open_object(json, "energy");
    json_fields_error(json, "rejected", &joules->rejection);
    if (!joules->rejection.code[0]) {
        json_put_uint(json, "cycles", joules->energy.cycle_count);
        json_put_fixed(json, "idle_watts", joules->energy.idle_w, 3);
        json_open_array(json, "arms");
        for (size_t i = 0; i < joules->energy.arm_count; i++)
            write_arm(joules, i, json);
        json_close(json);
    }
    json_close(json);
}
