#include "aggregator/analysis/fleet.h"

#include <string.h>

#include "aggregator/analysis/duplicates.h"

#define NO_INPUT UINT32_MAX

/* These three are interned as bytes, and have no padding. */
typedef struct {
    PublicKey key;
    uint32_t chip;
} MachineKey;

typedef struct {
    PublicKey key;
    RunId run_id;
} RunKey;

typedef struct {
    uint32_t host, source;
    uint32_t alone; /* a published figure shares its row with nothing */
    Experiment experiment;
} PlaceKey;

/* What is known of one key and run id. */
typedef struct {
    uint32_t best; /* the usable bundle with the smallest id */
    bool withdrawn;
} RunState;

/* A profiler-shaped file that our own agent wrote beside a bundle. */
typedef struct {
    RunId run_id;
    uint32_t input;
} SideFile;

typedef struct {
    Fleet *fleet;
    bool allow_simulated;
    Interner hosts, places, runs;
    VEC(TextId) chips; /* of each host */
    VEC(RunState) run_states;
    VEC(uint32_t) input_runs; /* each input's number in `runs`, if it is a bundle */
    VEC(SideFile) side_files;
} Loader;

bool fleet_add_text(Fleet *fleet, const char *text, TextId *id, Error *err)
{
    *id = text ? interner_add(&fleet->texts, text, strlen(text) + 1) + 1 : 0;
    return !text || *id != 0 || error_no_memory(err);
}

static bool copy_text(Loader *loader, const Digest *digest, DigestText text, TextId *id, Error *err)
{
    return fleet_add_text(loader->fleet, digest_text(digest, text), id, err);
}

static bool find_host(Loader *loader, const Host *host, uint32_t *number, Error *err)
{
    Fleet *fleet = loader->fleet;

    *number = interner_add(&loader->hosts, host, sizeof *host);
    if (*number < fleet->hosts.count)
        return true;
    Host *added = *number != INTERNER_NONE ? vec_push(&fleet->hosts) : NULL;
    TextId *chip = added ? vec_push(&loader->chips) : NULL;
    if (!chip)
        return error_no_memory(err);
    *added = *host;
    return fleet_add_text(fleet, host->chip, chip, err);
}

static bool find_place(Loader *loader, const Input *input, const DigestFinding *finding,
                       uint32_t *number, Error *err)
{
    Fleet *fleet = loader->fleet;
    const uint32_t alone = input->type == INPUT_PUBLISHED ? (uint32_t)fleet->findings.count : 0;
    const PlaceKey key = {input->host, input->source, alone, finding->experiment};

    *number = interner_add(&loader->places, &key, sizeof key);
    if (*number < fleet->places.count)
        return true;
    Place *added = *number != INTERNER_NONE ? vec_push(&fleet->places) : NULL;
    if (!added)
        return error_no_memory(err);
    *added = (Place){input->host, (Source)input->source, finding->experiment, finding->off_gbps,
                     finding->on_gbps};
    return true;
}

static bool find_run(Loader *loader, const PublicKey *key, const RunId *run_id, uint32_t *number,
                     Error *err)
{
    *number = interner_add(&loader->runs, &(RunKey){*key, *run_id}, sizeof(RunKey));
    if (*number < loader->run_states.count)
        return true;
    RunState *added = *number != INTERNER_NONE ? vec_push(&loader->run_states) : NULL;
    if (!added)
        return error_no_memory(err);
    added->best = NO_INPUT;
    return true;
}

static bool add_finding(Loader *loader, const Input *input, const Digest *digest, size_t index,
                        Error *err)
{
    const DigestFinding stored = digest_finding(digest, index);
    const bool joins_row = stored.experiment.topic < TOPIC_NONE && (!stored.reason || stored.minor);
    Finding *finding = vec_push_unset(&loader->fleet->findings);

    if (!finding)
        return error_no_memory(err);
    *finding = (Finding){
        .figures = stored.figures,
        .fingerprint = stored.fingerprint,
        .mark = stored.mark,
        .input = input->run,
        .standing = joins_row ? STANDING_USED : STANDING_SET_ASIDE,
        .scan = stored.scan,
        .minor = stored.minor,
        .sampled = stored.sampled,
    };
    return find_place(loader, input, &stored, &finding->place, err) &&
           copy_text(loader, digest, stored.reason, &finding->reason, err) &&
           copy_text(loader, digest, stored.detail, &finding->detail, err);
}

