#include "aggregator/store/stored_run.h"

bool stored_run_open(StoredRun *stored, Store *store, const Id *id, Error *err)
{
    Buf bytes = buf_new(2 * BUNDLE_MAX_UNPACKED);
    InputType type;

    bool ok = store_get(store, id, &type, &bytes, err);
    if (ok && type == INPUT_BUNDLE)
        ok = bundle_open(&stored->bundle, bytes.data, bytes.size, err) &&
             run_decode(stored->bundle.document, &stored->run, err);
    else if (ok)
        ok = (stored->record = json_parse(buf_text(&bytes), bytes.size, err)) &&
             run_decode_profiler(stored->record, &stored->run, err);
    buf_free(&bytes);
    return ok;
}

void stored_run_close(StoredRun *stored)
{
    run_free(&stored->run);
    bundle_free(&stored->bundle);
    cJSON_Delete(stored->record);
    stored->record = NULL;
}
