/* RFC 4287. Its links are relative, which a reader resolves against the feed's own address. */
#include <stdio.h>
#include <string.h>

#include "aggregator/render/report.h"
#include "aggregator/site/pages/changes.h"
#include "aggregator/site/pages/pages.h"
#include "common/base/text.h"

static IdText hash_of(const char *text)
{
    const Id id = id_of(text, strlen(text));
    return id_format(&id);
}

/* It names no release, since later runs may move a change to an earlier one. So it stays the same
 * as machines join, and a reader announces each change once. */
static IdText entry_id(const Site *site, const Cell *cell)
{
    const Shape off = cell->experiment.off, on = cell->experiment.on;
    char identity[256];

    snprintf(identity, sizeof identity, "%s\n%s %u %u %u %u %u\n%s %u %s %d", cell->chip,
             kind_name(on.kind), off.cout, off.cin, on.cout, on.cin, on.width,
             change_name(cell->change), cell->repeats,
             step_is_in_timeline(cell->step) ? "" : cell->to.name.text,
             site->table->fleet.simulated);
    return hash_of(identity);
}

static void add_entry(Page *page, const Cell *cell)
{
    html(page->out,
         "<entry>\n<id>urn:anefleet:change:%s</id>\n<title>%s%s on macOS %s: %s at %s</title>\n"
         "<updated>%s</updated>\n<link href='%s'/>\n<summary>",
         entry_id(page->site, cell).text, page->simulated ? "SIMULATED: " : "", cell->chip,
         cell->to.name.text, changes_label(cell->change).text,
         shape_label(cell->experiment.on, HTML_TIMES).text, timestamp_format(cell->dated_s).text,
         changes_path(page->site, cell).text);
    changes_describe(page, cell);
    html(page->out, "</summary>\n</entry>\n");
}

void feed_page(Page *page)
{
    const Site *site = page->site;
    int64_t newest_s = 0;
    TopN news;

    changes_news(site, true, &news);
    for (size_t i = 0; i < news.count; i++)
        newest_s = MAX_OF(newest_s, ((const Cell *)news.items[i])->dated_s);
    html(
        page->out,
        "<?xml version='1.0' encoding='utf-8'?>\n<feed xmlns='http://www.w3.org/2005/Atom'>\n"
        "<id>urn:anefleet:changes:%s</id>\n<title>anefleet: confirmed changes</title>\n"
        "<subtitle>%s%s</subtitle>\n<updated>%s</updated>\n<author><name>anefleet</name></author>\n"
        "<link href='macos.html'/>\n<link rel='self' href='changes.atom'/>\n",
        hash_of(text_or(site->settings.public_url, "")).text,
        page->simulated ? REPORT_SIMULATED : "What macOS updates did to the Neural Engine notch.",
        news.left_out > 0 ? " Older and lesser changes are left out." : "",
        timestamp_format(newest_s).text);
    for (size_t i = 0; i < news.count; i++)
        add_entry(page, news.items[i]);
    html(page->out, "</feed>\n");
}
