#include "aggregator/site/common/systems.h"

#include "aggregator/site/common/top_n.h"
#include "common/base/text.h"

bool systems_offer(Candidates *candidates, const Timeline *chip)
{
    for (size_t i = 0; i < chip->builds.count; i++) {
        const Build *build = &chip->builds.items[i];
        const MacOS *os = &build->host->os;
        const Verdict *verdict = &build->step->headline.verdict;
        const bool beta = macos_is_beta(os);
        const System step = {build->step->os, beta ? SYSTEM_BETA : SYSTEM_RELEASE, verdict->source,
                             verdict->machines};

        if (os->version[0] && !vec_append(candidates, step))
            return false;
        if (!beta && os->version[0] && os->build[0] &&
            !vec_append(candidates, (System){*os, SYSTEM_BUILD, step.source, step.weight}))
            return false;
    }
    return true;
}

static int compare_systems(const void *a, const void *b)
{
    return macos_compare(&((const System *)a)->os, &((const System *)b)->os);
}

static void merge_equal(Candidates *all)
{
    size_t kept = 0;

    vec_sort(all, compare_systems);
    for (size_t i = 0; i < all->count; i++) {
        const System next = all->items[i];
        System *last = kept > 0 ? &all->items[kept - 1] : NULL;

        if (last && compare_systems(last, &next) == 0) {
            last->source = MIN_OF(last->source, next.source);
            last->weight += next.weight;
        } else {
            all->items[kept++] = next;
        }
    }
    all->count = kept;
}

static bool is_build_of(const Candidates *all, size_t index, const char *version)
{
    return index < all->count && all->items[index].kind == SYSTEM_BUILD &&
           text_equal(all->items[index].os.version, version);
}

static bool is_offered(const Candidates *all, size_t index, SystemKind kind)
{
    const System *system = &all->items[index];

    return system->kind == kind &&
           (kind != SYSTEM_BUILD || is_build_of(all, index - 1, system->os.version) ||
            is_build_of(all, index + 1, system->os.version));
}

void systems_choose(SiteSystems *systems, Candidates *candidates)
{
    static const size_t limits[] = {SYSTEMS_MAX_RELEASES, SYSTEMS_MAX_BETAS, SYSTEMS_MAX_BUILDS};

    merge_equal(candidates);
    for (SystemKind kind = 0; kind < SYSTEM_KINDS; kind++) {
        TopN chosen = {.limit = limits[kind]};
        size_t count = 0, place = 0;

        for (size_t i = 0; i < candidates->count; i++)
            count += is_offered(candidates, i, kind);
        for (size_t i = 0; i < candidates->count; i++)
            if (is_offered(candidates, i, kind))
                top_n_offer(
                    &chosen, &candidates->items[i],
                    top_n_favour_newest(&chosen, place++, count) +
                        top_n_weight(candidates->items[i].source, candidates->items[i].weight));
        for (size_t i = 0; i < chosen.count; i++)
            systems->items[systems->count++] = *(const System *)chosen.items[i];
        systems->shown[kind] = chosen.count;
        systems->left_out[kind] = chosen.left_out;
    }
    qsort(systems->items, systems->count, sizeof *systems->items, compare_systems);
    vec_free(candidates);
}

bool systems_can_compare(const System *a, const System *b)
{
    return !macos_matches(&a->os, &b->os) && !macos_matches(&b->os, &a->os) &&
           !(a->os.build[0] && text_equal(a->os.build, b->os.build));
}

size_t systems_rank(const SiteSystems *systems, const MacOS *os)
{
    size_t rank = 0;

    while (rank < systems->count && macos_compare(&systems->items[rank].os, os) <= 0)
        rank++;
    return rank;
}
