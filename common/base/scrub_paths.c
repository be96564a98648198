#include "common/base/scrub_paths.h"

#include <string.h>

#include "common/base/text.h"

static bool starts_path(const char *at, char before)
{
    const bool after_ascii = (unsigned char)before < 0x80; /* Cocoa's errors use curly quotes */

    if (after_ascii && !strchr(" \t\r\n'\"`=:,;([{<@", before))
        return text_starts_with(at, "/Users/") || text_starts_with(at, "/home/");
    if (at[0] == '/' && at[1] == '/' && before == ':')
        return false; /* a web address */
    return (at[0] == '/' && at[1] && at[1] != ' ') || text_starts_with(at, "~/") ||
           text_starts_with(at, "file:/");
}

/* Names may hold blanks, so a quoted path runs to its closing quote, and a bare one goes on for as
 * long as one of the next few words holds a slash. */
static const char *end_of_path(const char *at, char before)
{
    enum { WORDS_IN_A_NAME = 3 };
    static const char stops[] = " \t\r\n\"`,;)]}>";

    for (const char *quote = at; before && strchr("'\"`", before) && *quote; quote++) {
        if (*quote == before && strchr(stops, quote[1]))
            return quote;
        if (*quote == before && starts_path(quote + 1, before))
            break; /* that path has its own search, or the time would grow with the square */
    }
    const char *end = at + strcspn(at, stops), *word = end;
    for (int skipped = 0; *word == ' ' && skipped < WORDS_IN_A_NAME; skipped++) {
        const size_t length = strcspn(++word, stops);
        const bool continues = memchr(word, '/', length);
        word += length;
        if (continues) {
            end = word;
            skipped = -1;
        }
    }
    return end;
}

void scrub_paths(Buf *out, const char *text)
{
    const size_t start = out->size;

    for (const char *at = text; at && *at;) {
        const char before = (char)(at > text ? at[-1] : ' ');
        if (starts_path(at, before)) {
            buf_add_text(out, "<path>");
            at = end_of_path(at, before);
        } else {
            const size_t length = 1 + strcspn(at + 1, "/~f"); /* to where a path could start */
            buf_add(out, at, length);
            at += length;
        }
    }
    buf_make_printable(out, start);
}
