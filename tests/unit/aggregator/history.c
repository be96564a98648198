#include "tests/unit/aggregator/history.h"

#include <string.h>

#include "aggregator/render/words.h"
#include "tests/unit/support/expect.h"

typedef struct {
    const char *who, *os, *figure;
    const char *options[8];
    size_t option_count;
} Clause;

/* Reads the next one off the text, or returns false at its end. */
static bool take_clause(const char **text, Clause *clause)
{
    const char **fixed[] = {&clause->who, &clause->os, &clause->figure};
    size_t count = 0;

    *clause = (Clause){"", "", ""};
    for (*text += strspn(*text, "; "); **text && **text != ';'; *text += strspn(*text, " ")) {
        const size_t length = strcspn(*text, "; ");
        const char *word = scratch_text("%.*s", (int)length, *text);

        cr_assert_lt(clause->option_count, COUNT_OF(clause->options));
        *(count < COUNT_OF(fixed) ? fixed[count] : &clause->options[clause->option_count++]) = word;
        count++;
        *text += length;
    }
    cr_assert(count == 0 || count >= COUNT_OF(fixed), "a clause is too short before \"%s\"", *text);
    return count > 0;
}

/* What follows its name, or NULL. */
static const char *option(const Clause *clause, const char *name)
{
    for (size_t i = 0; i < clause->option_count; i++)
        if (text_starts_with(clause->options[i], name))
            return clause->options[i] + strlen(name);
    return NULL;
}

/* Profiler files with the very same times are taken for one run, so a `nudge` sets them apart. */
static const char *scan_of(const Clause *clause, double nudge)
{
    char *rest;
    const double first = strtod(clause->figure, &rest);
    const double off_us = (*rest == '/' ? first : 200) + nudge;
    const double on_us = *rest == '/' ? strtod(rest + 1, NULL) : off_us * first;

    if (text_equal(clause->figure, "failed"))
        return PAYLOAD_FAILED_SCAN;
    if (option(clause, "large"))
        return payload_pair(2048, 8064, 8192, off_us, on_us);
    if (option(clause, "dual1"))
        return payload_pair(8192, 2016, 2048, off_us, on_us);
    if (option(clause, "dual2"))
        return payload_pair(4096, 8128, 8192, off_us, on_us);
    return payload_stock(off_us, on_us);
}

static const char *with_chip(const char *run, const char *name)
{
    Label chip = label_format("%s", name);

    for (char *gap = chip.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return payload_on_chip(run, chip.text);
}

#define PLAN_ON_ANE "{'convolutions': {'ane': 1, 'gpu': 0, 'cpu': 0}}"

static const char *run_of(const Clause *clause, double nudge)
{
    static const struct {
        const char *option, *path, *before, *after;
    } members[] = {
        {"in_memory", "scans/0/route", "'in_memory", "'"},
        {"coreml", "scans/0/route", "'coreml", "'"},
        {"coreml", "scans/0/arms/0/plan", PLAN_ON_ANE, ""},
        {"coreml", "scans/0/arms/1/plan", PLAN_ON_ANE, ""},
        {"ios16", "scans/0/dialect", "'ios16", "'"},
        {"protocol2", "method/protocol", "2", ""},
        {"scheduled", "method/scheduled", "true", ""},
        {"day=", "started", "'", "T10:00:00Z'"},
        {"agent=", "agent/version", "'", "'"},
        {"model=", "host/hw_model", "'", "'"},
    };
    const char *floor_us = option(clause, "floor="), *chip = option(clause, "chip=");
    const char *run = payload_run(scan_of(clause, nudge),
                                  floor_us ? payload_floor(strtod(floor_us, NULL)) : NULL);

    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const char *value = option(clause, members[i].option);

        if (value)
            run = payload_set(run, members[i].path,
                              scratch_text("%s%s%s", members[i].before, value, members[i].after));
    }
    run = payload_on_macos(run, text_equal(clause->os, "-") ? "" : clause->os);
    return chip ? with_chip(run, chip) : run;
}

static void append(HistoryEntries *entries, const Entry *entry)
{
    cr_assert_lt(entries->count, COUNT_OF(entries->items));
    entries->items[entries->count++] = entry;
}

typedef struct {
    uint32_t first, last;
} Keys;

