/* The one thread that makes the views that are not cached. However many are asked for, they take
 * one core at most, and each client pays for its own. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_RENDERER_H
#define ANEFLEET_AGGREGATOR_SERVER_RENDERER_H

#include "aggregator/server/publisher.h"
#include "aggregator/server/quotas.h"
#include "aggregator/server/release.h"

/* Set the first group and zero the rest. Park a request with `thread` once it has its view. */
typedef struct {
    Publisher *publisher;
    const Quotas *quotas;
    const Release *release;
    Metrics *metrics;

    QueueThread thread;
    Store *store;
    Moderation log;
    bool failing;
} Renderer;

/* Call queue_thread_stop and then renderer_free either way. */
MUST_CHECK bool renderer_start(Renderer *renderer, const char *db, Error *err);
void renderer_free(Renderer *renderer);

#endif
