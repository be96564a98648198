#include "aggregator/site/common/page.h"

#include <stdio.h>
#include <string.h>

#include "aggregator/render/report.h"
#include "common/base/asset.h"
#include "common/base/text.h"
#include "common/base/version.h"

#define SIMULATED_MARK "SIMULATED: "
#define SITE_SUMMARY                                                                               \
    "Which Apple chips stream weights slowly at a whole number of MiB per Neural Engine core, "    \
    "and on which macOS: open results that any Mac can add to."

Page page_new(const Site *site, const char *path, Buf *out)
{
    static const char up[] = "../";
    Page page = {.site = site, .out = out, .simulated = site->table->fleet.simulated, .rest = ""};
    size_t used = 0;

    for (; *path && used + sizeof up <= sizeof page.root; path++)
        if (*path == '/') {
            memcpy(page.root + used, up, sizeof up);
            used += strlen(up);
        }
    return page;
}

static const Asset *find_asset(const char *name)
{
    SitePath path;

    snprintf(path.text, sizeof path.text, "aggregator/site/%s", name);
    return asset_find(aggregator_assets, path.text);
}

void page_add_asset(Page *page, const char *name)
{
    const Asset *asset = find_asset(name);

    buf_add(page->out, asset->data, asset->size);
}

void page_use_template(Page *page, const char *template_name)
{
    page->rest = find_asset(label_format("templates/%s", template_name).text)->data;
}

Page *page_slot(Page *page, const char *name)
{
    const Label wanted = label_format("{{%s}}", text_or(name, ""));
    const char *mark;

    while ((mark = strstr(page->rest, "{{"))) {
        const char *end = strstr(mark, "}}") + strlen("}}");
        buf_add(page->out, page->rest, (size_t)(mark - page->rest));
        page->rest = end;
        if (text_starts_with(mark, wanted.text))
            return page;
        if (text_starts_with(mark, "{{root}}"))
            buf_add_text(page->out, page->root);
        else /* a slot that the code skipped: leave it for the tests to find */
            buf_add(page->out, mark, (size_t)(end - mark));
    }
    buf_add_text(page->out, page->rest);
    page->rest = "";
    return page;
}

void page_text(Page *page, const char *name, const char *text)
{
    html(page_slot(page, name)->out, "%s", text);
}

static void add_tabs(Page *page, Tab current)
{
    static const struct {
        const char *path, *title;
    } tabs[] = {
        [TAB_RESULTS] = {"index.html", "Results"},
        [TAB_MACOS] = {"macos.html", "macOS"},
        [TAB_RUNS] = {"lists/runs-1.html", "Runs"},
        [TAB_METHOD] = {"method.html", "Data and method"},
    };

    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        html(page->out, "<a href='%s%s'", page->root, tabs[i].path);
        if (i == current)
            html(page->out, " aria-current='true'");
        html(page->out, ">%s</a>\n", tabs[i].title);
    }
}

/* A preview is seen without the page's banner, so its words carry the mark. Its picture is a sketch
 * with no figure, and needs a whole address. */
static void add_preview(Page *page, const char *title, const char *summary)
{
    const char *mark = page->simulated ? SIMULATED_MARK : "";
    const char *url = page->site->settings.public_url;

    html(page->out, "<meta name='description' content='%s%s'>\n", mark, summary);
    html(page->out, "<meta property='og:title' content='%s%s'>\n", mark, title);
    html(page->out, "<meta property='og:description' content='%s%s'>\n", mark, summary);
    if (url)
        html(page->out, "<meta property='og:image' content='%s/preview.png'>\n", url);
    html(page->out, "<meta name='twitter:card' content='%s'>\n",
         url ? "summary_large_image" : "summary");
}

void page_begin(Page *page, const char *template_name, Tab tab, const char *title)
{
    page_begin_with_summary(page, template_name, tab, title, SITE_SUMMARY);
}

void page_begin_with_summary(Page *page, const char *template_name, Tab tab, const char *title,
                             const char *summary)
{
    page_use_template(page, "head.html");
    page_text(page, "policy", SITE_CONTENT_SECURITY_POLICY);
    add_preview(page_slot(page, "preview"), title, summary);
    page_slot(page, "forward");
    if (page->forward)
        html(page->out, "<meta http-equiv='refresh' content='0; url=%s'>\n", page->forward);
    html(page_slot(page, "title")->out, "%s%s", page->simulated ? SIMULATED_MARK : "", title);
    page_slot(page, "banner");
    if (page->simulated)
        html(page->out, "<p class='banner'>%s</p>", REPORT_SIMULATED);
    add_tabs(page_slot(page, "tabs"), tab);
    page_use_template(page_slot(page, NULL), template_name);
}

void page_end(Page *page)
{
    page_use_template(page_slot(page, NULL), "foot.html");
    page_text(page, "version", ANEFLEET_VERSION);
    page_slot(page, "source");
    if (page->site->settings.repository)
        html(page->out, " · <a href='%s'>Source</a>", page->site->settings.repository);
    page_slot(page, NULL);
}
