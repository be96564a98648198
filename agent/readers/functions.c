#include "agent/readers/functions.h"

#include <string.h>

#include "agent/fix/plan.h"
#include "common/base/text.h"

enum { MAX_UNREAD_NAMED = 5 };

_Static_assert((int)LAYER_MAX_RANK == (int)MIL_MAX_RANK, "a layer keeps every size");

static Label short_name(Span name)
{
    return label_format("%.*s", (int)MIN_OF(name.size, sizeof(Label)), name.start);
}

static Layer layer_of(const MilFunction *function, const MilLayer *found, const TimedFunction *own)
{
    const Statement *maker = mil_maker(function, found->operand);
    const MilType *dense = &found->operand->type;
    char name[MIL_MAX_NAME_BYTES + 1];
    Layer layer = {
        .weight = found->weight,
        .stored = {own->name, found->operation, maker ? constant_form(maker)->operation : "const",
                   mil_element(found->payload.element)->name, found->payload.bytes, dense->rank,
                   .stage = own->stage, .splittable = plan_layer(function, found, 0).parts > 0},
        .count = 1,
    };

    memcpy(layer.stored.sizes, dense->sizes, sizeof dense->sizes);
    snprintf(name, sizeof name, "%.*s", SPAN_ARGUMENTS(found->name));
    text_copy(layer.name, sizeof layer.name, name);
    return layer;
}

/* `listed` has, for each result, one more than the place of the layer that has it as its weight. */
static bool add_layer(Collector *collector, const MilFunction *function, const MilLayer *found,
                      const TimedFunction *own, uint32_t *listed, Error *err)
{
    Network *network = collector->network;

    if (found->unread)
        return collector->unread++ >= MAX_UNREAD_NAMED ||
               network_note(network, NOTE_NOT_CHECKED, err, "The %s layer %s is not listed: %s.",
                            found->operation, short_name(found->name).text, found->unread);

    const uint32_t result = found->operand->result;
    if (result != MIL_NONE && listed[result]) {
        Layer *same = &network->layers.items[listed[result] - 1];
        if (weight_equal(same->weight, found->weight)) {
            same->count++;
            return true;
        }
    }

    const Layer layer = layer_of(function, found, own);
    if (result != MIL_NONE)
        listed[result] = (uint32_t)network->layers.count + 1;
    return network_add_layer(network, &layer, err);
}

static void set_timed(Network *network, const TimedFunction *function, bool timed)
{
    for (size_t i = function->first_layer; i < function->end_layer; i++)
        network->layers.items[i].per_token = timed ? network->layers.items[i].count : 0;
}

static void choose_timed(Collector *collector, TimedFunction own)
{
    Network *network = collector->network;
    const TimedFunction *best = &collector->timed;
    const bool is_rival = best->name && best->stage == own.stage;

    own.end_layer = network->layers.count;
    for (size_t i = own.first_layer; i < own.end_layer; i++) {
        const Layer *layer = &network->layers.items[i];
        own.width = MAX_OF(own.width, layer->weight.width);
        if (!weight_is_clear(layer->weight) && !weight_is_wide(layer->weight))
            own.bytes_at_risk += layer->count * weight_bytes(layer->weight);
    }
    network->has_functions |= best->name != NULL;
    collector->has_choice |= is_rival;
    if (is_rival && (own.bytes_at_risk < best->bytes_at_risk ||
                     (own.bytes_at_risk == best->bytes_at_risk && own.width >= best->width)))
        return;
    if (is_rival)
        set_timed(network, best, false);
    set_timed(network, &own, true);
    collector->timed = own;
}

static bool collect(const MilFunction *function, void *context, Error *err)
{
    Collector *collector = context;
    const TimedFunction own = {.name = span_keep(function->name, &collector->network->texts, err),
                               .first_layer = collector->network->layers.count,
                               .stage = collector->first_stage + function->program};
    uint32_t *listed = error_calloc(function->results.count + 1, sizeof *listed, err);
    MilLayer found[MIL_MAX_LAYERS_OF_STATEMENT];

    bool ok = own.name && listed;
    for (size_t i = 0; ok && i < function->statements.count; i++) {
        const uint32_t count = mil_layers(function, &function->statements.items[i], found);
        for (uint32_t k = 0; ok && k < count; k++)
            ok = add_layer(collector, function, &found[k], &own, listed, err);
    }
    if (ok)
        choose_timed(collector, own);
    free(listed);
    return ok;
}

MilVisitor collector_visitor(Collector *collector)
{
    return (MilVisitor){collect, collector};
}

bool collector_finish(const Collector *collector, Error *err)
{
    return (collector->unread <= MAX_UNREAD_NAMED ||
            network_note(collector->network, NOTE_NOT_CHECKED, err,
                         "%zu more weights are not listed.",
                         collector->unread - MAX_UNREAD_NAMED)) &&
           (!collector->has_choice || collector->timed.bytes_at_risk == 0 ||
            network_note(collector->network, NOTE_REMARK, err,
                         "Of several functions, the time lost is that of %.60s.",
                         collector->timed.name));
}
