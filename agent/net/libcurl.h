/* The system's libcurl, opened at run time, so that the agent needs neither its headers to build
 * nor the library itself until something is sent. Only http.c uses this.
 *
 * The numbers are part of libcurl's ABI. A unit test compares them with <curl/curl.h>. */
#ifndef ANEFLEET_AGENT_NET_LIBCURL_H
#define ANEFLEET_AGENT_NET_LIBCURL_H

#include "common/base/error.h"

/* Named as in libcurl, after CURLOPT_. */
typedef enum {
    LIBCURL_TIMEOUT = 13,
    LIBCURL_FOLLOWLOCATION = 52,
    LIBCURL_POSTFIELDSIZE = 60,
    LIBCURL_MAXREDIRS = 68,
    LIBCURL_CONNECTTIMEOUT = 78,
    LIBCURL_REDIR_PROTOCOLS = 182, /* its successor needs 7.85, and macOS 13.0 has 7.84 */
    LIBCURL_WRITEDATA = 10001,
    LIBCURL_URL = 10002,
    LIBCURL_PROXY = 10004,
    LIBCURL_ERRORBUFFER = 10010,
    LIBCURL_POSTFIELDS = 10015,
    LIBCURL_USERAGENT = 10018,
    LIBCURL_HTTPHEADER = 10023,
    LIBCURL_CAINFO = 10065,
    LIBCURL_WRITEFUNCTION = 20011,
} LibcurlOption;

/* After CURLINFO_. */
typedef enum {
    LIBCURL_RESPONSE_CODE = 0x200002, /* a long */
    LIBCURL_RETRY_AFTER = 0x600039,   /* an int64_t, in seconds */
} LibcurlInfo;

/* After CURLE_. */
typedef enum {
    LIBCURL_OK = 0,
    LIBCURL_PEER_FAILED_VERIFICATION = 60,
    LIBCURL_SSL_CACERT_BADFILE = 77,
} LibcurlCode;

enum { LIBCURL_ERROR_SIZE = 256, LIBCURL_PROTO_HTTPS = 2 };

/* The `...` must stay: Apple's arm64 passes variadic arguments on the stack, and named ones in
 * registers. Numbers are passed as long. */
typedef struct {
    void *(*easy_init)(void);
    LibcurlCode (*easy_setopt)(void *easy, LibcurlOption option, ...);
    LibcurlCode (*easy_perform)(void *easy);
    LibcurlCode (*easy_getinfo)(void *easy, LibcurlInfo info, ...);
    void (*easy_cleanup)(void *easy);
    const char *(*easy_strerror)(LibcurlCode code);
    void *(*slist_append)(void *list, const char *text);
    void (*slist_free_all)(void *list);
} Libcurl;

/* Fails with `no_libcurl`. The library stays loaded, since its TLS library has exit handlers. */
MUST_CHECK bool libcurl_open(Libcurl *curl, Error *err);

#endif
