/* The values of --public-url and --repository. They end up in shell commands that strangers paste,
 * so they are narrow. */
#ifndef ANEFLEET_AGGREGATOR_COMMANDS_PUBLIC_URL_H
#define ANEFLEET_AGGREGATOR_COMMANDS_PUBLIC_URL_H

#include "aggregator/server/settings.h"

typedef struct {
    char text[SERVER_MAX_URL_LENGTH + 1]; /* with no slash at its end */
} PublicUrl;

/* Fails with `usage`. */
MUST_CHECK bool public_url_parse(const char *text, PublicUrl *url, Error *err);

/* The same for --repository. It also drops a final ".git". */
MUST_CHECK bool public_url_parse_repository(const char *text, PublicUrl *url, Error *err);

#endif
