/* Counts for `--account`. Without that option they cost next to nothing. */
#ifndef VIRTUAL_MAC_ACCOUNT_H
#define VIRTUAL_MAC_ACCOUNT_H

#include "tests/virtual-mac/base/names.h"
#include "tests/virtual-mac/core/failure.h"

/* A longer name of a function is cut. */
enum { ACCOUNT_NAME_MAX = 64 };

/* The line for that key, made on first use; NULL when no account is kept. */
SharedTally *account_tally(TallyKind kind, const char *key);

/* The line for calls with those options, which it takes over, and that for a kind of program. */
SharedTally *account_request(const char *step, const char *route, unsigned qos, cJSON *options);
SharedTally *account_program(const FailureSubject *subject, const char *function, Unit unit);

/* Adds one event to a line, which may be NULL. */
void account_add(SharedTally *tally, uint64_t elapsed_ns, uint64_t nanojoules);

typedef struct {
    SharedTally *tally;
    uint64_t started_ns;
} AccountCall;

AccountCall account_enter(const char *name);
void account_leave(const AccountCall *call);

/* Counts a call and the real time until the enclosing block ends. */
#define ACCOUNT_AS(name)                                                                           \
    const AccountCall account_call __attribute__((cleanup(account_leave))) = account_enter(name)
#define ACCOUNT() ACCOUNT_AS(__func__)

#endif
