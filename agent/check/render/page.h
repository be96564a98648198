/* The text of `check` while it is being written: words gather in `line`, and are wrapped into `out`
 * a paragraph at a time. */
#ifndef ANEFLEET_AGENT_CHECK_RENDER_PAGE_H
#define ANEFLEET_AGENT_CHECK_RENDER_PAGE_H

#include "agent/check/render/render.h"

enum { PAGE_LABEL_COLUMNS = 15 };

typedef struct {
    const CheckResult *result;
    const char *program;
    bool on_terminal;
    Buf line, out;
} Page;

/* It starts with the mark of simulated figures, if there are any. */
Page page_new(const CheckResult *result, const char *program, bool on_terminal);

/* Prints and frees it. */
MUST_CHECK bool page_print(Page *page, Error *err);

void page_end_paragraph(Page *page, const char *label, int indent);

/* The same, but it breaks lines only at commas, since names of chips have blanks. */
void page_end_list(Page *page, const char *label, int indent);

void page_add_listed(Page *page, const char *item);

/* Lists a name, without its middle if it is too long for a terminal's line. */
void page_add_name(Page *page, const char *name, size_t columns);

/* Lists up to `limit` names of the group's layers. Those that differ only in numbers are one. */
void page_add_names(Page *page, const Group *group, size_t limit, size_t columns);

/* "token", "call" or "evaluation": what the time lost is for. */
const char *page_time_unit(const Page *page);

/* " (if fused)" and the like. */
const char *page_form_label(const Layer *layer);

/* "on the notch", "+64, 75% deep" or "+512", in lines. */
Label page_offset_label(Weight weight, uint32_t cores);

#endif
