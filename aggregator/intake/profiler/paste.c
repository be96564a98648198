#include "aggregator/intake/profiler/paste.h"

#include <ctype.h>
#include <string.h>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/base/utf8.h"

#define DIGITS "0123456789"

enum { ESCAPE = 0x1B, DELETE = 0x7F, MAX_MARGIN = 128 };

/* Cleaning */

static const char *skip_range(const char *at, char low, char high)
{
    while (*at >= low && *at <= high)
        at++;
    return at;
}

/* Past the terminal command that starts at `at` (ECMA-48, sections 5.3 to 5.6). */
static const char *skip_escape(const char *at)
{
    if (at[1] == ']') {
        at += 2 + strcspn(at + 2, "\a\033\n");
        return at + (*at == '\a');
    }
    at = at[1] == '[' ? skip_range(at + 2, ' ', '?') : skip_range(at + 1, ' ', '/');
    return at + (*at >= '0' && *at <= '~');
}

static bool is_blank(uint32_t c)
{
    return c == '\t' || c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F || c == 0x3000;
}

static bool is_invisible(uint32_t c)
{
    return (c < ' ' && c != '\n') || c == DELETE || c == 0xAD || (c >= 0x200B && c <= 0x200F) ||
           c == 0x2060;
}

/* Each kind also has the bytes of Windows-1252, which encoding_normalise reads as Latin-1. */
static bool is_curly_quote(uint32_t c)
{
    return (c >= 0x201C && c <= 0x201F) || c == 0x93 || c == 0x94;
}

static bool is_curly_apostrophe(uint32_t c)
{
    return c == 0x2018 || c == 0x2019 || c == 0x91 || c == 0x92;
}

static void add_cleaned(Buf *out, const char *at)
{
    bool quoted = false; /* between straight quotes, where a curly one is the text's own */
    bool escaped = false;

    while (*at) {
        uint32_t c;
        const size_t length = utf8_next(at, UTF8_MAX_LENGTH, &c);
        if (c == ESCAPE) {
            at = skip_escape(at);
            continue;
        }
        if (is_blank(c))
            buf_add_char(out, ' ');
        else if (c == 0x2028 || c == 0x2029)
            buf_add_char(out, '\n');
        else if (is_curly_quote(c) && !quoted)
            buf_add_char(out, '"');
        else if (is_curly_apostrophe(c))
            buf_add_char(out, '\'');
        else if (!is_invisible(c) && !(c == '\\' && !escaped && at[1] && strchr("_[]", at[1])))
            buf_add(out, at, length);
        quoted = c != '\n' && quoted != (c == '"' && !escaped);
        escaped = c == '\\' && !escaped;
        at += MAX_OF(length, 1);
    }
}

bool paste_clean(const void *bytes, size_t size, Buf *text, Error *err)
{
    Buf raw = buf_new(size);

    buf_add(&raw, bytes, size);
    const bool decoded = buf_check(&raw, err) && encoding_normalise(&raw, err);
    *text = buf_new(raw.size);
    if (decoded)
        add_cleaned(text, buf_text(&raw));
    buf_free(&raw);
    return decoded && buf_check(text, err);
}

/* Margins */

/* What stands before each line of a pasted value. */
typedef struct {
    const char *start, *end;
} Margin;

static const char *skip_quote_marks(const char *at)
{
    return at + strspn(at, " >\n");
}

/* Past the margin at the start of `line`, whose numbers and blanks may differ; or NULL. */
static const char *skip_margin(Margin margin, const char *line)
{
    for (const char *wanted = margin.start; wanted < margin.end;) {
        if (*wanted == ' ') {
            wanted++;
            continue;
        }
        line += strspn(line, " ");
        if (isdigit((unsigned char)*wanted) && isdigit((unsigned char)*line)) {
            wanted += strspn(wanted, DIGITS);
            line += strspn(line, DIGITS);
        } else if (*wanted++ != *line++) {
            return NULL;
        }
    }
    return line;
}

