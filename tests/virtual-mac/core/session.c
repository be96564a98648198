#include "tests/virtual-mac/core/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/vclock.h"

static const char *const HELD_NAMES[HELD_OBJECT] = {
    [HELD_PROGRAM] = "loaded model",      [HELD_SURFACE] = "surface",
    [HELD_IOKIT_HANDLE] = "IOKit handle", [HELD_POWER_ASSERTION] = "power assertion",
    [HELD_NOTIFY_TOKEN] = "notify token",
};

/* Apple's functions take no context, so a stand-in's state has to be the process's. */
static struct {
    pid_t process;
    char *sysroot;
    cJSON *profile;
    Shared *shared;
    _Atomic uint64_t held[HELD_KINDS];
} session;

__attribute__((constructor)) static void session_open(void)
{
    const char *sysroot = getenv(SYSROOT_VARIABLE);
    if (!sysroot)
        support_die("a stand-in was loaded without " SYSROOT_VARIABLE);
    session.process = getpid();
    session.sysroot = support_format("%s", sysroot);

    char *path = session_path(PROFILE_PATH);
    session.profile = support_read_json(path);
    free(path);

    path = session_path(SHARED_PATH);
    int file = open(path, O_RDWR | O_CLOEXEC);
    session.shared = mmap(NULL, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (session.shared == MAP_FAILED)
        support_die("cannot map %s: %s", path, strerror(errno));
    close(file);
    free(path);
    vclock_join();
}

/* A killed process never gets here, just as the kernel takes back what it held. */
__attribute__((destructor)) static void session_close(void)
{
    if (!session.shared || session.process != getpid())
        return;
    for (Held kind = 0; kind < HELD_OBJECT; kind++) {
        uint64_t count = session.held[kind];
        if (count > 0)
            session_finding("left behind: %" PRIu64 " %s%s", count, HELD_NAMES[kind],
                            count == 1 ? "" : "s");
    }
    session.shared->unreleased_objects += session.held[HELD_OBJECT];
}

Shared *session_shared(void)
{
    return session.shared;
}

const cJSON *session_part(const char *name)
{
    return support_member(session.profile, name);
}

char *session_path(const char *path)
{
    return support_format("%s%s", session.sysroot, path);
}

void session_finding(const char *format, ...)
{
    char *path = session_path(FINDINGS_PATH);
    FILE *file = fopen(path, "ae");
    if (!file)
        support_die("cannot write %s: %s", path, strerror(errno));
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    if (fputc('\n', file) == EOF || fclose(file) != 0)
        support_die("cannot write %s: %s", path, strerror(errno));
    free(path);
}

void session_hold(Held kind)
{
    session.held[kind]++;
}

void session_give_back(Held kind)
{
    session.held[kind]--;
}
