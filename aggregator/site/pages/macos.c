#include "aggregator/site/common/components.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/changes.h"
#include "aggregator/site/pages/matrix.h"
#include "aggregator/site/pages/pages.h"

/* It starts from the newest two that can be compared. */
static void add_picker(Page *page)
{
    const SiteSystems *systems = &page->site->systems;

    for (size_t i = systems->count; i-- > 0;) {
        const System *from = &systems->items[i], *to = &systems->items[systems->count - 1];

        if (systems_can_compare(from, to)) {
            changes_picker(page, &from->os, &to->os, false);
            return;
        }
    }
    invitation_to_add(page, "A comparison takes runs on two versions of macOS.", NULL);
}

static void add_news(Page *page)
{
    TopN news;

    changes_news(page->site, false, &news);
    if (news.count == 0) {
        invitation_to_add(page,
                          "No change has been confirmed. What it takes is the same Macs before and "
                          "after an update, which the agent can see to by itself.",
                          "watch on");
        return;
    }
    html(page->out, "<ul class='cards'>\n");
    for (size_t i = 0; i < news.count; i++) {
        const Cell *cell = news.items[i];
        html(page->out,
             "<li><h3><a href='%s'>%s on %s</a> <span class='badge %s'>%s</span></h3><p>",
             changes_path(page->site, cell).text, cell->chip, cell->to.name.text,
             changes_style(cell), changes_label(cell->change).text);
        changes_describe(page, cell);
        html(page->out, "</p>\n");
    }
    html(page->out, "</ul>\n");
    if (news.left_out > 0)
        html(page->out,
             "<p class='note'>Not shown: %s. The <a href='data/compare.md'>full comparison</a> has "
             "them.</p>\n",
             label_count(news.left_out, "older or lesser change").text);
}

void macos_page(Page *page)
{
    page_begin(page, "macos.html", TAB_MACOS, "The notch over macOS updates");
    matrix_releases(page_slot(page, "releases"));
    matrix_betas(page_slot(page, "betas"));
    add_picker(page_slot(page, "picker"));
    add_news(page_slot(page, "news"));
    page_end(page);
}
