/* The releases, betas and builds of macOS that the site shows. Each two have a page, either way. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_SYSTEMS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_SYSTEMS_H

#include "aggregator/analysis/timeline/timeline.h"

enum { SYSTEMS_MAX_RELEASES = 48, SYSTEMS_MAX_BETAS = 16, SYSTEMS_MAX_BUILDS = 16 };

/* A release's builds are listed only if it has several. */
typedef enum { SYSTEM_RELEASE, SYSTEM_BETA, SYSTEM_BUILD, SYSTEM_KINDS } SystemKind;

typedef struct {
    MacOS os;
    SystemKind kind;
    Source source; /* the most trusted */
    uint32_t weight;
} System;

typedef struct {
    System items[SYSTEMS_MAX_RELEASES + SYSTEMS_MAX_BETAS + SYSTEMS_MAX_BUILDS]; /* oldest first */
    size_t count;
    size_t shown[SYSTEM_KINDS], left_out[SYSTEM_KINDS];
} SiteSystems;

typedef VEC(System) Candidates;

/* Offer each chip, and then choose, which frees the candidates. */
MUST_CHECK bool systems_offer(Candidates *candidates, const Timeline *chip);
void systems_choose(SiteSystems *systems, Candidates *candidates);

/* Not a system with itself, nor a release with one of its own builds. */
bool systems_can_compare(const System *a, const System *b);

/* How many of them are no newer than `os`. */
size_t systems_rank(const SiteSystems *systems, const MacOS *os);

#endif