/* The text before `lead` is a margin only if the value's second line repeats it. Otherwise it is
 * somebody's words, and "1. " must not be taken off a sample such as 457.2. */
static Margin find_margin(const char *text, const char *lead, const char *at)
{
    const Margin none = {lead, lead};
    Margin margin = none;

    while (margin.start > text && margin.start[-1] != '\n')
        if (margin.end - --margin.start > MAX_MARGIN)
            return none;
    at += 1 + strspn(at + 1, " ");
    if (*at != '\n')
        return none;
    const char *second = skip_margin(margin, at + strspn(at, "\n"));
    if (second)
        second = skip_quote_marks(second);
    return second && (*second == '"' || *second == '{') ? margin : none;
}

/* From a line end to the content of the next line. */
static const char *next_line(Margin margin, const char *at)
{
    at += strspn(at, "\n");
    const char *rest = skip_margin(margin, at);
    at = rest ? rest : at;
    return at + strspn(at, " >");
}

bool paste_opens_object(const char *text, const char *at)
{
    if (*at != '{')
        return false;
    const Margin margin = find_margin(text, at, at);
    return margin.start < margin.end || *skip_quote_marks(at + 1) == '"';
}

/* Values */

static bool starts_a_run(const char *line)
{
    return text_starts_with(line, "{\n") || text_starts_with(line, "{\"") ||
           text_starts_with(line, PROFILER_LOG_MARK);
}

/* Mail wraps long lines, so a line end inside a string was once a blank; unless the string was
 * cut short and another run follows. */
static bool take_string(Margin margin, const char **cursor, Buf *json)
{
    const char *at = *cursor;

    buf_add_char(json, *at++);
    while (*at && *at != '"') {
        if (*at == '\n') {
            if (at[-1] != ' ')
                buf_add_char(json, ' ');
            at = next_line(margin, at);
            if (starts_a_run(at))
                break;
        } else {
            const size_t length = *at == '\\' && at[1] ? 2 : 1;
            buf_add(json, at, length);
            at += length;
        }
    }
    const bool closed = *at == '"';
    if (closed)
        buf_add_char(json, *at++);
    *cursor = at;
    return closed;
}

/* Takes a word, or a stretch of numbers and separators. False if neither is there. Python writes
 * NaN and Infinity, which JSON lacks. */
static bool take_bare(const char **at, Buf *json)
{
    static const struct {
        const char *word, *meaning;
    } words[] = {{"true", "true"},
                 {"false", "false"},
                 {"null", "null"},
                 {"NaN", "null"},
                 {"Infinity", "null"}};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_starts_with(*at, words[i].word)) {
            buf_add_text(json, words[i].meaning);
            *at += strlen(words[i].word);
            return true;
        }
    }
    const size_t length = strspn(*at, DIGITS "+-.eE,: ");
    buf_add(json, *at, length);
    *at += length;
    return length > 0;
}

/* Somebody who deletes a last member, for privacy, leaves the comma before it. */
static void drop_last_comma(Buf *json)
{
    size_t end = json->size;

    while (end > 0 && json->data[end - 1] == ' ')
        end--;
    if (end > 0 && json->data[end - 1] == ',')
        buf_truncate(json, end - 1);
}

const char *paste_take_json(const char *text, const char *lead, const char *at, Buf *json)
{
    const Margin margin = find_margin(text, lead, at);
    size_t depth = 0;

    do {
        if (*at == '\n') {
            buf_add_char(json, ' ');
            at = next_line(margin, at);
        } else if (*at == '{' || *at == '[') {
            depth++;
            buf_add_char(json, *at++);
        } else if (*at == '}' || *at == ']') {
            depth--;
            drop_last_comma(json);
            buf_add_char(json, *at++);
        } else if (!(*at == '"' ? take_string(margin, &at, json) : take_bare(&at, json))) {
            break;
        }
    } while (depth > 0);
    return at;
}
