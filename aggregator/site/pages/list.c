#include "aggregator/render/columns.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/pages/pages.h"

enum { NEIGHBOURS = 2, STRIDE = 10 };

/* The ends, the neighbours, and steps of 10, 100 and so on: any page is a few clicks away. */
static bool is_offered(size_t other, size_t number, size_t pages)
{
    size_t distance = other > number ? other - number : number - other;

    if (other == 1 || other == pages || distance <= NEIGHBOURS)
        return true;
    while (distance % STRIDE == 0)
        distance /= STRIDE;
    return distance == 1;
}

static void add_pager(Page *page, List list, size_t number)
{
    const size_t pages = catalog_page_count(list_length(page->site, list));

    if (pages == 1)
        return;
    html(page->out, "<nav class='pills partial' aria-label='Pages'><b>Page</b>\n");
    for (size_t other = 1; other <= pages; other++) {
        if (!is_offered(other, number, pages))
            continue;
        if (other > 1 && !is_offered(other - 1, number, pages))
            html(page->out, "<span>…</span>");
        html(page->out, "<a href='%s%s'", page->root, paths_list(list, other).text);
        if (other == number)
            html(page->out, " aria-current='page'");
        html(page->out, ">%zu</a>\n", other);
    }
    html(page->out, "</nav>\n");
}

static void add_set_aside(Page *page, size_t first, size_t count)
{
    if (count == 0) {
        component_empty(page, "Nothing has been set aside.");
        return;
    }
    grid_begin(page, "Inputs that are set aside");
    for (size_t i = first; i < first + count; i++) {
        const InputNote *aside = &page->site->table->set_aside.items[i];
        component_input(grid_row(page, "Input"), aside->input);
        if (aside->chip[0])
            component_chip(grid_cell(page, "Chip"), aside->chip);
        else
            grid_text(page, "Chip", NULL);
        grid_text(page, "Day", component_day(aside->input).text);
        component_os(grid_cell(page, "macOS"), &aside->host->os);
        html(grid_prose_cell(page, "Reason")->out, "<code>%s</code><br>%s", aside->reason,
             aside->detail);
    }
    grid_end(page, 0);
}

static void add_rulings(Page *page, size_t first, size_t count)
{
    Record record;

    if (count == 0) {
        component_empty(page, "No ruling has been made.");
        return;
    }
    grid_begin(page, "Rulings");
    for (size_t i = first; i < first + count; i++) {
        const Ruling *ruling = &page->site->table->fleet.moderation.rulings.items[i];

        record_begin(&record, page->site->table);
        columns_of_ruling(&record, ruling);
        html(grid_row(page, "Entry")->out, "%u", ruling->number);
        grid_plain(page, &record, "Day");
        grid_plain(page, &record, "Action");
        grid_prose(page, &record, "Subject");
        grid_plain(page, &record, "In force");
        grid_prose(page, &record, "Reason");
    }
    grid_end(page, 0);
}

static void add_runs(Page *page, const InputList *runs, size_t first, size_t count)
{
    if (count == 0)
        invitation_to_add(page, "There is no run to show yet.", NULL);
    else
        component_runs(page, &runs->items[first], count);
}

void list_page(Page *page, List list, size_t number)
{
    const size_t length = list_length(page->site, list);
    const size_t first = (number - 1) * CATALOG_PAGE_LENGTH;
    const size_t count = MIN_OF(length - first, CATALOG_PAGE_LENGTH);

    if (list.of == LIST_SET_ASIDE) {
        page_begin(page, "set-aside.html", TAB_METHOD, "Set aside");
        add_set_aside(page_slot(page, "list"), first, count);
    } else if (list.of == LIST_RULINGS) {
        page_begin(page, "moderation.html", TAB_METHOD, "The moderation log");
        add_rulings(page_slot(page, "list"), first, count);
    } else {
        const Label title =
            list.chip ? label_format("Runs on %s", list.chip->name) : label_format("Runs");
        page_begin(page, "runs.html", TAB_RUNS, title.text);
        page_text(page, "title", title.text);
        page_text(page, "count", label_count(length, "run").text);
        add_runs(page_slot(page, "list"), list.chip ? &list.chip->runs : &page->site->runs, first,
                 count);
    }
    add_pager(page, list, number);
    page_end(page);
}
