/* Entries that wait for one transaction.
 *
 * Their bytes are copied into one block. Left where they were made, thousands of them would break
 * up the heap that cJSON takes its nodes from, and parsing would slow down as a job went on. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_BATCH_H
#define ANEFLEET_AGGREGATOR_INTAKE_BATCH_H

#include "aggregator/digest/entry.h"

/* Call batch_free when done. */
typedef struct {
    Buf block;
    size_t count;
} Batch;

Batch batch_new(void);
void batch_free(Batch *batch);

/* Empties it, but keeps the memory. */
void batch_clear(Batch *batch);

MUST_CHECK bool batch_add(Batch *batch, const Entry *entry, Error *err);

/* The entry at `*place`, which starts at 0 and is moved on to the next. It points into the batch:
 * do not free it. */
Entry batch_next(const Batch *batch, size_t *place);

#endif
