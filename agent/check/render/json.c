#include "agent/check/render/render.h"

#include <math.h>

#include "agent/report/json_fields.h"
#include "common/base/text.h"

#define CHECK_SCHEMA "anefleet.check/1"
#define FLUSH_BYTES MIB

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

static void write_sides(Weight weight, JsonWriter *json)
{
    write_shape(weight_shape(weight), json);
}

static void write_position(Weight weight, uint32_t cores, JsonWriter *json)
{
    json_put_uint(json, "cores", cores);
    json_put_number(json, "mib_per_core", weight_mib_per_core(weight, cores));
    json_put_number(json, "offset_lines", weight_offset_lines(weight, cores));
    json_put_number(json, "depth", forecast_depth(weight, cores));
}

static void write_basis(const Measurement *basis, JsonWriter *json)
{
    if (!basis) {
        json_put_null(json, "basis");
        return;
    }
    json_open_object(json, "basis");
    write_shape(basis->shape, json);
    json_put_text(json, "kind", kind_name(basis->shape.kind));
    json_put_number(json, "ratio", basis->ratio);
    json_put_text(json, "source", basis->source);
    json_put_text(json, "os_version", text_or(basis->os.version, NULL));
    json_put_text(json, "os_build", text_or(basis->os.build, NULL));
    json_close(json);
}

static void write_forecast(const ChipEvidence *chip, Weight weight, Forecast forecast,
                           JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "chip", chip->name);
    json_put_text(json, "outcome", outcome_name(forecast.outcome));
    write_position(weight, forecast.cores, json);
    json_put_fixed(json, "lost_us", forecast.lost_ns / NS_PER_US, 1);
    write_basis(forecast.basis, json);
    json_close(json);
}

