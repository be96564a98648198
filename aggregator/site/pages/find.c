#include "aggregator/site/pages/pages.h"

/* site.js does the finding. */
void find_page(Page *page)
{
    page_begin(page, "find.html", TAB_RUNS, "Find a run");
    page_text(page, "digits", label_number(ID_SHORT_DIGITS).text);
    page_text(page, "digits", label_number(ID_SHORT_DIGITS).text);
    page_end(page);
}
