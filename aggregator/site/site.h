/* The results site: the same pages for `site`, which writes them, and `serve`, which sends them.
 * docs/site.md lists them.
 *
 * A path is counted from the top of the site and has no leading slash: "chips/m4-pro.html". ""
 * is the front page. Every link is relative, so the top may be anywhere. */
#ifndef ANEFLEET_AGGREGATOR_SITE_SITE_H
#define ANEFLEET_AGGREGATOR_SITE_SITE_H

#include "aggregator/analysis/table.h"

/* Each page repeats this in a meta tag. A server adds "; frame-ancestors 'none'", which only a
 * header can say. */
#define SITE_CONTENT_SECURITY_POLICY                                                               \
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; base-uri 'none'; "   \
    "form-action 'none'"

#define SITE_HTML "text/html; charset=utf-8"

/* For the buffer that a path is rendered into. The table's downloads are the largest. */
#define SITE_MAX_BYTES (1024 * MIB)

typedef struct {
    const char *public_url; /* of the server that takes uploads, with no final slash; or NULL */
    bool has_installer;     /* that server has /install.sh */
    bool live; /* the store may be ahead of the table, so ask it for rulings at each request */
} SiteSettings;

/* It never changes, so any number of threads may render from it at once. */
typedef struct Site Site;

/* The table and the URL must outlive the site. Returns NULL when memory runs out. */
Site *site_new(const Table *table, const SiteSettings *settings, Error *err);

/* `site` may be NULL. */
void site_free(Site *site);

/* Appends what is at `path`, which may be any text, and gives its media type. `store` is the
 * calling thread's own. A run is read from it, so a run that came after the table has its page.
 * Fails with `not_found`; with `gone` for a run that was withdrawn or excluded; or as the store
 * does. After a failure, drop what was appended. */
MUST_CHECK bool site_render(const Site *site, Store *store, const char *path, Buf *out,
                            const char **media_type, Error *err);

/* Appends a page of SITE_HTML that explains such a failure at `path`. Check `out` afterwards. */
void site_render_failure(const Site *site, const char *path, const Error *why, Buf *out);

/* Appends the front page's chart as an SVG file that needs nothing else. Check `out` afterwards. */
void site_render_chart(const Site *site, Buf *out);

/* Calls `visit` with every path that a page links to, each once. A false from it stops the walk
 * and fails it. */
typedef bool SiteVisitor(const char *path, void *context, Error *err);
MUST_CHECK bool site_each_path(const Site *site, SiteVisitor *visit, void *context, Error *err);

typedef struct {
    char text[128];
} SitePath;

/* "runs/ID.html" */
SitePath site_run_path(const Id *id);

#endif
