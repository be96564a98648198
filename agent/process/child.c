#include "agent/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/darwin/self.h"

#define MAX_ERRORS (256 * KIB)

enum { MAX_ARGUMENTS = 8, EXIT_PATIENCE_MS = 5000 };

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool make_pipe(int *read_end, int *write_end)
{
    int ends[2];

    if (pipe(ends) != 0)
        return false;
    *read_end = ends[0];
    *write_end = ends[1];
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

/* On failure errno says why. */
static bool spawn(pid_t *pid, char *program, const char *const *arguments, const int *write_ends)
{
    char *argv[1 + MAX_ARGUMENTS + 1] = {program};
    posix_spawn_file_actions_t actions;

    /* posix_spawn changes no argument, and lacks the const only for the sake of old code. */
    for (size_t i = 0; i < MAX_ARGUMENTS && arguments[i]; i++)
        memcpy(&argv[1 + i], &arguments[i], sizeof *argv);

    int problem = posix_spawn_file_actions_init(&actions);
    if (problem == 0) {
        problem =
            posix_spawn_file_actions_adddup2(&actions, write_ends[CHILD_OUTPUT], STDOUT_FILENO);
        if (problem == 0)
            problem =
                posix_spawn_file_actions_adddup2(&actions, write_ends[CHILD_ERRORS], STDERR_FILENO);
        if (problem == 0)
            problem = posix_spawn(pid, program, &actions, NULL, argv, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    errno = problem;
    return problem == 0;
}

bool child_start(Child *child, const char *const *arguments, size_t max_output, Error *err)
{
    int write_ends[CHILD_STREAMS] = {-1, -1};
    Path program;

    *child = (Child){.fds = {-1, -1}, .output = buf_new(max_output), .errors = buf_new(MAX_ERRORS)};
    if (!self_executable(&program, err))
        return false;

    /* If whoever started us ignored SIGCHLD, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    const bool ok = (make_pipe(&child->fds[CHILD_OUTPUT], &write_ends[CHILD_OUTPUT]) &&
                     make_pipe(&child->fds[CHILD_ERRORS], &write_ends[CHILD_ERRORS]) &&
                     spawn(&child->pid, program.text, arguments, write_ends)) ||
                    error_errno(err, "no_worker", "cannot start a worker process");
    for (int i = 0; i < CHILD_STREAMS; i++) {
        close_fd(&write_ends[i]);
        if (!ok)
            close_fd(&child->fds[i]);
    }
    return ok;
}

static void read_stream(int *fd, Buf *into)
{
    char chunk[4 * KIB];
    const ssize_t got = read(*fd, chunk, sizeof chunk);

    if (got > 0)
        buf_add(into, chunk, (size_t)got);
    else if (got == 0 || errno != EINTR)
        close_fd(fd);
}

bool child_read(Child *child, int timeout_ms)
{
    struct pollfd streams[CHILD_STREAMS];

    for (int i = 0; i < CHILD_STREAMS; i++)
        streams[i] = (struct pollfd){.fd = child->fds[i], .events = POLLIN};
    if (poll(streams, CHILD_STREAMS, timeout_ms) <= 0)
        return false;
    for (int i = 0; i < CHILD_STREAMS; i++)
        if (streams[i].revents)
            read_stream(&child->fds[i], i == CHILD_OUTPUT ? &child->output : &child->errors);
    return true;
}

bool child_is_done(const Child *child)
{
    return child->fds[CHILD_OUTPUT] < 0 && child->fds[CHILD_ERRORS] < 0;
}

int child_finish(Child *child)
{
    int status = 0;

    if (!child_is_done(child))
        kill(child->pid, SIGKILL);
    for (int i = 0; i < CHILD_STREAMS; i++)
        close_fd(&child->fds[i]);
    for (int waited_ms = 0; waitpid(child->pid, &status, WNOHANG) == 0; waited_ms++) {
        if (waited_ms == EXIT_PATIENCE_MS)
            return CHILD_STUCK;
        poll(NULL, 0, 1);
    }
    return status;
}

void child_free(Child *child)
{
    buf_free(&child->output);
    buf_free(&child->errors);
}
