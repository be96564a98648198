/* A page that is being written, from a file in templates/ and the code that fills its slots.
 *
 *     page_begin(page, "front.html", TAB_RESULTS, "Results");
 *     add_table(page_slot(page, "table"));    // the template up to {{table}}, then the table
 *     page_end(page);
 *
 * Slots are filled in the order in which they stand. {{root}} fills itself. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_PAGE_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_PAGE_H

#include "aggregator/site/common/html.h"
#include "aggregator/site/common/paths.h"

/* Each page repeats this in a meta tag. A server adds "; frame-ancestors 'none'", which only a
 * header can say. */
#define SITE_CONTENT_SECURITY_POLICY                                                               \
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; base-uri 'none'; "   \
    "form-action 'self'"

enum { PAGE_MAX_COLUMNS = 12 };

typedef enum { TAB_RESULTS, TAB_MACOS, TAB_RUNS, TAB_METHOD, TAB_NONE } Tab;

typedef struct {
    const Site *site;
    Buf *out;
    char root[96];       /* from this page to the top: "../" */
    bool simulated;      /* whether it carries the banner */
    const char *forward; /* where the browser is to go on to; mostly NULL */
    const char *rest;    /* of the template */

    /* Of the table that is being written: its head goes in once the first row has named the
     * columns. */
    const char *titles[PAGE_MAX_COLUMNS];
    size_t title_count, row_count, head_at;
} Page;

Page page_new(const Site *site, const char *path, Buf *out);

/* Writes the frame that all pages share, and makes ready for the slots of `template_name`. */
void page_begin(Page *page, const char *template_name, Tab tab, const char *title);
void page_end(Page *page);

/* The same, with the page's own words for the preview of a link to it. */
void page_begin_with_summary(Page *page, const char *template_name, Tab tab, const char *title,
                             const char *summary);

/* For a file with no frame. */
void page_use_template(Page *page, const char *template_name);

/* Copies the template up to the slot, or for NULL to its end. Returns `page`. */
Page *page_slot(Page *page, const char *name);

/* Fills a slot with text. */
void page_text(Page *page, const char *name, const char *text);

/* Appends a file under aggregator/site/, such as "static/site.js". */
void page_add_asset(Page *page, const char *name);

#endif
