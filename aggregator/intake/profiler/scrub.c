#include "aggregator/intake/profiler/scrub.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "common/base/scrub_paths.h"
#include "common/base/text.h"

#define DIGITS "0123456789"
#define OPENERS "'\"`([{<"

enum { MAX_INPUT = 8192, MAX_USER_NAME = 64 };

/* In a pattern, 9 is any digit and x any hex digit. */
static bool starts_like(const char *text, const char *pattern)
{
    for (; *pattern; pattern++, text++) {
        const int c = (unsigned char)*text;
        if (*pattern == '9' ? !isdigit(c) : *pattern == 'x' ? !isxdigit(c) : *pattern != *text)
            return false;
    }
    return true;
}

static bool holds_like(const char *text, const char *pattern)
{
    while (*text && !starts_like(text, pattern))
        text++;
    return *text;
}

/* NSLog starts each line with the date, the time and "program[process:thread]". */
static bool is_log_stamp(const char *word)
{
    const char *bracket = strchr(word, '[');

    return starts_like(word, "9999-99-99") || starts_like(word, "99:99:99") ||
           (bracket && bracket > word && isdigit((unsigned char)bracket[1]) &&
            bracket[1 + strspn(bracket + 1, DIGITS ":")] == ']');
}

static bool is_relative_path(const char *word)
{
    const char *slash = strchr(word, '/');
    return slash && !strstr(word, "://") && (strchr(slash + 1, '/') || strpbrk(word, ".~"));
}

/* Whether `word` is `label`, or starts with it and a separator, as "pid=12" does. */
static const char *after_label(const char *word, const char *label)
{
    word += strspn(word, OPENERS);
    if (strncasecmp(word, label, strlen(label)) != 0)
        return NULL;
    word += strlen(label);
    return !*word || *word == '=' || *word == ':' ? word + strspn(word, "=:") : NULL;
}

/* Whether `word` is the value of a label, which is its own start or else the word before. */
static bool is_labelled(const char *previous, const char *word)
{
    static const char *const labels[] = {"pid", "uid", "user", "username", "hostname"};

    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *before = after_label(previous, labels[i]), *own = after_label(word, labels[i]);
        if ((before && !*before) || (own && *own))
            return true;
    }
    return false;
}

static bool holds_name(const char *word, const char *name)
{
    const size_t length = strlen(name);

    for (const char *at = word; length > 0 && *at; at++)
        if ((at == word || !isalnum((unsigned char)at[-1])) && strncasecmp(at, name, length) == 0 &&
            !isalnum((unsigned char)at[length]))
            return true;
    return false;
}

static bool is_private(const char *previous, const char *word, const char *user)
{
    const char *hex = strstr(word, "0x");

    return strchr(word, '@') || strstr(word, ".local") || strstr(word, "-MacBook") ||
           holds_like(word, "xxxxxxxx-xxxx-xxxx-xxxx-") ||
           (hex && starts_like(hex + 2, "xxxxxxxxx")) || /* longer than an error code */
           is_labelled(previous, word) || holds_name(word, user);
}

/* A home folder gives away the user's name, which may come up again outside any path. */
static void find_user(char user[static MAX_USER_NAME], const char *text)
{
    const char *home = strstr(text, "/Users/");

    text_copy(user, MAX_USER_NAME, home ? home + strlen("/Users/") : NULL);
    user[strcspn(user, "/ '\"")] = '\0';
}

static void add_words(Buf *out, char *words, const char *user)
{
    const char *previous = "";
    char *rest;

    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (is_log_stamp(word))
            continue;
        if (out->size > 0)
            buf_add_char(out, ' ');
        buf_add_text(out, is_relative_path(word)             ? "<path>"
                          : is_private(previous, word, user) ? "<removed>"
                                                             : word);
        previous = word;
    }
}

bool scrub_copy(char *copy, size_t capacity, const char *text, Error *err)
{
    char start[MAX_INPUT], user[MAX_USER_NAME];
    Buf words = buf_new(MIB), kept = buf_new(MIB);

    text_copy(start, sizeof start, text);
    find_user(user, start);
    scrub_paths(&words, start);
    if (words.data)
        add_words(&kept, words.data, user);
    text_copy(copy, capacity, buf_text(&kept));
    const bool ok = buf_check(&words, err) && buf_check(&kept, err);
    buf_free(&words);
    buf_free(&kept);
    return ok;
}
