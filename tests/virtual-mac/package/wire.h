/* Protobuf's wire format. A call that meets bad bytes refuses the package and does not return. */
#ifndef VIRTUAL_MAC_WIRE_H
#define VIRTUAL_MAC_WIRE_H

#include <setjmp.h>

#include "tests/virtual-mac/base/support.h"

enum { WIRE_REASON_SIZE = 512 };

typedef struct {
    jmp_buf refusal;
    char reason[WIRE_REASON_SIZE];
    cJSON *kept; /* an array that owns whatever must be freed however the reading ends */
} WireReader;

/* A message, a string or a packed list; or what is left of one. */
typedef struct {
    WireReader *reader;
    const uint8_t *at, *end;
} Wire;

__attribute__((noreturn))
PRINTF_LIKE(2) void wire_refuse(WireReader *reader, const char *format, ...);
#define WIRE_REQUIRE(reader, condition, ...)                                                       \
    ((condition) ? (void)0 : wire_refuse(reader, __VA_ARGS__))

/* These return their argument, or a copy, which then lasts as long as the reader. */
cJSON *wire_keep(WireReader *reader, cJSON *json);
const char *wire_keep_text(WireReader *reader, char *allocated);

/* Finds the next length-delimited field of that number, and moves `rest` past it. */
bool wire_next(Wire *rest, unsigned number, Wire *field);

bool wire_has(Wire message, unsigned number);
size_t wire_count(Wire message, unsigned number);

/* A length-delimited field that must occur once. `what` names it in a refusal. */
Wire wire_field(Wire message, unsigned number, const char *what);

/* A varint field, which is 0 if it is left out. */
uint64_t wire_number(Wire message, unsigned number);

/* Takes one number off a packed list. */
uint64_t wire_varint(Wire *rest);

const char *wire_as_text(Wire field);
const char *wire_text(Wire message, unsigned number, const char *what);

#endif
