#include "agent/net/api_client.h"

#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/net/built_in.h"
#include "agent/net/http.h"
#include "common/base/console.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define MAX_REPLY_BYTES MIB

enum { MAX_ATTEMPTS = 4, FIRST_PAUSE_MS = 1000, MAX_PAUSE_S = 60, MS_PER_S = 1000 };

bool api_client_choose(ApiClient *server, const char *option, Error *err)
{
    const char *text =
        option ? option : text_or(getenv("ANEFLEET_SERVER"), text_or(built_in_server, NULL));

    *server =
        (ApiClient){.known = text != NULL, .built_in = text && text_equal(text, built_in_server)};
    if (!text)
        return true;
    if (!url_parse(&server->url, text, err))
        return error_set(err, ERROR_USAGE, "%s", err->message);
    if (strpbrk(text, "?#"))
        return error_set(err, ERROR_USAGE, "a server's address has no ? or #, but %s has", text);
    return true;
}

bool api_client_require(const ApiClient *server, Error *err)
{
    return server->known ||
           error_set(err, "no_server",
                     "no server is set, so nothing was sent; name one with --server or "
                     "ANEFLEET_SERVER, or a repository with --repository");
}

/* A page that is missing or is not a clean address is left out. */
static void read_page(const ApiClient *server, const char *text, Url *page)
{
    Error ignored;

    if (!text || !(*text == '/' ? url_join(page, &server->url, text, &ignored)
                                : url_parse(page, text, &ignored)))
        *page = (Url){0};
}

static bool is_transient(long status)
{
    return status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
           status >= HTTP_SERVER_ERROR;
}

static bool explain_refusal(const ApiClient *server, long status, const cJSON *answer, Error *err)
{
    const char *code = is_transient(status)  ? "server_busy"
                       : status == HTTP_GONE ? "gone"
                                             : "refused";
    const char *message = json_get_text(answer, "message");

    if (!message)
        return error_set(err, code, "%.200s answered with status %ld", server->url.text, status);
    return error_set(err, code, "%.200s answered with status %ld (%.40s): %s", server->url.text,
                     status, text_or(json_get_text(answer, "error"), "no code"), message);
}

static bool read_reply(const ApiClient *server, long status, const Buf *body, const char *id,
                       ApiReceipt *receipt, Error *err)
{
    cJSON *answer = json_parse(buf_text(body), body->size, err);
    bool ok = false;

    if (status != HTTP_OK && status != HTTP_CREATED) {
        explain_refusal(server, status, answer, err);
    } else if (!text_equal(json_get_text(answer, "id"), id)) {
        error_format(err, "bad_receipt",
                     "%.200s answered, but not with a receipt for this file; check the address, "
                     "and whether this network wants you to sign in first",
                     server->url.text);
    } else {
        receipt->already_held = status == HTTP_OK;
        read_page(server, json_get_text(answer, "url"), &receipt->page);
        ok = true;
    }
    cJSON_Delete(answer);
    return ok;
}

/* Pauses after the failure in `err`, or returns false if there is to be no further attempt. */
static bool pause_to_retry(uint32_t attempt, int64_t retry_after_s, Error *err)
{
    if (attempt == MAX_ATTEMPTS || !(error_is(err, "unreachable") || error_is(err, "server_busy")))
        return false;
    if (retry_after_s > MAX_PAUSE_S)
        return error_set(err, err->code, "%s; it asks for a pause of %lld s", err->message,
                         (long long)retry_after_s);

    const uint64_t first_ms =
        text_env_uint("ANEFLEET_RETRY_MS", 0, (uint64_t)MAX_PAUSE_S * MS_PER_S, FIRST_PAUSE_MS);
    const uint32_t backoff_ms = (uint32_t)first_ms << (attempt - 1);
    const uint32_t asked_ms = retry_after_s > 0 ? (uint32_t)retry_after_s * MS_PER_S : 0;
    /* The random part keeps a crowd that was turned away together from returning together. */
    const uint32_t pause_ms =
        MAX_OF(backoff_ms, asked_ms) + randombytes_uniform(backoff_ms / 2 + 1);

    console_say("%s; trying again in %.1f s\n", err->message, (double)pause_ms / MS_PER_S);
    return poll(NULL, 0, (int)pause_ms) == 0;
}

bool api_client_deliver(const ApiClient *server, const char *route, const Buf *file, const char *id,
                        ApiReceipt *receipt, Error *err)
{
    Url url;
    bool ok;

    if (!api_client_require(server, err) || !url_join(&url, &server->url, route, err))
        return false;

    Buf body = buf_new(MAX_REPLY_BYTES);
    for (uint32_t attempt = 1;; attempt++) {
        HttpReply reply = {0};

        buf_clear(&body);
        ok = http_request(&url, file, &reply, &body, err) &&
             read_reply(server, reply.status, &body, id, receipt, err);
        if (ok || !pause_to_retry(attempt, reply.retry_after_s, err))
            break;
    }
    buf_free(&body);
    return ok;
}
