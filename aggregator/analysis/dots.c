#include "aggregator/analysis/dots.h"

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

bool dots_build(Dots *dots, const Timeline *timeline, Error *err)
{
    for (size_t i = 0; i < timeline->votes.count; i++) {
        const MachineVerdict *vote = &timeline->votes.items[i];
        const Dot dot = {vote->row->host, vote->ratio, vote->row->source};

        if ((vote->scope != SCOPE_NONE || vote->replaced) && !isnan(vote->ratio) &&
            !vec_append(&dots->dots, dot))
            return error_no_memory(err);
    }
    vec_sort(&dots->dots, compare_dots);
    return add_strips(dots, err);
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
