#include "common/base/text_table.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum { GAP = 2, NOTE_INDENT = 4 };

TextTable text_table_new(const Buf *out)
{
    return (TextTable){.titles = buf_new(out->max_size), .cells = buf_new(out->max_size)};
}

static void add_string(Buf *list, const char *text)
{
    buf_add_printable(list, text);
    buf_add_char(list, '\0');
}

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

void text_table_cell(TextTable *table, const char *title, const char *format, ...)
{
    char text[KIB];
    va_list args;

    if (table->row_count == 0) {
        table->right[table->column_count++] = title[0] == '>';
        add_string(&table->titles, title + (title[0] == '>'));
    }
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    add_string(&table->cells, text);
}

void text_table_end_row(TextTable *table, const char *note)
{
    add_string(&table->cells, note);
    table->row_count++;
}

/* Besides markup, GitHub makes links of "http://", "www." and "@". */
void text_table_add_markdown(Buf *out, const char *text)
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

/* Returns what follows the row's cells, as write_plain_row does. */
static const char *write_markdown_row(const TextTable *table, const char *cell, Buf *out)
{
    for (size_t i = 0; i < table->column_count; i++, cell = next_string(cell)) {
        buf_add_text(out, "| ");
        text_table_add_markdown(out, cell);
        buf_add_char(out, ' ');
    }
    buf_add_text(out, "|\n");
    return cell;
}

static void write_markdown(const TextTable *table, Buf *out)
{
    const char *cell = table->cells.data;

    write_markdown_row(table, table->titles.data, out);
    for (size_t i = 0; i < table->column_count; i++)
        buf_add_text(out, table->right[i] ? "|---:" : "|---");
    buf_add_text(out, "|\n");
    for (size_t row = 0; row < table->row_count; row++)
        cell = next_string(write_markdown_row(table, cell, out));
}

static size_t characters_in(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static const char *widen(const TextTable *table, const char *cell, size_t *widths)
{
    for (size_t i = 0; i < table->column_count; i++, cell = next_string(cell))
        widths[i] = MAX_OF(widths[i], characters_in(cell));
    return cell;
}

/* Blanks are owed until text follows them, so that no line ends in any. */
static const char *write_plain_row(const TextTable *table, const char *cell, const size_t *widths,
                                   size_t owed, Buf *out)
{
    for (size_t i = 0; i < table->column_count; i++, cell = next_string(cell)) {
        const size_t padding = widths[i] - characters_in(cell);

        owed += table->right[i] ? padding : 0;
        if (*cell) {
            buf_add_repeated(out, ' ', owed);
            buf_add_text(out, cell);
            owed = 0;
        }
        owed += (table->right[i] ? 0 : padding) + GAP;
    }
    buf_add_char(out, '\n');
    return cell;
}

static void write_plain(const TextTable *table, size_t indent, Buf *out)
{
    size_t widths[TEXT_TABLE_MAX_COLUMNS] = {0};
    const char *cell = table->cells.data;

    widen(table, table->titles.data, widths);
    for (size_t row = 0; row < table->row_count; row++)
        cell = next_string(widen(table, cell, widths));

    write_plain_row(table, table->titles.data, widths, indent, out);
    cell = table->cells.data;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *note = write_plain_row(table, cell, widths, indent, out);

        if (*note) {
            buf_add_repeated(out, ' ', NOTE_INDENT);
            buf_add_wrapped(out, note, NOTE_INDENT);
        }
        cell = next_string(note);
    }
}

void text_table_finish(TextTable *table, TableStyle style, Buf *out)
{
    if (table->titles.state != BUF_OK || table->cells.state != BUF_OK)
        out->state = MAX_OF(table->titles.state, table->cells.state);
    else if (table->row_count > 0 && style == TABLE_MARKDOWN)
        write_markdown(table, out);
    else if (table->row_count > 0)
        write_plain(table, style == TABLE_INDENTED ? GAP : 0, out);
    buf_free(&table->titles);
    buf_free(&table->cells);
}
