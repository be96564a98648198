#include "aggregator/server/queue_thread.h"

#include <errno.h>

#include "aggregator/server/clock.h"

static void wait_for_requests(Worker *worker)
{
    /* Darwin's condition variables know only the wall clock. */
    const int64_t end_ns = clock_read_ns(CLOCK_REALTIME) + worker->tick_ns;
    const struct timespec end = {.tv_sec = end_ns / NS_PER_S, .tv_nsec = end_ns % NS_PER_S};

    while (worker->running && !worker->first) {
        if (worker->tick_ns == 0)
            pthread_cond_wait(&worker->wake, &worker->lock);
        else if (pthread_cond_timedwait(&worker->wake, &worker->lock, &end) == ETIMEDOUT)
            return;
    }
}

static void *work(void *argument)
{
    Worker *worker = argument;

    for (bool running = true; running;) {
        pthread_mutex_lock(&worker->lock);
        wait_for_requests(worker);
        Request *requests = worker->first;
        worker->first = worker->last = NULL;
        running = worker->running;
        pthread_mutex_unlock(&worker->lock);

        if (requests || running)
            worker->task(requests, worker->context);
    }
    return NULL;
}

bool worker_start(Worker *worker, WorkerTask *task, void *context, int64_t tick_ns, Error *err)
{
    *worker = (Worker){.task = task,
                       .context = context,
                       .tick_ns = tick_ns,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER,
                       .running = true};
    errno = pthread_create(&worker->thread, NULL, work, worker);
    if (errno == 0)
        return true;
    worker->running = false;
    return error_errno(err, "no_thread", "cannot start a thread");
}

void worker_stop(Worker *worker)
{
    if (!worker->running)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->running = false;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
}

/* Under the lock. */
static void append(Worker *worker, Request *request)
{
    request->next = NULL;
    *(worker->last ? &worker->last->next : &worker->first) = request;
    worker->last = request;
    pthread_cond_signal(&worker->wake);
}

bool worker_park(Worker *worker, Request *request)
{
    pthread_mutex_lock(&worker->lock);
    const bool running = worker->running;
    if (running) {
        /* Under the lock, or the worker could resume the connection before it sleeps. */
        MHD_suspend_connection(request->connection);
        append(worker, request);
    }
    pthread_mutex_unlock(&worker->lock);

    if (!running)
        request_answer(request, reply_refuse("stopping", "the server is stopping; try again soon"));
    return running;
}

Request *worker_pass(Worker *other, Request *requests)
{
    Request *rest = requests->next;

    pthread_mutex_lock(&other->lock);
    append(other, requests);
    pthread_mutex_unlock(&other->lock);
    return rest;
}

Request *worker_return(Request *requests)
{
    Request *rest = requests->next;

    MHD_resume_connection(requests->connection);
    return rest;
}
