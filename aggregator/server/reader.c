#include "aggregator/server/reader.h"

#include <stdio.h>

#include "aggregator/server/clock.h"
#include "aggregator/server/log.h"

/* Only a ruling on a key needs the signer, and finding that means verifying. */
static bool admit(Reader *reader, const Id *id, const Buf *bytes, Error *err)
{
    if (!exclusions_refresh(&reader->exclusions, reader->store, err))
        return false;
    return reader->exclusions.log.in_force.count == 0 ||
           (bundle_open(&reader->scratch, bytes->data, bytes->size, err) &&
            exclusions_admit(&reader->exclusions, id, &reader->scratch.signer, err));
}

static bool fetch(Reader *reader, const Id *id, Buf *bytes, Error *err)
{
    InputType type;

    if (!store_get(reader->store, id, &type, bytes, err))
        return false;
    if (type == INPUT_BUNDLE)
        return admit(reader, id, bytes, err);
    return type == INPUT_WITHDRAWAL || error_set(err, "not_found", "that input is no bundle");
}

/* It comes from the store each time, so it is gone the moment that it is withdrawn. */
static Reply *make_bundle(Reader *reader, const Id *id, Error *err)
{
    Buf bytes = buf_new(BUNDLE_MAX_PACKED);
    char disposition[128];

    if (!fetch(reader, id, &bytes, err)) {
        buf_free(&bytes);
        return error_is(err, "not_found") || error_is(err, "withdrawn") || error_is(err, "excluded")
                   ? reply_refusal(err, 0)
                   : NULL;
    }
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s" BUNDLE_SUFFIX "\"",
             id_format(id).text);
    return reply_with(reply_new(MHD_HTTP_OK, "application/zstd", NULL, &bytes),
                      "Content-Disposition", disposition);
}

static Reply *make_from(Reader *reader, Snapshot *snapshot, const View *view, Error *err)
{
    bool found = true;
    Reply *reply = view->kind == VIEW_PAGE
                       ? view_page(view, snapshot_site(snapshot), reader->store, &found, err)
                       : view_report(view, snapshot_table(snapshot), err);

    /* Made-up paths must not push real pages out of the cache. */
    if (reply && found)
        snapshot_remember(snapshot, view, reply);
    return reply;
}

static void make(Reader *reader, Snapshot *snapshot, Request *request)
{
    const View *view = &request->view;
    const int64_t start_work_ns = clock_work_ns();
    Error err;

    (void)error_no_memory(&err); /* what a missing reply means, if nothing says otherwise */
    Reply *reply = view->kind == VIEW_BUNDLE      ? make_bundle(reader, &view->id, &err)
                   : view->kind == VIEW_INSTALLER ? release_installer(reader->release)
                                                  : make_from(reader, snapshot, view, &err);

    log_change("answering from the store", reply ? NULL : &err, &reader->failing);
    request_answer(request, reply ? reply : reply_failure(&err));
    quotas_charge_work(reader->quotas, request, start_work_ns);
    metrics_add(reader->metrics, METRIC_RENDERS, 1);
}

static void answer(Reader *reader, Request *request)
{
    Snapshot *snapshot = publisher_snapshot(reader->publisher);

    /* Both may have changed while the request waited behind others. */
    Reply *cached = snapshot_recall(snapshot, &request->view);
    if (cached)
        request_answer(request, cached);
    else if (quotas_allow_work(reader->quotas, request))
        make(reader, snapshot, request);
    snapshot_release(snapshot);
}

static void answer_each(Request *requests, void *context)
{
    for (; requests; requests = worker_return(requests))
        answer(context, requests);
}

bool reader_start(Reader *reader, const char *db, Error *err)
{
    reader->store = store_open(db, STORE_MUST_EXIST, err);
    return reader->store && worker_start(&reader->worker, answer_each, reader, 0, err);
}

void reader_free(Reader *reader)
{
    bundle_free(&reader->scratch);
    exclusions_free(&reader->exclusions);
    store_close(reader->store);
}
