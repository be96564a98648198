#include "aggregator/analysis/dots.h"

static int compare_ratios(const void *a, const void *b)
{
    const Dot *first = a, *second = b;
    int order = ORDER_OF(first->ratio, second->ratio);

    return THEN_BY(order, ORDER_OF(first->source, second->source));
}

static int compare_dots(const void *a, const void *b)
{
    int order = platform_compare(((const Dot *)a)->host, ((const Dot *)b)->host);

    return THEN_BY(order, compare_ratios(a, b));
}

static int compare_machines(const void *a, const void *b)
{
    return ORDER_OF(((const Dot *)a)->machine, ((const Dot *)b)->machine);
}

static int compare_newest_first(const void *a, const void *b)
{
    int order = compare_machines(a, b);

    return THEN_BY(order, compare_dots(b, a));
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

static bool add_all(Dots *dots, Error *err)
{
    VEC(Dot) newest = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < dots->dots.count; i++)
        ok = vec_append(&newest, dots->dots.items[i]);
    vec_sort(&newest, compare_newest_first);
    vec_unique(&newest, compare_machines);
    vec_sort(&newest, compare_ratios);
    dots->all = (Strip){NULL, SOURCE_NONE, (uint32_t)dots->dots.count, (uint32_t)newest.count};
    for (size_t i = 0; ok && i < newest.count; i++) {
        dots->all.source = MIN_OF(dots->all.source, newest.items[i].source);
        ok = vec_append(&dots->dots, newest.items[i]);
    }
    vec_free(&newest);
    return ok || error_no_memory(err);
}

bool dots_build(Dots *dots, const Timeline *timeline, Error *err)
{
    for (size_t i = 0; i < timeline->votes.count; i++) {
        const MachineVerdict *vote = &timeline->votes.items[i];
        const Dot dot = {vote->row->host, vote->ratio, vote->machine, vote->row->source};

        if ((vote->scope != SCOPE_NONE || vote->replaced) && !isnan(vote->ratio) &&
            !vec_append(&dots->dots, dot))
            return error_no_memory(err);
    }
    vec_sort(&dots->dots, compare_dots);
    return add_strips(dots, err) && add_all(dots, err);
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

Rank dots_rank(const Dots *dots, uint32_t machine, double ratio)
{
    Rank rank = {0};

    for (size_t i = 0; i < dots->all.count; i++) {
        const Dot *dot = &dots->dots.items[dots->all.first + i];

        rank.others += dot->machine != machine;
        rank.lower += dot->machine != machine && dot->ratio < ratio;
    }
    return rank;
}
