#include "agent/check/render/page.h"

#include <string.h>

#include "agent/report/run_text.h"
#include "common/base/interner.h"
#include "common/base/text.h"

Page page_new(const CheckResult *result, const char *program, bool on_terminal)
{
    Page page = {result, program, on_terminal, buf_new(CHECK_MAX_OUTPUT),
                 buf_new(CHECK_MAX_OUTPUT)};

    if (result->table->simulated)
        buf_add_text(&page.out, RUN_TEXT_SIMULATED);
    return page;
}

bool page_print(Page *page, Error *err)
{
    const bool ok = buf_check(&page->line, err) && file_print(stdout, &page->out, err);

    buf_free(&page->line);
    buf_free(&page->out);
    return ok;
}

void page_end_paragraph(Page *page, const char *label, int indent)
{
    buf_printf(&page->out, "%-*s", indent, label);
    buf_add_wrapped(&page->out, buf_text(&page->line), (size_t)indent);
    buf_truncate(&page->line, 0);
}

void page_end_list(Page *page, const char *label, int indent)
{
    size_t column = (size_t)indent;

    buf_printf(&page->out, "%-*s", indent, label);
    for (const char *item = buf_text(&page->line); *item;) {
        const size_t length = 1 + strcspn(item + 1, ",");
        const size_t comma = item[length] == ',';
        if (*item == ' ' && column + length + comma > TEXT_LINE_COLUMNS) {
            buf_printf(&page->out, "\n%*s", indent - 1, "");
            column = (size_t)indent - 1;
        }
        buf_add(&page->out, item, length + comma);
        column += length + comma;
        item += length + comma;
    }
    buf_add_char(&page->out, '\n');
    buf_truncate(&page->line, 0);
}

void page_add_listed(Page *page, const char *item)
{
    buf_printf(&page->line, "%s%s", page->line.size ? ", " : "", item);
}

void page_add_name(Page *page, const char *name, size_t columns)
{
    const size_t length = strlen(name), half = (columns - strlen("...")) / 2;
    char start[TEXT_LINE_COLUMNS];

    if (!page->on_terminal || length <= columns) {
        page_add_listed(page, name);
        return;
    }

    const char *end = name + length - half;
    while ((*end & 0xC0) == 0x80)
        end++;
    text_copy(start, half + 1, name);
    page_add_listed(page, start);
    buf_printf(&page->line, "...%s", end);
}

typedef struct {
    char pattern[LAYER_NAME_CAPACITY];
    const char *name; /* NULL once it stands for several */
} NamePattern;

void page_add_names(Page *page, const Group *group, size_t limit, size_t columns)
{
    VEC(NamePattern) shown = {0};
    Interner patterns = {0};

    for (const LayerResult *item = group->first; item; item = item->next) {
        NamePattern own = {.name = item->layer->name};
        layer_name_pattern(own.name, own.pattern);

        const uint32_t number = interner_add(&patterns, own.pattern, strlen(own.pattern) + 1);
        if (number < shown.count && !text_equal(shown.items[number].name, own.name))
            shown.items[number].name = NULL;
        else if (number == INTERNER_NONE ||
                 (number == shown.count && number < limit && !vec_append(&shown, own)))
            page->line.state = BUF_NO_MEMORY;
    }
    for (size_t i = 0; i < shown.count; i++)
        page_add_name(page, text_or(shown.items[i].name, shown.items[i].pattern), columns);
    if (patterns.starts.count > shown.count)
        page_add_listed(page, "and others");
    vec_free(&shown);
    interner_free(&patterns);
}

const char *page_time_unit(const Page *page)
{
    const Network *network = page->result->network;

    if (network_has(network, SOURCE_SHAPE))
        return "evaluation";
    return network_has(network, SOURCE_CORE_ML) || network_has(network, SOURCE_CHECKPOINT)
               ? "call"
               : "token";
}

const char *page_form_label(const Layer *layer)
{
    if (layer_is_fused(layer))
        return layer->optional ? " (if fused)" : " (fused)";
    if (layer->form == FORM_TABLE)
        return " (looked up)";
    return layer->optional ? " (if apart)" : "";
}

Label page_offset_label(Weight weight, uint32_t cores)
{
    const double offset = weight_offset_lines(weight, cores), depth = forecast_depth(weight, cores);

    if (offset == 0)
        return (Label){"on the notch"};
    return depth > 0 ? label_format("%+.4g, %.0f%% deep", offset, 100 * depth)
                     : label_format("%+.0f", offset);
}
