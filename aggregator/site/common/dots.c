#include "aggregator/site/common/dots.h"

#include "aggregator/analysis/votes.h"

typedef struct {
    VEC(const Row *) rows; /* of the lattice, by build and then by pair */
    VEC(Vote) votes;       /* on one build, for all its pairs */
    Tally tally;
} DotsWork;

static int pair_of(const Row *row)
{
    return lattice_index(experiment_on_shape(&row->experiment), row->host->ane_cores);
}

static int compare_rows(const void *a, const void *b)
{
    const Row *first = *(const Row *const *)a, *second = *(const Row *const *)b;
    int order = platform_compare(first->host, second->host);
    return THEN_BY(order, ORDER_OF(pair_of(first), pair_of(second)));
}

static int compare_machines(const void *a, const void *b)
{
    return ORDER_OF(((const Vote *)a)->machine, ((const Vote *)b)->machine);
}

static int compare_dots(const void *a, const void *b)
{
    const Dot *first = a, *second = b;
    int order = ORDER_OF(first->ratio, second->ratio);
    return THEN_BY(order, ORDER_OF(first->source, second->source));
}

static bool add_votes(DotsWork *work, const Fleet *fleet, size_t first, size_t end, Error *err)
{
    if (!tally_rows(&work->tally, fleet, &work->rows.items[first], end - first, err))
        return false;
    for (size_t i = 0; i < work->tally.votes.count; i++)
        if (!vec_append(&work->votes, work->tally.votes.items[i]))
            return error_no_memory(err);
    return true;
}

/* Turns the votes that were gathered on one build into its strip. */
static bool add_strip(Dots *dots, DotsWork *work, const Platform *host, Error *err)
{
    Strip strip = {host, SOURCE_NONE, (uint32_t)dots->dots.count, 0};

    vec_sort(&work->votes, compare_machines);
    for (size_t i = 0; i < work->votes.count;) {
        const Vote *votes = work->votes.items, *first = &votes[i];
        LatticeVote worst = {0};
        for (; i < work->votes.count && votes[i].machine == first->machine; i++)
            verdict_vote_add(&worst, experiment_on_shape(&votes[i].row->experiment),
                             host->ane_cores, votes[i].figures.ratio);
        if (!verdict_is_affected(worst.ratio) && !verdict_vote_is_complete(&worst, host->ane_cores))
            continue;
        const Dot dot = {worst.ratio, first->row->source};
        if (!vec_append(&dots->dots, dot))
            return error_no_memory(err);
        strip.source = MIN_OF(strip.source, dot.source);
        strip.count++;
    }
    work->votes.count = 0;
    if (strip.count == 0)
        return true;
    qsort(&dots->dots.items[strip.first], strip.count, sizeof(Dot), compare_dots);
    return vec_append(&dots->strips, strip) || error_no_memory(err);
}

static bool gather_rows(DotsWork *work, const Table *table, size_t first, size_t end, Error *err)
{
    for (size_t i = first; i < end; i++) {
        const Row *row = &table->rows.items[i];
        if (row->experiment.topic != TOPIC_PAIR || row->hidden || pair_of(row) < 0)
            continue;
        if (!vec_append(&work->rows, row))
            return error_no_memory(err);
    }
    vec_sort(&work->rows, compare_rows);
    return true;
}

bool dots_build(Dots *dots, const Table *table, size_t first, size_t end, Error *err)
{
    DotsWork work = {0};
    bool ok = gather_rows(&work, table, first, end, err);

    for (size_t start = 0, next = 1; ok && next <= work.rows.count; next++) {
        const Row **rows = work.rows.items;
        const bool last = next == work.rows.count;
        if (!last && compare_rows(&rows[start], &rows[next]) == 0)
            continue;
        ok = add_votes(&work, &table->fleet, start, next, err);
        if (ok && (last || platform_compare(rows[start]->host, rows[next]->host) != 0))
            ok = add_strip(dots, &work, rows[start]->host, err);
        start = next;
    }
    vec_free(&work.rows);
    vec_free(&work.votes);
    tally_free(&work.tally);
    return ok;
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

Verdict dots_verdict(const Dots *dots, const Strip *strip, Source source)
{
    const Dot *first = &dots->dots.items[strip->first], *end = first + strip->count;
    Verdict verdict = {.source = source};
    uint32_t rank = 0;

    for (const Dot *dot = first; dot < end; dot++)
        verdict.machines += dot->source == source;
    for (const Dot *dot = first; dot < end; dot++) {
        if (dot->source != source)
            continue;
        const int halves = (rank == (verdict.machines - 1) / 2) + (rank == verdict.machines / 2);
        verdict.ratio += dot->ratio * halves / 2;
        rank++;
    }
    return verdict;
}
