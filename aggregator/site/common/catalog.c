#include "aggregator/site/common/catalog.h"

#include <stdio.h>
#include <string.h>

#include "aggregator/site/common/top_n.h"
#include "common/base/text.h"

enum { SLUG_WORDS_CAPACITY = 24, SLUG_HASH_DIGITS = 16 };

/* "M4 Pro" gives "m4-pro". Any other name than ours may be anything, and differ from the next only
 * in what a path cannot hold, so its hash follows. */
static void make_slug(SiteChip *chip, bool known)
{
    char words[SLUG_WORDS_CAPACITY] = "";
    size_t length = 0;

    for (const char *at = chip->name; *at && length + 1 < sizeof words; at++) {
        if (*at >= 'A' && *at <= 'Z')
            words[length++] = (char)(*at - 'A' + 'a');
        else if ((*at >= 'a' && *at <= 'z') || (*at >= '0' && *at <= '9'))
            words[length++] = *at;
        else if (length > 0 && words[length - 1] != '-')
            words[length++] = '-';
    }
    const Id hash = id_of(chip->name, strlen(chip->name));
    if (known)
        snprintf(chip->slug, sizeof chip->slug, "%s", words);
    else
        snprintf(chip->slug, sizeof chip->slug, "%s%s%.*s", words,
                 length == 0 || words[length - 1] == '-' ? "" : "-", SLUG_HASH_DIGITS,
                 id_format(&hash).text);
}

static SiteChip *find_chip(const Site *site, const char *name)
{
    for (size_t i = 0; i < site->chips.count; i++)
        if (text_equal(site->chips.items[i].name, name))
            return &site->chips.items[i];
    return NULL;
}

const SiteChip *catalog_chip(const Site *site, const char *name)
{
    return find_chip(site, name);
}

/* A chip of our own table comes without its headline. */
static bool add_chip(Site *site, const char *name, uint32_t ane_cores, const Headline *headline)
{
    SiteChip chip = {.ane_cores = ane_cores, .headline = headline};

    text_copy(chip.name, sizeof chip.name, name);
    make_slug(&chip, !headline);
    return vec_append(&site->chips, chip);
}

static int compare_chips(const void *a, const void *b)
{
    return chip_compare_names(((const SiteChip *)a)->name, ((const SiteChip *)b)->name);
}

static bool choose_chips(Site *site)
{
    TopN unknown = {.limit = CATALOG_MAX_UNKNOWN_CHIPS};
    bool ok = true;

    for (size_t i = 0; ok && chip_known(i).family != CHIP_UNNAMED; i++)
        ok = add_chip(site, chip_known(i).name, chip_known(i).ane_cores, NULL);
    for (size_t i = 0; ok && i < site->table->chips.count; i++) {
        const Headline *headline = &site->table->chips.items[i];
        SiteChip *known = find_chip(site, headline->chip);
        if (known)
            known->headline = headline;
        else
            top_n_offer(&unknown, headline,
                        top_n_weight(headline->verdict.source, headline->verdict.machines));
    }
    for (size_t i = 0; ok && i < unknown.count; i++) {
        const Headline *headline = unknown.items[i];
        ok = add_chip(site, headline->chip, headline->ane_cores, headline);
    }
    site->chips_left_out = unknown.left_out;
    vec_sort(&site->chips, compare_chips);
    return ok;
}

static void extend(Stretch *stretch, size_t index)
{
    if (stretch->end == 0)
        stretch->first = index;
    stretch->end = index + 1;
}

static void find_stretches(Site *site)
{
    const Table *table = site->table;
    SiteChip *chip;

    for (size_t i = 0; i < table->rows.count; i++)
        if ((chip = find_chip(site, table->rows.items[i].host->chip)))
            extend(&chip->rows, i);
    for (size_t i = 0; i < table->builds.count; i++)
        if ((chip = find_chip(site, table->builds.items[i].host->chip)))
            extend(&chip->builds, i);
}

typedef struct {
    const char *name;
    Source source; /* the most trusted */
    uint32_t machines;
} Version;

typedef VEC(Version) WeighedVersions;

static int compare_versions(const void *a, const void *b)
{
    const char *first = ((const Version *)a)->name, *second = ((const Version *)b)->name;
    int order = macos_compare_versions(first, second);
    return THEN_BY(order, strcmp(first, second));
}

static void merge_equal_versions(WeighedVersions *versions)
{
    size_t kept = 0;

    vec_sort(versions, compare_versions);
    for (size_t i = 0; i < versions->count; i++) {
        const Version next = versions->items[i];
        Version *last = kept > 0 ? &versions->items[kept - 1] : NULL;
        if (last && macos_compare_versions(last->name, next.name) == 0) {
            last->source = MIN_OF(last->source, next.source);
            last->machines += next.machines;
        } else {
            versions->items[kept++] = next;
        }
    }
    versions->count = kept;
}

