/* The saved bundles. Each is STATE/ID.anefleet.zst in the home folder, so what has become of a
 * bundle changes by one rename and there is no index to go stale. */
#ifndef ANEFLEET_AGENT_HOME_SAVED_BUNDLES_H
#define ANEFLEET_AGENT_HOME_SAVED_BUNDLES_H

#include "agent/home/bundle_file.h"
#include "agent/home/home.h"

typedef enum {
    SAVED_KEPT,   /* nobody agreed to publish it, so it is sent only if it is named */
    SAVED_UNSENT, /* agreed, but no receipt has come */
    SAVED_SENT,
    SAVED_WITHDRAWN,
    SAVED_STATE_COUNT,
} SavedState;

typedef struct {
    SavedState state;
    Id id;
} SavedBundle;

typedef VEC(SavedBundle) SavedBundles;

/* "kept", "unsent", "sent" or "withdrawn": also the folder's name. */
const char *saved_state_name(SavedState state);

/* What has become of a bundle. */
typedef struct {
    Id id;
    bool saved; /* and only then: */
    SavedState state;
    Path path;
} BundleLocation;

BundleLocation saved_locate(const Home *home, const Id *id);

MUST_CHECK bool saved_move(const Home *home, const SavedBundle *item, SavedState state, Error *err);

/* Moves the bundle to the folder of `state`, or writes it there if it is not saved yet. */
MUST_CHECK bool saved_put(const Home *home, SavedState state, const BundleFile *sealed, Error *err);

/* Appends every saved bundle, by state and then by id. Other files are passed over. */
MUST_CHECK bool saved_list(const Home *home, SavedBundles *items, Error *err);

MUST_CHECK bool saved_read(const Home *home, const SavedBundle *item, BundleFile *sealed,
                           Error *err);

/* Saves a signed withdrawal, and gives its path. */
MUST_CHECK bool saved_put_withdrawal(const Home *home, const Buf *file, const Id *id, Path *path,
                                     Error *err);

/* Appends the ids of the saved withdrawals, which saved_find reads. Their state means nothing. */
MUST_CHECK bool saved_list_withdrawals(const Home *home, SavedBundles *items, Error *err);

/* Reads the bundle that a person names: a file, or the start of the id of a saved bundle, of its
 * run or of a withdrawal. Fails with `not_found` or `ambiguous`, or as bundle_file_read does. */
MUST_CHECK bool saved_find(const Home *home, const char *name, BundleFile *sealed, Error *err);

#endif
