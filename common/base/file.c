#include "common/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/encoding.h"
#include "common/base/text.h"

bool path_format(Path *path, Error *err, const char *format, ...)
{
    char text[PATH_CAPACITY];
    va_list args;

    va_start(args, format);
    const int length = vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (length < 0 || length >= PATH_CAPACITY)
        return error_set(err, "path_too_long", "the path %.80s... is too long", text);
    memcpy(path->text, text, (size_t)length + 1);
    return true;
}

bool path_trim(Path *path, const char *text, Error *err)
{
    size_t length = strlen(text);

    while (length > 1 && text[length - 1] == '/')
        length--;
    return path_format(path, err, "%.*s", (int)MIN_OF(length, PATH_CAPACITY), text);
}

bool path_make_absolute(Path *path, Error *err)
{
    Path here;

    if (path->text[0] == '/')
        return true;
    if (!getcwd(here.text, sizeof here.text))
        return error_errno(err, "not_found", "cannot find the working folder");
    return path_format(path, err, "%s/%s", here.text, path->text);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_in(const char *folder, const char *name)
{
    Path path;
    Error ignored;

    return path_format(&path, &ignored, "%s/%s", folder, name) && file_exists(path.text);
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first, second;

    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool cannot_read(const char *path, Error *err)
{
    return error_errno(err, errno == ENOENT ? "not_found" : "unreadable", "cannot read %s", path);
}

static bool cannot_write(const char *path, Error *err)
{
    return error_errno(err, "unwritable", "cannot write %s", path);
}

int file_open_to_read(const char *path, Error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        cannot_read(path, err);
    return fd;
}

bool file_read_more(int fd, const char *name, size_t enough, Buf *out, Error *err)
{
    char chunk[16 * KIB];

    for (ssize_t got = 1; got != 0 && out->state == BUF_OK && out->size < enough;) {
        got = read(fd, chunk, sizeof chunk);
        if (got >= 0)
            buf_add(out, chunk, (size_t)got);
        else if (errno != EINTR)
            return cannot_read(name, err);
    }
    if (out->state == BUF_TOO_LARGE)
        return error_set(err, "too_large", "%s is larger than the limit of %zu bytes", name,
                         out->max_size);
    return buf_check(out, err);
}

bool file_read(const char *path, Buf *out, Error *err)
{
    const int fd = file_open_to_read(path, err);

    if (fd < 0)
        return false;

    const bool ok = file_read_more(fd, path, SIZE_MAX, out, err);
    close(fd);
    return ok;
}

bool file_read_text(const char *path, Buf *out, Error *err)
{
    return file_read(path, out, err) && encoding_normalise(out, err);
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* On failure errno says why. */
static bool write_new(const char *path, const void *bytes, size_t size, mode_t mode, bool durable)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (durable ? O_EXCL : O_TRUNC), mode);
    if (fd < 0)
        return false;
    if (file_write_all(fd, bytes, size) && (!durable || fsync(fd) == 0))
        return close(fd) == 0;
    const int cause = errno;
    close(fd);
    errno = cause;
    return false;
}

bool file_write(const char *path, const void *bytes, size_t size, Error *err)
{
    return write_new(path, bytes, size, 0644, false) || cannot_write(path, err);
}

/* On failure errno says why. */
static bool copy_contents(int from, int to)
{
    char chunk[64 * KIB];

    for (;;) {
        const ssize_t got = read(from, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 ? errno != EINTR : !file_write_all(to, chunk, (size_t)got))
            return false;
    }
}

bool file_copy(const char *source, const char *copy, Error *err)
{
    const int from = file_open_to_read(source, err);
    if (from < 0)
        return false;

    const int to = open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    bool ok = (to >= 0 && copy_contents(from, to)) || cannot_write(copy, err);
    if (to >= 0 && close(to) != 0 && ok)
        ok = cannot_write(copy, err);
    if (to >= 0 && !ok)
        unlink(copy);
    close(from);
    return ok;
}

/* Makes a rename last. Some file systems cannot, and the file is whole either way. */
static void sync_folder(const char *folder)
{
    const int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool file_replace(const char *path, const Buf *bytes, mode_t mode, Error *err)
{
    const char *name = path_name(path);
    Path folder, draft;

    if (!buf_check(bytes, err) || !path_format(&folder, err, "%.*s.", (int)(name - path), path) ||
        !path_format(&draft, err, "%s%s.%ld.tmp", folder.text, name, (long)getpid()))
        return false;
    unlink(draft.text);
    if (!write_new(draft.text, bytes->data, bytes->size, mode, true) ||
        rename(draft.text, path) != 0) {
        cannot_write(path, err);
        unlink(draft.text);
        return false;
    }
    sync_folder(folder.text);
    return true;
}

bool file_print(FILE *stream, const Buf *text, Error *err)
{
    if (!buf_check(text, err))
        return false;
    if (fwrite(buf_text(text), 1, text->size, stream) != text->size || fflush(stream) != 0)
        return cannot_write("the output", err);
    return true;
}

bool file_make_folders(const char *path, mode_t mode, Error *err)
{
    Path partial;

    if (!path_format(&partial, err, "%s/", *path ? path : "."))
        return false;
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!file_is_folder(partial.text) && mkdir(partial.text, mode) != 0 &&
            !(errno == EEXIST && file_is_folder(partial.text)))
            return error_errno(err, "unwritable", "cannot make the folder %s", partial.text);
        *slash = '/';
    }
    return true;
}

static bool remove_contents(const char *folder, Error *err)
{
    FileNames names = {0};
    Path child;

    bool ok = file_list(folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = path_format(&child, err, "%s/%s", folder, names.items[i]) &&
             file_remove_tree(child.text, err);
    file_names_free(&names);
    return ok;
}

bool file_remove_tree(const char *path, Error *err)
{
    struct stat status;

    if (lstat(path, &status) == 0) {
        const bool folder = S_ISDIR(status.st_mode);
        if (folder && !remove_contents(path, err))
            return false;
        if ((folder ? rmdir(path) : unlink(path)) == 0)
            return true;
    }
    return errno == ENOENT || error_errno(err, "unwritable", "cannot remove %s", path);
}

void file_discard_tree(const char *path)
{
    Error ignored;
    const bool removed = file_remove_tree(path, &ignored);

    (void)removed;
}

FolderLock file_lock_folder(const char *folder)
{
    const int fd = open(folder, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return (FolderLock){0};
    while (flock(fd, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close(fd);
            return (FolderLock){0};
        }
    }
    return (FolderLock){.held = true, .fd = fd};
}

void file_unlock_folder(FolderLock *lock)
{
    if (lock->held)
        close(lock->fd);
    lock->held = false;
}

bool file_names_add(FileNames *names, const char *name, Error *err)
{
    char *copy = strdup(name);

    if (copy && vec_append(names, copy))
        return true;
    free(copy);
    return error_no_memory(err);
}

bool file_list(const char *folder, FileNames *names, Error *err)
{
    DIR *stream = opendir(folder);
    bool ok = true;

    if (!stream)
        return cannot_read(folder, err);
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            ok = errno == 0 || cannot_read(folder, err);
            break;
        }
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            ok = file_names_add(names, entry->d_name, err);
    }
    closedir(stream);
    vec_sort(names, text_compare_items);
    return ok;
}

void file_names_free(FileNames *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    vec_free(names);
}
