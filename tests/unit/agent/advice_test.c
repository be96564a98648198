#include <criterion/criterion.h>

#include "agent/check/advice.h"
#include "common/base/buf.h"
#include "common/base/rng.h"

/* The rule once more, in whole numbers and without common/hardware/lattice.h. */
static bool in_a_window(uint64_t cout, uint64_t cin)
{
    for (uint64_t cores = 16; cores <= 32; cores += 16) {
        const uint64_t bytes = 2 * ((cout + cores - 1) / cores) * cin, period = MIB,
                       reach = 16 * KIB;
        if ((bytes >= period && bytes % period < reach) || period - bytes % period < reach)
            return true;
    }
    return false;
}

static bool block_in_a_window(uint64_t width, uint64_t hidden)
{
    return in_a_window(width, hidden) || in_a_window(2 * width, hidden);
}

/* Mostly round, as real sizes are, since those are the ones that hit. */
static uint32_t draw_size(Rng *rng, uint32_t max)
{
    const uint32_t step = 1u << (rng_below(rng, 4) ? 8 + rng_below(rng, 4) : 0);
    return step * (1 + rng_below(rng, max / step));
}

static void expect_sound_split(const Conv *split, Weight whole)
{
    uint64_t weights = 0;

    cr_assert_geq(split->shape.parts, 2, "%ux%u", whole.cout, whole.cin);
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Weight part = advice_part(whole, split, i);
        if (in_a_window(part.cout, part.cin) || MAX_OF(part.cout, part.cin) > CONV_MAX_CHANNELS)
            cr_assert_fail("%ux%u in %u parts", whole.cout, whole.cin, split->shape.parts);
        weights += (uint64_t)part.cout * part.cin;
    }
    cr_assert_eq(weights, (uint64_t)whole.cout * whole.cin);
}

Test(advice, never_lands_on_another_notch)
{
    Rng rng = {5};

    for (int hits = 0; hits < 3000;) {
        const uint32_t hidden = draw_size(&rng, 16384), width = draw_size(&rng, 65536);
        const Dimension dimension = {"width", width, false};
        Layer layers[] = {
            {.weight = weight_of(width, hidden), .paddable[AXIS_COUT] = dimension},
            {.weight = weight_of(2 * width, hidden), .paddable[AXIS_COUT] = dimension},
            {.weight = weight_of(hidden, width), .paddable[AXIS_CIN] = dimension},
        };
        Source source = {.layer_count = 3};
        const Network network = {.layers = {layers, 3, 3}, .sources = {&source, 1, 1}};
        const Layer *layer = &layers[rng_below(&rng, 3)];
        if (!in_a_window(layer->weight.cout, layer->weight.cin))
            continue;
        hits++;

        /* The least that clears the block, unless the engine could not take that. */
        uint32_t least = width - width % ADVICE_PADDING_STEP + ADVICE_PADDING_STEP;
        while (block_in_a_window(least, hidden) || in_a_window(hidden, least))
            least += ADVICE_PADDING_STEP;
        cr_assert_eq(advice_padding(&network, layer, false).size,
                     2 * least <= CONV_MAX_CHANNELS ? least : 0, "%ux%u", width, hidden);

        const Conv by_cin = advice_split(layer->weight, KIND_SPLIT_CIN);
        const Conv by_cout = advice_split(layer->weight, KIND_SPLIT_COUT);
        cr_assert(by_cin.shape.parts || by_cout.shape.parts);
        if (by_cin.shape.parts)
            expect_sound_split(&by_cin, layer->weight);
        if (by_cout.shape.parts)
            expect_sound_split(&by_cout, layer->weight);
    }
}

Test(advice, does_not_halve_two_mib_nor_pad_what_is_fixed)
{
    Layer layer = {.weight = weight_of(4096, 4096)};
    Source source = {.layer_count = 1};
    const Network network = {.layers = {&layer, 1, 1}, .sources = {&source, 1, 1}};

    cr_expect_eq(advice_padding(&network, &layer, false).size, 0);
    cr_expect_eq(advice_split(layer.weight, KIND_SPLIT_CIN).shape.parts, 3);
    cr_expect_eq(advice_split(layer.weight, KIND_SPLIT_COUT).shape.parts, 3);
}
