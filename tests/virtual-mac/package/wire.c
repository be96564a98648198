#include "tests/virtual-mac/package/wire.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { VARINT = 0, FIXED_64 = 1, DELIMITED = 2, FIXED_32 = 5 } WireKind;
enum { KIND_BITS = 3, KIND_MASK = 7, DIGIT_BITS = 7, MORE = 0x80, VARINT_BITS = 64 };

void wire_refuse(WireReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->reason, sizeof reader->reason, format, arguments);
    va_end(arguments);
    longjmp(reader->refusal, 1);
}

cJSON *wire_keep(WireReader *reader, cJSON *json)
{
    cJSON_AddItemToArray(reader->kept, json);
    return json;
}

const char *wire_keep_text(WireReader *reader, char *allocated)
{
    const char *text = cJSON_GetStringValue(wire_keep(reader, cJSON_CreateString(allocated)));
    free(allocated);
    return text;
}

uint64_t wire_varint(Wire *rest)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < VARINT_BITS && rest->at < rest->end; shift += DIGIT_BITS) {
        uint8_t byte = *rest->at++;
        number |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            return number;
    }
    wire_refuse(rest->reader, "a varint does not end");
}

static Wire take_bytes(Wire *rest, uint64_t size)
{
    WIRE_REQUIRE(rest->reader, size <= (uint64_t)(rest->end - rest->at),
                 "a field runs past the end of its message");
    rest->at += size;
    return (Wire){rest->reader, rest->at - size, rest->at};
}

static Wire take_payload(Wire *rest, uint64_t kind)
{
    const uint8_t *start = rest->at;
    switch (kind) {
    case VARINT:
        wire_varint(rest);
        return (Wire){rest->reader, start, rest->at};
    case DELIMITED:
        return take_bytes(rest, wire_varint(rest));
    case FIXED_64:
        return take_bytes(rest, sizeof(uint64_t));
    case FIXED_32:
        return take_bytes(rest, sizeof(uint32_t));
    default:
        wire_refuse(rest->reader, "%u is not a wire type", (unsigned)kind);
    }
}

static bool find(Wire *rest, unsigned number, WireKind kind, Wire *field)
{
    while (rest->at < rest->end) {
        uint64_t tag = wire_varint(rest);
        WIRE_REQUIRE(rest->reader, tag >> KIND_BITS != 0, "a field has the number 0");
        *field = take_payload(rest, tag & KIND_MASK);
        if (tag >> KIND_BITS != number)
            continue;
        WIRE_REQUIRE(rest->reader, (tag & KIND_MASK) == kind, "field %u has the wrong wire type",
                     number);
        return true;
    }
    return false;
}

bool wire_next(Wire *rest, unsigned number, Wire *field)
{
    return find(rest, number, DELIMITED, field);
}

size_t wire_count(Wire message, unsigned number)
{
    size_t count = 0;
    for (Wire field; wire_next(&message, number, &field);)
        count++;
    return count;
}

bool wire_has(Wire message, unsigned number)
{
    return wire_count(message, number) > 0;
}

Wire wire_field(Wire message, unsigned number, const char *what)
{
    Wire field;
    WIRE_REQUIRE(message.reader, wire_next(&message, number, &field) && !wire_has(message, number),
                 "%s (field %u) must occur once", what, number);
    return field;
}

uint64_t wire_number(Wire message, unsigned number)
{
    uint64_t last = 0;
    for (Wire field; find(&message, number, VARINT, &field);)
        last = wire_varint(&field);
    return last;
}

const char *wire_as_text(Wire field)
{
    size_t length = (size_t)(field.end - field.at);
    WIRE_REQUIRE(field.reader, !memchr(field.at, '\0', length), "a string holds a NUL byte");
    return wire_keep_text(field.reader,
                          support_format("%.*s", (int)length, (const char *)field.at));
}

const char *wire_text(Wire message, unsigned number, const char *what)
{
    return wire_as_text(wire_field(message, number, what));
}
