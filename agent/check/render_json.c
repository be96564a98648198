#include "agent/check/render.h"

#include "agent/report/json_fields.h"
#include "common/base/text.h"

#define CHECK_SCHEMA "anefleet.check/1"

static const char *const note_kinds[] = {
    [NOTE_ASSUMED] = "assumed",
    [NOTE_NOT_CHECKED] = "not_checked",
    [NOTE_REMARK] = "remark",
};

static void write_shape(Shape shape, JsonWriter *json)
{
    json_put_uint(json, "cout", shape.cout);
    json_put_uint(json, "cin", shape.cin);
}

static void write_position(Shape shape, uint32_t cores, JsonWriter *json)
{
    json_put_uint(json, "cores", cores);
    json_put_number(json, "mib_per_core", lattice_mib_per_core(shape, cores));
    json_put_number(json, "offset_lines", lattice_offset_lines(shape, cores));
    json_put_number(json, "depth", forecast_depth(shape, cores));
}

static void write_basis(const Measurement *basis, JsonWriter *json)
{
    if (!basis) {
        json_put_null(json, "basis");
        return;
    }
    json_open_object(json, "basis");
    write_shape(basis->shape, json);
    json_put_number(json, "ratio", basis->ratio);
    json_put_text(json, "source", basis->source);
    json_put_text(json, "os_version", text_or(basis->os.version, NULL));
    json_put_text(json, "os_build", text_or(basis->os.build, NULL));
    json_close(json);
}

static void write_forecast(const ChipEvidence *chip, Shape shape, JsonWriter *json)
{
    const Forecast forecast = forecast_shape(chip, shape);

    json_open_object(json, NULL);
    json_put_text(json, "chip", chip->name);
    json_put_text(json, "outcome", outcome_name(forecast.outcome));
    write_position(shape, forecast.cores, json);
    json_put_fixed(json, "lost_us", forecast.lost_ns / NS_PER_US, 1);
    write_basis(forecast.basis, json);
    json_close(json);
}

static void write_padding(const CheckResult *result, const LayerResult *item, JsonWriter *json)
{
    const Padding *padding = &item->advice.padding;

    json_open_object(json, NULL);
    json_put_text(json, "fix", kind_info(KIND_FP16)->fix_name);
    json_put_text(json, "dimension", padding->dimension.name);
    json_put_uint(json, "from", padding->dimension.size);
    json_put_uint(json, "to", padding->size);
    json_open_array(json, "layers");
    for (size_t i = 0; i < result->layers.count; i++) {
        const Layer *layer = result->layers.items[i].layer;
        if (!padding_touches(padding, layer))
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "name", layer->name);
        write_shape(padding_apply(padding, layer), json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_split(const Conv *split, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "fix", kind_info(split->shape.kind)->fix_name);
    json_open_array(json, "parts");
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        json_open_object(json, NULL);
        write_shape(advice_part_shape(split, i), json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_layer(const CheckResult *result, const LayerResult *item, JsonWriter *json)
{
    const Layer *layer = item->layer;

    json_open_object(json, NULL);
    json_put_text(json, "name", layer->name);
    write_shape(layer->shape, json);
    json_put_uint(json, "count", layer->count);
    json_put_uint(json, "per_token", layer->per_token);
    json_put_bool(json, "fused", layer_is_fused(layer));
    json_put_bool(json, "optional", layer->optional);
    json_put_bool(json, "counts", item->counts);
    json_put_bool(json, "hit", item->hit);
    json_open_array(json, "positions");
    for (uint32_t cores = LATTICE_STOCK_CORES; cores <= LATTICE_DUAL_CORES; cores *= 2) {
        json_open_object(json, NULL);
        write_position(layer->shape, cores, json);
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "chips");
    for (size_t i = 0; i < result->table->chips.count; i++)
        write_forecast(&result->table->chips.items[i], layer->shape, json);
    json_close(json);
    json_open_array(json, "fixes");
    if (item->advice.padding.size)
        write_padding(result, item, json);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        if (item->advice.splits[axis].shape.parts)
            write_split(&item->advice.splits[axis], json);
    json_close(json);
    json_close(json);
}

static void write_chip(const CheckResult *result, const ChipEvidence *chip, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "chip", chip->name);
    json_put_uint(json, "ane_cores", chip->cores);
    json_put_text(json, "class", verdict_class_name(chip->notch_class));
    json_put_text(json, "source", chip->source);
    json_put_bool(json, "disputed", chip->disputed);
    json_put_text(json, "since", chip->since);
    json_put_text(json, "remarks", chip->remarks);
    json_put_bool(json, "hit", result_hits(result, chip));
    json_put_fixed(json, "lost_us_per_token", result_lost_ns(result, chip) / NS_PER_US, 1);
    json_close(json);
}

static void write_measured_arm(const MeasuredArm *arm, bool is_fix, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "fix", is_fix ? kind_info(arm->conv.shape.kind)->fix_name : NULL);
    write_shape(arm->conv.shape, json);
    json_put_uint(json, "parts", arm->conv.shape.parts);
    json_put_fixed(json, "median_us", arm->median_ns / NS_PER_US, 1);
    json_fields_estimate(json, "speedup", arm->speedup, 4);
    json_fields_error(json, "error", &arm->error);
    json_close(json);
}

static void write_measured(const MeasuredFixes *timed, JsonWriter *json)
{
    json_open_object(json, "measured");
    private_run_write_mac(&timed->mac, json);
    json_open_array(json, "shapes");
    for (size_t i = 0; i < timed->scans.count; i++) {
        const MeasuredShape *scan = &timed->scans.items[i];
        json_open_object(json, NULL);
        write_shape(scan->layer->shape, json);
        json_open_array(json, "arms");
        for (size_t arm = 0; arm < scan->arm_count; arm++)
            write_measured_arm(&scan->arms[arm], arm > 0, json);
        json_close(json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_notes(const Network *network, JsonWriter *json)
{
    json_open_array(json, "notes");
    for (size_t i = 0; i < network->notes.count; i++) {
        json_open_object(json, NULL);
        json_put_text(json, "kind", note_kinds[network->notes.items[i].kind]);
        json_put_text(json, "text", network->notes.items[i].text);
        json_close(json);
    }
    json_close(json);
}

void check_render_json(const CheckResult *result, const MeasuredFixes *timed, Buf *out)
{
    JsonWriter json = json_writer(out, 4);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", CHECK_SCHEMA);
    json_put_bool(&json, "simulated", result->table->simulated || (timed && timed->mac.simulated));
    json_put_text(&json, "model_type", text_or(result->network->model_type, NULL));
    json_put_bool(&json, "fused", result->fused);
    json_put_bool(&json, "hit", result->hit);
    write_notes(result->network, &json);
    json_open_array(&json, "chips");
    for (size_t i = 0; i < result->table->chips.count; i++)
        write_chip(result, &result->table->chips.items[i], &json);
    json_close(&json);
    json_open_array(&json, "layers");
    for (size_t i = 0; i < result->layers.count; i++)
        write_layer(result, &result->layers.items[i], &json);
    json_close(&json);
    if (timed)
        write_measured(timed, &json);
    json_close(&json);
}
