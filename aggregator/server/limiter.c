#include "aggregator/server/limiter.h"

#include <math.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>

#include "aggregator/server/clock.h"

/* A name may lie in any way of one set. That makes 65,536 names, in 1 MiB. */
enum { SET_COUNT = 8192, WAY_COUNT = 8 };

typedef struct {
    uint64_t hash;
    int64_t whole_at_ns;
} Account;

struct Limiter {
    pthread_mutex_t lock;
    int64_t period_ns;
    double ns_per_unit;                     /* 0 for no limit */
    uint8_t key[crypto_shorthash_KEYBYTES]; /* so that nobody can aim at another's set */
    Account sets[SET_COUNT][WAY_COUNT];
};

Limiter *limiter_new(int64_t allowance, int64_t period_ns, Error *err)
{
    Limiter *limiter = error_calloc(1, sizeof *limiter, err);

    if (!limiter)
        return NULL;
    limiter->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    limiter->period_ns = period_ns;
    limiter->ns_per_unit = allowance > 0 ? (double)period_ns / (double)allowance : 0;
    crypto_shorthash_keygen(limiter->key);
    return limiter;
}

void limiter_free(Limiter *limiter)
{
    if (limiter)
        pthread_mutex_destroy(&limiter->lock);
    free(limiter);
}

static uint64_t hash_name(const Limiter *limiter, const void *name, size_t size)
{
    uint64_t hash;

    crypto_shorthash((unsigned char *)&hash, name, size, limiter->key);
    return hash;
}

/* The name's own account, or else the one that it would replace. */
static Account *find_account(Limiter *limiter, uint64_t hash)
{
    Account *set = limiter->sets[hash % SET_COUNT], *lightest = set;

    for (Account *account = set; account < set + WAY_COUNT; account++) {
        if (account->hash == hash)
            return account;
        if (account->whole_at_ns < lightest->whole_at_ns)
            lightest = account;
    }
    return lightest;
}

uint32_t limiter_wait_s(Limiter *limiter, const void *name, size_t size, int64_t now_ns)
{
    if (limiter->ns_per_unit == 0)
        return 0;

    const uint64_t hash = hash_name(limiter, name, size);
    pthread_mutex_lock(&limiter->lock);
    const Account account = *find_account(limiter, hash);
    pthread_mutex_unlock(&limiter->lock);

    const int64_t wait_ns =
        account.whole_at_ns + (int64_t)limiter->ns_per_unit - limiter->period_ns - now_ns;
    return account.hash == hash && wait_ns > 0 ? (uint32_t)ceil((double)wait_ns / NS_PER_S) : 0;
}

void limiter_spend(Limiter *limiter, const void *name, size_t size, int64_t units, int64_t now_ns)
{
    if (limiter->ns_per_unit == 0)
        return;

    const uint64_t hash = hash_name(limiter, name, size);
    pthread_mutex_lock(&limiter->lock);
    Account *account = find_account(limiter, hash);
    if (account->hash != hash || account->whole_at_ns < now_ns)
        *account = (Account){.hash = hash, .whole_at_ns = now_ns};
    account->whole_at_ns += (int64_t)((double)units * limiter->ns_per_unit);
    pthread_mutex_unlock(&limiter->lock);
}
