#include "agent/report/energy.h"

#include <math.h>
#include <string.h>

#include "agent/report/json_fields.h"
#include "common/base/text_table.h"

#define MJ_PER_J 1e3

enum { NAME_COLUMNS = 24, JOULE_DECIMALS = 9, RATIO_DECIMALS = 4 };

/* A name that would push the figures off the screen goes under them. */
static void add_arm(TextTable *table, const EnergyArm *arm, const char *model, bool is_baseline)
{
    const Label own = label_format("%s %s", arm->role, shape_label(arm->shape, SHAPE_TIMES).text);
    const char *name = model ? model : arm->shape.cout > 0 ? own.text : arm->role;
    const bool fits = strlen(name) <= NAME_COLUMNS;
    const Label gain =
        isnan(arm->gain.value) ? (Label){"-"} : label_format("%.2fx", arm->gain.value);

    text_table_cell(table, "", "%s", fits ? name : label_format("%.8s:", arm->role).text);
    text_table_cell(table, ">µs", "%.1f", arm->mean_ns / NS_PER_US);
    text_table_cell(table, ">mJ total", "%.3f", arm->system_joules.value * MJ_PER_J);
    text_table_cell(table, ">mJ - idle", "%.3f", arm->joules.value * MJ_PER_J);
    text_table_cell(
        table, "interval", "%s",
        isnan(arm->joules.low)
            ? "-"
            : label_format("%.3f to %.3f", arm->joules.low * MJ_PER_J, arm->joules.high * MJ_PER_J)
                  .text);
    text_table_cell(table, "gain", "%s", is_baseline ? "baseline" : gain.text);
    text_table_end_row(table, fits ? NULL : name);
}

void energy_add_text(const Energy *energy, const Error *rejection, char *const *models, Buf *out)
{
    TextTable table = text_table_new(out);

    if (rejection->code[0]) {
        buf_printf(out, "\nNo energy result (%s): %s.\n", rejection->code, rejection->message);
        return;
    }
    buf_printf(out,
               "\nEnergy for one evaluation (experimental), over %zu cycle%s; idle is %.1f W:\n",
               energy->cycle_count, energy->cycle_count == 1 ? "" : "s", energy->idle_w);
    for (size_t i = 0; i < energy->arm_count; i++)
        add_arm(&table, &energy->arms[i], models ? models[i] : NULL, i == energy->baseline);
    text_table_finish(&table, TABLE_INDENTED, out);
}

static void write_arm(const EnergyArm *arm, const char *model, bool is_baseline, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "role", arm->role);
    if (model)
        json_put_text(json, "model", model);
    if (arm->shape.cout > 0)
        json_fields_shape(json, arm->shape);
    json_put_bool(json, "baseline", is_baseline);
    json_put_uint(json, "evaluations", arm->evaluations);
    json_put_fixed(json, "mean_us", arm->mean_ns / NS_PER_US, 3);
    json_fields_estimate(json, "joules", arm->joules, JOULE_DECIMALS);
    json_fields_estimate(json, "system_joules", arm->system_joules, JOULE_DECIMALS);
    json_fields_estimate(json, "gain", arm->gain, RATIO_DECIMALS);
    json_close(json);
}

void energy_write(const Energy *energy, const Error *rejection, char *const *models,
                  JsonWriter *json)
{
    json_open_object(json, "energy");
    json_fields_error(json, "rejected", rejection);
    if (!rejection->code[0]) {
        json_put_uint(json, "cycles", energy->cycle_count);
        json_put_fixed(json, "idle_watts", energy->idle_w, 3);
        json_open_array(json, "arms");
        for (size_t i = 0; i < energy->arm_count; i++)
            write_arm(&energy->arms[i], models ? models[i] : NULL, i == energy->baseline, json);
        json_close(json);
    }
    json_close(json);
}