static void write_padding(const CheckResult *result, const LayerResult *item, JsonWriter *json)
{
    const Padding *padding = &item->padding;
    const Source *source = &result->network->sources.items[item->layer->source];

    json_open_object(json, NULL);
    json_put_text(json, "fix", kind_info(KIND_FP16)->fix_name);
    json_put_text(json, "dimension", padding->dimension.name);
    json_put_uint(json, "from", padding->dimension.size);
    json_put_uint(json, "to", padding->size);
    json_open_array(json, "layers");
    for (size_t i = 0; i < source->layer_count; i++) {
        const Layer *layer = &result->network->layers.items[source->first_layer + i];
        if (!padding_touches(padding, layer))
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "name", layer->name);
        write_sides(padding_apply(padding, layer), json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_split(Weight whole, const Conv *split, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "fix", kind_info(split->shape.kind)->fix_name);
    json_open_array(json, "parts");
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        json_open_object(json, NULL);
        write_sides(advice_part(whole, split, i), json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_storage(const Layer *layer, JsonWriter *json)
{
    const Weight *weight = &layer->weight;
    const Stored *stored = &layer->stored;

    json_put_uint(json, "kernel", weight->kernel);
    json_put_uint(json, "groups", weight->groups);
    json_put_number(json, "bits", weight->bits);
    json_put_text(json, "storage", weight_storage_name(weight->storage));
    if (stored->function) {
        json_put_uint(json, "stage", stored->stage);
        json_put_text(json, "function", stored->function);
        json_put_text(json, "operation", stored->operation);
        json_put_text(json, "producer", stored->producer);
        json_put_number(json, "width", weight->width ? (double)weight->width : NAN);
    }
    if (stored->type) {
        json_put_text(json, "stored_type", stored->type);
        json_put_uint(json, "stored_bytes", stored->bytes);
        json_open_array(json, "dims");
        for (uint32_t i = 0; i < stored->rank; i++)
            json_put_uint(json, NULL, stored->sizes[i]);
        json_close(json);
    }
}

static void write_layer(const CheckResult *result, const LayerResult *item, JsonWriter *json)
{
    const Layer *layer = item->layer;
    const Group *group = item->group;

    json_open_object(json, NULL);
    json_put_text(json, "name", layer->name);
    if (result->network->sources.count > 1)
        json_put_text(json, "file", result->network->sources.items[layer->source].path);
    write_sides(layer->weight, json);
    write_storage(layer, json);
    json_put_bool(json, "in_doubt", layer->in_doubt);
    json_put_uint(json, "count", layer->count);
    json_put_uint(json, "per_token", layer->per_token);
    json_put_bool(json, "fused", layer_is_fused(layer));
    json_put_bool(json, "optional", layer->optional);
    json_put_bool(json, "counts", group->counts);
    json_put_bool(json, "hit", group->hit);
    json_open_array(json, "positions");
    for (uint32_t cores = LATTICE_STOCK_CORES; cores <= LATTICE_DUAL_CORES; cores *= 2) {
        json_open_object(json, NULL);
        write_position(layer->weight, cores, json);
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "chips");
    for (size_t i = 0; i < result->table->chips.count; i++)
        write_forecast(&result->table->chips.items[i], layer->weight, group->forecasts[i], json);
    json_close(json);
    json_open_array(json, "fixes");
    if (item->padding.size)
        write_padding(result, item, json);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        if (group->splits[axis].shape.parts)
            write_split(layer->weight, &group->splits[axis], json);
    json_close(json);
    json_close(json);
}

static void write_chip(const ChipResult *item, JsonWriter *json)
{
    const ChipEvidence *chip = item->chip;

    json_open_object(json, NULL);
    json_put_text(json, "chip", chip->name);
    json_put_uint(json, "ane_cores", chip->cores);
    json_put_text(json, "class", verdict_class_name(chip->notch_class));
    json_put_text(json, "source", chip->source);
    json_put_bool(json, "disputed", chip->disputed);
    json_put_text(json, "since", chip->since);
    json_put_text(json, "remarks", chip->remarks);
    json_put_bool(json, "hit", item->hits > 0);
    json_put_fixed(json, "lost_us_per_token", item->lost_ns / NS_PER_US, 1);
    json_close(json);
}

static void write_measured_arm(const MeasuredArm *arm, bool is_fix, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(
        json, "fix",
        is_fix ? kind_info(conv_is_split(&arm->conv) ? arm->conv.shape.kind : KIND_FP16)->fix_name
               : NULL);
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
        write_sides(scan->weight, json);
        json_put_number(json, "bits", scan->weight.bits);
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

static void write_heading(const CheckResult *result, JsonWriter *json)
{
    json_put_text(json, "schema", CHECK_SCHEMA);
    json_put_bool(json, "simulated", result->table->simulated);
    json_put_text(json, "model_type", text_or(result->network->model_type, NULL));
    json_put_bool(json, "fused", result->fused);
    json_put_bool(json, "hit", result->hit);
    json_put_bool(json, "complete", !result->network->incomplete);
    write_notes(result->network, json);
    json_open_array(json, "chips");
    for (size_t i = 0; i < result->chips.count; i++)
        write_chip(&result->chips.items[i], json);
    json_close(json);
}

/* Each layer takes some KiB, so a large model's go out as they are written. */
bool check_print_json(const CheckResult *result, const MeasuredFixes *timed, Error *err)
{
    Buf out = buf_new(CHECK_MAX_OUTPUT);
    JsonWriter json = json_writer(&out, 4);
    bool ok = true;

    json_open_object(&json, NULL);
    write_heading(result, &json);
    json_open_array(&json, "layers");
    for (size_t i = 0; ok && i < result->layers.count; i++) {
        write_layer(result, &result->layers.items[i], &json);
        if (out.size >= FLUSH_BYTES) {
            ok = file_print(stdout, &out, err);
            buf_truncate(&out, 0);
        }
    }
    json_close(&json);
    if (timed)
        write_measured(timed, &json);
    json_close(&json);
    ok = ok && file_print(stdout, &out, err);
    buf_free(&out);
    return ok;
}
