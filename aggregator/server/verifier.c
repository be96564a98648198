#include "aggregator/server/verifier.h"

/* A parsed document is many times the size of its text, so a large one is not kept for reuse. */
#define MAX_KEPT_JSON (256 * KIB)

static void free_scratch(void *scratch)
{
    bundle_free(scratch);
    free(scratch);
}

bool verifier_init(Verifier *verifier, bool allow_simulated, Error *err)
{
    verifier->allow_simulated = allow_simulated;
    verifier->ready = pthread_key_create(&verifier->scratch, free_scratch) == 0;
    return verifier->ready || error_no_memory(err);
}

void verifier_free(Verifier *verifier)
{
    if (verifier->ready)
        pthread_key_delete(verifier->scratch);
}

static Bundle *own_scratch(const Verifier *verifier)
{
    Bundle *scratch = pthread_getspecific(verifier->scratch);

    if (scratch)
        return scratch;
    scratch = calloc(1, sizeof *scratch);
    if (scratch && pthread_setspecific(verifier->scratch, scratch) == 0)
        return scratch;
    free(scratch);
    return NULL;
}

bool verifier_check(const Verifier *verifier, Request *request, InputType type, Error *err)
{
    Bundle *scratch = own_scratch(verifier);
    Entry *entry = &request->entry;

    if (!scratch)
        return error_no_memory(err);
    const bool ok =
        entry_from_bundle(entry, scratch, buf_text(&request->body), request->body.size, err) &&
        entry_admit(entry, verifier->allow_simulated, err);
    if (scratch->json.capacity > MAX_KEPT_JSON) {
        bundle_free(scratch);
        *scratch = (Bundle){0};
    }
    return ok && (entry->type == type ||
                  error_set(err, "wrong_route",
                            "results go to /v1/bundles and withdrawals to /v1/withdrawals"));
}
