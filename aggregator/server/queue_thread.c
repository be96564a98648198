#include "aggregator/server/queue_thread.h"

#include <errno.h>

#include "aggregator/server/clock.h"
#include "common/base/interner.h"

static void wait_for_requests(QueueThread *thread)
{
    /* Darwin's condition variables know only the wall clock. */
    const int64_t end_ns = clock_read_ns(CLOCK_REALTIME) + thread->tick_ns;
    const struct timespec end = {.tv_sec = end_ns / NS_PER_S, .tv_nsec = end_ns % NS_PER_S};

    while (thread->running && !thread->first) {
        if (thread->tick_ns == 0)
            pthread_cond_wait(&thread->wake, &thread->lock);
        else if (pthread_cond_timedwait(&thread->wake, &thread->lock, &end) == ETIMEDOUT)
            return;
    }
}

static void *work(void *argument)
{
    QueueThread *thread = argument;

    for (bool busy = true; busy;) {
        pthread_mutex_lock(&thread->lock);
        wait_for_requests(thread);
        Request *requests = thread->first;
        thread->first = thread->last = NULL;
        busy = thread->running || requests;
        pthread_mutex_unlock(&thread->lock);

        if (busy)
            thread->task(requests, thread->context);
    }
    return NULL;
}

bool queue_thread_start(QueueThread *thread, QueueTask *task, void *context, int64_t tick_ns,
                        Error *err)
{
    *thread = (QueueThread){.task = task,
                            .context = context,
                            .tick_ns = tick_ns,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .wake = PTHREAD_COND_INITIALIZER,
                            .running = true};
    errno = pthread_create(&thread->thread, NULL, work, thread);
    if (errno == 0)
        return true;
    thread->running = false;
    return error_errno(err, "no_thread", "cannot start a thread");
}

void queue_thread_stop(QueueThread *thread)
{
    if (!thread->running)
        return;
    pthread_mutex_lock(&thread->lock);
    thread->running = false;
    pthread_cond_signal(&thread->wake);
    pthread_mutex_unlock(&thread->lock);
    pthread_join(thread->thread, NULL);
}

/* Under the lock. */
static void append(QueueThread *thread, Request *request)
{
    request->next = NULL;
    *(thread->last ? &thread->last->next : &thread->first) = request;
    thread->last = request;
    pthread_cond_signal(&thread->wake);
}

bool queue_thread_park(QueueThread *thread, Request *request)
{
    pthread_mutex_lock(&thread->lock);
    const bool running = thread->running;
    if (running) {
        /* Under the lock, or the queue thread could resume the connection before it sleeps. */
        MHD_suspend_connection(request->connection);
        append(thread, request);
    }
    pthread_mutex_unlock(&thread->lock);

    if (!running)
        request_answer(request, reply_refuse("stopping", "the server is stopping; try again soon"));
    return running;
}

Request *queue_thread_pass(QueueThread *other, Request *requests)
{
    Request *rest = requests->next;

    pthread_mutex_lock(&other->lock);
    append(other, requests);
    pthread_mutex_unlock(&other->lock);
    return rest;
}

Request *queue_thread_take_turns(Request *requests, Request **later)
{
    Request *turns = NULL;
    const bool is_alone = !requests || !requests->next;
    Interner clients = {0};

    for (Request *request = requests, *next; request; request = next) {
        const size_t count = clients.starts.count;

        next = request->next;
        if (!is_alone && interner_add(&clients, &request->client, sizeof(Address)) < count) {
            *later = request;
            later = &request->next;
        } else {
            request->next = turns;
            turns = request;
        }
    }
    *later = NULL;
    interner_free(&clients);
    return turns;
}

void queue_thread_put_back(QueueThread *own, Request *later)
{
    Request *last = later;

    if (!later)
        return;
    while (last->next)
        last = last->next;
    pthread_mutex_lock(&own->lock);
    last->next = own->first;
    own->first = later;
    if (!own->last)
        own->last = last;
    pthread_mutex_unlock(&own->lock);
}

Request *queue_thread_return(Request *requests)
{
    Request *rest = requests->next;

    MHD_resume_connection(requests->connection);
    return rest;
}
