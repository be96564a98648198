#include "agent/darwin/self.h"

#ifdef __APPLE__

#include <mach-o/dyld.h>

bool self_executable(Path *path, Error *err)
{
    uint32_t capacity = sizeof path->text;

    return _NSGetExecutablePath(path->text, &capacity) == 0 ||
           error_set(err, "path_too_long", "the path of this program is too long");
}

#else

#include <unistd.h>

bool self_executable(Path *path, Error *err)
{
    const ssize_t length = readlink("/proc/self/exe", path->text, sizeof path->text - 1);

    if (length < 0)
        return error_errno(err, "not_found", "cannot find the path of this program");
    path->text[length] = '\0';
    return true;
}

#endif
