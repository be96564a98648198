#include "aggregator/analysis/machine_verdicts.h"

#include <string.h>

#include "common/base/text.h"

typedef VEC(const Row *) RowList;
typedef VEC(const MachineVerdict *) MachineVerdictList;

static int lattice_index_of(const Row *row)
{
    return experiment_lattice_index(&row->experiment, row->host->ane_cores);
}

static int compare_by_build(const void *a, const void *b)
{
    const Row *left = *(const Row *const *)a, *right = *(const Row *const *)b;
    int order = platform_compare(left->host, right->host);

    THEN_BY(order, ORDER_OF(lattice_index_of(left), lattice_index_of(right)));
    return THEN_BY(order, ORDER_OF(left, right));
}

static bool is_same_os(const Row *a, const Row *b, bool by_build)
{
    return by_build ? a->host == b->host : text_equal(a->host->os.version, b->host->os.version);
}

static int compare_by_version(const void *a, const void *b)
{
    const Row *left = *(const Row *const *)a, *right = *(const Row *const *)b;
    int order = macos_compare_versions(left->host->os.version, right->host->os.version);

    THEN_BY(order, ORDER_OF(lattice_index_of(left), lattice_index_of(right)));
    return THEN_BY(order, ORDER_OF(left, right));
}

/* Takes each tally's vote of that machine, if that is the next one, and keeps the worst. */
static bool add_machine(MachineVerdicts *machines, const Fleet *fleet, const Tally *tallies,
                        size_t *next, uint32_t machine, Error *err)
{
    LatticeVote lattice = {0};
    const Vote *worst = NULL;

    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++) {
        if (next[t] == tallies[t].votes.count || tallies[t].votes.items[next[t]].machine != machine)
            continue;
        const Vote *vote = &tallies[t].votes.items[next[t]++];
        if (verdict_vote_add(&lattice, vote->row->experiment.on, vote->row->host->ane_cores,
                             vote->figures.ratio))
            worst = vote;
    }
    if (!worst || !verdict_vote_tells(&lattice, worst->row->host->ane_cores))
        return true;
    const Row *row = worst->row;
    const bool printed = row->source == SOURCE_PUBLISHED;
    const MachineVerdict own = (MachineVerdict){
        .machine = machine,
        .host = row->host,
        .ratio = worst->figures.ratio,
        .off_gbps =
            printed ? row->off_gbps : shape_gbps(row->experiment.off, worst->figures.control_ns),
        .on_gbps = printed ? row->on_gbps : shape_gbps(row->experiment.on, worst->figures.probe_ns),
        .complete = verdict_vote_is_complete(&lattice, row->host->ane_cores),
        .sampled = fleet->findings.items[row->findings[0]].sampled,
    };
    return vec_append(machines, own) || error_no_memory(err);
}

/* `rows` are of one macOS, in the lattice's order. */
static bool add_version(MachineVerdicts *machines, const Fleet *fleet, const Row *const *rows,
                        size_t count, Tally *tallies, Error *err)
{
    size_t next[LATTICE_PAIR_COUNT] = {0};

    for (size_t t = 0, start = 0, end = 0; t < LATTICE_PAIR_COUNT; t++, start = end) {
        while (end < count && lattice_index_of(rows[end]) == (int)t)
            end++;
        tallies[t].lattice_only = true;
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
        if (!add_machine(machines, fleet, tallies, next, machine, err))
            return false;
    }
}

bool machine_verdicts_gather(MachineVerdicts *machines, const Fleet *fleet, const Row *rows,
                             size_t count, Source source, bool by_build, Error *err)
{
    Tally tallies[LATTICE_PAIR_COUNT] = {0};
    RowList list = {0};
    bool ok = true;

    machines->count = 0;
    for (size_t i = 0; ok && i < count; i++)
        if (rows[i].source == source && lattice_index_of(&rows[i]) >= 0)
            ok = vec_append(&list, &rows[i]) || error_no_memory(err);
    vec_sort(&list, by_build ? compare_by_build : compare_by_version);
    for (size_t start = 0, end = 0; ok && start < list.count; start = end) {
        while (end < list.count && is_same_os(list.items[end], list.items[start], by_build))
            end++;
        ok = add_version(machines, fleet, list.items + start, end - start, tallies, err);
    }
    for (size_t t = 0; t < LATTICE_PAIR_COUNT; t++)
        tally_free(&tallies[t]);
    vec_free(&list);
    return ok;
}

int machine_verdicts_grade(const MachineVerdict *own)
{
    return 2 * own->sampled + own->complete;
}

int machine_verdicts_best_grade(const MachineVerdict *machines, size_t count)
{
    int best = 0;

    for (size_t i = 0; i < count; i++)
        best = MAX_OF(best, machine_verdicts_grade(&machines[i]));
    return best;
}

static bool list_eligible(const MachineVerdict *machines, size_t count, MachineVerdictList *list,
                          Error *err)
{
    const int best = machine_verdicts_best_grade(machines, count);

    for (size_t i = 0; i < count; i++)
        if (machine_verdicts_grade(&machines[i]) == best && !vec_append(list, &machines[i]))
            return error_no_memory(err);
    return true;
}

static bool keep_newest_quorum(MachineVerdictList *list)
{
    for (size_t end = list->count, start = end; end > 0; end = start) {
        const char *version = list->items[end - 1]->host->os.version;
        while (start > 0 && text_equal(list->items[start - 1]->host->os.version, version))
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
    const MachineVerdict *left = *(const MachineVerdict *const *)a,
                         *right = *(const MachineVerdict *const *)b;
    int order = ORDER_OF(left->machine, right->machine);

    return THEN_BY(order, ORDER_OF(right, left));
}

static void keep_each_machines_newest(MachineVerdictList *list)
{
    size_t kept = 0;

    vec_sort(list, compare_by_machine);
    for (size_t i = 0; i < list->count; i++)
        if (kept == 0 || list->items[i]->machine != list->items[kept - 1]->machine)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

bool machine_verdicts_verdict(const MachineVerdict *machines, size_t count, Source source,
                              Verdict *verdict, Error *err)
{
    MachineVerdictList list = {0};
    Medians column = {0};

    const bool listed = list_eligible(machines, count, &list, err);
    if (!keep_newest_quorum(&list))
        keep_each_machines_newest(&list);
    *verdict = (Verdict){
        .source = list.count > 0 ? source : SOURCE_NONE,
        .ratio_min = NAN,
        .ratio_max = NAN,
        .machines = (uint32_t)list.count,
        .os_version = list.count > 0 ? text_or(list.items[0]->host->os.version, NULL) : NULL,
    };
    for (size_t i = 0; i < list.count; i++) {
        verdict->ratio_min = fmin(verdict->ratio_min, list.items[i]->ratio);
        verdict->ratio_max = fmax(verdict->ratio_max, list.items[i]->ratio);
        if (!text_equal(list.items[i]->host->os.version, verdict->os_version))
            verdict->os_version = NULL;
    }
    MEDIAN_OF(verdict->ratio, &column, list.count, list.items[i]->ratio);
    MEDIAN_OF(verdict->off_gbps, &column, list.count, list.items[i]->off_gbps);
    MEDIAN_OF(verdict->on_gbps, &column, list.count, list.items[i]->on_gbps);
    vec_free(&column.values);
    vec_free(&list);
    return listed && (!column.failed || error_no_memory(err));
}
