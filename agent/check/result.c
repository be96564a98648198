#include "agent/check/result.h"

static LayerReview review_layer(const Review *review, const Layer *layer)
{
    LayerReview result = {.layer = layer, .counts = layer_counts(layer, review->fused)};
    bool unknown = false;

    for (size_t i = 0; i < review->table->chips.count; i++) {
        const Outcome outcome =
            forecast_shape(&review->table->chips.items[i], layer->shape).outcome;
        result.notable |= outcome != OUTCOME_CLEAR;
        result.hit |= outcome_is_hit(outcome);
        unknown |= outcome == OUTCOME_UNKNOWN;
    }
    result.has_advice = result.counts && (result.hit || unknown);
    if (result.has_advice)
        result.advice = advice_for(review->network, layer);
    return result;
}

bool review_make(Review *review, const Network *network, const ChipTable *table, bool fused,
                 Error *err)
{
    *review = (Review){.network = network, .table = table, .fused = fused};
    for (size_t i = 0; i < network->layers.count; i++) {
        LayerReview *layer = vec_push(&review->layers);
        if (!layer)
            return error_no_memory(err);
        *layer = review_layer(review, &network->layers.items[i]);
        review->hit |= layer->counts && layer->hit;
    }
    return true;
}

void review_free(Review *review)
{
    vec_free(&review->layers);
}

bool review_hits(const Review *review, const ChipEvidence *chip)
{
    for (size_t i = 0; i < review->layers.count; i++) {
        const LayerReview *item = &review->layers.items[i];
        if (item->counts && outcome_is_hit(forecast_shape(chip, item->layer->shape).outcome))
            return true;
    }
    return false;
}

double review_lost_ns(const Review *review, const ChipEvidence *chip)
{
    double lost_ns = 0;

    for (size_t i = 0; i < review->layers.count; i++) {
        const Layer *layer = review->layers.items[i].layer;
        if (layer->per_token > 0 && layer_runs(layer, review->fused))
            lost_ns += layer->per_token * forecast_shape(chip, layer->shape).lost_ns;
    }
    return lost_ns;
}
