#include "tests/bench/helper/crew.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_THREADS = 64, MIN_BATCH = 64 };

typedef struct {
    size_t count, threads;
    CrewTask *task;
    void *context;
    atomic_size_t next;
    atomic_bool failed;
    Error *err;
} Crew;

/* Batches shrink towards the end, so that the threads finish together. */
static size_t batch_size(const Crew *crew)
{
    const size_t left = crew->count - MIN_OF(atomic_load(&crew->next), crew->count);

    return MIN_OF(left / (2 * crew->threads) + MIN_BATCH, CREW_MAX_BATCH);
}

static void *work(void *argument)
{
    Crew *crew = argument;
    Error err;

    while (!crew->failed) {
        const size_t size = batch_size(crew), first = atomic_fetch_add(&crew->next, size);
        if (first >= crew->count)
            break;
        if (!crew->task(first, MIN_OF(first + size, crew->count), crew->context, &err) &&
            !atomic_exchange(&crew->failed, true))
            *crew->err = err;
    }
    return NULL;
}

/* As in `ingest`, one thread more than there are cores keeps them busy during a commit. */
bool crew_run(size_t count, CrewTask *task, void *context, Error *err)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t others = (size_t)MIN_OF(MAX_OF(cores, 1), MAX_THREADS);
    Crew crew = {
        .count = count, .threads = others + 1, .task = task, .context = context, .err = err};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;

    while (started < others && pthread_create(&threads[started], NULL, work, &crew) == 0)
        started++;
    work(&crew);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return !crew.failed;
}
