#include "aggregator/intake/batch.h"

#include <string.h>

Batch batch_new(void)
{
    return (Batch){.block = buf_new(KIB * MIB)};
}

void batch_free(Batch *batch)
{
    buf_free(&batch->block);
    batch->count = 0;
}

void batch_clear(Batch *batch)
{
    buf_clear(&batch->block);
    batch->count = 0;
}

/* The block holds each entry itself, and then its two buffers, each with its NUL. */
bool batch_add(Batch *batch, const Entry *entry, Error *err)
{
    buf_add(&batch->block, entry, sizeof *entry);
    buf_add(&batch->block, buf_text(&entry->bytes), entry->bytes.size + 1);
    buf_add(&batch->block, buf_text(&entry->digest), entry->digest.size + 1);
    if (!buf_check(&batch->block, err))
        return false;
    batch->count++;
    return true;
}

Entry batch_next(const Batch *batch, size_t *place)
{
    char *start = batch->block.data + *place;
    Entry entry;

    memcpy(&entry, start, sizeof entry);
    entry.bytes.data = start + sizeof entry;
    entry.digest.data = entry.bytes.data + entry.bytes.size + 1;
    *place += sizeof entry + entry.bytes.size + 1 + entry.digest.size + 1;
    return entry;
}
