#include "aggregator/render/text_table.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

void sheet_add_column(Sheet *sheet, const char *title)
{
    sheet->right[sheet->column_count++] = title[0] == '>';
    sheet_printf(sheet, "%.*s", (int)strcspn(title + (title[0] == '>'), "|"),
                 title + (title[0] == '>'));
}

Sheet sheet_new(const char *titles)
{
    Sheet sheet = {.cells = buf_new(REPORT_MAX_BYTES)};

    for (const char *bar = titles; bar; titles = bar ? bar + 1 : NULL) {
        sheet_add_column(&sheet, titles);
        bar = strchr(titles, '|');
    }
    return sheet;
}

void sheet_text(Sheet *sheet, const char *text)
{
    text_add_printable(&sheet->cells, text_or(text, "-"));
    buf_add_char(&sheet->cells, '\0');
    sheet->cell_count++;
}

void sheet_printf(Sheet *sheet, const char *format, ...)
{
    char text[KIB];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    sheet_text(sheet, text);
}

void sheet_fixed(Sheet *sheet, double value, int decimals)
{
    if (isfinite(value))
        sheet_printf(sheet, "%.*f", decimals, value);
    else
        sheet_text(sheet, NULL);
}

void sheet_range(Sheet *sheet, double low, double high)
{
    if (low < high)
        sheet_printf(sheet, "%.2f-%.2f", low, high);
    else
        sheet_text(sheet, NULL);
}

/* Besides markup, GitHub makes links of "http://", "www." and "@". */
static void add_markdown(Buf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        const bool in_word = at > text && isalnum((uint8_t)at[-1]) && isalnum((uint8_t)at[1]);
        const bool starts_link =
            text_starts_with(at, "://") || *at == '@' ||
            (*at == '.' && at > text && tolower((uint8_t)at[-1]) == 'w' && in_word);
        if (strchr("<>&", *at) || starts_link)
            buf_printf(out, "&#%d;%s", *at, *at == '@' ? "<!---->" : "");
        else if (strchr("\\`*[]|~$#", *at) || (*at == '_' && !in_word))
            buf_printf(out, "\\%c", *at);
        else
            buf_add_char(out, *at);
    }
}

static void write_markdown(const Sheet *sheet, Buf *out)
{
    const char *cell = sheet->cells.data;

    for (size_t i = 0; i < sheet->cell_count; i++, cell += strlen(cell) + 1) {
        buf_add_text(out, "| ");
        add_markdown(out, cell);
        buf_add_text(out, (i + 1) % sheet->column_count ? " " : " |\n");
        for (size_t c = 0; i + 1 == sheet->column_count && c <= i; c++)
            buf_printf(out, "|---%s%s", sheet->right[c] ? ":" : "", c == i ? "|\n" : "");
    }
}

static size_t characters_in(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static void write_text(const Sheet *sheet, Buf *out)
{
    size_t widths[SHEET_MAX_COLUMNS] = {0};
    const char *cell = sheet->cells.data;

    for (size_t i = 0; i < sheet->cell_count; i++, cell += strlen(cell) + 1)
        widths[i % sheet->column_count] =
            MAX_OF(widths[i % sheet->column_count], characters_in(cell));
    cell = sheet->cells.data;
    for (size_t i = 0; i < sheet->cell_count; i++, cell += strlen(cell) + 1) {
        const size_t column = i % sheet->column_count,
                     padding = widths[column] - characters_in(cell);
        buf_add_repeated(out, ' ', sheet->right[column] ? padding : 0);
        buf_add_text(out, cell);
        if (column + 1 < sheet->column_count)
            buf_add_repeated(out, ' ', (sheet->right[column] ? 0 : padding) + 2);
        else
            buf_add_char(out, '\n');
    }
}

void sheet_finish(Sheet *sheet, const char *heading, Format format, Buf *out)
{
    if (sheet->cells.state != BUF_OK) {
        out->state = sheet->cells.state;
    } else if (sheet->cell_count > sheet->column_count) {
        if (heading)
            sheet_heading(heading, format, out);
        buf_add_char(out, '\n');
        (format == FORMAT_MARKDOWN ? write_markdown : write_text)(sheet, out);
    }
    buf_free(&sheet->cells);
}

void sheet_heading(const char *text, Format format, Buf *out)
{
    buf_printf(out, "\n%s%s\n", format == FORMAT_MARKDOWN ? "## " : "== ", text);
}

void sheet_paragraph(const char *text, Format format, Buf *out)
{
    buf_add_char(out, '\n');
    if (format == FORMAT_MARKDOWN)
        add_markdown(out, text);
    else
        text_add_printable(out, text);
    buf_add_char(out, '\n');
}

void sheet_title(const Table *table, const char *text, Format format, Buf *out)
{
    const char *strong = format == FORMAT_MARKDOWN ? "**" : "";

    buf_printf(out, "%s%s\n", format == FORMAT_MARKDOWN ? "# " : "", text);
    if (table->fleet.simulated)
        buf_printf(out, "\n%s%s%s\n", strong, REPORT_SIMULATED, strong);
}
