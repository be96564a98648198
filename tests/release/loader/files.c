/* Files, folders, descriptors and terminals. */
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <termios.h>
#include <unistd.h>

#include "tests/release/loader/loader.h"

DEFINE_TABLE(open_flags, DARWIN_OPEN_FLAGS);
DEFINE_TABLE(fcntl_commands, DARWIN_FCNTL_COMMANDS);
DEFINE_TABLE(poll_events, DARWIN_POLL_EVENTS);
DEFINE_TABLE(terminal_queues, DARWIN_TERMINAL_QUEUES);

/* A Mac has its version plists, and no /proc. Its libraries are in dyld's cache, not in files, so
 * their paths stay as they are and lead nowhere. */
static const char *host_path(const char *path, char buffer[PATH_MAX])
{
    bool moved =
        path_starts_with(path, "/System/Library/CoreServices/") || path_starts_with(path, "/proc/");
    return moved ? path_in_sysroot(path, buffer) : path;
}

#define HOST_PATH(path) host_path(path, (char[PATH_MAX]){0})

int open_flags_to_host(int darwin)
{
    return flags_to_host(&open_flags, darwin);
}

static int darwin_open(const char *path, int flags, VARIADIC_AFTER_2)
{
    long mode = 0;
    flags = open_flags_to_host(flags);
    if (flags & O_CREAT)
        READ_VARIADIC_WORD(mode);
    return open(HOST_PATH(path), flags, (mode_t)mode);
}

static FILE *darwin_fopen(const char *path, const char *mode)
{
    return fopen(HOST_PATH(path), mode);
}

static int darwin_access(const char *path, int mode)
{
    return access(HOST_PATH(path), mode);
}

static ssize_t darwin_readlink(const char *path, char *target, size_t size)
{
    return readlink(HOST_PATH(path), target, size);
}

/* The caller's buffer has Darwin's PATH_MAX, a quarter of Linux's. */
static char *darwin_realpath(const char *path, char *resolved)
{
    char *found = realpath(HOST_PATH(path), NULL);
    if (!found || !resolved)
        return found;
    if (snprintf(resolved, DARWIN_PATH_MAX, "%s", found) >= DARWIN_PATH_MAX)
        loader_fail("%s is too long for a Mac", found);
    free(found);
    return resolved;
}

static int darwin_fcntl(int fd, int command, VARIADIC_AFTER_2)
{
    if (command == DARWIN_F_FULLFSYNC)
        return fsync(fd);
    command = value_to_host(&fcntl_commands, command);
    if (command == F_GETFD)
        return fcntl(fd, command);
    if (command == F_GETFL) {
        int flags = fcntl(fd, command);
        return flags < 0 ? flags : flags_to_darwin(&open_flags, flags);
    }
    long argument;
    READ_VARIADIC_WORD(argument);
    return fcntl(fd, command,
                 command == F_SETFL ? open_flags_to_host((int)argument) : (int)argument);
}

static int convert_stat(int result, const struct stat *host, DarwinStat *out)
{
    if (result != 0)
        return result;
    *out = (DarwinStat){
        .device = (int32_t)host->st_dev,
        .mode = (uint16_t)host->st_mode,
        .links = (uint16_t)host->st_nlink,
        .inode = host->st_ino,
        .user = host->st_uid,
        .group = host->st_gid,
        .special_device = (int32_t)host->st_rdev,
        .accessed = host->st_atim,
        .modified = host->st_mtim,
        .changed = host->st_ctim,
        .size = host->st_size,
        .blocks = host->st_blocks,
        .block_size = (int32_t)host->st_blksize,
    };
    return 0;
}

static int darwin_stat(const char *path, DarwinStat *out)
{
    struct stat host;
    return convert_stat(stat(HOST_PATH(path), &host), &host, out);
}

static int darwin_statvfs(const char *path, DarwinVolume *out)
{
    struct statvfs host;
    if (statvfs(HOST_PATH(path), &host) != 0)
        return -1;
    *out = (DarwinVolume){
        .fragment_size = host.f_frsize,
        .available = host.f_bavail < UINT32_MAX ? (uint32_t)host.f_bavail : UINT32_MAX,
    };
    return 0;
}

static int darwin_lstat(const char *path, DarwinStat *out)
{
    struct stat host;
    return convert_stat(lstat(HOST_PATH(path), &host), &host, out);
}

static int darwin_fstat(int fd, DarwinStat *out)
{
    struct stat host;
    return convert_stat(fstat(fd, &host), &host, out);
}

static DIR *darwin_opendir(const char *path)
{
    return opendir(HOST_PATH(path));
}

/* An entry lasts until the next read of the same folder, so each descriptor has its own. */
static DarwinDirent *darwin_readdir(DIR *folder)
{
    enum { DARWIN_DEFAULT_OPEN_FILES = 256 };
    static DarwinDirent entries[DARWIN_DEFAULT_OPEN_FILES];

    if (dirfd(folder) >= DARWIN_DEFAULT_OPEN_FILES)
        loader_fail("more files are open than a Mac allows by default");
    const struct dirent *host = readdir(folder);
    if (!host)
        return NULL;
    DarwinDirent *entry = &entries[dirfd(folder)];
    *entry = (DarwinDirent){
        .inode = host->d_ino,
        .record_length = sizeof *entry,
        .name_length = (uint16_t)strlen(host->d_name),
        .type = host->d_type,
    };
    memcpy(entry->name, host->d_name, entry->name_length);
    return entry;
}

static bool is_dev_tty(int fd)
{
    struct stat file, tty;
    return fd >= 0 && fstat(fd, &file) == 0 && S_ISCHR(file.st_mode) &&
           stat("/dev/tty", &tty) == 0 && file.st_rdev == tty.st_rdev;
}

/* The events have the same bits; the table only refuses others. Darwin's poll(2) says under BUGS
 * that it does not support devices, and /dev/tty is the one that a program would try. */
static int darwin_poll(struct pollfd *fds, uint32_t count, int timeout_ms)
{
    for (uint32_t i = 0; i < count; i++) {
        if (flags_to_host(&poll_events, fds[i].events) != fds[i].events || is_dev_tty(fds[i].fd))
            loader_fail("a Mac cannot poll descriptor %d in this way", fds[i].fd);
    }
    return poll(fds, count, timeout_ms);
}

static int darwin_tcflush(int fd, int queue)
{
    return tcflush(fd, value_to_host(&terminal_queues, queue));
}

static int darwin_ioctl(int fd, unsigned long request, VARIADIC_AFTER_2)
{
    if (request != DARWIN_TIOCGWINSZ)
        loader_fail("no adapter for the ioctl %#lx", request);
    long size;
    READ_VARIADIC_WORD(size);
    return ioctl(fd, TIOCGWINSZ, size);
}

const Import file_imports[] = {
    ADAPTED(access), ADAPTED(fcntl),   ADAPTED(fopen),    ADAPTED(fstat),
    ADAPTED(ioctl),  ADAPTED(lstat),   ADAPTED(open),     ADAPTED(opendir),
    ADAPTED(poll),   ADAPTED(readdir), ADAPTED(readlink), ADAPTED(realpath),
    ADAPTED(stat),   ADAPTED(statvfs), ADAPTED(tcflush),  {0},
};
