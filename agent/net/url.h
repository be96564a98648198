/* Which addresses the agent talks to: HTTPS anywhere, and plain HTTP only to this machine.
 *
 * The grammar is far narrower than libcurl's, so that the two cannot disagree about the host. */
#ifndef ANEFLEET_AGENT_NET_URL_H
#define ANEFLEET_AGENT_NET_URL_H

#include "common/base/error.h"

enum { URL_CAPACITY = 1024 };

typedef struct {
    char text[URL_CAPACITY]; /* printable ASCII with no blanks */
    bool loopback;           /* the host is localhost, 127.x.y.z or [::1] */
} Url;

/* Whether `text` is meant as an address rather than as a file's name. */
bool url_has_scheme(const char *text);

/* Fails with `bad_url` or `insecure_url`. It looks nothing up and opens no socket. */
MUST_CHECK bool url_parse(Url *url, const char *text, Error *err);

/* `base` followed by `path`, which starts with a slash. Fails as url_parse does. */
MUST_CHECK bool url_join(Url *url, const Url *base, const char *path, Error *err);

#endif
