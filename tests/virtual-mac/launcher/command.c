#include "tests/virtual-mac/launcher/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/virtual-mac/base/support.h"

#define ORPHAN_GRACE_NS (2 * NS_PER_S)

enum { EXIT_NOT_RUN = 127, EXIT_SIGNAL_BASE = 128, ORPHAN_POLL_US = 5000 };

static const int HELD_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};

static sigset_t held_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < LENGTH_OF(HELD_SIGNALS); i++)
        sigaddset(&signals, HELD_SIGNALS[i]);
    return signals;
}

void command_hold_signals(void)
{
    sigset_t signals = held_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    for (size_t i = 0; i < LENGTH_OF(HELD_SIGNALS); i++)
        signal(HELD_SIGNALS[i], SIG_DFL);
}

static bool is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal < 0)
        return false;
    bool is_foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_foreground;
}

static void prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *value = rest ? support_format("%s:%s", item, rest) : support_format("%s", item);
    setenv(variable, value, true);
    free(value);
}

__attribute__((noreturn)) static void become(char **command, const char *root, const char *data)
{
    setenv(SYSROOT_VARIABLE, root, true);
    prepend("PATH", support_format("%s/bin:%s/usr/bin", root, root));
    /* The suppressions name only libraries, and looking up functions would double a run's time. */
    prepend("LSAN_OPTIONS",
            support_format("symbolize=0:print_suppressions=0:suppressions='%s/leaks.supp'", data));
    /* Faults abort on purpose, and should leave no core files. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t signals = held_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);

    execvp(command[0], command);
    fprintf(stderr, "virtual-mac: cannot run %s: %s\n", command[0], strerror(errno));
    _exit(EXIT_NOT_RUN);
}

/* A signal must arrive once. At a terminal the command shares our process group, to be able to ask
 * questions, and gets Ctrl-C by itself. Elsewhere it has its own, and we play the terminal. */
static void pass_on(const siginfo_t *received, pid_t child, bool has_own_group)
{
    if (has_own_group)
        kill(received->si_signo == SIGTERM ? child : -child, received->si_signo);
    else if (received->si_code != SI_KERNEL || received->si_signo == SIGHUP)
        kill(child, received->si_signo);
}

int command_run(char **command, const char *root, const char *data)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool has_own_group = !is_in_foreground();
    pid_t child = fork();
    if (child < 0)
        support_die("cannot start a process: %s", strerror(errno));
    if (has_own_group)
        setpgid(child, child); /* in both processes, since either may come first */
    if (child == 0)
        become(command, root, data);

    sigset_t signals = held_signals();
    for (;;) {
        siginfo_t received;
        if (sigwaitinfo(&signals, &received) > 0 && received.si_signo != SIGCHLD)
            pass_on(&received, child, has_own_group);
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child)
                return WIFEXITED(status) ? WEXITSTATUS(status)
                                         : EXIT_SIGNAL_BASE + WTERMSIG(status);
        }
    }
}

/* Orphans have become our children, and waitpid answers 0 for no other process. */
static bool is_running_child(pid_t process)
{
    return process > 0 && waitpid(process, NULL, WNOHANG) == 0;
}

unsigned command_end_orphans(const Shared *shared)
{
    uint64_t deadline_ns = support_real_ns() + ORPHAN_GRACE_NS;
    unsigned killed = 0;
    for (size_t i = 0; i < PEERS_MAX; i++) {
        pid_t process = (pid_t)shared->peers[i].process;
        while (is_running_child(process) && support_real_ns() < deadline_ns)
            usleep(ORPHAN_POLL_US);
        if (is_running_child(process)) {
            kill(process, SIGKILL);
            waitpid(process, NULL, 0);
            killed++;
        }
    }
    return killed;
}
