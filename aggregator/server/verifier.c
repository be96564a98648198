#include "aggregator/server/verifier.h"

#include "aggregator/server/clock.h"

static bool make_entry(const Verifier *verifier, Bundle *bundle, Request *request, Error *err)
{
    Entry *entry = &request->entry;

    return bundle_open(bundle, buf_text(&request->body), request->body.size, err) &&
           entry_from_opened(entry, bundle, request->body.data, request->body.size, err) &&
           entry_admit(entry, verifier->allow_simulated, err) &&
           (entry->type == request->upload ||
            error_set(err, "wrong_route",
                      "results go to /v1/bundles and withdrawals to /v1/withdrawals"));
}

/* Answers the request unless it is to be stored. */
static void verify(const Verifier *verifier, Bundle *bundle, Request *request)
{
    const Quotas *quotas = verifier->quotas;
    const int64_t start_work_ns = clock_work_ns();
    Error err;

    /* Asked now, since the same client's other uploads may have been ahead of this one. */
    if (!quotas_allow_upload(quotas, request) || !quotas_allow_work(quotas, request))
        return;
    quotas_charge_upload(quotas, request);
    if (!make_entry(verifier, bundle, request, &err))
        request_answer(request, reply_refusal(&err, 0));
    quotas_charge_work(quotas, request, start_work_ns);
}

static void verify_each(Request *requests, void *context)
{
    const Verifier *verifier = context;
    Bundle bundle = {0}; /* its memory serves them all */

    while (requests) {
        verify(verifier, &bundle, requests);
        requests = requests->answered ? queue_thread_return(requests)
                                      : queue_thread_pass(verifier->writer, requests);
    }
    bundle_free(&bundle);
}

bool verifier_start(Verifier *verifier, unsigned threads, Error *err)
{
    while (verifier->thread_count < threads)
        if (!queue_thread_start(&verifier->threads[verifier->thread_count++], verify_each, verifier,
                                0, err))
            return false;
    return true;
}

void verifier_stop(Verifier *verifier)
{
    for (unsigned i = 0; i < verifier->thread_count; i++)
        queue_thread_stop(&verifier->threads[i]);
}

QueueThread *verifier_choose(Verifier *verifier)
{
    return &verifier->threads[atomic_fetch_add(&verifier->turn, 1) % verifier->thread_count];
}