static Source source_of(const Fleet *fleet, const DigestHead *head)
{
    if (head->type == INPUT_BUNDLE)
        return moderation_is_reviewed(&fleet->moderation, &head->key) ? SOURCE_REVIEWED
                                                                      : SOURCE_OPEN;
    if (head->type == INPUT_PROFILER)
        return SOURCE_LEGACY;
    return head->type == INPUT_PUBLISHED ? SOURCE_PUBLISHED : SOURCE_NONE;
}

static bool judge_input(Loader *loader, const Digest *digest, Input *input, Error *err)
{
    const DigestHead *head = &digest->head;
    const Ruling *exclusion = moderation_exclusion(&loader->fleet->moderation, &head->id,
                                                   head->type == INPUT_BUNDLE ? &head->key : NULL);
    const char *reason = digest_text(digest, head->reason);
    const char *detail = digest_text(digest, head->detail);

    if (exclusion) {
        reason = "excluded";
        detail = exclusion->reason;
    } else if (head->simulated && !loader->allow_simulated) {
        reason = "simulated";
        detail = "It is simulated, not measured; only --allow-simulated takes it.";
    }
    input->standing = reason ? STANDING_SET_ASIDE : STANDING_USED;
    return fleet_add_text(loader->fleet, reason, &input->reason, err) &&
           fleet_add_text(loader->fleet, detail, &input->detail, err);
}

/* These two tables outgrow the processor's cache, and the findings can be read meanwhile. */
static void prepare_to_identify(const Loader *loader, const DigestHead *head, const Input *input)
{
    const MachineKey machine = {head->key, loader->chips.items[input->host]};
    const RunKey run = {head->key, head->run_id};

    interner_prefetch(&loader->fleet->machines, &machine, sizeof machine);
    interner_prefetch(&loader->runs, &run, sizeof run);
}

static bool identify(Loader *loader, const DigestHead *head, Input *input, Error *err)
{
    static const RunId no_run_id;
    MachineKey machine = {head->key, loader->chips.items[input->host]};
    uint32_t *run = vec_push(&loader->input_runs);

    if (input->type != INPUT_BUNDLE) {
        memcpy(&machine.key, &head->id, sizeof machine.key);
        machine.chip = 0; /* so that no key can pass for it */
    }
    input->machine = interner_add(&loader->fleet->machines, &machine, sizeof machine);
    if (!run || input->machine == INTERNER_NONE)
        return error_no_memory(err);
    if (input->type == INPUT_BUNDLE)
        return find_run(loader, &head->key, &head->run_id, run, err);
    if (memcmp(&head->run_id, &no_run_id, sizeof no_run_id) == 0)
        return true;
    SideFile *side = vec_push(&loader->side_files);
    if (!side)
        return error_no_memory(err);
    *side = (SideFile){head->run_id, input->run};
    return true;
}

static bool add_input(Loader *loader, const Digest *digest, Error *err)
{
    const DigestHead *head = &digest->head;
    Fleet *fleet = loader->fleet;
    Input *input = vec_push_unset(&fleet->inputs);

    if (!input)
        return error_no_memory(err);
    *input = (Input){
        .id = head->id,
        .started_s = head->started_s,
        .floor_ns = (float)head->floor_ns,
        .run = (uint32_t)fleet->inputs.count - 1,
        .first_finding = (uint32_t)fleet->findings.count,
        .finding_count = head->finding_count,
        .type = head->type,
        .source = (uint8_t)source_of(fleet, head),
        .form = head->form,
        .anec = head->anec,
        .probed = head->probed,
        .simulated = head->simulated,
        .failed = head->failed,
        .translated = head->translated,
        .declared = head->declared,
    };
    if (!find_host(loader, &head->host, &input->host, err))
        return false;
    prepare_to_identify(loader, head, input);
    bool ok = judge_input(loader, digest, input, err) &&
              copy_text(loader, digest, head->anec_text, &input->anec_text, err) &&
              copy_text(loader, digest, head->credit, &input->credit, err);
    for (size_t i = 0; ok && i < head->finding_count; i++)
        ok = add_finding(loader, input, digest, i, err);
    return ok && identify(loader, head, input, err);
}

static bool add_withdrawal(Loader *loader, const Digest *digest, Error *err)
{
    Id *id = vec_push(&loader->fleet->withdrawals);
    uint32_t run;

    if (!id)
        return error_no_memory(err);
    *id = digest->head.id;
    for (size_t i = 0; i < digest->head.withdrawn_count; i++) {
        if (!find_run(loader, &digest->head.key, &digest->withdrawn[i], &run, err))
            return false;
        loader->run_states.items[run].withdrawn = true;
    }
    return true;
}

