#include "common/base/console.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"

bool console_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool console_can_redraw(FILE *stream)
{
    return console_is_terminal(stream) && !text_equal(getenv("TERM"), "dumb");
}

bool console_has_colour(FILE *stream)
{
    return console_can_redraw(stream) && !text_or(getenv("NO_COLOR"), NULL);
}

static bool is_laid_out(const char *line, size_t length)
{
    for (size_t i = 1; i < length; i++)
        if (line[i] == ' ' && line[i - 1] == ' ')
            return true;
    return false;
}

void console_wrap(const char *text, Buf *out)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");

        if (is_laid_out(text, length))
            buf_add(out, text, length);
        else
            buf_add_words(out, text, length, 0);
        text += length;
        if (*text)
            buf_add_char(out, *text++);
    }
}

bool console_print(FILE *stream, const Buf *text, Error *err)
{
    if (!console_is_terminal(stream))
        return file_print(stream, text, err);

    Buf wrapped = buf_new(text->max_size);
    console_wrap(buf_text(text), &wrapped);
    const bool ok = buf_check(text, err) && file_print(stream, &wrapped, err);
    buf_free(&wrapped);
    return ok;
}

void console_tell(const Buf *text)
{
    Buf wrapped = buf_new(text->max_size);

    if (console_is_terminal(stderr))
        console_wrap(buf_text(text), &wrapped);
    fputs(buf_text(wrapped.size > 0 && wrapped.state == BUF_OK ? &wrapped : text), stderr);
    buf_free(&wrapped);
}

void console_say(const char *format, ...)
{
    char sentence[2 * PATH_CAPACITY];
    va_list values;

    va_start(values, format);
    vsnprintf(sentence, sizeof sentence, format, values);
    va_end(values);
    console_tell(&(Buf){.data = sentence, .size = strlen(sentence), .max_size = sizeof sentence});
}
