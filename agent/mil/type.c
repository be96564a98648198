#include "agent/mil/type.h"

#include <inttypes.h>
#include <string.h>

#define MAX_COUNT (UINT64_C(1) << 48)

static const MilElementInfo elements[MIL_ELEMENT_COUNT] = {
    [1] = {"bool", 8, false},     [2] = {"string", 0, false},   [10] = {"fp16", 16, true},
    [11] = {"fp32", 32, true},    [12] = {"fp64", 64, true},    [13] = {"bf16", 16, true},
    [21] = {"int8", 8, false},    [22] = {"int16", 16, false},  [23] = {"int32", 32, false},
    [24] = {"int64", 64, false},  [25] = {"int4", 4, false},    [31] = {"uint8", 8, false},
    [32] = {"uint16", 16, false}, [33] = {"uint32", 32, false}, [34] = {"uint64", 64, false},
    [35] = {"uint4", 4, false},   [36] = {"uint2", 2, false},   [37] = {"uint1", 1, false},
    [38] = {"uint6", 6, false},   [39] = {"uint3", 3, false},   [40] = {"fp8e4m3fn", 8, true},
    [41] = {"fp8e5m2", 8, true},
};

const MilElementInfo *mil_element(MilElement element)
{
    return &elements[element];
}

MilElement mil_element_numbered(uint64_t number)
{
    return number < MIL_ELEMENT_COUNT && elements[number].name ? (MilElement)number : MIL_OTHER;
}

MilElement mil_element_named(const char *name, size_t length)
{
    for (MilElement element = 0; element < MIL_ELEMENT_COUNT; element++) {
        const char *known = elements[element].name;
        if (known && strlen(known) == length && memcmp(known, name, length) == 0)
            return element;
    }
    return MIL_OTHER;
}

uint64_t mil_type_product(const MilType *type, uint32_t first, uint32_t end)
{
    uint64_t product = 1;

    for (uint32_t i = first; i < end; i++) {
        const uint32_t size = type->sizes[i];
        if (size == 0 || size == MIL_UNKNOWN_SIZE || product > MAX_COUNT / size)
            return 0;
        product *= size;
    }
    return product;
}

uint64_t mil_type_count(const MilType *type)
{
    return mil_type_product(type, 0, type->rank);
}

uint64_t mil_type_bytes(const MilType *type)
{
    return (mil_type_count(type) * elements[type->element].bits + 7) / 8;
}

Label mil_scalar_name(MilElement element, MilSpelling spelling)
{
    return spelling == SPELLING_PLAIN ? label_format("%s", elements[element].name)
                                      : label_format("tensor<%s, []>", elements[element].name);
}

void mil_add_blob_text(const char *path, uint64_t record, MilSpelling spelling, Buf *out)
{
    buf_printf(out, "BLOBFILE(path = %s(\"%s\"), offset = %s(%" PRIu64 "))",
               mil_scalar_name(MIL_STRING, spelling).text, path,
               mil_scalar_name(MIL_UINT64, spelling).text, record);
}

void mil_type_add_text(const MilType *type, MilSpelling spelling, Buf *out)
{
    if (type->rank == 0) {
        buf_add_text(out, mil_scalar_name(type->element, spelling).text);
        return;
    }
    buf_printf(out, "tensor<%s, [", elements[type->element].name);
    for (uint32_t i = 0; i < type->rank; i++) {
        buf_add_text(out, i > 0 ? ", " : "");
        if (type->sizes[i] == MIL_UNKNOWN_SIZE)
            buf_add_char(out, '?');
        else
            buf_printf(out, "%" PRIu32, type->sizes[i]);
    }
    buf_add_text(out, "]>");
}
