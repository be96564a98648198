/* RFC 4287. Its links are relative, which a reader resolves against the feed's own address. */
#include <stdio.h>
#include <string.h>

#include "aggregator/render/report.h"
#include "aggregator/site/pages/changes.h"
#include "aggregator/site/pages/pages.h"
#include "common/base/text.h"

/* The site has no clock. A change is as new as the chip's newest run on the later version. */
static int64_t updated_s(const Site *site, const Cell *cell)
{
    const InputList *runs = &catalog_chip(site, cell->chip)->runs;

    for (size_t i = 0; i < runs->count; i++) {
        const Input *run = runs->items[i];
        if (run->status == STATUS_USED &&
            text_equal(fleet_host(&site->table->fleet, run)->os.version, cell->to.os.version))
            return run->started_s;
    }
    return 0;
}

static IdText hash_of(const char *text)
{
    const Id id = id_of(text, strlen(text));
    return id_format(&id);
}

/* It stays the same as machines join, so that a reader announces each change once. */
static IdText entry_id(const Site *site, const Cell *cell)
{
    const Experiment *experiment = &cell->experiment;
    const Shape off = experiment->off, on = experiment->on;
    /* What release 0.1.0 did not know of is added only where it is not the usual, so ids last. */
    const Label more = on.width > 1 || off.cout != on.cout
                           ? label_format(" %u %u", off.cout, on.width)
                           : (Label){""};
    char identity[512];

    snprintf(identity, sizeof identity, "%s\n%s\n%u %u %u %u %u\n%s\n%s\n%s %s %s %d%s", cell->chip,
             kind_name(on.kind), on.cout, off.cin, on.cin, experiment->protocol,
             experiment->scheduled, experiment->route, experiment->dialect, cell->from.name,
             cell->to.name, change_name(cell->change), site->table->fleet.simulated, more.text);
    return hash_of(identity);
}

static void add_entry(Page *page, const Cell *cell)
{
    html(page->out,
         "<entry>\n<id>urn:anefleet:change:%s</id>\n<title>%s%s on macOS %s: %s</title>\n"
         "<updated>%s</updated>\n<link href='%s'/>\n<summary>",
         entry_id(page->site, cell).text, page->simulated ? "SIMULATED: " : "", cell->chip,
         cell->to.name, changes_label(cell->change).text,
         timestamp_format(updated_s(page->site, cell)).text, changes_path(page->site, cell).text);
    changes_describe(page, cell);
    html(page->out, "</summary>\n</entry>\n");
}

void feed_page(Page *page)
{
    const Site *site = page->site;
    int64_t newest_s = 0;
    TopN news;

    changes_news(site, &news);
    for (size_t i = 0; i < news.count; i++) {
        const int64_t entry_s = updated_s(site, news.items[i]);
        newest_s = MAX_OF(newest_s, entry_s);
    }
    html(page->out,
         "<?xml version='1.0' encoding='utf-8'?>\n<feed xmlns='http://www.w3.org/2005/Atom'>\n"
         "<id>urn:anefleet:changes:%s</id>\n<title>anefleet: confirmed changes</title>\n"
         "<subtitle>%s</subtitle>\n<updated>%s</updated>\n<author><name>anefleet</name></author>\n"
         "<link href='macos.html'/>\n<link rel='self' href='changes.atom'/>\n",
         hash_of(text_or(site->settings.public_url, "")).text,
         page->simulated ? REPORT_SIMULATED : "What macOS updates did to the Neural Engine notch.",
         timestamp_format(newest_s).text);
    for (size_t i = 0; i < news.count; i++)
        add_entry(page, news.items[i]);
    html(page->out, "</feed>\n");
}
