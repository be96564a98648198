/* The paths that depend on data. Old links lead to them, so they must never change. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_PATHS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_PATHS_H

#include "aggregator/site/common/catalog.h"

#define PATHS_RUNS "runs/"

typedef struct {
    char text[128];
} SitePath;

/* "runs/ID.html" */
SitePath paths_run(const Id *id);

/* The same with the first digits of an id, or of a run id. It leads on to the run's page. */
SitePath paths_short_run(const char *digits);

/* "chips/m4-pro.html" */
SitePath paths_chip(const SiteChip *chip);

/* "compare/27.0.1-to-27.2.1.html", or with a build, "compare/27.2.1-to-27.3-26c5047e.html". */
SitePath paths_comparison(const MacOS *from, const MacOS *to);

/* Whether paths_comparison gives this path, and for what. */
MUST_CHECK bool paths_read_comparison(const char *path, MacOS *from, MacOS *to);

/* "runs/ID.anefleet.zst", or "runs/ID.json" for a profiler record. */
SitePath paths_download(const Id *id, InputType type);
const char *paths_download_ending(InputType type);

/* A paged list. */
typedef struct {
    enum { LIST_RUNS, LIST_SET_ASIDE, LIST_RULINGS } of;
    const SiteChip *chip; /* only this chip's runs; or NULL */
} List;

size_t list_length(const Site *site, List list);

/* "lists/runs-1.html", "lists/m4-pro-runs-1.html", "lists/set-aside-1.html" or
 * "lists/moderation-1.html" */
SitePath paths_list(List list, size_t page_number);

#endif
