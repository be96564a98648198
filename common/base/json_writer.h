/* Writing JSON into a Buf: the project's one JSON escaper.
 *
 *     JsonWriter json = json_writer(&out, 2);
 *     json_open_object(&json, NULL);
 *     json_put_text(&json, "chip", "M4 Pro");
 *     json_close(&json);
 *
 * `name` is the member's name inside an object, and NULL elsewhere. Failure shows in buf_check.
 * The same calls always give the same bytes. */
#ifndef ANEFLEET_COMMON_BASE_JSON_WRITER_H
#define ANEFLEET_COMMON_BASE_JSON_WRITER_H

#include <cjson/cJSON.h>

#include "common/base/buf.h"

typedef struct {
    Buf *out;
    uint32_t indented_levels;
    uint32_t depth;   /* at most 63 */
    uint64_t objects; /* a stack of bits: whether each open level is an object */
    bool empty;       /* nothing is in the innermost level yet */
} JsonWriter;

/* Members of the outer `indented_levels` get a line each, and deeper ones share their parent's.
 * With 0 there is no white space at all; otherwise the document ends with a newline. */
JsonWriter json_writer(Buf *out, uint32_t indented_levels);

void json_open_object(JsonWriter *json, const char *name);
void json_open_array(JsonWriter *json, const char *name);
void json_close(JsonWriter *json);

void json_put_null(JsonWriter *json, const char *name);
void json_put_bool(JsonWriter *json, const char *name, bool value);
void json_put_int(JsonWriter *json, const char *name, int64_t value);
void json_put_uint(JsonWriter *json, const char *name, uint64_t value);

/* NULL is written as null, and a malformed byte as U+FFFD. */
void json_put_text(JsonWriter *json, const char *name, const char *text);

/* With that many decimals. What is not finite is written as null. */
void json_put_fixed(JsonWriter *json, const char *name, double value, int decimals);

/* With the fewest digits that read back as the same double. What is not finite is null. */
void json_put_number(JsonWriter *json, const char *name, double value);

/* A copy of a parsed value. NULL is written as null. */
void json_put_value(JsonWriter *json, const char *name, const cJSON *value);

#endif
