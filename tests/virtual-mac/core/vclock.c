#include "tests/virtual-mac/core/vclock.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/session.h"

/* Asking the host about a peer costs more than an evaluation, so an answer is kept this long. */
#define BLOCKED_TRUSTED_NS (10 * NS_PER_MS)
/* Real times: between looks at the peers; for a child to load a stand-in; before a peer that only
 * spins is passed over; and the end of a real wait, which is spun because a sleep overshoots. */
#define NAP_NS (50 * NS_PER_US)
#define CHILD_START_NS (20 * NS_PER_MS)
#define PATIENCE_NS (20 * NS_PER_S)
#define SPIN_NS (300 * NS_PER_US)

enum { STATUS_SIZE = 4096, DECIMAL = 10 };

typedef enum { THREAD_BUSY, THREAD_BLOCKED, THREAD_STOPPED, THREAD_GONE } ThreadState;

static _Thread_local SharedPeer *self;

/* How often the calling thread has given up the processor of its own accord. */
static uint64_t own_yields(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_nvcsw;
}

static const char *status_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? line + strlen(label) : "";
}

/* A thread inside waitpid(WNOHANG) or the like looks asleep, for long if it is preempted there.
 * So it counts as blocked only if it has yielded since it last used the clock. */
static ThreadState thread_state(int64_t thread, uint64_t earlier_yields)
{
    char text[STATUS_SIZE];
    snprintf(text, sizeof text, "/proc/%d/status", (int)thread);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return THREAD_GONE;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';

    uint64_t yields = strtoull(status_field(text, "\nvoluntary_ctxt_switches:"), NULL, DECIMAL);
    switch (*status_field(text, "\nState:\t")) {
    case 'R':
    case 'D':
        return THREAD_BUSY;
    case 'S':
        return yields > 0 && yields == earlier_yields ? THREAD_BUSY : THREAD_BLOCKED;
    case 'T':
    case 't':
        return THREAD_STOPPED;
    default:
        return THREAD_GONE;
    }
}

static void nap(uint64_t duration_ns)
{
    struct timespec duration = {(time_t)(duration_ns / NS_PER_S), (long)(duration_ns % NS_PER_S)};
    clock_nanosleep(CLOCK_MONOTONIC, 0, &duration, NULL);
}

void vclock_join(void)
{
    for (size_t i = 0; !self && i < PEERS_MAX; i++) {
        SharedPeer *peer = &session_shared()->peers[i];
        int64_t thread = peer->thread;
        bool is_free = thread == 0 || thread == gettid() || thread_state(thread, 0) == THREAD_GONE;
        if (is_free && atomic_compare_exchange_strong(&peer->thread, &thread, gettid())) {
            peer->process = getpid();
            peer->wake_ns = 0;
            peer->seen_blocked_ns = 0;
            peer->yields = own_yields();
            self = peer;
        }
    }
    if (!self)
        support_die("more than %d threads use the clock", PEERS_MAX);
}

uint64_t vclock_uptime_ns(void)
{
    const Shared *shared = session_shared();
    if (shared->real_clock)
        return shared->started_uptime_ns + support_real_ns() - shared->started_real_ns;
    return shared->uptime_ns;
}

/* Whether `peer` may still have something to do before the uptime is `wake_ns`. */
static bool goes_first(SharedPeer *peer, uint64_t wake_ns)
{
    int64_t thread = peer->thread;
    if (thread == 0 || peer == self)
        return false;
    uint64_t waits = peer->waits;
    uint64_t its_wake_ns = peer->wake_ns;
    if (its_wake_ns >= wake_ns)
        return false;
    if (its_wake_ns == 0 && wake_ns < peer->seen_blocked_ns + BLOCKED_TRUSTED_NS)
        return false;

    ThreadState state = thread_state(thread, peer->yields);
    if (state == THREAD_GONE)
        atomic_compare_exchange_strong(&peer->thread, &thread, 0);
    if (state != THREAD_BLOCKED)
        return state == THREAD_BUSY;
    /* A peer that naps in this file looks blocked too. */
    if (peer->wake_ns != 0 || peer->waits != waits)
        return true;
    peer->seen_blocked_ns = wake_ns;
    return false;
}

static bool anyone_goes_first(uint64_t wake_ns)
{
    for (size_t i = 0; i < PEERS_MAX; i++) {
        if (goes_first(&session_shared()->peers[i], wake_ns))
            return true;
    }
    return false;
}

static bool has_child_yet_to_join(void)
{
    for (size_t i = 0; i < PEERS_MAX; i++) {
        const SharedPeer *peer = &session_shared()->peers[i];
        if (peer->thread != 0 && peer->process != self->process)
            return false;
    }
    siginfo_t child = {0};
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid == 0;
}

static void wait_virtually(uint64_t wake_ns)
{
    Shared *shared = session_shared();
    vclock_join();
    self->wake_ns = wake_ns;
    if (wake_ns > shared->uptime_ns + CHILD_START_NS && has_child_yet_to_join())
        nap(CHILD_START_NS);
    for (uint64_t naps = 0; naps < PATIENCE_NS / NAP_NS && anyone_goes_first(wake_ns); naps++)
        nap(NAP_NS);
    uint64_t now_ns = shared->uptime_ns;
    while (now_ns < wake_ns && !atomic_compare_exchange_weak(&shared->uptime_ns, &now_ns, wake_ns))
        continue;
    self->seen_blocked_ns = 0;
    self->yields = own_yields();
    self->waits++;
    self->wake_ns = 0;
}

static void wait_really(uint64_t wake_ns)
{
    for (uint64_t now_ns; (now_ns = vclock_uptime_ns()) < wake_ns;) {
        if (wake_ns - now_ns > SPIN_NS)
            nap(wake_ns - now_ns - SPIN_NS);
    }
}

void vclock_wait_until(uint64_t wake_ns)
{
    if (session_shared()->real_clock)
        wait_really(wake_ns);
    else
        wait_virtually(wake_ns);
}

void vclock_wait(uint64_t duration_ns)
{
    vclock_wait_until(vclock_uptime_ns() + duration_ns);
}
