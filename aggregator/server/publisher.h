/* Keeps a fresh snapshot of the store, whichever process changes it.
 *
 * Rebuilds are paced, so that they leave time for uploads. But while they are cheap, a reader who
 * would see an old table waits for a new one, and so sees every upload that has a receipt. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_PUBLISHER_H
#define ANEFLEET_AGGREGATOR_SERVER_PUBLISHER_H

#include "aggregator/fleet/loader.h"
#include "aggregator/server/limiter.h"
#include "aggregator/server/metrics.h"
#include "aggregator/server/queue_thread.h"
#include "aggregator/server/snapshot.h"

/* Zero it first. A request that is parked with `thread` comes back, unanswered, once the snapshot
 * is no older than the request. */
typedef struct {
    QueueThread thread;
    const ServerSettings *settings;
    Metrics *metrics;
    Store *store;
    Loader loader;
    Limiter *haste; /* the work that may go into rebuilds that somebody waits for */
    int64_t next_rebuild_ns;
    bool failing;

    pthread_mutex_t lock; /* for all below */
    Store *watch;         /* only ever asked whether the store has changed */
    Snapshot *snapshot;
    int64_t version; /* the watch's, just before the snapshot was built */
    bool cheap, healthy;
} Publisher;

/* Builds the first snapshot before it returns. Call queue_thread_stop and then publisher_free
 * either way. */
MUST_CHECK bool publisher_start(Publisher *publisher, const ServerSettings *settings,
                                Metrics *metrics, Error *err);
void publisher_free(Publisher *publisher);

/* The newest snapshot, which the caller releases. */
Snapshot *publisher_snapshot(Publisher *publisher);

/* Whether the store has changed, and a new snapshot would be quick to make. */
bool publisher_is_worth_waiting_for(Publisher *publisher);

/* False while rebuilds fail. The last good snapshot is served meanwhile. */
bool publisher_is_healthy(Publisher *publisher);

#endif
