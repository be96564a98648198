#include <criterion/criterion.h>

#include "agent/fix/plan.h"
#include "agent/fix/slice/bits.h"
#include "common/base/rng.h"

/* The rule once more, in whole bits. */
static bool keeps_margin(uint64_t rows, uint64_t cin, uint64_t bits)
{
    for (uint64_t cores = 16; cores <= 32; cores += 16) {
        const uint64_t share = (rows + cores - 1) / cores * cin * bits;
        const uint64_t period = 8 * MIB, margin = KIB * 32 * 8;
        if ((share >= period && share % period < margin) || period - share % period < margin)
            return false;
    }
    return rows > 0 && rows <= CONV_MAX_CHANNELS;
}

static bool two_parts_will_do(uint32_t cout, uint32_t cin, uint32_t bits, uint32_t step)
{
    for (uint32_t rows = step; rows < cout; rows += step)
        if (keeps_margin(rows, cin, bits) && keeps_margin(cout - rows, cin, bits))
            return true;
    return false;
}

Test(plan, has_the_fewest_parts_that_keep_32_kib_from_every_notch)
{
    static const uint32_t widths[] = {4, 6, 8, 16};
    Rng rng = {15};

    for (int hits = 0; hits < 2000;) {
        const uint32_t step = 32u << rng_below(&rng, 4), bits = widths[rng_below(&rng, 4)];
        const uint32_t cout = 1024 * (1 + rng_below(&rng, 256)),
                       cin = 512 * (1 + rng_below(&rng, 32));
        const Weight weight = weight_with_bits(weight_of(cout, cin), bits);
        if (weight_is_clear(weight))
            continue;
        hits++;

        const Plan plan = plan_rows(weight, step);
        uint32_t rows = 0;
        for (uint32_t i = 0; i < plan.parts; i++) {
            cr_assert(keeps_margin(plan.rows[i], cin, bits) && plan.rows[i] % step == 0);
            rows += plan.rows[i];
        }
        cr_assert_eq(rows, cout, "%ux%u at %u bits", cout, cin, bits);
        cr_assert_eq(plan.parts == 2, two_parts_will_do(cout, cin, bits, step));
        cr_assert_leq(plan.parts, cout / CONV_MAX_CHANNELS + 2);
    }
}

Test(plan, cuts_two_mib_a_little_off_the_middle)
{
    const Plan plan = plan_rows(weight_of(8192, 2048), 32);

    cr_expect(plan.parts == 2 && plan.rows[0] == 4224 && plan.rows[1] == 3968);
}

Test(plan, has_no_parts_if_every_row_is_a_whole_mib)
{
    cr_expect_eq(plan_rows(weight_of(4096, 1 << 19), 32).parts, 0);
}

static bool bit_at(const void *bytes, uint64_t index)
{
    return ((const uint8_t *)bytes)[index / 8] >> index % 8 & 1;
}

Test(bits, runs_that_start_and_end_inside_bytes_follow_each_other)
{
    Rng rng = {3};
    uint8_t bytes[16];

    for (int round = 0; round < 500; round++) {
        const Runs runs = {1 + rng_below(&rng, 3), rng_below(&rng, 12), rng_below(&rng, 30), 37};
        Buf out = buf_new(KIB);
        BitCarry carry = {0};
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rng_below(&rng, 256);
        for (uint64_t i = 0; i < runs.count; i++)
            bits_add(&carry, bytes, runs.first + i * runs.stride, runs.length, &out);
        bits_finish(&carry, &out);

        const uint64_t total = runs.count * runs.length;
        cr_assert_eq(out.size, (total + 7) / 8);
        for (uint64_t i = 0; i < 8 * out.size; i++)
            if (bit_at(out.data, i) !=
                (i < total &&
                 bit_at(bytes, runs.first + i / runs.length * runs.stride + i % runs.length)))
                cr_assert_fail("round %d", round);
        buf_free(&out);
    }
}
