#include <criterion/criterion.h>

#include "agent/check/advice.h"
#include "common/base/buf.h"
#include "common/base/rng.h"

/* The rule once more, in whole numbers and without common/hardware/lattice.h. */
static bool in_a_window(uint64_t cout, uint64_t cin)
{
    for (uint64_t cores = 16; cores <= 32; cores += 16) {
        const uint64_t bytes = 2 * cout * cin, period = cores * MIB, reach = cores * 16 * KIB;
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

static void expect_sound_split(const Conv *split, Shape whole)
{
    uint64_t weights = 0;

    cr_assert_geq(split->shape.parts, 2, "%ux%u", whole.cout, whole.cin);
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Shape part = advice_part_shape(split, i);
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
            {.shape = {width, hidden}, .paddable[AXIS_COUT] = dimension},
            {.shape = {2 * width, hidden}, .paddable[AXIS_COUT] = dimension},
            {.shape = {hidden, width}, .paddable[AXIS_CIN] = dimension},
        };
        const Network network = {.layers = {layers, 3, 3}};
        const Layer *layer = &layers[rng_below(&rng, 3)];
        if (!in_a_window(layer->shape.cout, layer->shape.cin))
            continue;
        hits++;

        const Advice advice = advice_for(&network, layer);
        const uint32_t padded = advice.padding.size;
        cr_assert(padded > width && !block_in_a_window(padded, hidden), "%ux%u", width, hidden);
        for (uint32_t less = padded - ADVICE_PADDING_STEP; less > width;
             less -= ADVICE_PADDING_STEP)
            if (!block_in_a_window(less, hidden))
                cr_assert_fail("%ux%u: %u would do, not %u", width, hidden, less, padded);

        cr_assert(advice.splits[AXIS_CIN].shape.parts || advice.splits[AXIS_COUT].shape.parts);
        for (size_t axis = 0; axis < AXIS_COUNT; axis++)
            if (advice.splits[axis].shape.parts)
                expect_sound_split(&advice.splits[axis], layer->shape);
    }
}

Test(advice, does_not_halve_two_mib_nor_pad_what_is_fixed)
{
    const Layer layer = {.shape = {4096, 4096}};
    const Advice advice = advice_for(&(Network){0}, &layer);

    cr_expect_eq(advice.padding.size, 0);
    cr_expect_eq(advice.splits[AXIS_CIN].shape.parts, 3);
    cr_expect_eq(advice.splits[AXIS_COUT].shape.parts, 3);
}
