#include "agent/check/result.h"

#include <math.h>

#include "common/base/interner.h"

static bool judge_group(const FleetTable *table, Group *group, Error *err)
{
    bool unknown = false;

    group->forecasts = error_calloc(table->chips.count + 1, sizeof *group->forecasts, err);
    if (!group->forecasts)
        return false;
    for (size_t i = 0; i < table->chips.count; i++) {
        group->forecasts[i] =
            forecast_weight(&table->chips.items[i], group->weight, group->in_doubt);

        const Outcome outcome = group->forecasts[i].outcome;
        group->notable |= outcome != OUTCOME_CLEAR;
        group->hit |= outcome_is_hit(outcome);
        unknown |= outcome == OUTCOME_UNKNOWN;
    }
    group->at_risk = group->counts && (group->hit || unknown);
    group->has_advice = group->at_risk && !group->in_doubt;
    if (group->has_advice) {
        group->splits[AXIS_CIN] = advice_split(group->weight, KIND_SPLIT_CIN);
        group->splits[AXIS_COUT] = advice_split(group->weight, KIND_SPLIT_COUT);
    }
    return true;
}

static Group *find_group(CheckResult *result, Interner *keys, const Layer *layer, Error *err)
{
    struct {
        Weight weight;
        uint32_t counts, in_doubt;
    } key = {layer->weight, layer_counts(layer, result->fused), layer->in_doubt};

    if (!weight_is_wide(key.weight))
        key.weight.width = 0;

    const uint32_t number = interner_add(keys, &key, sizeof key);
    if (number < result->groups.count)
        return &result->groups.items[number];
    if (number == INTERNER_NONE) {
        (void)error_no_memory(err);
        return NULL;
    }
    if (number == RESULT_MAX_GROUPS) {
        error_format(err, "too_large",
                     "there are over %d different shapes: check fewer models at once",
                     RESULT_MAX_GROUPS);
        return NULL;
    }

    Group *group = &result->groups.items[result->groups.count++];
    *group = (Group){.weight = key.weight, .counts = key.counts, .in_doubt = key.in_doubt};
    return judge_group(result->table, group, err) ? group : NULL;
}

static bool add_layer(CheckResult *result, Interner *keys, const Layer *layer, Error *err)
{
    Group *group = find_group(result, keys, layer, err);

    if (!group)
        return false;

    LayerResult *item = &result->layers.items[result->layers.count++];
    *item = (LayerResult){.layer = layer, .group = group};
    if (group->has_advice)
        item->padding = advice_padding(result->network, layer, result->fused);
    *(group->last ? &group->last->next : &group->first) = item;
    group->last = item;
    group->matrices += layer->count;
    if (layer_runs(layer, result->fused))
        group->per_token += layer->per_token;
    result->matrices += group->counts ? layer->count : 0;
    result->hits += group->counts && group->hit ? layer->count : 0;
    result->hit_if_fused |= group->hit && layer_is_fused(layer);
    result->at_risk += group->at_risk ? layer->count : 0;
    return true;
}

static ChipResult sum_up_chip(const CheckResult *result, size_t index)
{
    ChipResult sum = {.chip = &result->table->chips.items[index]};

    for (size_t i = 0; i < result->groups.count; i++) {
        const Group *group = &result->groups.items[i];
        const Forecast *forecast = &group->forecasts[index];
        const uint64_t matrices = group->counts ? group->matrices : 0;
        sum.hits += outcome_is_hit(forecast->outcome) ? matrices : 0;
        sum.measured_hits += forecast->outcome == OUTCOME_MEASURED_HIT ? matrices : 0;
        sum.unknowns += forecast->outcome == OUTCOME_UNKNOWN ? matrices : 0;
        if (group->per_token > 0)
            sum.lost_ns += (double)group->per_token * forecast->lost_ns;
    }
    if (result->network->uncounted && sum.hits + sum.unknowns > 0)
        sum.lost_ns = NAN;
    return sum;
}

bool result_make(CheckResult *result, const Network *network, const FleetTable *table, bool fused,
                 Error *err)
{
    const size_t count = network->layers.count;
    Interner keys = {0};

    /* Layers and groups point to each other, so neither may move. */
    *result = (CheckResult){
        .network = network,
        .table = table,
        .fused = fused,
        .layers.items = error_calloc(count + 1, sizeof(LayerResult), err),
        .groups.items = error_calloc(MIN_OF(count, RESULT_MAX_GROUPS) + 1, sizeof(Group), err),
    };

    bool ok = result->layers.items && result->groups.items;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_layer(result, &keys, &network->layers.items[i], err);
    for (size_t i = 0; ok && i < table->chips.count; i++)
        ok = vec_append(&result->chips, sum_up_chip(result, i)) || error_no_memory(err);
    result->hit = result->hits > 0;
    interner_free(&keys);
    return ok;
}

void result_free(CheckResult *result)
{
    for (size_t i = 0; i < result->groups.count; i++)
        free(result->groups.items[i].forecasts);
    vec_free(&result->layers);
    vec_free(&result->groups);
    vec_free(&result->chips);
}
