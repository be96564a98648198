#include "agent/check/result.h"

static LayerResult result_layer(const CheckResult *result, const Layer *layer)
{
    LayerResult item = {.layer = layer, .counts = layer_counts(layer, result->fused)};
    bool unknown = false;

    for (size_t i = 0; i < result->table->chips.count; i++) {
        const Outcome outcome =
            forecast_shape(&result->table->chips.items[i], layer->shape).outcome;
        item.notable |= outcome != OUTCOME_CLEAR;
        item.hit |= outcome_is_hit(outcome);
        unknown |= outcome == OUTCOME_UNKNOWN;
    }
    item.has_advice = item.counts && (item.hit || unknown);
    if (item.has_advice)
        item.advice = advice_for(result->network, layer);
    return item;
}

bool result_make(CheckResult *result, const Network *network, const FleetTable *table, bool fused,
                 Error *err)
{
    *result = (CheckResult){.network = network, .table = table, .fused = fused};
    for (size_t i = 0; i < network->layers.count; i++) {
        const LayerResult item = result_layer(result, &network->layers.items[i]);
        if (!vec_append(&result->layers, item))
            return error_no_memory(err);
        result->hit |= item.counts && item.hit;
    }
    return true;
}

void result_free(CheckResult *result)
{
    vec_free(&result->layers);
}

bool result_hits(const CheckResult *result, const ChipEvidence *chip)
{
    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        if (item->counts && outcome_is_hit(forecast_shape(chip, item->layer->shape).outcome))
            return true;
    }
    return false;
}

double result_lost_ns(const CheckResult *result, const ChipEvidence *chip)
{
    double lost_ns = 0;

    for (size_t i = 0; i < result->layers.count; i++) {
        const Layer *layer = result->layers.items[i].layer;
        if (layer->per_token > 0 && layer_runs(layer, result->fused))
            lost_ns += layer->per_token * forecast_shape(chip, layer->shape).lost_ns;
    }
    return lost_ns;
}