static bool choose_versions(Site *site)
{
    TopN chosen = {.limit = CATALOG_MAX_VERSIONS};
    WeighedVersions all = {0};

    for (size_t i = 0; i < site->table->versions.count; i++) {
        const Headline *cell = &site->table->versions.items[i];
        if (!find_chip(site, cell->chip))
            continue;
        const Version version = {cell->os_version, cell->verdict.source, cell->verdict.machines};
        if (!vec_append(&all, version)) {
            vec_free(&all);
            return false;
        }
    }
    merge_equal_versions(&all);
    for (size_t i = 0; i < all.count; i++)
        top_n_offer(&chosen, all.items[i].name,
                    top_n_favour_newest(&chosen, i, all.count) +
                        top_n_weight(all.items[i].source, all.items[i].machines));
    for (size_t i = 0; i < chosen.count; i++)
        site->versions[site->version_count++] = chosen.items[i];
    site->versions_left_out = chosen.left_out;
    vec_free(&all);
    return true;
}

int catalog_version(const Site *site, const char *version)
{
    for (size_t i = 0; i < site->version_count; i++)
        if (macos_compare_versions(site->versions[i], version) == 0)
            return (int)i;
    return -1;
}

bool catalog_has_page(const Site *site, const Input *input)
{
    const Fleet *fleet = &site->table->fleet;
    const PublicKey *key = input->type == INPUT_BUNDLE ? fleet_key(fleet, input->machine) : NULL;

    return (input->type == INPUT_BUNDLE || input->type == INPUT_PROFILER) &&
           input->status != STATUS_WITHDRAWN &&
           !text_equal(fleet_text(fleet, input->reason), "simulated") &&
           !moderation_exclusion(&fleet->moderation, &input->id, key);
}

static int compare_newest_first(const void *a, const void *b)
{
    const Input *first = *(const Input *const *)a, *second = *(const Input *const *)b;
    int order = ORDER_OF(second->started_s, first->started_s);
    return THEN_BY(order, fleet_compare_ids(a, b));
}

static bool list_runs(Site *site)
{
    const Fleet *fleet = &site->table->fleet;
    bool ok = true;

    for (size_t i = 0; ok && i < fleet->inputs.count; i++) {
        const Input *input = &fleet->inputs.items[i];
        ok = vec_append(&site->by_id, input) &&
             (!catalog_has_page(site, input) || vec_append(&site->runs, input));
    }
    vec_sort(&site->by_id, fleet_compare_ids);
    vec_sort(&site->runs, compare_newest_first);
    for (size_t i = 0; ok && i < site->runs.count; i++) {
        const Input *input = site->runs.items[i];
        SiteChip *chip = find_chip(site, fleet_host(fleet, input)->chip);
        ok = !chip || vec_append(&chip->runs, input);
    }
    return ok;
}

const Input *catalog_input(const Site *site, const Id *id)
{
    const Input wanted = {.id = *id}, *key = &wanted;

    if (site->by_id.count == 0)
        return NULL;
    const Input *const *found = bsearch(&key, site->by_id.items, site->by_id.count,
                                        sizeof(const Input *), fleet_compare_ids);
    return found ? *found : NULL;
}

size_t catalog_page_count(size_t count)
{
    return count == 0 ? 1 : (count - 1) / CATALOG_PAGE_LENGTH + 1;
}

static bool fill(Site *site, Error *err)
{
    const Table *table = site->table;

    if (!choose_chips(site) || !choose_versions(site) || !list_runs(site))
        return error_no_memory(err);
    find_stretches(site);
    for (size_t i = 0; i < site->chips.count; i++) {
        SiteChip *chip = &site->chips.items[i];
        if (!dots_build(&chip->dots, table, chip->rows.first, chip->rows.end, err))
            return false;
    }
    return compare_build(&site->changes, table, &(CompareRequest){0}, err) &&
           wanted_build(&site->wanted, table, &site->changes, err);
}

Site *catalog_new(const Table *table, const SiteSettings *settings, Error *err)
{
    Site *site = error_calloc(1, sizeof *site, err);

    if (!site)
        return NULL;
    *site = (Site){.table = table, .settings = *settings};
    if (!fill(site, err)) {
        catalog_free(site);
        return NULL;
    }
    return site;
}

void catalog_free(Site *site)
{
    if (!site)
        return;
    for (size_t i = 0; i < site->chips.count; i++) {
        vec_free(&site->chips.items[i].runs);
        dots_free(&site->chips.items[i].dots);
    }
    vec_free(&site->chips);
    vec_free(&site->runs);
    vec_free(&site->by_id);
    vec_free(&site->wanted);
    compare_free(&site->changes);
    free(site);
}
