#include "agent/check/caveats.h"

static bool is_int8(Weight weight)
{
    return weight_kind(weight) == KIND_INT8;
}

static bool is_other_width(Weight weight)
{
    return weight_kind(weight) != KIND_FP16 && !is_int8(weight);
}

static bool is_fp32(Weight weight)
{
    return weight.storage == STORAGE_FLOAT && weight.bits > WEIGHT_USUAL_BITS;
}

/* docs/check.md gives the sources. */
static const struct {
    bool (*applies)(Weight weight);
    const char *text;
} caveats[] = {
    {is_int8, "int8 is judged by its stored bytes, as the one public measurement found on an M4 "
              "Pro. Measurements of int8 on a chip come first."},
    {is_other_width, "Weights in neither FP16 nor int8 are predicted from their stored bytes, "
                     "unless that kind was measured on the chip."},
    {is_fp32, "Some weights are in FP32. Core ML runs no FP32 operation on the Neural Engine."},
    {weight_is_spatial, "The notch is unmeasured for groups and for kernels over 1x1. Such layers "
                        "are predicted from their bytes."},
    {weight_is_wide, "Above width 64 there is one result: no notch at 1024, on an M4. So a wider "
                     "layer near the notch is unknown, and no hit."},
};

static bool any_layer(const Network *network, bool (*applies)(Weight weight))
{
    for (size_t i = 0; i < network->layers.count; i++)
        if (!network->layers.items[i].in_doubt && applies(network->layers.items[i].weight))
            return true;
    return false;
}

static bool note_flexible(Network *network, Error *err)
{
    for (size_t i = 0; i < network->layers.count; i++) {
        const Layer *layer = &network->layers.items[i];
        if (layer->stored.function && layer->weight.width == 0 && !weight_is_clear(layer->weight))
            return network_note(network, NOTE_ASSUMED, err,
                                "A flexible input is taken as narrow. Above width 64 there is one "
                                "result: no notch at 1024, on an M4.");
    }
    return true;
}

/* These are gaps in the table, so the model was understood no less. */
static bool add_gaps(Network *network, const FleetTable *table, Error *err)
{
    const bool incomplete = network->incomplete;

    const bool ok =
        (!table->chips_left_out ||
         network_note(network, NOTE_NOT_CHECKED, err,
                      "The table has too many chips to list, and %zu of them are left out. Name "
                      "any of those with --chip.",
                      table->chips_left_out)) &&
        (!table->bad_rows ||
         network_note(network, NOTE_NOT_CHECKED, err,
                      "Passed over %zu of the table's rows. In the first, %.200s.", table->bad_rows,
                      table->first_bad_row.message));
    network->incomplete = incomplete;
    return ok;
}

bool caveats_add(Network *network, const FleetTable *table, Error *err)
{
    if (network->incomplete && network_has(network, SOURCE_CONFIG) &&
        !network_note(network, NOTE_REMARK, err,
                      "A config gives only part of this answer. For all of it, check the "
                      "checkpoint's .safetensors or the converted Core ML model."))
        return false;
    for (size_t i = 0; i < COUNT_OF(caveats); i++)
        if (any_layer(network, caveats[i].applies) &&
            !network_note(network, NOTE_REMARK, err, "%s", caveats[i].text))
            return false;
    return note_flexible(network, err) && add_gaps(network, table, err);
}
