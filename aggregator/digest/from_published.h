/* Figures that other people published (schemas/published.schema.json). Each of the file's runs is
 * an input of its own, so a later edition of the file adds only what is new. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_FROM_PUBLISHED_H
#define ANEFLEET_AGGREGATOR_DIGEST_FROM_PUBLISHED_H

#include "aggregator/digest/digest.h"

#define PUBLISHED_FILE "published.json"
#define PUBLISHED_SCHEMA "anefleet.published/1"

/* `run` is one of the file's "runs". Fails with `bad_field`. */
MUST_CHECK bool digest_from_published(DigestDraft *draft, const cJSON *run, Error *err);

#endif
