/* Plain POSIX that leans on each place where Darwin's ABI differs from Linux's. Through the loader,
 * its macOS build must print what its Linux build prints. It works in the current folder. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SHOW(claim) printf("%s: %s\n", (claim) ? "true" : "FALSE", #claim)

extern char **environ;

static volatile sig_atomic_t caught;

__attribute__((format(printf, 1, 2))) static void print_through_list(const char *format, ...)
{
    char text[128];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    puts(text);
}

static void text(void)
{
    static const char *const relocated[] = {"one", "two"};
    char word[8];
    printf("%d %s %.2f %c %lld %g\n", -1, relocated[caught], 2.5, 'x', -(1LL << 40), 1e-9);
    print_through_list("%s %d %d %d %d %d %d %d %d %.1f", relocated[1], 1, 2, 3, 4, 5, 6, 7, 8,
                       9.5);
    SHOW(sscanf("abc def", "%*s %7s", word) == 1 && strcmp(word, "def") == 0);
    SHOW(isalpha(word[0]) && !isspace(word[0]) && toupper(word[0]) == 'D');
}

static void files(void)
{
    struct stat info;
    SHOW(mkdir("folder", 0700) == 0);
    int fd = open("folder/file", O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    SHOW(write(fd, "12345", 5) == 5);
    SHOW(fstat(fd, &info) == 0 && info.st_size == 5 && info.st_mode == (S_IFREG | 0600));
    SHOW(labs(info.st_mtime - time(NULL)) < 600);
    SHOW(fcntl(fd, F_GETFD) == FD_CLOEXEC && (fcntl(fd, F_GETFL) & O_APPEND));
    SHOW(open("folder/file", O_RDONLY | O_DIRECTORY) < 0 && errno == ENOTDIR);
    SHOW(rmdir("folder") < 0 && errno == ENOTEMPTY);
    puts(strerror(ENOTEMPTY));
    errno = 0;
    SHOW(close(fd) == 0 && errno == 0);

    DIR *folder = opendir("folder");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            printf("%s is of type %d\n", entry->d_name, entry->d_type);
    SHOW(folder && closedir(folder) == 0);
}

static void note_signal(int number)
{
    caught = number;
}

static void signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, old;
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    SHOW(sigaction(SIGUSR1, &action, NULL) == 0 && sigprocmask(SIG_BLOCK, &blocked, NULL) == 0);
    SHOW(raise(SIGUSR1) == 0 && caught == 0);
    SHOW(sigprocmask(SIG_UNBLOCK, &blocked, NULL) == 0 && caught == SIGUSR1);
    SHOW(sigaction(SIGUSR1, NULL, &old) == 0 && old.sa_handler == note_signal);
}

static void processes(char *self)
{
    char role[] = "child", byte = 0;
    char *arguments[] = {self, role, NULL};
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = 0;
    posix_spawn_file_actions_t actions;

    SHOW(pipe(ends) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0);
    SHOW(read(ends[0], &byte, 1) < 0 && errno == EAGAIN);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    SHOW(posix_spawn(&child, self, &actions, NULL, arguments, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);

    struct pollfd readable = {.fd = ends[0], .events = POLLIN};
    SHOW(poll(&readable, 1, 60000) == 1 && read(ends[0], &byte, 1) == 1 && byte == '!');
    SHOW(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGUSR2);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return write(STDOUT_FILENO, "!", 1) == 1 ? raise(SIGUSR2) : 1;
    text();
    files();
    signals();
    processes(argv[0]);
    return 0;
}
