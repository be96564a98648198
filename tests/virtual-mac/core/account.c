#include "tests/virtual-mac/core/account.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/session.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t hash_of(const char *key)
{
    uint64_t hash = FNV_BASIS;
    for (; *key; key++)
        hash = (hash ^ (uint8_t)*key) * FNV_PRIME;
    return hash | 1;
}

SharedTally *account_tally(TallyKind kind, const char *key)
{
    Shared *shared = session_shared();
    if (!shared->accounting)
        return NULL;
    uint64_t hash = hash_of(key);
    for (size_t i = 0; i < TALLIES_MAX; i++) {
        SharedTally *tally = &shared->tallies[(hash + i) % TALLIES_MAX];
        uint64_t found = tally->hash;
        if (found == 0 && atomic_compare_exchange_strong(&tally->hash, &found, hash)) {
            tally->kind = kind;
            snprintf(tally->key, sizeof tally->key, "%s", key);
            return tally;
        }
        if (found == hash)
            return tally;
    }
    support_die("the account has more than %d lines", TALLIES_MAX);
}

SharedTally *account_request(const char *step, const char *route, unsigned qos, cJSON *options)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "step", step);
    cJSON_AddStringToObject(request, "route", route);
    cJSON_AddNumberToObject(request, "qos", qos);
    cJSON_AddItemToObject(request, "options", options);
    char *key = cJSON_PrintUnformatted(request);
    SharedTally *tally = account_tally(TALLY_REQUEST, key);
    free(key);
    cJSON_Delete(request);
    return tally;
}

SharedTally *account_program(const FailureSubject *subject, const char *function, Unit unit)
{
    /* Each list goes in without its last space. */
    char *key = support_format(
        "{\"shapes\": \"%.*s\", \"operations\": \"%.*s\", \"route\": \"%s\", \"unit\": \"%s\", "
        "\"function\": \"%.*s\"}",
        (int)strlen(subject->shapes) - 1, subject->shapes, (int)strlen(subject->operations) - 1,
        subject->operations, subject->route, UNIT_NAMES[unit], ACCOUNT_NAME_MAX, function);
    SharedTally *tally = account_tally(TALLY_PROGRAM, key);
    free(key);
    return tally;
}

void account_add(SharedTally *tally, uint64_t elapsed_ns, uint64_t nanojoules)
{
    if (!tally)
        return;
    tally->count++;
    tally->elapsed_ns += elapsed_ns;
    tally->nanojoules += nanojoules;
}

AccountCall account_enter(const char *name)
{
    if (!session_shared()->accounting)
        return (AccountCall){0};
    uint64_t started_ns = support_real_ns();
    return (AccountCall){account_tally(TALLY_CALL, name), started_ns};
}

void account_leave(const AccountCall *call)
{
    if (call->tally)
        account_add(call->tally, support_real_ns() - call->started_ns, 0);
}
