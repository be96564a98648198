#include "aggregator/analysis/dots.h"

#include "aggregator/analysis/machine_verdicts.h"

static bool add_dots(Dots *dots, const MachineVerdicts *machines, Source source, Error *err)
{
    const MachineVerdict *all = machines->items;

    for (size_t start = 0, end = 0; start < machines->count; start = end) {
        while (end < machines->count && all[end].host == all[start].host)
            end++;

        const int best = machine_verdicts_best_grade(all + start, end - start);
        for (size_t i = start; i < end; i++) {
            const Dot dot = {all[i].host, all[i].ratio, source};
            if (machine_verdicts_grade(&all[i]) == best && !vec_append(&dots->dots, dot))
                return error_no_memory(err);
        }
    }
    return true;
}

static int compare_dots(const void *a, const void *b)
{
    const Dot *first = a, *second = b;
    int order = platform_compare(first->host, second->host);

    THEN_BY(order, ORDER_OF(first->ratio, second->ratio));
    return THEN_BY(order, ORDER_OF(first->source, second->source));
}

static bool add_strips(Dots *dots, Error *err)
{
    const Dot *all = dots->dots.items;

    for (uint32_t end = 0; end < dots->dots.count;) {
        Strip strip = {all[end].host, SOURCE_NONE, end, 0};

        for (; end < dots->dots.count && all[end].host == strip.host; end++, strip.count++)
            strip.source = MIN_OF(strip.source, all[end].source);
        if (!vec_append(&dots->strips, strip))
            return error_no_memory(err);
    }
    return true;
}

bool dots_build(Dots *dots, const Table *table, size_t first, size_t end, Error *err)
{
    MachineVerdicts machines = {0};
    bool ok = true;

    for (Source source = 0; ok && first < end && source < SOURCE_NONE; source++)
        ok = machine_verdicts_gather(&machines, &table->fleet, &table->rows.items[first],
                                     end - first, source, true, err) &&
             add_dots(dots, &machines, source, err);
    vec_free(&machines);
    vec_sort(&dots->dots, compare_dots);
    return ok && add_strips(dots, err);
}

void dots_free(Dots *dots)
{
    vec_free(&dots->dots);
    vec_free(&dots->strips);
}

const Strip *dots_strip(const Dots *dots, const MacOS *os)
{
    for (size_t i = 0; i < dots->strips.count; i++)
        if (macos_compare(&dots->strips.items[i].host->os, os) == 0)
            return &dots->strips.items[i];
    return NULL;
}
