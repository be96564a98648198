#include "aggregator/server/verifier.h"

#include "aggregator/server/clock.h"

/* One large bundle must not leave a large buffer on its thread for good. */
#define MAX_KEPT_JSON (256 * KIB)

static bool make_entry(VerifierLane *lane, Request *request, Error *err)
{
    const Buf *body = &request->body;
    Entry *entry = &request->entry;
    const bool ok = entry_from_bundle(entry, &lane->scratch, buf_text(body), body->size, err) &&
                    entry_admit(entry, lane->verifier->allow_simulated, err);

    if (lane->scratch.json.capacity > MAX_KEPT_JSON) {
        bundle_free(&lane->scratch);
        lane->scratch = (Bundle){0};
    }
    return ok && (entry->type == request->upload ||
                  error_set(err, "wrong_route",
                            "results go to /v1/bundles and withdrawals to /v1/withdrawals"));
}

/* Answers the request unless it is to be stored. */
static void verify(VerifierLane *lane, Request *request)
{
    const Quotas *quotas = lane->verifier->quotas;
    const int64_t start_work_ns = clock_work_ns();
    Error err;

    /* Asked now, since the same client's other uploads may have been ahead of this one. */
    if (!quotas_allow_upload(quotas, request) || !quotas_allow_work(quotas, request))
        return;
    quotas_charge_upload(quotas, request);
    if (!make_entry(lane, request, &err))
        request_answer(request, reply_refusal(&err, 0));
    quotas_charge_work(quotas, request, start_work_ns);
}

static void verify_each(Request *requests, void *context)
{
    VerifierLane *lane = context;

    while (requests) {
        verify(lane, requests);
        requests = requests->answered ? queue_thread_return(requests)
                                      : queue_thread_pass(lane->verifier->writer, requests);
    }
}

bool verifier_start(Verifier *verifier, unsigned threads, Error *err)
{
    while (verifier->lane_count < threads) {
        VerifierLane *lane = &verifier->lanes[verifier->lane_count++];

        lane->verifier = verifier;
        if (!queue_thread_start(&lane->thread, verify_each, lane, 0, err))
            return false;
    }
    return true;
}

void verifier_stop(Verifier *verifier)
{
    for (unsigned i = 0; i < verifier->lane_count; i++) {
        queue_thread_stop(&verifier->lanes[i].thread);
        bundle_free(&verifier->lanes[i].scratch);
    }
}

QueueThread *verifier_choose(Verifier *verifier)
{
    return &verifier->lanes[atomic_fetch_add(&verifier->turn, 1) % verifier->lane_count].thread;
}
