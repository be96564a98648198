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

enum { FINDING_SIZE = 1024 };

static const char *const HELD_NAMES[HELD_OBJECT] = {
    [HELD_PROGRAM] = "loaded model",      [HELD_SURFACE] = "surface",
    [HELD_IOKIT_HANDLE] = "IOKit handle", [HELD_POWER_ASSERTION] = "power assertion",
    [HELD_NOTIFY_TOKEN] = "notify token", [HELD_CORE_ML_OBJECT] = "Core ML object",
    [HELD_PIXEL_BUFFER] = "pixel buffer",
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

bool session_is_before(long major, long minor)
{
    return support_is_before(support_text(session_part("platform"), "ProductVersion"), major,
                             minor);
}

char *session_path(const char *path)
{
    return support_format("%s%s", session.sysroot, path);
}

static void append_line(const char *name, const char *line)
{
    char *path = session_path(name);
    FILE *file = fopen(path, "ae");
    if (!file || fprintf(file, "%s\n", line) < 0 || fclose(file) != 0)
        support_die("cannot write %s: %s", path, strerror(errno));
    free(path);
}

void session_finding(const char *format, ...)
{
    char sentence[FINDING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    append_line(FINDINGS_PATH, sentence);
}

void session_note_file(const char *path)
{
    append_line(FILES_PATH, path);
}

void session_hold(Held kind)
{
    session.held[kind]++;
}

void session_give_back(Held kind)
{
    session.held[kind]--;
}
