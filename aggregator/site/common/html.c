#include "aggregator/site/common/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/scrub_paths.h"
#include "common/base/text.h"
#include "common/bundle/run.h"
#include "common/verdict/compiler_flag.h"

enum { TEXT_CAPACITY = COMPILER_FLAG_MAX_TEXT + 1, THOUSAND = 1000 };

static void add_escaped(Buf *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&#34;", "&#39;"};
    char printable[TEXT_CAPACITY];

    text_copy(printable, sizeof printable, text);
    for (const char *at = printable; *at;) {
        const size_t plain = strcspn(at, special);
        buf_add(out, at, plain);
        at += plain;
        if (*at)
            buf_add_text(out, entities[strchr(special, *at++) - special]);
    }
}

/* `conversion` is what follows a percent sign. Returns its length. */
static size_t convert(Buf *out, const char *conversion, va_list *values)
{
    switch (*conversion) {
    case 's':
        add_escaped(out, va_arg(*values, const char *));
        return strlen("s");
    case 'u':
        buf_printf(out, "%u", va_arg(*values, unsigned));
        return strlen("u");
    case 'z':
        buf_printf(out, "%zu", va_arg(*values, size_t));
        return strlen("zu");
    case '.':
        buf_printf(out, "%.*f", conversion[1] - '0', va_arg(*values, double));
        return strlen(".Nf");
    default:
        buf_add_char(out, '%');
        return *conversion == '%';
    }
}

void html(Buf *out, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    while (*format) {
        const size_t markup = strcspn(format, "%");
        buf_add(out, format, markup);
        format += markup;
        if (*format)
            format += 1 + convert(out, format + 1, &values);
    }
    va_end(values);
}

void html_take(Buf *out, Buf *text)
{
    add_escaped(out, buf_text(text));
    if (text->state != BUF_OK)
        out->state = text->state;
    buf_free(text);
}

void html_without_paths(Buf *out, const char *text)
{
    Buf scrubbed = buf_new(out->max_size);

    scrub_paths(&scrubbed, text);
    html_take(out, &scrubbed);
}

Label label_figure(double value, int decimals, const char *unit)
{
    return isfinite(value) ? label_format("%.*f%s", decimals, value, unit) : (Label){HTML_UNKNOWN};
}

Label label_ratio(double ratio)
{
    return label_figure(ratio, 2, "×");
}

Label label_microseconds(double elapsed_ns)
{
    return label_figure(elapsed_ns / NS_PER_US, 0, "");
}

Label label_millijoules(double joules)
{
    return label_figure(THOUSAND * joules, 2, "");
}

Label label_range(double low, double high)
{
    const bool known = isfinite(low) && isfinite(high);
    return known ? label_format("%.2f–%.2f", low, high) : (Label){HTML_UNKNOWN};
}

Label label_number(size_t number)
{
    if (number < THOUSAND)
        return label_format("%zu", number);
    return label_format("%s,%03zu", label_number(number / THOUSAND).text, number % THOUSAND);
}

Label label_count(size_t count, const char *noun)
{
    return label_format("%s %s%s", label_number(count).text, noun, count == 1 ? "" : "s");
}
