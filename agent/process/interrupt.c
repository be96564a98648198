#include "agent/process/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t requested;

static void on_signal(int number)
{
    (void)number;
    requested = true;
}

static void set_handler(void (*handler)(int))
{
    struct sigaction action = {.sa_flags = SA_RESTART}, hangup;

    action.sa_handler = handler;
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void interrupt_catch(void)
{
    set_handler(on_signal);
}

void interrupt_release(void)
{
    set_handler(SIG_DFL);
}

bool interrupt_requested(void)
{
    return requested;
}

bool interrupt_check(Error *err)
{
    return !requested || error_set(err, ERROR_INTERRUPTED, "interrupted");
}
