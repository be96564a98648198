/* This process's view of the virtual Mac that the launcher set up. Opened when a stand-in loads. */
#ifndef VIRTUAL_MAC_SESSION_H
#define VIRTUAL_MAC_SESSION_H

#include "tests/virtual-mac/base/names.h"
#include "tests/virtual-mac/base/support.h"

Shared *session_shared(void);

/* The value of mach_task_self_. */
enum { TASK_PORT = 0x203 };

/* A top-level part of the profile, such as "timing"; NULL if there is none. */
const cJSON *session_part(const char *name);

/* Whether the Mac's macOS is before major.minor. */
bool session_is_before(long major, long minor);

/* One of the paths of names.h, under the sysroot. The caller frees it. */
char *session_path(const char *path);

/* Records something wrong with the command. The launcher prints it and fails the run. */
PRINTF_LIKE(1) void session_finding(const char *format, ...);

/* Records a path outside the sysroot that the command must have removed by its end. */
void session_note_file(const char *path);

/* Records a mistake that a Mac answers with a crash, and crashes. */
#define SESSION_CRASH(...) (session_finding(__VA_ARGS__), abort())

/* What a process must give back before it exits. */
typedef enum {
    HELD_PROGRAM,
    HELD_SURFACE,
    HELD_IOKIT_HANDLE,
    HELD_POWER_ASSERTION,
    HELD_NOTIFY_TOKEN,
    HELD_CORE_ML_OBJECT,
    HELD_PIXEL_BUFFER,
    HELD_OBJECT, /* counted in the account only: a process may keep a few for its whole life */
    HELD_KINDS
} Held;

void session_hold(Held kind);
void session_give_back(Held kind);

#endif
