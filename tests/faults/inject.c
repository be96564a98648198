/* Makes one call of a program fail. Load it with LD_PRELOAD; tests/e2e/support/faults.py sweeps
 * it over every call in turn.
 *
 *     FAULT_CALLS   alloc (malloc, calloc, realloc), write (write, pwrite, fsync, fdatasync),
 *                   rename (rename, mkdir), or space (statvfs, which then finds none)
 *     FAULT_AT      which of those calls, from 1
 *     FAULT_MODE    once; lasting, for every later call too; or kill, as kill -9 would
 *     FAULT_MARK    a file to create when the fault strikes
 *
 * Writes to standard output and standard error are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static struct {
    const char
        *calls; /* NULL until the constructor has run, and for ever if no fault is asked for */
    const char *mark;
    long at;
    bool lasting, kill;
    atomic_long seen;
} plan;

__attribute__((constructor)) static void read_plan(void)
{
    const char *at = getenv("FAULT_AT");
    const char *mode = getenv("FAULT_MODE");

    plan.at = at ? strtol(at, NULL, 10) : 1;
    plan.lasting = mode && strcmp(mode, "lasting") == 0;
    plan.kill = mode && strcmp(mode, "kill") == 0;
    plan.mark = getenv("FAULT_MARK");
    plan.calls = getenv("FAULT_CALLS");
}

static bool strikes(const char *calls, int cause)
{
    if (!plan.calls || strcmp(plan.calls, calls) != 0)
        return false;

    const long number = ++plan.seen;
    if (number < plan.at || (number > plan.at && !plan.lasting))
        return false;
    if (plan.mark && number == plan.at)
        close(open(plan.mark, O_WRONLY | O_CREAT, 0644));
    if (plan.kill)
        raise(SIGKILL);
    errno = cause;
    return true;
}

static _Thread_local bool spared __attribute__((tls_model("initial-exec")));

/* AddressSanitizer calls this as each thread starts, and dies if an allocation in it fails. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    typedef int getattr(pthread_t, pthread_attr_t *);

    spared = true;
    getattr *const real = __extension__(getattr *) dlsym(RTLD_NEXT, "pthread_getattr_np");
    const int status = real(thread, attributes);
    spared = false;
    return status;
}

static bool allocation_fails(void)
{
    return !spared && strikes("alloc", ENOMEM);
}

/* An eventfd, with which threads wake each other, is of no file type and has no disk to fill. */
static bool is_event_counter(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && (status.st_mode & S_IFMT) == 0;
}

static bool write_fails(int fd)
{
    return fd > STDERR_FILENO && !is_event_counter(fd) && strikes("write", ENOSPC);
}

static bool rename_fails(void)
{
    return strikes("rename", EIO);
}

/* Defines `name` as a function that gives `failure` if `fails`, and else calls the real one. */
/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define INTERPOSE(type, name, parameters, arguments, fails, failure)                               \
    type name parameters                                                                           \
    {                                                                                              \
        static type(*_Atomic real) parameters;                                                     \
        if (!real)                                                                                 \
            real = __extension__(type(*) parameters) dlsym(RTLD_NEXT, #name);                      \
        return (fails) ? (failure) : real arguments;                                               \
    }

INTERPOSE(void *, malloc, (size_t size), (size), allocation_fails(), NULL)
INTERPOSE(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails(), NULL)
INTERPOSE(void *, realloc, (void *old, size_t size), (old, size), allocation_fails(), NULL)

INTERPOSE(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size),
          write_fails(fd), -1)
INTERPOSE(ssize_t, pwrite, (int fd, const void *bytes, size_t size, off_t at),
          (fd, bytes, size, at), write_fails(fd), -1)
INTERPOSE(ssize_t, pwrite64, (int fd, const void *bytes, size_t size, off64_t at),
          (fd, bytes, size, at), write_fails(fd), -1)
INTERPOSE(int, fsync, (int fd), (fd), write_fails(fd), -1)
INTERPOSE(int, fdatasync, (int fd), (fd), write_fails(fd), -1)

INTERPOSE(int, rename, (const char *from, const char *to), (from, to), rename_fails(), -1)
INTERPOSE(int, mkdir, (const char *path, mode_t mode), (path, mode), rename_fails(), -1)

INTERPOSE(int, statvfs, (const char *path, struct statvfs *disk), (path, disk), strikes("space", 0),
          (*disk = (struct statvfs){0}, 0))
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
