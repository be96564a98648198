#include "aggregator/analysis/tally/builds.h"

#include "aggregator/fleet/grouping.h"
#include "common/base/text.h"

/* A profiler run may be several inputs, all of one machine. A key's inputs are a run each. */
static void count_runs(Build *build, const Fleet *fleet, const Member *members, size_t count)
{
    uint32_t runs = 0, failed_runs = 0, most = UINT32_MAX;

    for (size_t i = 0; i < count; i++) {
        const Input *input = &fleet->inputs.items[members[i].item];
        runs += input->type != INPUT_PUBLISHED && input->finding_count > 0;
        failed_runs += input->failed;
        if (input->type == INPUT_PROFILER)
            most = 1;
    }
    build->runs += MIN_OF(runs, most);
    build->failed_runs += MIN_OF(failed_runs, most);
}

/* The machine's most telling probe, or NULL. */
static const Input *probe_of(const Fleet *fleet, const Member *members, size_t count)
{
    const Input *best = NULL;

    for (size_t i = 0; i < count; i++) {
        const Input *input = &fleet->inputs.items[members[i].item];
        if (input->probed && (!best || input->anec > best->anec ||
                              (input->anec == best->anec && id_compare(&input->id, &best->id) < 0)))
            best = input;
    }
    return best;
}

/* `texts` holds each machine's outcome and text. A flag takes a majority, since one key can lie. */
static void settle_probe(Build *build, const Fleet *fleet, const Grouping *texts)
{
    const uint32_t *machines = build->anec_machines;
    size_t most = 0;

    if (machines[COMPILER_FLAG_FOUND] > machines[COMPILER_FLAG_NONE_FOUND])
        build->anec = COMPILER_FLAG_FOUND;
    else if (machines[COMPILER_FLAG_NONE_FOUND] > 0)
        build->anec = COMPILER_FLAG_NONE_FOUND;
    for (size_t start = 0, end; start < texts->count; start = end) {
        const char *text = fleet_text(fleet, texts->items[start].minor);
        end = grouping_end(texts, start);
        if (texts->items[start].major == build->anec && text &&
            (end - start > most ||
             (end - start == most && text_compare(text, build->anec_text) < 0))) {
            most = end - start;
            build->anec_text = text;
        }
    }
}

static bool add_build(Builds *builds, const Fleet *fleet, const Grouping *by_host, size_t start,
                      size_t end, Error *err)
{
    Build *build = vec_push(builds);
    Grouping texts = {0};
    bool ok = true;

    if (!build)
        return error_no_memory(err);
    build->host = &fleet->hosts.items[by_host->items[start].major];
    for (size_t next; ok && start < end; start = next) {
        next = grouping_end(by_host, start);
        const Input *probe = probe_of(fleet, by_host->items + start, next - start);
        count_runs(build, fleet, by_host->items + start, next - start);
        if (probe) {
            build->anec_machines[MIN_OF(probe->anec, COMPILER_FLAG_FOUND)]++;
            ok = grouping_add(&texts, probe->anec, probe->anec_text, 0, err);
        }
    }
    ok = ok && grouping_sort(&texts, err);
    if (ok)
        settle_probe(build, fleet, &texts);
    vec_free(&texts);
    return ok;
}

static int compare_builds(const void *a, const void *b)
{
    return platform_compare(((const Build *)a)->host, ((const Build *)b)->host);
}

bool builds_build(Builds *builds, const Fleet *fleet, Error *err)
{
    Grouping by_host = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < fleet->inputs.count; i++) {
        const Input *input = &fleet->inputs.items[i];
        if (input->status == STATUS_USED)
            ok = grouping_add(&by_host, input->host, input->machine, i, err);
    }
    ok = ok && grouping_sort(&by_host, err);
    for (size_t start = 0, end; ok && start < by_host.count; start = end) {
        end = grouping_major_end(&by_host, start);
        ok = add_build(builds, fleet, &by_host, start, end, err);
    }
    vec_sort(builds, compare_builds);
    vec_free(&by_host);
    return ok;
}
