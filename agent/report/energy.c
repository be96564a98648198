#include "agent/report/energy.h"

#include <math.h>

#include "agent/report/json_fields.h"
#include "common/base/text_table.h"

#define MJ_PER_J 1e3

enum { NAME_COLUMNS = 24, JOULE_DECIMALS = 9, RATIO_DECIMALS = 4 };

/* A name that would push the figures off the screen goes under them. */
static void add_arm(TextTable *table, const EnergyArm *arm, const ModelArm *model, bool is_baseline)
{
    Buf name = buf_new(MIB);

    if (model)
        model_arm_add_name(model, &name);
    else if (arm->shape.cout > 0)
        buf_printf(&name, "%s %s", arm->role, shape_label(arm->shape, SHAPE_TIMES).text);
    else
        buf_add_text(&name, arm->role);

    const bool fits = name.size <= NAME_COLUMNS;
    const Label gain =
        isnan(arm->gain.value) ? (Label){"-"} : label_format("%.2fx", arm->gain.value);

    text_table_cell(table, "", "%s",
                    fits ? buf_text(&name) : label_format("%.8s:", arm->role).text);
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
    text_table_end_row(table, fits ? NULL : buf_text(&name));
    buf_free(&name);
}

static void add_model(const Energy *energy, size_t index, const ModelArm *model, Buf *out)
{
    const EnergyArm *arm = &energy->arms[index];

    buf_add_char(out, '\n');
    model_arm_add_name(model, out);
    buf_add_char(out, '\n');
    if (index != energy->baseline && isnan(arm->gain.value))
        buf_printf(out, "  speed-up %.2f; there is no gain unless both draw more than idle\n",
                   arm->speedup);
    else if (index != energy->baseline)
        buf_printf(out, "  speed-up %.2f x power ratio %.2f = energy gain %.2f\n", arm->speedup,
                   arm->power_ratio, arm->gain.value);
    model_arm_add_notes(model, energy->arm_count == 1, out);
}

void energy_add_text(const Energy *energy, const Error *rejection, const ModelArm *models, Buf *out)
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
        add_arm(&table, &energy->arms[i], models ? &models[i] : NULL, i == energy->baseline);
    text_table_finish(&table, TABLE_INDENTED, out);
    for (size_t i = 0; models && i < energy->arm_count; i++)
        add_model(energy, i, &models[i], out);
}

static void write_arm(const EnergyArm *arm, const ModelArm *model, bool is_baseline,
                      JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "role", arm->role);
    if (model)
        model_arm_write(model, json);
    if (arm->shape.cout > 0)
        json_fields_shape(json, arm->shape);
    json_put_bool(json, "baseline", is_baseline);
    json_put_uint(json, "evaluations", arm->evaluations);
    json_put_fixed(json, "mean_us", arm->mean_ns / NS_PER_US, 3);
    json_fields_estimate(json, "joules", arm->joules, JOULE_DECIMALS);
    json_fields_estimate(json, "system_joules", arm->system_joules, JOULE_DECIMALS);
    json_put_fixed(json, "speedup", arm->speedup, RATIO_DECIMALS);
    json_put_fixed(json, "power_ratio", arm->power_ratio, RATIO_DECIMALS);
    json_fields_estimate(json, "gain", arm->gain, RATIO_DECIMALS);
    json_close(json);
}

void energy_write(const Energy *energy, const Error *rejection, const ModelArm *models,
                  JsonWriter *json)
{
    json_open_object(json, "energy");
    json_fields_error(json, "rejected", rejection);
    if (!rejection->code[0]) {
        json_put_uint(json, "cycles", energy->cycle_count);
        json_put_fixed(json, "idle_watts", energy->idle_w, 3);
        json_open_array(json, "arms");
        for (size_t i = 0; i < energy->arm_count; i++)
            write_arm(&energy->arms[i], models ? &models[i] : NULL, i == energy->baseline, json);
        json_close(json);
    }
    json_close(json);
}
