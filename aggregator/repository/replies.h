/* The answer to each submission, in GitHub's Markdown (schemas/replies.schema.json). An answer says
 * where things stand, not what this run of the command did, so a second try gives the same one. */
#ifndef ANEFLEET_AGGREGATOR_REPOSITORY_REPLIES_H
#define ANEFLEET_AGGREGATOR_REPOSITORY_REPLIES_H

#include "aggregator/repository/results_folder.h"

/* Either may be NULL. */
typedef struct {
    const char *public_url;   /* of the site */
    const char *newest_agent; /* the version that its installer gives */
} ReplySettings;

/* Appends the JSON. */
MUST_CHECK bool replies_write(const ResultsFolder *results, const ReplySettings *settings, Buf *out,
                              Error *err);

#endif
