#include "agent/fix/slice/literal.h"

#include <string.h>

#define IN_NUMBER "0123456789+-.abcdefABCDEFxXpPinIN"
#define BETWEEN "[], \t\r\n"

/* Empty at the end, and at anything that is no number. */
static Span take_element(Span *rest)
{
    while (rest->size > 0 && strchr(BETWEEN, *rest->start))
        *rest = (Span){rest->start + 1, rest->size - 1};

    const Span element = {rest->start, MIN_OF(strspn(rest->start, IN_NUMBER), rest->size)};
    *rest = (Span){rest->start + element.size, rest->size - element.size};
    return element;
}

static bool check_count(const Operand *value, uint64_t count, Error *err)
{
    return count == mil_type_count(&value->type) ||
           error_set(err, MIL_BAD_MODEL, "the values of \"%.*s\" do not fit its type",
                     (int)MIN_OF(value->text.size, 60), value->text.start);
}

/* How many lists start at that element, or end before it. */
static size_t lists_at(const MilType *type, uint64_t index)
{
    size_t lists = 0;

    while (lists < type->rank &&
           index % mil_type_product(type, type->rank - 1 - (uint32_t)lists, type->rank) == 0)
        lists++;
    return lists;
}

bool literal_add_slice(const Operand *value, Slice slice, Buf *out, Error *err)
{
    const MilType type = slice_type(value->type, slice);
    const Runs runs = bits_runs(&value->type, slice, 1);
    Span rest = value->literal;
    uint64_t index = 0, kept = 0;

    for (Span element; (element = take_element(&rest)).size > 0; index++) {
        if (index % runs.stride < runs.first || index % runs.stride >= runs.first + runs.length)
            continue;
        buf_add_text(out, kept > 0 ? ", " : "");
        buf_add_repeated(out, '[', lists_at(&type, kept));
        buf_add(out, element.start, element.size);
        buf_add_repeated(out, ']', lists_at(&type, ++kept));
    }
    return check_count(value, rest.size == 0 ? index : 0, err);
}

static bool read_bytes(const Operand *value, Buf *bytes, Error *err)
{
    Span rest = value->literal;

    for (Span element; (element = take_element(&rest)).size > 0;) {
        char *end;
        const unsigned long byte = strtoul(element.start, &end, 10);
        if (byte > UINT8_MAX || end != element.start + element.size)
            return check_count(value, 0, err);
        buf_add_char(bytes, (char)byte);
    }
    return buf_check(bytes, err) && check_count(value, rest.size == 0 ? bytes->size : 0, err);
}

bool literal_add_packed(const Operand *value, Runs runs, Buf *out, Error *err)
{
    Buf whole = buf_new(value->literal.size), part = buf_new(value->literal.size);
    BitCarry carry = {0};

    bool ok = read_bytes(value, &whole, err);
    for (uint64_t i = 0; ok && i < runs.count; i++)
        bits_add(&carry, (const uint8_t *)whole.data, runs.first + i * runs.stride, runs.length,
                 &part);
    bits_finish(&carry, &part);
    for (size_t i = 0; i < part.size; i++)
        buf_printf(out, "%s%d", i > 0 ? ", " : "[", (uint8_t)part.data[i]);
    buf_add_char(out, ']');
    ok = ok && buf_check(&part, err);
    buf_free(&whole);
    buf_free(&part);
    return ok;
}
