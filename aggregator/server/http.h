/* The HTTP threads, one for each core, which libmicrohttpd runs. They take in each request within
 * the limits, pass it to its route, and send the reply. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_HTTP_H
#define ANEFLEET_AGGREGATOR_SERVER_HTTP_H

#include "aggregator/server/connections.h"
#include "aggregator/server/routes.h"

/* Set the first group and zero the rest. */
typedef struct {
    const ServerSettings *settings;
    Connections *connections;
    Metrics *metrics;
    Routes routes;

    struct MHD_Daemon *daemon;
    Reply *no_memory; /* made while there was some */
    atomic_uint large_bodies;
} Http;

/* Call http_stop either way, and only once no request is parked. */
MUST_CHECK bool http_start(Http *http, unsigned threads, Error *err);
void http_stop(Http *http);

/* Takes over the connections that wait at a listening socket. Returns false if the system has no
 * room for another just now. */
bool http_accept(Http *http, int listening_fd);

#endif
