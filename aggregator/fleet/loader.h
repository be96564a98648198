/* Reads a store's digests into a fleet, each input judged on its own. A loader that is kept reads
 * only what was added since, which spares a server most of each rebuild. */
#ifndef ANEFLEET_AGGREGATOR_FLEET_LOADER_H
#define ANEFLEET_AGGREGATOR_FLEET_LOADER_H

#include "aggregator/fleet/fleet.h"

typedef struct {
    PublicKey key;
    RunId run_id;
} RunKey;

/* A profiler-shaped file that our own agent wrote beside a bundle. */
typedef struct {
    RunId run_id;
    uint32_t input;
} SideFile;

typedef struct {
    TextId chip, anec_text, agent, hw_model;
} HostTexts;

/* Zero is empty. Unless they are allowed, simulated inputs are set aside. */
typedef struct {
    bool allow_simulated;
    Fleet fleet; /* without its moderation log, and with every duplicate still in use */
    Interner hosts, row_keys, runs;
    VEC(HostTexts) last_texts; /* of each host */
    VEC(bool) withdrawn;       /* of each run */
    VEC(uint32_t) input_runs;  /* each input's number in `runs`, if it is a bundle */
    VEC(SideFile) side_files;
    const Moderation *log; /* during a read */
    size_t ruling_count;   /* in the log by which the inputs were judged */
    int64_t last_read;     /* for store_each_digest */
} Loader;

/* Give it the same store each time, and that store's present log. A failure leaves it empty. */
MUST_CHECK bool loader_catch_up(Loader *loader, Store *store, const Moderation *log, Error *err);

/* Leaves it empty, and fit to use again. */
void loader_free(Loader *loader);

#endif
