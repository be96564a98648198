/* Signals: Darwin numbers several differently, and its set is one word. */
#include <string.h>

#include "tests/release/loader/loader.h"

DEFINE_TABLE(signals, DARWIN_SIGNALS);
DEFINE_TABLE(action_flags, DARWIN_ACTION_FLAGS);
DEFINE_TABLE(mask_changes, DARWIN_MASK_CHANGES);

typedef void (*Handler)(int);

static Handler handlers[DARWIN_NSIG];

int signal_to_darwin(int host)
{
    return value_to_darwin(&signals, host);
}

/* 0 only asks whether a process exists. */
static int signal_to_host(int darwin)
{
    return darwin ? value_to_host(&signals, darwin) : 0;
}

static DarwinSignalSet bit_of(int darwin)
{
    return 1U << (darwin - 1);
}

sigset_t signal_set_to_host(DarwinSignalSet set)
{
    sigset_t host;
    sigemptyset(&host);
    for (size_t i = 0; i < signals.count; i++)
        if (set & bit_of(signals.pairs[i].darwin))
            sigaddset(&host, signals.pairs[i].host);
    return host;
}

static DarwinSignalSet signal_set_to_darwin(const sigset_t *host)
{
    DarwinSignalSet set = 0;
    for (size_t i = 0; i < signals.count; i++)
        if (sigismember(host, signals.pairs[i].host))
            set |= bit_of(signals.pairs[i].darwin);
    return set;
}

static void relay(int host)
{
    int darwin = signal_to_darwin(host);
    handlers[darwin](darwin);
}

static int darwin_sigaction(int number, const DarwinAction *action, DarwinAction *old)
{
    int host_number = value_to_host(&signals, number);
    Handler old_handler = handlers[number];
    struct sigaction host = {0}, host_old;
    if (action) {
        /* These two are 0 and 1 on both systems. */
        bool is_function = action->handler != SIG_DFL && action->handler != SIG_IGN;
        if (is_function)
            handlers[number] = action->handler;
        host.sa_handler = is_function ? relay : action->handler;
        host.sa_mask = signal_set_to_host(action->mask);
        host.sa_flags = flags_to_host(&action_flags, action->flags);
    }
    if (sigaction(host_number, action ? &host : NULL, &host_old) != 0)
        return -1;
    if (old) {
        old->handler = host_old.sa_handler == relay ? old_handler : host_old.sa_handler;
        old->mask = signal_set_to_darwin(&host_old.sa_mask);
        old->flags = flags_to_darwin(&action_flags, host_old.sa_flags);
    }
    return 0;
}

static Handler darwin_signal(int number, Handler handler)
{
    DarwinAction action = {handler, 0, flags_to_darwin(&action_flags, SA_RESTART)}, old;
    return darwin_sigaction(number, &action, &old) == 0 ? old.handler : SIG_ERR;
}

static int darwin_sigprocmask(int change, const DarwinSignalSet *set, DarwinSignalSet *old)
{
    sigset_t host = signal_set_to_host(set ? *set : 0), host_old;
    if (sigprocmask(set ? value_to_host(&mask_changes, change) : SIG_BLOCK, &host, &host_old) != 0)
        return -1;
    if (old)
        *old = signal_set_to_darwin(&host_old);
    return 0;
}

static int darwin_kill(pid_t process, int number)
{
    return kill(process, signal_to_host(number));
}

static int darwin_raise(int number)
{
    return raise(signal_to_host(number));
}

static const char *darwin_strsignal(int number)
{
    return strsignal(signal_to_host(number));
}

const Import signal_imports[] = {
    ADAPTED(kill),
    ADAPTED(raise),
    ADAPTED(sigaction),
    ADAPTED(signal),
    ADAPTED(sigprocmask),
    ADAPTED(strsignal),
    {0},
};
