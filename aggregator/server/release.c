#include "aggregator/server/release.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define URL_LINE "\nurl='"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-"

static bool write_installer(const Release *release, Buf *out, Error *err)
{
    Buf script = buf_new(MIB);
    Path path;
    bool ok = path_format(&path, err, "%s/install.sh", release->folder) &&
              file_read_text(path.text, &script, err);
    const char *text = buf_text(&script), *line = strstr(text, URL_LINE);
    const char *start = line ? line + strlen(URL_LINE) : NULL;
    const char *end = start ? strchr(start, '\'') : NULL;

    if (ok && !end) {
        ok = error_set(err, "bad_release", "%.300s has no line that starts with url='", path.text);
    } else if (ok && !release->public_url && end > start) {
        buf_add(out, text, script.size);
    } else if (ok) {
        buf_add(out, text, (size_t)(start - text));
        buf_add_text(out, text_or(release->public_url, release->own_url));
        buf_add_text(out, end);
    }
    buf_free(&script);
    return ok && buf_check(out, err);
}

bool release_check(const Release *release, Error *err)
{
    Buf script = buf_new(MIB);
    const bool ok = !release->folder || write_installer(release, &script, err);

    buf_free(&script);
    return ok;
}

static Reply *no_release(void)
{
    return reply_refuse("not_found", "this server does not offer the agent for download");
}

Reply *release_installer(const Release *release)
{
    Buf script = buf_new(MIB);
    Error err;

    if (!release->folder)
        return no_release();
    /* As plain text, so that a browser shows it to whoever wants to read it first. */
    if (write_installer(release, &script, &err))
        return reply_new(MHD_HTTP_OK, MEDIA_TEXT, NULL, &script);
    buf_free(&script);
    return reply_failure(&err);
}

static bool is_plain_name(const char *name)
{
    return *name && *name != '.' && name[strspn(name, NAME_CHARACTERS)] == '\0';
}

static const char *media_type_of(const char *name)
{
    if (text_ends_with(name, ".json"))
        return MEDIA_JSON;
    return text_ends_with(name, ".txt") || text_starts_with(name, "SHA256SUMS")
               ? MEDIA_TEXT
               : "application/octet-stream";
}

static Reply *no_such_file(void)
{
    return reply_refuse("not_found", "the release has no such file");
}

Reply *release_download(const Release *release, const char *name)
{
    struct stat status;
    Path path;
    Error err;

    if (!release->folder)
        return no_release();
    if (!is_plain_name(name) || !path_format(&path, &err, "%s/dl/%s", release->folder, name))
        return no_such_file();

    /* A link could lead out of the folder, and opening a pipe could block. */
    const int fd = open(path.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        return reply_refuse("busy", "the server has too many files open; try again shortly");
    if (fd < 0)
        return no_such_file();
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && fcntl(fd, F_SETFL, 0) == 0)
        return reply_file(media_type_of(name), fd, (uint64_t)status.st_size);
    close(fd);
    return no_such_file();
}
