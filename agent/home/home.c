#include "agent/home/home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/text.h"

#ifdef __APPLE__
#define DATA_FOLDER "Library/Application Support"
#define FOLLOWS_XDG false
#else
#define DATA_FOLDER ".local/share"
#define FOLLOWS_XDG true
#endif

static bool find_default(Home *home, Error *err)
{
    const char *data = text_or(getenv("XDG_DATA_HOME"), "");
    const char *user = text_or(getenv("HOME"), NULL);

    if (FOLLOWS_XDG && *data == '/')
        return path_format(&home->folder, err, "%s/anefleet", data);
    if (user)
        return path_format(&home->folder, err, "%s/" DATA_FOLDER "/anefleet", user);
    return error_set(err, "no_home", "HOME is not set; name a folder in ANEFLEET_HOME");
}

bool home_find(Home *home, Error *err)
{
    const char *chosen = text_or(getenv("ANEFLEET_HOME"), NULL);

    return chosen ? path_format(&home->folder, err, "%s", chosen) : find_default(home, err);
}

bool home_is_default(const Home *home)
{
    Home usual;
    Error ignored;

    return find_default(&usual, &ignored) && text_equal(usual.folder.text, home->folder.text);
}

bool home_path(const Home *home, const char *name, Path *path, Error *err)
{
    return path_format(path, err, "%s/%s", home->folder.text, name);
}

static bool suggest_another(Error *err)
{
    return error_set(err, err->code, "%s; name a folder that you can write in ANEFLEET_HOME",
                     err->message);
}

bool home_lock(const Home *home, HomeLock *lock, Error *err)
{
    Path path;

    *lock = (HomeLock){0};
    if (!home_path(home, HOME_LOCK, &path, err) ||
        !file_make_folders(home->folder.text, HOME_FOLDER_MODE, err))
        return suggest_another(err);

    const int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, HOME_FILE_MODE);
    if (fd < 0) {
        error_format_errno(err, "unwritable", "cannot write in %s", home->folder.text);
        return suggest_another(err);
    }
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
        *lock = (HomeLock){.held = true, .fd = fd};
        return true;
    }
    if (errno == EWOULDBLOCK)
        error_format(err, "busy",
                     "another anefleet-agent is measuring, and two at once would spoil both "
                     "results; try again when it has finished");
    else
        error_format_errno(err, "unwritable", "cannot lock %s", path.text);
    close(fd);
    return false;
}

void home_unlock(HomeLock *lock)
{
    if (lock->held)
        close(lock->fd);
    lock->held = false;
}