static bool add_digest(const Digest *digest, void *loader, Error *err)
{
    return digest->head.type == INPUT_WITHDRAWAL ? add_withdrawal(loader, digest, err)
                                                 : add_input(loader, digest, err);
}

static void keep_one_bundle_a_run(Loader *loader)
{
    Input *inputs = loader->fleet->inputs.items;

    for (uint32_t i = 0; i < loader->input_runs.count; i++) {
        if (inputs[i].type != INPUT_BUNDLE)
            continue;
        RunState *run = &loader->run_states.items[loader->input_runs.items[i]];
        if (run->withdrawn)
            inputs[i].standing = STANDING_WITHDRAWN;
        if (inputs[i].standing != STANDING_USED)
            continue;
        const bool wins =
            run->best == NO_INPUT || id_compare(&inputs[i].id, &inputs[run->best].id) < 0;
        if (run->best != NO_INPUT)
            inputs[wins ? run->best : i].standing = STANDING_DUPLICATE;
        if (wins)
            run->best = i;
    }
}

static int compare_side_files(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(RunId));
}

/* Side files give way to their bundle, and go when it is withdrawn. */
static void drop_side_files(Loader *loader)
{
    const SideFile *first = loader->side_files.items;
    const size_t count = loader->side_files.count;

    vec_sort(&loader->side_files, compare_side_files);
    for (uint32_t run = 0; count > 0 && run < loader->run_states.count; run++) {
        const char *run_id =
            (const char *)interner_key(&loader->runs, run) + offsetof(RunKey, run_id);
        const SideFile *side = bsearch(run_id, first, count, sizeof *side, compare_side_files);
        while (side && side > first && compare_side_files(run_id, side - 1) == 0)
            side--;
        for (; side && side < first + count && compare_side_files(run_id, side) == 0; side++) {
            Input *input = &loader->fleet->inputs.items[side->input];
            if (input->standing != STANDING_WITHDRAWN)
                input->standing = loader->run_states.items[run].withdrawn ? STANDING_WITHDRAWN
                                                                          : STANDING_DUPLICATE;
        }
    }
}

static bool read_store(Fleet *fleet, Store *store, bool allow_simulated, Error *err)
{
    Loader loader = {.fleet = fleet, .allow_simulated = allow_simulated};

    const bool ok = moderation_load(&fleet->moderation, store, err) &&
                    store_each_digest(store, add_digest, &loader, err);
    if (ok) {
        keep_one_bundle_a_run(&loader);
        drop_side_files(&loader);
    }
    interner_free(&loader.hosts);
    interner_free(&loader.places);
    interner_free(&loader.runs);
    vec_free(&loader.chips);
    vec_free(&loader.run_states);
    vec_free(&loader.input_runs);
    vec_free(&loader.side_files);
    return ok;
}

bool fleet_load(Fleet *fleet, Store *store, bool allow_simulated, Error *err)
{
    *fleet = (Fleet){0};
    if (!read_store(fleet, store, allow_simulated, err) ||
        !duplicates_join_profiler_runs(fleet, err) || !duplicates_drop_copies(fleet, err))
        return false;
    for (size_t i = 0; allow_simulated && !fleet->simulated && i < fleet->inputs.count; i++)
        fleet->simulated = fleet->inputs.items[i].simulated &&
                           fleet->inputs.items[i].standing != STANDING_WITHDRAWN;
    return true;
}

void fleet_free(Fleet *fleet)
{
    vec_free(&fleet->inputs);
    vec_free(&fleet->findings);
    vec_free(&fleet->hosts);
    vec_free(&fleet->places);
    vec_free(&fleet->withdrawals);
    moderation_free(&fleet->moderation);
    interner_free(&fleet->machines);
    interner_free(&fleet->texts);
}

const char *fleet_text(const Fleet *fleet, TextId text)
{
    return text ? interner_key(&fleet->texts, text - 1) : NULL;
}

const PublicKey *fleet_key(const Fleet *fleet, uint32_t machine)
{
    return interner_key(&fleet->machines, machine);
}

const Host *fleet_host(const Fleet *fleet, const Input *input)
{
    return &fleet->hosts.items[input->host];
}

bool fleet_counts(const Fleet *fleet, const Finding *finding)
{
    return finding->standing == STANDING_USED &&
           fleet->inputs.items[finding->input].standing == STANDING_USED;
}

const char *source_name(Source source)
{
    static const char *const names[] = {"reviewed", "open", "legacy", "published", NULL};
    return names[source];
}

const char *standing_name(Standing standing)
{
    static const char *const names[] = {"used", "set_aside", "duplicate", "withdrawn"};
    return names[standing];
}
