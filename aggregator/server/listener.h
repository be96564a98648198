/* The socket that the server listens on. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_LISTENER_H
#define ANEFLEET_AGGREGATOR_SERVER_LISTENER_H

#include "common/base/error.h"

typedef struct {
    int fd;       /* which does not block; -1 when it is closed */
    char url[80]; /* "http://127.0.0.1:8080", with the port that was really bound */
} Listener;

/* `where` is "HOST:PORT" or "[IPV6]:PORT", and port 0 is any free one. Fails with `usage` or
 * `cannot_listen`. Call listener_close either way. */
MUST_CHECK bool listener_open(Listener *listener, const char *where, Error *err);
void listener_close(Listener *listener);

#endif
