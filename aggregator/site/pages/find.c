#include "aggregator/site/pages/pages.h"

/* site.js does the finding. A static site has a file for each short id, and no others. */
void find_page(Page *page)
{
    const Label least = label_number(page->site->settings.live ? ID_LEAST_DIGITS : ID_SHORT_DIGITS);

    page_begin(page, "find.html", TAB_RUNS, "Find a run");
    page_text(page, "least", least.text);
    page_text(page, "least", least.text);
    page_text(page, "short", label_number(ID_SHORT_DIGITS).text);
    page_end(page);
}
