#include "common/verdict/compiler_flag.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"

static const char *const names[] = {"unknown", "none_found", "flag_found"};

CompilerFlag compiler_flag_outcome(const char *serialized)
{
    /* Parts of the five invented keys, without the dashes that a flag would put between words. */
    static const char *const signs[] = {"kerneldma", "onemib", "splitcoeff"};
    char letters[COMPILER_FLAG_MAX_TEXT + 1];
    size_t length = 0;

    if (!serialized || !strstr(serialized, "--"))
        return COMPILER_FLAG_UNKNOWN;
    for (; *serialized && length < COMPILER_FLAG_MAX_TEXT; serialized++)
        if (*serialized != '-' && *serialized != '_')
            letters[length++] = (char)tolower((unsigned char)*serialized);
    letters[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(letters, signs[i]))
            return COMPILER_FLAG_FOUND;
    return COMPILER_FLAG_NONE_FOUND;
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const size_t own = strcspn(text, " ");
        if (own == length && memcmp(text, word, length) == 0)
            return true;
        text += own;
    }
    return false;
}

/* Appends the words of `text` that `other` lacks, after `label`. Returns whether there were any. */
static bool add_missing(Buf *out, const char *label, const char *text, const char *other)
{
    bool any = false;

    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (!has_word(other, text, length)) {
            buf_printf(out, "%s %.*s", any ? "" : label, (int)length, text);
            any = true;
        }
        text += length;
    }
    return any;
}

void compiler_flag_add_difference(Buf *out, const char *before, const char *after)
{
    const bool added = add_missing(out, "added", after, before);
    add_missing(out, added ? "; removed" : "removed", before, after);
}

const char *compiler_flag_name(CompilerFlag outcome)
{
    return names[outcome];
}

CompilerFlag compiler_flag_named(const char *name)
{
    const int index = text_index(name, names, COUNT_OF(names));
    return index < 0 ? COMPILER_FLAG_UNKNOWN : (CompilerFlag)index;
}
