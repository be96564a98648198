#include "aggregator/site/common/grid.h"

#include "common/base/text.h"

void grid_begin(Page *page, const char *caption)
{
    html(page->out,
         "<div class='scroll' role='group' aria-label='%s' tabindex='0'>\n"
         "<table class='data'><thead><tr>",
         caption);
    page->head_at = page->out->size;
    page->title_count = page->row_count = 0;
    html(page->out, "\n<tbody>");
}

static void insert_head(Page *page)
{
    Buf *out = page->out, rows = buf_new(out->max_size);

    buf_add(&rows, buf_text(out) + page->head_at, out->size - page->head_at);
    buf_truncate(out, page->head_at);
    for (size_t i = 0; i < page->title_count; i++) {
        if (page->titles[i][0] == '>')
            html(out, "<th scope='col' class='n'>%s", page->titles[i] + 1);
        else
            html(out, "<th scope='col'>%s", page->titles[i]);
    }
    buf_add(out, rows.data, rows.size);
    if (rows.state != BUF_OK)
        out->state = rows.state;
    buf_free(&rows);
    page->title_count = 0;
}

void grid_end(Page *page, size_t left_out)
{
    if (page->title_count > 0)
        insert_head(page);
    html(page->out, "\n</table></div>\n");
    grid_note_left_out(page, left_out, "row");
}

void grid_note_left_out(Page *page, size_t count, const char *noun)
{
    if (count > 0)
        html(page->out,
             "<p class='note partial'>Not shown: %s with less evidence. The "
             "<a href='%smethod.html#downloads'>downloads</a> have everything.</p>\n",
             label_count(count, noun).text, page->root);
}

static void name_column(Page *page, const char *title)
{
    if (title && page->row_count == 1 && page->title_count < PAGE_MAX_COLUMNS)
        page->titles[page->title_count++] = title;
}

/* A phone shows no head, so each cell carries its title. */
Page *grid_open_cell(Page *page, const char *title)
{
    name_column(page, title);
    html(page->out, "<td data-title='%s'", title + (title[0] == '>'));
    return page;
}

Page *grid_row(Page *page, const char *title)
{
    page->row_count++;
    name_column(page, title);
    html(page->out, "\n<tr><th scope='row'>");
    return page;
}

Page *grid_cell(Page *page, const char *title)
{
    buf_add_text(grid_open_cell(page, title)->out, title[0] == '>' ? " class='n'>" : ">");
    return page;
}

Page *grid_prose_cell(Page *page, const char *title)
{
    html(grid_open_cell(page, title)->out, " class='prose'>");
    return page;
}

void grid_text(Page *page, const char *title, const char *text)
{
    if (text_or(text, NULL) && !text_equal(text, HTML_UNKNOWN))
        html(grid_cell(page, title)->out, "%s", text);
    else
        html(grid_open_cell(page, title)->out, " class='%sblank'>" HTML_UNKNOWN,
             title[0] == '>' ? "n " : "");
}

void grid_number(Page *page, const char *title, Label number)
{
    grid_text(page, title, number.text);
}

void grid_ratio(Page *page, const char *title, Estimate ratio)
{
    grid_number(page, title, label_ratio(ratio.value));
    if (isfinite(ratio.low))
        html(page->out, " <small>%s</small>", label_range(ratio.low, ratio.high).text);
}

void grid_speed(Page *page, const char *title, double gbps, double elapsed_ns)
{
    grid_number(page, title, label_figure(gbps, 1, ""));
    if (isfinite(elapsed_ns))
        html(page->out, " <small>%s µs</small>", label_microseconds(elapsed_ns).text);
}

static const char *column_of(const Record *record, const char *title, Label *scratch)
{
    for (const Field *field = record->fields; field < record->fields + record->count; field++)
        if (text_equal(field->title, title))
            return text_or(record_cell(field, scratch), HTML_UNKNOWN);
    return "{{no such column}}"; /* for the tests to find, as a skipped slot is */
}

void grid_plain(Page *page, const Record *record, const char *title)
{
    Label scratch;

    grid_text(page, title, column_of(record, title, &scratch));
}

void grid_prose(Page *page, const Record *record, const char *title)
{
    Label scratch;

    html(grid_prose_cell(page, title)->out, "%s", column_of(record, title, &scratch));
}
