#include "agent/fix/slice/bits.h"

Runs bits_runs(const MilType *type, Slice slice, uint32_t element_bits)
{
    const uint64_t unit = mil_type_product(type, slice.axis + 1, type->rank) * element_bits;

    return (Runs){.count = mil_type_product(type, 0, slice.axis),
                  .first = slice.from * unit,
                  .length = (slice.to - slice.from) * unit,
                  .stride = type->sizes[slice.axis] * unit};
}

void bits_add(BitCarry *carry, const uint8_t *bytes, uint64_t first, uint64_t length, Buf *out)
{
    uint8_t *next = buf_extend(out, (carry->count + length) / 8);

    for (uint64_t at = first, end = first + length; next && at < end;) {
        const uint32_t taken = (uint32_t)MIN_OF(8 - at % 8, end - at);
        carry->value |= ((uint32_t)bytes[at / 8] >> at % 8 & ((1u << taken) - 1)) << carry->count;
        carry->count += taken;
        at += taken;
        if (carry->count >= 8) {
            *next++ = (uint8_t)carry->value;
            carry->value >>= 8;
            carry->count -= 8;
        }
    }
}

void bits_finish(BitCarry *carry, Buf *out)
{
    if (carry->count > 0)
        buf_add_char(out, (char)carry->value);
    *carry = (BitCarry){0};
}
