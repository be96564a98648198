#include "aggregator/site/common/components.h"
#include "aggregator/site/pages/pages.h"

static void add_credits(Page *page)
{
    const Table *table = page->site->table;

    if (table->credits.count == 0)
        return;
    html(page->out, "<p>The published figures are their authors' work:</p>\n<ul>\n");
    for (size_t i = 0; i < table->credits.count; i++)
        component_credit(page, table->credits.items[i]);
    html(page->out, "</ul>\n");
}

void method_page(Page *page)
{
    const Label notch = label_figure(VERDICT_NOTCH_RATIO, 1, "×");
    const Label milder = label_figure(VERDICT_MILDER_RATIO, 1, "×");

    page_begin(page, "method.html", TAB_METHOD, "Data and method");
    add_credits(page_slot(page, "credits"));
    page_text(page, "notch", notch.text);
    page_text(page, "milder", milder.text);
    page_text(page, "milder", milder.text);
    page_text(page, "lowest", label_figure(VERDICT_LOWEST_RATIO, 1, "×").text);
    page_text(page, "quorum", label_number(VERDICT_QUORUM).text);
    page_text(page, "margin", label_figure(100 * SIDES_MARGIN, 0, "%").text);
    page_text(page, "quorum", label_number(VERDICT_QUORUM).text);
    page_text(page, "set_aside", label_number(page->site->table->set_aside.count).text);
    page_text(page, "rulings",
              label_number(page->site->table->fleet.moderation.rulings.count).text);
    page_end(page);
}
