/* The server, and how its threads fit together (docs/server.md):
 *
 *     the caller   accepts connections, and cuts those that are late
 *     http         takes in requests and sends replies; never waits
 *     verifier     checks uploads, on every core
 *     writer       commits uploads in groups
 *     publisher    rebuilds the snapshot when the store changes
 *     renderer     makes the pages and downloads that are not cached */
#ifndef ANEFLEET_AGGREGATOR_SERVER_SERVER_H
#define ANEFLEET_AGGREGATOR_SERVER_SERVER_H

#include <stdatomic.h>

#include "aggregator/server/settings.h"

typedef struct Server Server;

/* Listens, and builds the first table. The store must exist, the settings' texts must outlive the
 * server, and SIGPIPE must be ignored. Returns NULL on failure. */
Server *server_start(const ServerSettings *settings, Error *err);

/* Where it listens: "http://127.0.0.1:8080". */
const char *server_url(const Server *server);

/* Serves until `stop` is set. Then it takes no new connection, and returns once the requests that
 * had begun are answered, or have had a few seconds for it. */
void server_run(Server *server, const atomic_bool *stop);

/* `server` may be NULL. */
void server_free(Server *server);

#endif
