#include "agent/net/http.h"

#include <stdlib.h>
#include <string.h>

#include "agent/net/libcurl.h"
#include "common/base/text.h"
#include "common/base/version.h"

enum { CONNECT_TIMEOUT_S = 15, TIMEOUT_S = 60, MAX_TIMEOUT_S = 3600, MAX_REDIRECTS = 5 };

typedef struct {
    Libcurl curl;
    void *easy;
    void *headers;
    char complaint[LIBCURL_ERROR_SIZE];
} Transfer;

#define SET(transfer, option, value)                                                               \
    ((transfer)->curl.easy_setopt((transfer)->easy, option, value) == LIBCURL_OK)

static size_t receive(const char *bytes, size_t size, size_t count, void *context)
{
    Buf *body = context;

    buf_add(body, bytes, size * count);
    return body->state == BUF_OK ? size * count : 0;
}

static bool set_common(Transfer *transfer, const Url *url, Buf *body)
{
    const char *certificates =
        text_or(getenv("CURL_CA_BUNDLE"), text_or(getenv("SSL_CERT_FILE"), NULL));

    return SET(transfer, LIBCURL_URL, url->text) &&
           SET(transfer, LIBCURL_USERAGENT, "anefleet-agent/" ANEFLEET_VERSION) &&
           SET(transfer, LIBCURL_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S) &&
           SET(transfer, LIBCURL_TIMEOUT,
               (long)text_env_uint("ANEFLEET_TIMEOUT_S", 1, MAX_TIMEOUT_S, TIMEOUT_S)) &&
           SET(transfer, LIBCURL_ERRORBUFFER, transfer->complaint) &&
           SET(transfer, LIBCURL_WRITEFUNCTION, receive) &&
           SET(transfer, LIBCURL_WRITEDATA, body) &&
           (!url->loopback || SET(transfer, LIBCURL_PROXY, "")) &&
           (!certificates || SET(transfer, LIBCURL_CAINFO, certificates));
}

static bool set_get(Transfer *transfer)
{
    return SET(transfer, LIBCURL_FOLLOWLOCATION, 1L) &&
           SET(transfer, LIBCURL_MAXREDIRS, (long)MAX_REDIRECTS) &&
           SET(transfer, LIBCURL_REDIR_PROTOCOLS, (long)LIBCURL_PROTO_HTTPS);
}

static bool set_post(Transfer *transfer, const Buf *content)
{
    transfer->headers = transfer->curl.slist_append(NULL, "Content-Type: application/zstd");
    return transfer->headers && SET(transfer, LIBCURL_HTTPHEADER, transfer->headers) &&
           SET(transfer, LIBCURL_POSTFIELDSIZE, (long)content->size) &&
           SET(transfer, LIBCURL_POSTFIELDS, buf_text(content));
}

static bool perform(Transfer *transfer, const Url *url, HttpReply *reply, const Buf *body,
                    Error *err)
{
    const Libcurl *curl = &transfer->curl;
    const LibcurlCode code = curl->easy_perform(transfer->easy);
    /* A complaint may quote the proxy's address, with its password. */
    const char *why = text_or(strchr(transfer->complaint, '@') ? NULL : transfer->complaint,
                              curl->easy_strerror(code));

    if (body->state == BUF_TOO_LARGE)
        return error_set(err, "too_large", "the reply from %.200s is over the limit of %zu bytes",
                         url->text, body->max_size);
    if (!buf_check(body, err))
        return false;
    if (code == LIBCURL_PEER_FAILED_VERIFICATION || code == LIBCURL_SSL_CACERT_BADFILE)
        return error_set(err, "bad_certificate", "cannot trust the certificate of %.200s: %s",
                         url->text, why);
    if (code != LIBCURL_OK)
        return error_set(err, "unreachable", "no answer from %.200s: %s", url->text, why);

    *reply = (HttpReply){0};
    curl->easy_getinfo(transfer->easy, LIBCURL_RESPONSE_CODE, &reply->status);
    curl->easy_getinfo(transfer->easy, LIBCURL_RETRY_AFTER, &reply->retry_after_s);
    return true;
}

bool http_request(const Url *url, const Buf *content, HttpReply *reply, Buf *body, Error *err)
{
    Transfer transfer = {0};

    if (!libcurl_open(&transfer.curl, err))
        return false;
    transfer.easy = transfer.curl.easy_init();
    const bool ready = transfer.easy && set_common(&transfer, url, body) &&
                       (content ? set_post(&transfer, content) : set_get(&transfer));
    const bool ok = ready ? perform(&transfer, url, reply, body, err)
                          : error_set(err, "no_libcurl", "libcurl could not set up a request");
    transfer.curl.easy_cleanup(transfer.easy);
    transfer.curl.slist_free_all(transfer.headers);
    return ok;
}

bool http_get(const char *url, Buf *body, Error *err)
{
    Url checked;
    HttpReply reply;

    if (!url_parse(&checked, url, err) || !http_request(&checked, NULL, &reply, body, err))
        return false;
    return reply.status == HTTP_OK ||
           error_set(err, "http_status", "%.200s answered with status %ld", url, reply.status);
}
