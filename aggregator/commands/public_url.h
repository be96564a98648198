/* The value of --public-url. It ends up in shell commands that strangers paste, so it is narrow. */
#ifndef ANEFLEET_AGGREGATOR_COMMANDS_PUBLIC_URL_H
#define ANEFLEET_AGGREGATOR_COMMANDS_PUBLIC_URL_H

#include "aggregator/server/settings.h"

typedef struct {
    char text[SERVER_MAX_URL_LENGTH + 1]; /* with no slash at its end */
} PublicUrl;

/* Fails with `usage`. */
MUST_CHECK bool public_url_parse(const char *text, PublicUrl *url, Error *err);

#endif
