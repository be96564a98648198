#include "agent/transformer/blocks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static void append(char name[NETWORK_NAME_CAPACITY], const char *text)
{
    const size_t length = strlen(name);

    text_copy(name + length, NETWORK_NAME_CAPACITY - length, text);
}

Blocks blocks_each(const Blocks *outer, Part part, const char *prefix, uint32_t count)
{
    Blocks blocks = *outer;

    append(blocks.prefix, prefix);
    blocks.part = part;
    blocks.count = count;
    blocks.per_token = outer->per_token ? count : 0;
    return blocks;
}

void blocks_add(const Blocks *blocks, const char *name, uint64_t cout, uint64_t cin, Layer layer)
{
    Config *config = blocks->config;

    append(layer.name, blocks->prefix);
    append(layer.name, name);
    if (blocks->count == 0 || config->failed)
        return;
    if (MIN_OF(cout, cin) < 1 || MAX_OF(cout, cin) > SHAPE_MAX_CHANNELS) {
        config_fail(config, "%s would be %" PRIu64 "x%" PRIu64 ", and a side must be from 1 to %d",
                    layer.name, cout, cin, SHAPE_MAX_CHANNELS);
        return;
    }
    layer.weight = weight_of((uint32_t)cout, (uint32_t)cin);
    layer.count = blocks->count;
    layer.per_token = blocks->per_token;
    layer.in_doubt |= blocks->in_doubt;
    if (!vec_append(&config->parts, blocks->part) || !vec_append(&config->network->layers, layer))
        config_fail_for_memory(config);
}

void variants_tally(Variants *variants, Config *config, Variant layer)
{
    for (Variant *known = variants->items; known < variants->items + variants->count; known++) {
        if (text_equal(known->kind, layer.kind) &&
            memcmp(known->sizes, layer.sizes, sizeof layer.sizes) == 0) {
            known->count++;
            return;
        }
    }
    layer.count = 1;
    if (variants->count < MAX_VARIANTS)
        variants->items[variants->count++] = layer;
    else
        config_fail(config, "its layers have over %d different sizes", MAX_VARIANTS);
}

Blocks variants_blocks(const Variants *variants, size_t index, const Blocks *stack)
{
    const Variant *variant = &variants->items[index];
    char prefix[NETWORK_NAME_CAPACITY] = "";
    size_t of_its_kind = 0;

    for (size_t i = 0; i < variants->count; i++)
        of_its_kind += text_equal(variants->items[i].kind, variant->kind);
    if (of_its_kind > 1)
        snprintf(prefix, sizeof prefix, "layer_%" PRIu32 ".", variant->first);
    append(prefix, variant->kind);
    return blocks_each(stack, stack->part, prefix, variant->count);
}
