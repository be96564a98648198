/* This machine's signing key: random, tied to no hardware, and kept in the home folder as key.json
 * (schemas/key.schema.json) with mode 0600. It is what pairs a Mac's runs across macOS updates, and
 * the only way to withdraw them. */
#ifndef ANEFLEET_AGENT_HOME_KEY_H
#define ANEFLEET_AGENT_HOME_KEY_H

#include "agent/home/home.h"
#include "common/bundle/signature.h"

/* Fails with `no_key`, `damaged_key` or `unreadable`. */
MUST_CHECK bool key_read(const Home *home, SigningKey *key, Error *err);

/* As key_read, but makes the key if there is none. A damaged one is never replaced. The caller
 * holds the home folder's lock. */
MUST_CHECK bool key_read_or_make(const Home *home, SigningKey *key, Error *err);

#endif
