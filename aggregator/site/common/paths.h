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

/* The same with the short id. It leads on to the run's page. */
SitePath paths_short_run(const Id *id);

/* "chips/m4-pro.html" */
SitePath paths_chip(const SiteChip *chip);

/* "compare/27.0.1-to-27.2.1.html", by position in Site.versions. */
SitePath paths_comparison(const Site *site, size_t from, size_t to);

/* "runs/ID.anefleet.zst", or "runs/ID.json" for a profiler record. */
SitePath paths_download(const Id *id, InputType type);
const char *paths_download_ending(InputType type);

/* A paged list. */
typedef struct {
    enum { LIST_RUNS, LIST_SET_ASIDE } of;
    const SiteChip *chip; /* only this chip's runs; or NULL */
} List;

size_t list_length(const Site *site, List list);

/* "lists/runs-1.html", "lists/m4-pro-runs-1.html" or "lists/set-aside-1.html" */
SitePath paths_list(List list, size_t page_number);

#endif
