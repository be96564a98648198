/* Turns one file into entries, by what it holds and not by its name. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_READER_H
#define ANEFLEET_AGGREGATOR_INTAKE_READER_H

#include "aggregator/intake/intake.h"
#include "aggregator/intake/walk.h"

#define READER_MAX_FILE (16 * MIB)

enum { READER_MAX_REFUSALS = 16 }; /* of one file; the last stands for any more */

typedef VEC(Entry) Entries;

/* One thread's. Zero it, and set `settings`. Its memory serves file after file, which saves a tenth
 * of the time of `ingest`. */
typedef struct {
    const IntakeSettings *settings;
    Buf file;
    Bundle bundle;

    /* Why the last file was refused, or each of its damaged blocks of armour. They hold no path. */
    Error refusals[READER_MAX_REFUSALS];
    size_t refused;
} Reader;

/* Appends the file's entries: none if it is nothing that we read and its role allows that. What is
 * refused gives an entry only if the settings keep those. */
void reader_read(Reader *reader, const FoundFile *file, Entries *entries);
void reader_free(Reader *reader);

/* Frees the entries from `count` on. */
void entries_truncate(Entries *entries, size_t count);

#endif
