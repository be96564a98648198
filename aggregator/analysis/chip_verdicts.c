#include "aggregator/analysis/machine_verdicts.h"
#include "aggregator/analysis/table_internal.h"
#include "common/base/text.h"

static const Verdict no_verdict = {SOURCE_NONE, 0, NAN, NAN, NAN, NAN, NAN, NULL};

/* The most trusted verdict that is flat where that of `source` is not, or the other way round. */
static const Verdict *contradiction_of(const Verdict *verdicts, Source source)
{
    for (Source other = 0; other < SOURCE_NONE; other++)
        if (verdicts[other].machines > 0 && verdict_is_affected(verdicts[other].ratio) !=
                                                verdict_is_affected(verdicts[source].ratio))
            return &verdicts[other];
    return NULL;
}

/* Keys cost nothing, so one or two of them do not overturn what is already known. */
static bool can_lead(const Verdict *verdicts, Source source)
{
    if (source == SOURCE_OPEN && verdicts[source].machines < VERDICT_QUORUM &&
        contradiction_of(verdicts, source))
        return false;
    return verdicts[source].machines > 0;
}

static bool add_headline(Headlines *headlines, Headline *headline, const Verdict *verdicts,
                         Error *err)
{
    Source source = 0;

    while (source < SOURCE_NONE && !can_lead(verdicts, source))
        source++;
    const Verdict *other = source < SOURCE_NONE ? contradiction_of(verdicts, source) : NULL;
    headline->verdict = source < SOURCE_NONE ? verdicts[source] : no_verdict;
    headline->disputed = other != NULL;
    headline->other = other ? *other : no_verdict;
    return vec_append(headlines, *headline) || error_no_memory(err);
}

/* Each source's machines are in order of version, as the builds are, and `next` walks them. */
static bool add_version(Table *table, Headline *headline, const MachineVerdicts *machines,
                        size_t *next, Error *err)
{
    Verdict verdicts[SOURCE_NONE];

    for (Source source = 0; source < SOURCE_NONE; source++) {
        const MachineVerdicts *all = &machines[source];
        const size_t start = next[source];
        while (next[source] < all->count &&
               text_equal(all->items[next[source]].host->os.version, headline->os_version))
            next[source]++;
        if (!machine_verdicts_verdict(all->count > 0 ? all->items + start : NULL,
                                      next[source] - start, source, &verdicts[source], err))
            return false;
    }
    return add_headline(headline->os_version[0] ? &table->versions : &table->unversioned, headline,
                        verdicts, err);
}

/* Runs can disagree only about a chip that our table lacks. */
static uint32_t cores_of(const Build *builds, size_t count)
{
    const Build *busiest = builds;

    for (size_t i = 1; i < count; i++)
        if (builds[i].runs > busiest->runs)
            busiest = &builds[i];
    return busiest->host->ane_cores;
}

static bool add_chip(Table *table, Build *builds, size_t build_count, const Row *rows,
                     size_t row_count, Error *err)
{
    Headline headline = {.chip = builds->host->chip, .ane_cores = cores_of(builds, build_count)};
    MachineVerdicts machines[SOURCE_NONE] = {0};
    size_t next[SOURCE_NONE] = {0};
    Verdict verdicts[SOURCE_NONE];
    bool ok = true;

    for (Source source = 0; ok && source < SOURCE_NONE; source++)
        ok = machine_verdicts_gather(&machines[source], &table->fleet, rows, row_count, source,
                                     false, err) &&
             machine_verdicts_verdict(machines[source].items, machines[source].count, source,
                                      &verdicts[source], err);
    ok = ok && add_headline(&table->chips, &headline, verdicts, err);
    for (size_t i = 0; ok && i < build_count; i++) {
        if (!text_equal(builds[i].host->os.version, headline.os_version)) {
            headline.os_version = builds[i].host->os.version;
            ok = add_version(table, &headline, machines, next, err);
        }
        builds[i].verdict = headline.verdict;
    }
    for (Source source = 0; source < SOURCE_NONE; source++)
        vec_free(&machines[source]);
    return ok;
}

bool chip_verdicts_build(Table *table, Error *err)
{
    Build *builds = table->builds.items;
    const Row *rows = table->rows.items;

    for (size_t build = 0, row = 0; build < table->builds.count;) {
        const char *chip = builds[build].host->chip;
        const size_t first_build = build, first_row = row;
        while (build < table->builds.count && text_equal(builds[build].host->chip, chip))
            build++;
        while (rows && row < table->rows.count && text_equal(rows[row].host->chip, chip))
            row++;
        if (!add_chip(table, builds + first_build, build - first_build,
                      rows ? rows + first_row : NULL, row - first_row, err))
            return false;
    }
    return true;
}
