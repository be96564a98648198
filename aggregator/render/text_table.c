#include "aggregator/render/text_table.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

void text_table_add_column(TextTable *grid, const char *title)
{
    grid->right[grid->column_count++] = title[0] == '>';
    text_table_printf(grid, "%.*s", (int)strcspn(title + (title[0] == '>'), "|"),
                      title + (title[0] == '>'));
}

TextTable text_table_new(const char *titles)
{
    TextTable grid = {.cells = buf_new(REPORT_MAX_BYTES)};

    for (const char *bar = titles; bar; titles = bar ? bar + 1 : NULL) {
        text_table_add_column(&grid, titles);
        bar = strchr(titles, '|');
    }
    return grid;
}

void text_table_text(TextTable *grid, const char *text)
{
    buf_add_printable(&grid->cells, text_or(text, "-"));
    buf_add_char(&grid->cells, '\0');
    grid->cell_count++;
}

void text_table_printf(TextTable *grid, const char *format, ...)
{
    char text[KIB];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    text_table_text(grid, text);
}

void text_table_fixed(TextTable *grid, double value, int decimals)
{
    if (isfinite(value))
        text_table_printf(grid, "%.*f", decimals, value);
    else
        text_table_text(grid, NULL);
}

void text_table_range(TextTable *grid, double low, double high)
{
    if (low < high)
        text_table_printf(grid, "%.2f-%.2f", low, high);
    else
        text_table_text(grid, NULL);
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

static void write_markdown(const TextTable *grid, Buf *out)
{
    const char *cell = grid->cells.data;

    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell) + 1) {
        buf_add_text(out, "| ");
        add_markdown(out, cell);
        buf_add_text(out, (i + 1) % grid->column_count ? " " : " |\n");
        for (size_t c = 0; i + 1 == grid->column_count && c <= i; c++)
            buf_printf(out, "|---%s%s", grid->right[c] ? ":" : "", c == i ? "|\n" : "");
    }
}

static size_t characters_in(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static void write_text(const TextTable *grid, Buf *out)
{
    size_t widths[TEXT_TABLE_MAX_COLUMNS] = {0};
    const char *cell = grid->cells.data;

    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell) + 1)
        widths[i % grid->column_count] =
            MAX_OF(widths[i % grid->column_count], characters_in(cell));
    cell = grid->cells.data;
    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell) + 1) {
        const size_t column = i % grid->column_count,
                     padding = widths[column] - characters_in(cell);
        buf_add_repeated(out, ' ', grid->right[column] ? padding : 0);
        buf_add_text(out, cell);
        if (column + 1 < grid->column_count)
            buf_add_repeated(out, ' ', (grid->right[column] ? 0 : padding) + 2);
        else
            buf_add_char(out, '\n');
    }
}

void text_table_finish(TextTable *grid, const char *heading, Format format, Buf *out)
{
    if (grid->cells.state != BUF_OK) {
        out->state = grid->cells.state;
    } else if (grid->cell_count > grid->column_count) {
        if (heading)
            text_table_heading(heading, format, out);
        buf_add_char(out, '\n');
        (format == FORMAT_MARKDOWN ? write_markdown : write_text)(grid, out);
    }
    buf_free(&grid->cells);
}

void text_table_heading(const char *text, Format format, Buf *out)
{
    buf_printf(out, "\n%s%s\n", format == FORMAT_MARKDOWN ? "## " : "== ", text);
}

void text_table_paragraph(const char *text, Format format, Buf *out)
{
    buf_add_char(out, '\n');
    if (format == FORMAT_MARKDOWN)
        add_markdown(out, text);
    else
        buf_add_printable(out, text);
    buf_add_char(out, '\n');
}

void text_table_title(const Table *table, const char *text, Format format, Buf *out)
{
    const char *strong = format == FORMAT_MARKDOWN ? "**" : "";

    buf_printf(out, "%s%s\n", format == FORMAT_MARKDOWN ? "# " : "", text);
    if (table->fleet.simulated)
        buf_printf(out, "\n%s%s%s\n", strong, REPORT_SIMULATED, strong);
}
