#include "tests/virtual-mac/base/support.h"

#include <errno.h>
#include <ftw.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "tests/virtual-mac/base/names.h"

enum { OPEN_FOLDERS_MAX = 16, DECIMAL = 10 };

const char *const UNIT_NAMES[UNIT_KINDS] = {"ane", "gpu", "cpu"};

void support_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("virtual-mac: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BROKEN);
}

void *support_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        support_die("out of memory");
    return memory;
}

char *support_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        support_die("out of memory");
    return text;
}

bool support_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

size_t support_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

char *support_read(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&bytes, &length);
    char chunk[BUFSIZ];
    for (size_t got; memory && (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fwrite(chunk, 1, got, memory);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (!memory || ferror(memory) || fclose(memory) != 0)
        support_die("out of memory");
    if (cause) {
        free(bytes);
        errno = cause;
        return NULL;
    }
    if (size)
        *size = length;
    return bytes;
}

void support_make_parents(const char *path)
{
    char *folder = support_format("%s", path);
    for (char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*folder && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
            support_die("cannot make %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
}

void support_write(const char *path, const void *bytes, size_t size)
{
    support_make_parents(path);
    FILE *file = fopen(path, "wbe");
    if (!file || (size > 0 && fwrite(bytes, size, 1, file) != 1) || fclose(file) != 0)
        support_die("cannot write %s: %s", path, strerror(errno));
}

void support_move(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        support_die("cannot move %s: %s", from, strerror(errno));
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void support_remove_tree(const char *path)
{
    nftw(path, remove_one, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

/* Frees `bytes`. Text that cannot be converted ends early, which the parser then reports. */
static char *from_utf16(char *bytes, size_t size)
{
    size_t room = 2 * size;
    char *text = support_allocate(room + 1, 1);
    char *in = bytes;
    char *out = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        support_die("this system cannot read UTF-16");
    iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    free(bytes);
    return text;
}

char *support_read_text(const char *path)
{
    size_t size = 0;
    char *text = support_read(path, &size);
    if (!text)
        support_die("cannot read %s: %s", path, strerror(errno));
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return from_utf16(text, size);
    if (strlen(text) < size)
        support_die("%s is not text: see byte %zu, and save it as UTF-8", path, strlen(text));
    return text;
}

cJSON *support_read_json(const char *path)
{
    char *text = support_read_text(path);
    const char *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    if (!json)
        support_die("%s is not JSON: see byte %td", path, end - text);
    free(text);
    return json;
}

void support_write_json(const char *path, const cJSON *json)
{
    char *text = cJSON_Print(json);
    if (!text)
        support_die("out of memory");
    support_write(path, text, strlen(text));
    free(text);
}

cJSON *support_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *support_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(support_member(object, key));
}

double support_number(const cJSON *object, const char *key)
{
    const cJSON *member = support_member(object, key);
    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

bool support_is_before(const char *version, long major, long minor)
{
    if (!version)
        return false;
    char *rest = NULL;
    long given = strtol(version, &rest, DECIMAL);
    if (given != major)
        return given < major;
    return (*rest == '.' ? strtol(rest + 1, NULL, DECIMAL) : 0) < minor;
}

uint64_t support_real_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}
