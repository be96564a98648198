#include "aggregator/site/pages/wanted.h"

#include "aggregator/render/words.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/invitation.h"
#include "common/base/text.h"

enum { MOST_CARDS = 9 };

/* A request gives a want for each of its chips. */
static bool is_same_request(const Want *a, const Want *b)
{
    return a->reason == b->reason && text_equal(a->preset, b->preset) &&
           text_equal(a->detail, b->detail);
}

static bool is_first_of_request(const Wanted *wanted, const Want *want)
{
    const Want *first = wanted->items;

    while (!is_same_request(first, want))
        first++;
    return first == want;
}

static void add_request(Page *page, const Want *want, bool of_all_chips)
{
    const Wanted *wanted = &page->site->wanted;
    Words arguments = {""};

    html(page->out, "<div class='request'><p><b>The maintainers ask for runs on %s",
         of_all_chips ? "these chips: " : "this chip");
    for (const Want *other = want; of_all_chips && other < wanted->items + wanted->count; other++)
        if (is_same_request(other, want)) {
            html(page->out, "%s", other > want ? ", " : "");
            component_chip(page, other->chip);
        }
    html(page->out, ".</b> %s</p>\n", want->detail);
    words_add(&arguments, "--preset %s", want->preset);
    invitation_command(page, arguments.text);
    html(page->out, "</div>\n");
}

void wanted_requests(Page *page, const SiteChip *chip)
{
    const Wanted *wanted = &page->site->wanted;

    for (size_t i = 0; i < wanted->count; i++) {
        const Want *want = &wanted->items[i];

        if (want->reason == WANT_REQUESTED &&
            (chip ? text_equal(want->chip, chip->name) : is_first_of_request(wanted, want)))
            add_request(page, want, !chip);
    }
}

typedef enum {
    SHOWN_ALREADY,
    SHOWN_AS_CARD,
    SHOWN_UNMEASURED,
    SHOWN_UNSIGNED,
    SHOWN_NOWHERE
} Shown;

/* A want for any macOS follows the same chip's for one version. */
static bool repeats_its_neighbour(const Wanted *wanted, const Want *want)
{
    return want > wanted->items && !want->to.version[0] && want[-1].reason == want->reason &&
           text_equal(want[-1].chip, want->chip);
}

/* The wants that differ only in their chip are a row of names. */
static Shown shown_as(const Site *site, const Want *want)
{
    const SiteChip *chip = catalog_chip(site, want->chip);

    if (want->reason == WANT_REQUESTED || repeats_its_neighbour(&site->wanted, want))
        return SHOWN_ALREADY;
    if (!chip)
        return SHOWN_NOWHERE;
    if (want->reason == WANT_NEVER_MEASURED && chip->runs.count == 0)
        return SHOWN_UNMEASURED;
    if (want->reason == WANT_NO_SIGNED_RUN && chip->timeline->headline.verdict.source > SOURCE_OPEN)
        return SHOWN_UNSIGNED;
    return SHOWN_AS_CARD;
}

static void add_card(Page *page, const Want *want)
{
    html(page->out, "<li><h3>");
    component_chip(page, want->chip);
    html(page->out, " <small>%s", label_count(want->machines, "Mac").text);
    if (want->to.version[0])
        html(page->out, " on %s%s%s", macos_name(&want->from).text,
             want->from.version[0] ? " and " : "", macos_name(&want->to).text);
    html(page->out, "</small></h3><p>%s</p>\n", want->detail);
}

/* Returns how many had no room. */
static size_t add_cards(Page *page)
{
    const Wanted *wanted = &page->site->wanted;
    size_t cards = 0, left_out = 0;

    for (size_t i = 0; i < wanted->count; i++) {
        const Shown shown = shown_as(page->site, &wanted->items[i]);

        if (shown == SHOWN_AS_CARD && cards < MOST_CARDS) {
            if (cards++ == 0)
                html(page->out, "<ul class='cards'>\n");
            add_card(page, &wanted->items[i]);
        } else {
            left_out += shown == SHOWN_AS_CARD || shown == SHOWN_NOWHERE;
        }
    }
    if (cards > 0)
        html(page->out, "</ul>\n");
    return left_out;
}

static void add_names(Page *page, Shown shown, const char *heading)
{
    const Wanted *wanted = &page->site->wanted;
    size_t names = 0;

    for (size_t i = 0; i < wanted->count; i++) {
        if (shown_as(page->site, &wanted->items[i]) != shown)
            continue;
        if (names++ == 0)
            html(page->out, "<h3>%s</h3><p class='pills'>\n", heading);
        component_chip(page, wanted->items[i].chip);
    }
    if (names > 0)
        html(page->out, "</p>\n");
}

void wanted_all(Page *page)
{
    if (page->site->wanted.count == 0)
        component_empty(page, "Nothing is unsettled, until the next macOS.");
    wanted_requests(page, NULL);

    const size_t left_out = add_cards(page);
    add_names(page, SHOWN_UNMEASURED, "Not measured yet");
    add_names(page, SHOWN_UNSIGNED, "The verdict still rests on unsigned figures");
    if (left_out > 0)
        html(page->out, "<p class='note'><a href='data/wanted.md'>%s more</a></p>\n",
             label_number(left_out).text);
}
