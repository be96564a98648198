/* A view: what a GET asks for, with all that does not matter taken out, and how to make it. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_VIEW_H
#define ANEFLEET_AGGREGATOR_SERVER_VIEW_H

#include "aggregator/render/report.h"
#include "aggregator/server/reply.h"
#include "aggregator/site/site.h"

enum { VIEW_MAX_PATH_LENGTH = 400 };

typedef enum {
    VIEW_REPORT,
    VIEW_PAGE,
    VIEW_BUNDLE, /* from here on, they do not come from a snapshot */
    VIEW_INSTALLER,
} ViewKind;

/* What a kind does not use is zero. */
typedef struct {
    ViewKind kind;
    ReportRequest report;
    const char *path; /* of a page, from the top of the site; or a bundle's id, or its start */
} View;

/* Equal for views of a snapshot that give the same reply, so that a made-up query parameter does
 * not get past the cache. */
typedef struct {
    char text[VIEW_MAX_PATH_LENGTH + 100];
    size_t size;
} ViewKey;

ViewKey view_key(const View *view);

/* Reads the query parameters into a report that has its kind and its default format. Fails with
 * `bad_query`. */
MUST_CHECK bool view_read_query(ReportRequest *report, struct MHD_Connection *connection,
                                Error *err);

/* A report, as the commands print it. NULL on failure. */
Reply *view_report(const View *view, const Table *table, Error *err);

/* A page, or one that says why there is none, and then `found` is false. NULL if the store or
 * memory fails. */
Reply *view_page(const View *view, const Site *site, Store *store, bool *found, Error *err);

#endif
