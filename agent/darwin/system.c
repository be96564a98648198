#include "agent/darwin/system.h"

#include <string.h>

enum { CS_DARWIN_USER_TEMP_DIR = 65537 };

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(System, sysctlbyname)},
    {LIBRARY_NEEDS(System, clock_gettime_nsec_np)},
    {LIBRARY_NEEDS(System, nanosleep)},
    {LIBRARY_NEEDS(System, confstr)},
    {LIBRARY_WANTS(System, getloadavg)},
    {LIBRARY_WANTS(System, notify_register_check)},
    {LIBRARY_WANTS(System, notify_get_state)},
    {LIBRARY_WANTS(System, notify_cancel)},
    {"_NSConcreteStackBlock", offsetof(System, stack_block_class), true},
    {0},
};

const Library system_library = {"libSystem", "/usr/lib/libSystem.B.dylib", symbols};

bool system_open(System *system, Error *err)
{
    if (!library_open(&system_library, system, err))
        return false;
    system->simulated = library_is_simulated(&system_library);
    return true;
}

void system_pause(const System *system, uint64_t duration_ns)
{
    const struct timespec wanted = {
        .tv_sec = (time_t)(duration_ns / NS_PER_SECOND),
        .tv_nsec = (long)(duration_ns % NS_PER_SECOND),
    };

    system->nanosleep(&wanted, NULL);
}

bool system_sysctl_text(const System *system, const char *name, char *text, size_t capacity)
{
    size_t size = capacity - 1;

    if (system->sysctlbyname(name, text, &size, NULL, 0) != 0 || size >= capacity)
        return false;
    text[size] = '\0';
    return true;
}

bool system_sysctl_number(const System *system, const char *name, uint64_t *number)
{
    size_t size = sizeof *number;

    /* Every Mac is little-endian, so a 32-bit value lands in the low half. */
    *number = 0;
    return system->sysctlbyname(name, number, &size, NULL, 0) == 0 &&
           (size == sizeof(uint32_t) || size == sizeof(uint64_t));
}

bool system_notify_state(const System *system, const char *key, uint64_t *state)
{
    int token;

    if (!system->notify_register_check || !system->notify_get_state || !system->notify_cancel ||
        system->notify_register_check(key, &token) != 0)
        return false;
    const bool known = system->notify_get_state(token, state) == 0;
    system->notify_cancel(token);
    return known;
}

bool system_load_average(const System *system, double *last_minute)
{
    return system->getloadavg && system->getloadavg(last_minute, 1) == 1;
}

bool system_temporary_folder(const System *system, Path *folder, Error *err)
{
    const size_t size = system->confstr(CS_DARWIN_USER_TEMP_DIR, folder->text, sizeof folder->text);

    if (size == 0 || size > sizeof folder->text || folder->text[0] != '/')
        return error_set(err, "no_temporary_folder", "macOS names no temporary folder");
    for (size_t end = strlen(folder->text); end > 1 && folder->text[end - 1] == '/'; end--)
        folder->text[end - 1] = '\0';
    return true;
}
