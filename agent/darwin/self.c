#include "agent/darwin/self.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

#ifdef __APPLE__

#include <mach-o/dyld.h>

bool self_executable(Path *path, Error *err)
{
    uint32_t capacity = sizeof path->text;

    return _NSGetExecutablePath(path->text, &capacity) == 0 ||
           error_set(err, "path_too_long", "the path of this program is too long");
}

#else

bool self_executable(Path *path, Error *err)
{
    const ssize_t length = readlink("/proc/self/exe", path->text, sizeof path->text - 1);

    if (length < 0)
        return error_errno(err, "not_found", "cannot find the path of this program");
    path->text[length] = '\0';
    return true;
}

#endif

bool self_is(const char *path)
{
    Error ignored;
    Path self;

    return self_executable(&self, &ignored) && file_is_same(self.text, path);
}

bool self_on_path(const char *name, Path *path)
{
    Error ignored;

    for (const char *folder = text_or(getenv("PATH"), ""); *folder; folder += strspn(folder, ":")) {
        const size_t length = strcspn(folder, ":");

        if (length > 0 && path_format(path, &ignored, "%.*s/%s", (int)length, folder, name) &&
            access(path->text, X_OK) == 0)
            return self_is(path->text);
        folder += length;
    }
    return false;
}

bool self_lasting_path(const char *argv0, Path *path, Error *err)
{
    const bool found = strchr(argv0, '/') ? self_is(argv0) && path_format(path, err, "%s", argv0)
                                          : self_on_path(argv0, path);

    return (found || self_executable(path, err)) && path_make_absolute(path, err);
}
