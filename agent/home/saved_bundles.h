/* The saved bundles. Each is SHELF/ID.anefleet.zst in the home folder, so what has become of a
 * bundle changes by one rename and there is no index to go stale. */
#ifndef ANEFLEET_AGENT_HOME_SAVED_BUNDLES_H
#define ANEFLEET_AGENT_HOME_SAVED_BUNDLES_H

#include "agent/home/bundle_file.h"
#include "agent/home/home.h"

typedef enum {
    SHELF_KEPT,   /* nobody agreed to publish it, so it is sent only if it is named */
    SHELF_UNSENT, /* agreed, but no receipt has come */
    SHELF_SENT,
    SHELF_WITHDRAWN,
    SHELF_COUNT,
} Shelf;

typedef struct {
    Shelf shelf;
    Id id;
} ShelfItem;

typedef VEC(ShelfItem) ShelfItems;

/* "kept", "unsent", "sent" or "withdrawn": also the folder's name. */
const char *shelf_name(Shelf shelf);

MUST_CHECK bool shelf_path(const Home *home, const ShelfItem *item, Path *path, Error *err);

/* Finds which shelf holds the bundle `id`. */
MUST_CHECK bool shelf_holds(const Home *home, const Id *id, ShelfItem *item);

MUST_CHECK bool shelf_move(const Home *home, const ShelfItem *item, Shelf shelf, Error *err);

/* Moves the bundle to `shelf`, or writes it there if it is on none. */
MUST_CHECK bool shelf_put(const Home *home, Shelf shelf, const Sealed *sealed, Error *err);

/* Appends every saved bundle, by shelf and then by id. Other files are passed over. */
MUST_CHECK bool shelf_list(const Home *home, ShelfItems *items, Error *err);

MUST_CHECK bool shelf_read(const Home *home, const ShelfItem *item, Sealed *sealed, Error *err);

/* Reads the bundle that a person names: a file, or the start of a saved bundle's id or run id.
 * Fails with `not_found` or `ambiguous`, or as sealed_read does. */
MUST_CHECK bool shelf_find(const Home *home, const char *name, Sealed *sealed, Error *err);

/* How much of an id is shown where it is meant to be typed, and the least that is accepted. */
enum { SHELF_SHORT_ID = 12, SHELF_SHORTEST_ID = 6 };

#endif
