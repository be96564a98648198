/* Turns one file into entries, by what it holds and not by its name. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_READER_H
#define ANEFLEET_AGGREGATOR_INTAKE_READER_H

#include "aggregator/intake/intake.h"
#include "aggregator/intake/walk.h"

#define READER_MAX_FILE (16 * MIB)

typedef VEC(Entry) Entries;

/* One thread's. Zero it, and set `settings`. Its memory serves file after file, which saves a tenth
 * of the time of `ingest`. */
typedef struct {
    const IntakeSettings *settings;
    Buf file;
    Bundle bundle;
} Reader;

/* Appends the file's entries: none if it is nothing that we read and its role allows that. On
 * failure `why` holds no path, and it appends only the refusal, if the settings keep those. */
MUST_CHECK bool reader_read(Reader *reader, const FoundFile *file, Entries *entries, Error *why);
void reader_free(Reader *reader);

/* Frees the entries from `count` on. */
void entries_truncate(Entries *entries, size_t count);

#endif
