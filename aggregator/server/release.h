/* The folder that `make release` writes: install.sh, and the files in dl/. It is read at each
 * request, so a new release can be put in place while the server runs. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_RELEASE_H
#define ANEFLEET_AGGREGATOR_SERVER_RELEASE_H

#include "aggregator/server/reply.h"

typedef struct {
    const char *folder;     /* NULL if none is served */
    const char *public_url; /* or NULL */
    const char *own_url;    /* where the server listens */
} Release;

/* Fails unless the installer can be served. */
MUST_CHECK bool release_check(const Release *release, Error *err);

/* install.sh, pointing to the public URL. Without one it keeps its own, or if it has none points to
 * where the server listens. The request's Platform header is never used: anyone can write that. */
Reply *release_installer(const Release *release);

/* A regular file directly in dl/. `name` may be any text. */
Reply *release_download(const Release *release, const char *name);

#endif
