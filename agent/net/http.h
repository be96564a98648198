/* One HTTP request, bounded in time and in the size of its reply.
 *
 * Requests to this machine never go through a proxy. A POST follows no redirect, and a GET follows
 * them only to HTTPS. CURL_CA_BUNDLE or SSL_CERT_FILE names the certificates to trust, and
 * ANEFLEET_TIMEOUT_S replaces the time limit of a minute.
 *
 * Both calls fail with `unreachable` (worth another try), `bad_certificate`, `too_large` or
 * `no_libcurl`. */
#ifndef ANEFLEET_AGENT_NET_HTTP_H
#define ANEFLEET_AGENT_NET_HTTP_H

#include "agent/net/url.h"
#include "common/base/buf.h"

enum {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_GONE = 410,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

typedef struct {
    long status;
    int64_t retry_after_s; /* 0 if the server named no time */
} HttpReply;

/* A POST of `content`, or with NULL a GET. Succeeds on any status. The reply's body is appended to
 * `body`, up to that buffer's maximum. */
MUST_CHECK bool http_request(const Url *url, const Buf *content, HttpReply *reply, Buf *body,
                             Error *err);

/* Appends the document to `body`. Also fails as url_parse does, and with `http_status` on any
 * status but 200. */
MUST_CHECK bool http_get(const char *url, Buf *body, Error *err);

#endif
