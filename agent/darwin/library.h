/* Opening Apple's libraries and filling a struct with pointers to their functions.
 *
 * Nothing of Apple's is linked, so a missing library or symbol is an error that we can report.
 * Outside macOS every path gets the prefix in ANEFLEET_SYSROOT, and that is the only difference. */
#ifndef ANEFLEET_AGENT_DARWIN_LIBRARY_H
#define ANEFLEET_AGENT_DARWIN_LIBRARY_H

#include <stddef.h>

#include "common/base/file.h"
#include "common/base/json_writer.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the struct */
    bool optional; /* if it is missing, the pointer is NULL and the library still opens */
} LibrarySymbol;

/* The struct's member has the symbol's name. */
#define LIBRARY_NEEDS(type, member) #member, offsetof(type, member), false
#define LIBRARY_WANTS(type, member) #member, offsetof(type, member), true

typedef struct {
    const char *name;
    const char *path;             /* as on a Mac */
    const LibrarySymbol *symbols; /* ends with {0}; may be NULL */
} Library;

/* Where a Mac's `path` is on this machine. Fails with `not_a_mac`. */
MUST_CHECK bool library_locate(const char *path, Path *local, Error *err);

/* Loads the library for the life of the process and fills `functions`. Fails with `not_a_mac`,
 * `missing_library` or `missing_symbol`. */
MUST_CHECK bool library_open(const Library *library, void *functions, Error *err);

/* Whether this is a stand-in and not Apple's own. */
bool library_is_simulated(const Library *library);

/* Writes a member, named after the library, that says whether it and each symbol are there. */
void library_describe(const Library *library, JsonWriter *json);

#endif
