#include "aggregator/fleet/load.h"

#include <string.h>

#include "aggregator/fleet/duplicates.h"

static int compare_side_files(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(RunId));
}

/* Side files give way to their bundle, and go when it is withdrawn. */
static void drop_side_files(Fleet *fleet, Loader *loader)
{
    const SideFile *first = loader->side_files.items;
    const size_t count = loader->side_files.count;

    vec_sort(&loader->side_files, compare_side_files);
    for (uint32_t run = 0; count > 0 && run < loader->withdrawn.count; run++) {
        const char *run_id =
            (const char *)interner_key(&loader->runs, run) + offsetof(RunKey, run_id);
        const SideFile *side = bsearch(run_id, first, count, sizeof *side, compare_side_files);
        while (side && side > first && compare_side_files(run_id, side - 1) == 0)
            side--;
        for (; side && side < first + count && compare_side_files(run_id, side) == 0; side++) {
            Input *input = &fleet->inputs.items[side->input];
            if (input->status != STATUS_WITHDRAWN)
                input->status = loader->withdrawn.items[run] ? STATUS_WITHDRAWN : STATUS_DUPLICATE;
        }
    }
}

/* Of the usable bundles with one key and run id, that with the smallest id stays. */
static bool drop_repeated_runs(Fleet *fleet, Loader *loader, Error *err)
{
    Input **best = calloc(loader->withdrawn.count + 1, sizeof(Input *));

    if (!best)
        return error_no_memory(err);
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        Input *input = &fleet->inputs.items[i];
        const uint32_t run = loader->input_runs.items[i];
        if (input->type != INPUT_BUNDLE)
            continue;
        if (loader->withdrawn.items[run])
            input->status = STATUS_WITHDRAWN;
        if (input->status != STATUS_USED)
            continue;
        const bool wins = !best[run] || id_compare(&input->id, &best[run]->id) < 0;
        if (best[run])
            (wins ? best[run] : input)->status = STATUS_DUPLICATE;
        if (wins)
            best[run] = input;
    }
    free(best);
    drop_side_files(fleet, loader);
    return true;
}

static bool finish(Fleet *fleet, bool allow_simulated, Error *err)
{
    if (!duplicates_join_profiler_runs(fleet, err) || !duplicates_drop_copies(fleet, err))
        return false;
    for (size_t i = 0; allow_simulated && !fleet->simulated && i < fleet->inputs.count; i++)
        fleet->simulated =
            fleet->inputs.items[i].simulated && fleet->inputs.items[i].status != STATUS_WITHDRAWN;
    return true;
}

bool fleet_load(Fleet *fleet, Store *store, bool allow_simulated, Error *err)
{
    Loader loader = {.allow_simulated = allow_simulated};
    Moderation log = {0};

    bool ok = moderation_load(&log, store, err) && loader_catch_up(&loader, store, &log, err);
    *fleet = loader.fleet;
    fleet->moderation = log;
    loader.fleet = (Fleet){0};
    ok = ok && drop_repeated_runs(fleet, &loader, err);
    loader_free(&loader);
    return ok && finish(fleet, allow_simulated, err);
}

static bool copy_loaded(Fleet *to, const Fleet *from, Error *err)
{
    return (vec_copy(&to->inputs, &from->inputs) && vec_copy(&to->findings, &from->findings) &&
            vec_copy(&to->breakages, &from->breakages) && vec_copy(&to->hosts, &from->hosts) &&
            vec_copy(&to->row_keys, &from->row_keys) &&
            vec_copy(&to->withdrawals, &from->withdrawals) &&
            interner_copy(&to->machines, &from->machines) &&
            interner_copy(&to->texts, &from->texts)) ||
           error_no_memory(err);
}

bool fleet_reload(Fleet *fleet, Store *store, Loader *loader, Error *err)
{
    *fleet = (Fleet){0};
    return moderation_load(&fleet->moderation, store, err) &&
           loader_catch_up(loader, store, &fleet->moderation, err) &&
           copy_loaded(fleet, &loader->fleet, err) && drop_repeated_runs(fleet, loader, err) &&
           finish(fleet, loader->allow_simulated, err);
}
