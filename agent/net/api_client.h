/* The aggregator, as the agent sees it: where it is, and delivery with a checked receipt. */
#ifndef ANEFLEET_AGENT_NET_API_CLIENT_H
#define ANEFLEET_AGENT_NET_API_CLIENT_H

#include "agent/net/url.h"
#include "common/base/buf.h"

#define API_BUNDLES "/v1/bundles"
#define API_WITHDRAWALS "/v1/withdrawals"

typedef struct {
    bool known;
    bool built_in; /* it is the release's own, so commands need not name it */
    Url url;
} ApiClient;

typedef struct {
    bool already_held;
    Url page; /* where the run is shown; its text is empty if the server named none */
} ApiReceipt;

/* Takes `option` (which may be NULL), else ANEFLEET_SERVER, else the address that a release was
 * built with. Having none is no failure. An address that url_parse refuses fails with `usage`. */
MUST_CHECK bool api_client_choose(ApiClient *server, const char *option, Error *err);

/* Fails with `no_server` unless the server is known. */
MUST_CHECK bool api_client_require(const ApiClient *server, Error *err);

/* Posts a signed file to `route`, and succeeds only on a receipt that names `id`.
 *
 * A lost connection, 408, 429 and 5xx are tried again, with a line on standard error, after pauses
 * that double from a second (ANEFLEET_RETRY_MS) and respect Retry-After. That is safe because the
 * server stores a file once, however often it arrives.
 *
 * Fails as api_client_require and http_request do, and with `server_busy`, `refused`, `gone` (it
 * was withdrawn or excluded) or `bad_receipt`. */
MUST_CHECK bool api_client_deliver(const ApiClient *server, const char *route, const Buf *file,
                                   const char *id, ApiReceipt *receipt, Error *err);

#endif
