#include "aggregator/analysis/machine_verdicts.h"

#include <string.h>

#include "common/base/text.h"

typedef VEC(const Row *) RowList;
typedef VEC(const Stance *) StanceList;

static int lattice_index_of(const Row *row)
{
    return row->experiment.topic == TOPIC_PAIR
               ? lattice_index(experiment_on_shape(&row->experiment), row->host->ane_cores)
               : -1;
}

static int compare_by_version(const void *a, const void *b)
{
    const Row *left = *(const Row *const *)a, *right = *(const Row *const *)b;
    int order = macos_compare_versions(left->host->os.version, right->host->os.version);

    THEN_BY(order, ORDER_OF(lattice_index_of(left), lattice_index_of(right)));
    return THEN_BY(order, ORDER_OF(left, right));
}

/* Takes each tally's vote of that machine, if that is the next one, and keeps the worst. */
static bool add_stance(Stances *stances, const Fleet *fleet, const Tally *tallies, size_t *next,
                       uint32_t machine, Error *err)
{
    LatticeVote lattice = {0};
    const Vote *worst = NULL;

    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++) {
        if (next[t] == tallies[t].votes.count || tallies[t].votes.items[next[t]].machine != machine)
            continue;
        const Vote *vote = &tallies[t].votes.items[next[t]++];
        if (verdict_vote_add(&lattice, experiment_on_shape(&vote->row->experiment),
                             vote->row->host->ane_cores, vote->figures.ratio))
            worst = vote;
    }
    if (!worst)
        return true;
    const Row *row = worst->row;
    const bool printed = row->source == SOURCE_PUBLISHED;
    Stance *stance = vec_push_unset(stances);
    if (!stance)
        return error_no_memory(err);
    *stance = (Stance){
        .machine = machine,
        .os_version = row->host->os.version,
        .ratio = worst->figures.ratio,
        .off_gbps = printed
                        ? row->off_gbps
                        : shape_gbps(experiment_off_shape(&row->experiment), worst->figures.off),
        .on_gbps = printed ? row->on_gbps
                           : shape_gbps(experiment_on_shape(&row->experiment), worst->figures.on),
        .complete = verdict_vote_is_complete(&lattice, row->host->ane_cores),
        .sampled = fleet->findings.items[row->findings[0]].sampled,
    };
    return true;
}

/* `rows` are of one version, in the lattice's order. */
static bool add_version(Stances *stances, const Fleet *fleet, const Row *const *rows, size_t count,
                        Tally *tallies, Error *err)
{
    size_t next[LATTICE_PAIR_COUNT] = {0};

    for (size_t t = 0, start = 0, end = 0; t < LATTICE_PAIR_COUNT; t++, start = end) {
        while (end < count && lattice_index_of(rows[end]) == (int)t)
            end++;
        if (!tally_rows(&tallies[t], fleet, rows + start, end - start, err))
            return false;
    }
    /* Each tally is in order of machine, so they merge. */
    for (;;) {
        uint32_t machine = UINT32_MAX;
        for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++)
            if (next[t] < tallies[t].votes.count)
                machine = MIN_OF(machine, tallies[t].votes.items[next[t]].machine);
        if (machine == UINT32_MAX)
            return true;
        if (!add_stance(stances, fleet, tallies, next, machine, err))
            return false;
    }
}

bool stances_gather(Stances *stances, const Fleet *fleet, const Row *rows, size_t count,
                    Source source, Error *err)
{
    Tally tallies[LATTICE_PAIR_COUNT] = {0};
    RowList list = {0};
    bool ok = true;

    stances->count = 0;
    for (size_t i = 0; ok && i < count; i++)
        if (rows[i].source == source && lattice_index_of(&rows[i]) >= 0)
            ok = vec_append(&list, &rows[i]) || error_no_memory(err);
    vec_sort(&list, compare_by_version);
    for (size_t start = 0, end = 0; ok && start < list.count; start = end) {
        while (end < list.count &&
               text_equal(list.items[end]->host->os.version, list.items[start]->host->os.version))
            end++;
        ok = add_version(stances, fleet, list.items + start, end - start, tallies, err);
    }
    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++)
        tally_free(&tallies[t]);
    vec_free(&list);
    return ok;
}

/* Higher is better, and only the best grade present votes. An incomplete lattice can show that a
 * chip is slow, but never that it is flat. */
static int grade_of(const Stance *stance)
{
    if (!stance->complete && !verdict_is_affected(stance->ratio))
        return 0;
    return 1 + 2 * stance->sampled + stance->complete;
}

static bool list_eligible(const Stance *stances, size_t count, StanceList *list, Error *err)
{
    int best = 1;

    for (size_t i = 0; i < count; i++)
        best = MAX_OF(best, grade_of(&stances[i]));
    for (size_t i = 0; i < count; i++)
        if (grade_of(&stances[i]) == best && !vec_append(list, &stances[i]))
            return error_no_memory(err);
    return true;
}

static bool keep_newest_quorum(StanceList *list)
{
    for (size_t end = list->count, start = end; end > 0; end = start) {
        const char *version = list->items[end - 1]->os_version;
        while (start > 0 && text_equal(list->items[start - 1]->os_version, version))
            start--;
        if (end - start >= VERDICT_QUORUM && version[0]) {
            list->count = end - start;
            memmove(list->items, list->items + start, list->count * vec_item_size(list));
            return true;
        }
    }
    return false;
}

static int compare_by_machine(const void *a, const void *b)
{
    const Stance *left = *(const Stance *const *)a, *right = *(const Stance *const *)b;
    int order = ORDER_OF(left->machine, right->machine);

    return THEN_BY(order, ORDER_OF(right, left));
}

static void keep_each_machines_newest(StanceList *list)
{
    size_t kept = 0;

    vec_sort(list, compare_by_machine);
    for (size_t i = 0; i < list->count; i++)
        if (kept == 0 || list->items[i]->machine != list->items[kept - 1]->machine)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

bool stances_verdict(const Stance *stances, size_t count, Source source, Verdict *verdict,
                     Error *err)
{
    StanceList list = {0};
    Column column = {0};

    const bool listed = list_eligible(stances, count, &list, err);
    if (!keep_newest_quorum(&list))
        keep_each_machines_newest(&list);
    *verdict = (Verdict){
        .source = list.count > 0 ? source : SOURCE_NONE,
        .ratio_min = NAN,
        .ratio_max = NAN,
        .machines = (uint32_t)list.count,
        .os_version = list.count > 0 ? text_or(list.items[0]->os_version, NULL) : NULL,
    };
    for (size_t i = 0; i < list.count; i++) {
        verdict->ratio_min = fmin(verdict->ratio_min, list.items[i]->ratio);
        verdict->ratio_max = fmax(verdict->ratio_max, list.items[i]->ratio);
        if (!text_equal(list.items[i]->os_version, verdict->os_version))
            verdict->os_version = NULL;
    }
    COLUMN_MEDIAN(verdict->ratio, &column, list.count, list.items[i]->ratio);
    COLUMN_MEDIAN(verdict->off_gbps, &column, list.count, list.items[i]->off_gbps);
    COLUMN_MEDIAN(verdict->on_gbps, &column, list.count, list.items[i]->on_gbps);
    vec_free(&column.values);
    vec_free(&list);
    return listed && (!column.failed || error_no_memory(err));
}
