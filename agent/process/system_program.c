#include "agent/process/system_program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/darwin/library.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

/* Returns 0 or an error number. */
static int spawn(pid_t *child, char *const argv[], const int input[2])
{
    posix_spawn_file_actions_t actions;

    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0)
        return cause;
    cause = posix_spawn_file_actions_addclose(&actions, input[1]);
    if (cause == 0)
        cause = posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    if (cause == 0)
        cause = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (cause == 0)
        cause = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (cause == 0)
        cause = posix_spawn(child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* A program that ends without reading must not take us with it. Its status tells of that. */
static void feed(int fd, const Buf *input)
{
    struct sigaction before;

    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    const bool written = file_write_all(fd, buf_text(input), input->size);
    sigaction(SIGPIPE, &before, NULL);
    (void)written;
}

bool system_program_run(const char *const words[], const Buf *input, int *status, Error *err)
{
    char *argv[SYSTEM_PROGRAM_MAX_WORDS + 1] = {0};
    Path program;
    pid_t child = 0;
    int ends[2], ending = 0;

    if (!library_locate(words[0], &program, err))
        return false;
    argv[0] = program.text;
    /* posix_spawn changes none of them, but its prototype cannot say so. */
    for (size_t i = 1; i < SYSTEM_PROGRAM_MAX_WORDS && words[i]; i++)
        memcpy(&argv[i], &words[i], sizeof argv[i]);
    if (pipe(ends) != 0)
        return error_errno(err, "cannot_start", "cannot run %s", program.text);

    const int cause = spawn(&child, argv, ends);
    close(ends[0]);
    if (cause == 0 && input)
        feed(ends[1], input);
    close(ends[1]);
    errno = cause;
    if (cause != 0)
        return error_errno(err, "cannot_start", "cannot run %s", program.text);
    while (waitpid(child, &ending, 0) < 0)
        if (errno != EINTR)
            return error_errno(err, "cannot_start", "cannot wait for %s", program.text);
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    return true;
}
