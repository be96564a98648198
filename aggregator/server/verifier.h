/* Checks uploads on the HTTP threads, each with scratch memory of its own. There is one of those
 * threads for each core, which bounds the memory that unpacking and parsing can take. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_VERIFIER_H
#define ANEFLEET_AGGREGATOR_SERVER_VERIFIER_H

#include <pthread.h>

#include "aggregator/server/request.h"

/* Zero it first. */
typedef struct {
    pthread_key_t scratch;
    bool ready, allow_simulated;
} Verifier;

MUST_CHECK bool verifier_init(Verifier *verifier, bool allow_simulated, Error *err);

/* Only once the threads that used it have ended. */
void verifier_free(Verifier *verifier);

/* Turns the request's body into its entry. Fails as entry_from_bundle and entry_admit do, or with
 * `wrong_route` if it is not of that type. */
MUST_CHECK bool verifier_check(const Verifier *verifier, Request *request, InputType type,
                               Error *err);

#endif
