/* A bundle in memory: its bytes, verified, and the run inside. */
#ifndef ANEFLEET_AGENT_HOME_BUNDLE_FILE_H
#define ANEFLEET_AGENT_HOME_BUNDLE_FILE_H

#include "common/bundle/bundle.h"
#include "common/bundle/run.h"

/* Zero it first, and call bundle_file_free whether or not it was filled. */
typedef struct {
    Buf file;
    Bundle bundle;
    Run run; /* zeroed if the bundle is a withdrawal */
} BundleFile;

/* Signs a run's payload, and reads the result back as an aggregator would. */
MUST_CHECK bool bundle_file_make(BundleFile *sealed, const SigningKey *key, const Buf *payload,
                                 Error *err);

/* Reads a result or a withdrawal, plain or in armour. Errors name the file. */
MUST_CHECK bool bundle_file_read(BundleFile *sealed, const char *path, Error *err);

/* Verifies and decodes what the caller has put in `file`. */
MUST_CHECK bool bundle_file_open(BundleFile *sealed, Error *err);

void bundle_file_free(BundleFile *sealed);

#endif