static Keys keys_of(const Clause *clause)
{
    char *rest;
    const uint32_t first = (uint32_t)strtoul(clause->who + (clause->who[0] == 'r'), &rest, 10);

    return (Keys){first, *rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 10) : first};
}

static void add_clause(HistoryEntries *entries, const Clause *clause)
{
    static uint32_t records;

    if (text_equal(clause->who, "published")) {
        append(entries, pile_published_on(text_equal(clause->os, "-") ? "" : clause->os,
                                          strtod(clause->figure, NULL)));
    } else if (text_equal(clause->who, "legacy")) {
        append(entries, pile_record(run_of(clause, ++records / 100.0), "report"));
    } else {
        const char *run = run_of(clause, 0);
        const Keys keys = keys_of(clause);

        for (uint32_t key = keys.first; key <= keys.last; key++)
            append(entries, pile_bundle(key, pile_unique(run)));
    }
}

HistoryEntries history_entries(const char *history)
{
    HistoryEntries entries = {0};

    for (Clause clause; take_clause(&history, &clause);)
        add_clause(&entries, &clause);
    return entries;
}

const Entry *history_add(Store *store, const char *history)
{
    const HistoryEntries entries = history_entries(history);

    for (uint32_t i = 0; i < entries.count; i++)
        pile_put(store, entries.items[i]);
    for (Clause clause; take_clause(&history, &clause);) {
        const Keys keys = keys_of(&clause);

        for (uint32_t key = keys.first; clause.who[0] == 'r' && key <= keys.last; key++)
            pile_review(store, key);
    }
    return entries.count > 0 ? entries.items[entries.count - 1] : NULL;
}

Store *history_store(const char *history)
{
    Store *store = pile_new();

    history_add(store, history);
    return store;
}

const Timeline *history_chip(Store *store)
{
    const Table *table = pile_table(store);

    must_count(table->chips.count, 1);
    return &table->chips.items[0];
}

const Timeline *history(const char *history)
{
    return history_chip(history_store(history));
}

const Step *history_step(const Timeline *chip, const char *os)
{
    MacOS wanted = {"", ""};

    cr_assert(!os[0] || macos_parse(os, &wanted), "%s is no macOS", os);
    const Step *step = timeline_step(chip, &wanted);
    cr_assert_not_null(step, "the chip did not run %s", os);
    return step;
}

const char *history_verdict(const Verdict *verdict)
{
    if (verdict->source == SOURCE_NONE)
        return "no verdict";
    return scratch_text("%s %s from %u", source_name(verdict->source), words_ratio(verdict).text,
                        verdict->machines);
}

const char *history_headline(const Headline *headline)
{
    const char *lead = history_verdict(&headline->verdict);

    if (headline->dispute == DISPUTE_NONE)
        return lead;
    if (headline->dispute == DISPUTE_SPLIT)
        return scratch_text("%s; split", lead);
    return scratch_text("%s; %s: %s", lead, dispute_name(headline->dispute),
                        history_verdict(&headline->other));
}

const char *history_eras(const Timeline *chip)
{
    Buf *out = scratch_buf();

    for (size_t i = 0; i < chip->stretches.count; i++) {
        const Stretch *stretch = &chip->stretches.items[i];

        buf_printf(out, "%s%s%s", i ? ", " : "", i < chip->era_count ? "" : "pending ",
                   stretch->from->os.version);
        if (stretch->to != stretch->from)
            buf_printf(out, "..%s", stretch->to->os.version);
        buf_printf(out, " %s", words_ratio(&stretch->verdict).text);
    }
    return buf_text(out);
}

const char *history_change(const Cell *cell)
{
    return scratch_text("%s, %s%s%s%s", change_name(cell->change), evidence_name(cell->evidence),
                        cell->more_needed ? scratch_text(", %u more", cell->more_needed) : "",
                        cell->drift ? ", drift" : "", cell->like_for_like ? "" : ", unlike");
}

const char *history_cells(const Cell *cells, size_t count)
{
    Buf *out = scratch_buf();

    for (size_t i = 0; i < count; i++)
        buf_printf(out, "%s%s to %s: %s", i ? "; " : "", cells[i].from.name.text,
                   cells[i].to.name.text, history_change(&cells[i]));
    return buf_text(out);
}
