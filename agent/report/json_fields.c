#include "agent/report/json_fields.h"

#include <math.h>

void json_fields_estimate(JsonWriter *json, const char *name, Estimate estimate, int decimals)
{
    if (isnan(estimate.value)) {
        json_put_null(json, name);
        return;
    }
    json_open_object(json, name);
    json_put_fixed(json, "value", estimate.value, decimals);
    json_put_fixed(json, "low", estimate.low, decimals);
    json_put_fixed(json, "high", estimate.high, decimals);
    json_close(json);
}

void json_fields_error(JsonWriter *json, const char *name, const Error *error)
{
    if (!error->code[0]) {
        json_put_null(json, name);
        return;
    }
    json_open_object(json, name);
    json_put_text(json, "code", error->code);
    json_put_text(json, "message", error->message);
    json_close(json);
}

void json_fields_shape(JsonWriter *json, Shape shape)
{
    json_put_text(json, "kind", kind_name(shape.kind));
    json_put_uint(json, "cout", shape.cout);
    json_put_uint(json, "cin", shape.cin);
    json_put_fixed(json, "parts", shape.parts ? (double)shape.parts : NAN, 0);
    json_put_uint(json, "width", shape.width);
}
