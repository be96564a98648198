#include "common/bundle/withdrawal.h"

#include "common/base/json_writer.h"

bool withdrawal_seal(const SigningKey *key, const RunId *runs, size_t count, Buf *out, Id *id,
                     Error *err)
{
    Buf text = buf_new(BUNDLE_MAX_UNPACKED);
    JsonWriter json = json_writer(&text, 0);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", WITHDRAWAL_SCHEMA);
    json_put_text(&json, "key", signature_key_format(&key->public_key).text);
    json_open_array(&json, "run_ids");
    for (size_t i = 0; i < count; i++)
        json_put_text(&json, NULL, run_id_format(&runs[i]).text);
    json_close(&json);
    json_close(&json);

    const bool ok = bundle_seal(BUNDLE_WITHDRAWAL, key, &text, BUNDLE_LEVEL, out, id, err);
    buf_free(&text);
    return ok;
}

bool withdrawal_decode(const cJSON *document, RunIds *runs, Error *err)
{
    const cJSON *list, *item;

    if (!json_need_schema(document, WITHDRAWAL_SCHEMA, err) ||
        !json_need_array(document, "run_ids", &list, err))
        return false;
    const int count = cJSON_GetArraySize(list);
    if (count < 1 || count > WITHDRAWAL_MAX_RUNS)
        return error_set(err, "bad_field", "\"run_ids\" must name from 1 to %d runs, not %d",
                         WITHDRAWAL_MAX_RUNS, count);
    cJSON_ArrayForEach(item, list) {
        RunId *run = vec_push(runs);
        if (!run)
            return error_no_memory(err);
        if (!run_id_parse(cJSON_GetStringValue(item), run))
            return error_set(err, "bad_field", "each of \"run_ids\" must be 32 hex digits");
    }
    return true;
}
