#include "aggregator/fleet/loader.h"

#include <string.h>

#include "common/base/text.h"

/* These two and RunKey are interned as bytes, and have no padding. */
typedef struct {
    PublicKey key;
    uint32_t chip;
} MachineKey;

typedef struct {
    uint32_t host, source;
    uint32_t alone; /* a published figure shares its row with nothing */
    Experiment experiment;
} RowKeyBytes;

static bool copy_text(Loader *loader, const Digest *digest, DigestText text, TextId *id, Error *err)
{
    return fleet_add_text(&loader->fleet, digest_text(digest, text), id, err);
}

/* For texts that seldom differ from the last on their host, where comparing beats hashing. */
static bool renew_text(Loader *loader, const Digest *digest, DigestText text, TextId *id,
                       Error *err)
{
    return text_equal(fleet_text(&loader->fleet, *id), digest_text(digest, text)) ||
           copy_text(loader, digest, text, id, err);
}

static bool find_host(Loader *loader, const Platform *host, uint32_t *number, Error *err)
{
    Fleet *fleet = &loader->fleet;

    *number = interner_add(&loader->hosts, host, sizeof *host);
    if (*number < fleet->hosts.count)
        return true;
    HostTexts *texts = *number != INTERNER_NONE && vec_append(&fleet->hosts, *host)
                           ? vec_push(&loader->last_texts)
                           : NULL;
    return texts ? fleet_add_text(fleet, host->chip, &texts->chip, err) : error_no_memory(err);
}

static bool find_row_key(Loader *loader, const Input *input, const DigestFinding *finding,
                         uint32_t *number, Error *err)
{
    Fleet *fleet = &loader->fleet;
    const uint32_t alone = input->type == INPUT_PUBLISHED ? (uint32_t)fleet->findings.count : 0;
    const RowKeyBytes key = {input->host, input->source, alone, finding->experiment};

    *number = interner_add(&loader->row_keys, &key, sizeof key);
    if (*number < fleet->row_keys.count)
        return true;
    const RowKey added = {input->host, (Source)input->source, finding->experiment,
                          finding->off_gbps, finding->on_gbps};
    return (*number != INTERNER_NONE && vec_append(&fleet->row_keys, added)) ||
           error_no_memory(err);
}

/* `key` is of a RunKey. */
static bool find_run(Loader *loader, InternerKey key, uint32_t *number, Error *err)
{
    *number = interner_add_prepared(&loader->runs, key);
    return *number < loader->withdrawn.count ||
           (*number != INTERNER_NONE && vec_push(&loader->withdrawn)) || error_no_memory(err);
}

/* Of the finding that was added last. */
static bool add_breakage(Loader *loader, const Digest *digest, const DigestFinding *stored,
                         Error *err)
{
    Breakage breakage = {.finding = (uint32_t)loader->fleet.findings.count - 1};

    return copy_text(loader, digest, stored->step, &breakage.step, err) &&
           copy_text(loader, digest, stored->error, &breakage.error, err) &&
           (vec_append(&loader->fleet.breakages, breakage) || error_no_memory(err));
}

static bool add_finding(Loader *loader, const Input *input, const Digest *digest, size_t index,
                        Error *err)
{
    const DigestFinding stored = digest_finding(digest, index);
    const Topic topic = stored.experiment.topic;
    const bool joins_row =
        stored.reason ? topic == TOPIC_PAIR && stored.only_if_alone : topic != TOPIC_NONE;
    Finding *finding = vec_push(&loader->fleet.findings);

    if (!finding)
        return error_no_memory(err);
    *finding = (Finding){
        .figures = stored.figures,
        .fingerprint = stored.fingerprint,
        .scan_hash = stored.scan_hash,
        .input = input->run,
        .status = joins_row ? STATUS_USED : STATUS_SET_ASIDE,
        .say = stored.say,
        .scan = stored.scan,
        .only_if_alone = stored.only_if_alone,
        .sampled = stored.sampled,
    };
    return find_row_key(loader, input, &stored, &finding->row_key, err) &&
           copy_text(loader, digest, stored.reason, &finding->reason, err) &&
           copy_text(loader, digest, stored.detail, &finding->detail, err) &&
           (!stored.step || add_breakage(loader, digest, &stored, err));
}

static Source source_of(const Moderation *log, const DigestHead *head)
{
    if (head->type == INPUT_BUNDLE)
        return moderation_is_reviewed(log, &head->key) ? SOURCE_REVIEWED : SOURCE_OPEN;
    if (head->type == INPUT_PROFILER)
        return SOURCE_LEGACY;
    return head->type == INPUT_PUBLISHED ? SOURCE_PUBLISHED : SOURCE_NONE;
}

static bool judge_input(Loader *loader, const Digest *digest, Input *input, Error *err)
{
    const DigestHead *head = &digest->head;
    const Ruling *exclusion = moderation_exclusion(loader->log, &head->id,
                                                   head->type == INPUT_BUNDLE ? &head->key : NULL);
    const Ruling *recall =
        moderation_agent_exclusion(loader->log, digest_text(digest, head->agent));
    const char *reason = digest_text(digest, head->reason);
    const char *detail = digest_text(digest, head->detail);

    if (!exclusion && head->simulated && !loader->allow_simulated) {
        reason = "simulated";
        detail = "It is simulated, not measured; only --allow-simulated takes it.";
    } else if (exclusion || recall) {
        reason = "excluded";
        detail = (exclusion ? exclusion : recall)->reason;
    }
    input->status = reason ? STATUS_SET_ASIDE : STATUS_USED;
    return fleet_add_text(&loader->fleet, reason, &input->reason, err) &&
           fleet_add_text(&loader->fleet, detail, &input->detail, err);
}

static MachineKey machine_key(const Loader *loader, const DigestHead *head, const Input *input)
{
    MachineKey machine = {head->key, loader->last_texts.items[input->host].chip};

    if (input->type != INPUT_BUNDLE) {
        memcpy(&machine.key, &head->id, sizeof machine.key);
        machine.chip = 0; /* so that no key can pass for it */
    }
    return machine;
}

static bool identify(Loader *loader, InternerKey machine, InternerKey run_key, Input *input,
                     Error *err)
{
    uint32_t *run = vec_push(&loader->input_runs);

    input->machine = interner_add_prepared(&loader->fleet.machines, machine);
    if (!run || input->machine == INTERNER_NONE)
        return error_no_memory(err);
    if (input->type == INPUT_BUNDLE)
        return find_run(loader, run_key, run, err);
    if (!input_has_run_id(input))
        return true;
    const SideFile side = {input->run_id, input->run};
    return vec_append(&loader->side_files, side) || error_no_memory(err);
}

static bool add_input(Loader *loader, const Digest *digest, Error *err)
{
    const DigestHead *head = &digest->head;
    Fleet *fleet = &loader->fleet;
    Input *input = vec_push(&fleet->inputs);

    if (!input)
        return error_no_memory(err);
    *input = (Input){
        .id = head->id,
        .run_id = head->run_id,
        .started_s = head->started_s,
        .floor_ns = head->floor_ns,
        .run = (uint32_t)fleet->inputs.count - 1,
        .first_finding = (uint32_t)fleet->findings.count,
        .finding_count = head->finding_count,
        .type = head->type,
        .source = (uint8_t)source_of(loader->log, head),
        .form = head->form,
        .anec = head->anec,
        .probed = head->probed,
        .simulated = head->simulated,
        .failed = head->failed,
        .translated = head->translated,
    };
    if (!find_host(loader, &head->host, &input->host, err))
        return false;

    const MachineKey machine = machine_key(loader, head, input);
    const RunKey run = {head->key, head->run_id};
    const InternerKey early_machine = interner_prepare(&fleet->machines, &machine, sizeof machine);
    const InternerKey early_run = interner_prepare(&loader->runs, &run, sizeof run);
    HostTexts *last = &loader->last_texts.items[input->host];
    bool ok = judge_input(loader, digest, input, err) &&
              copy_text(loader, digest, head->credit, &input->credit, err) &&
              renew_text(loader, digest, head->anec_text, &last->anec_text, err) &&
              renew_text(loader, digest, head->agent, &last->agent, err) &&
              renew_text(loader, digest, head->hw_model, &last->hw_model, err);
    input->anec_text = last->anec_text;
    input->agent = last->agent;
    input->hw_model = last->hw_model;
    for (size_t i = 0; ok && i < head->finding_count; i++)
        ok = add_finding(loader, input, digest, i, err);
    return ok && identify(loader, early_machine, early_run, input, err);
}

static bool add_withdrawal(Loader *loader, const Digest *digest, Error *err)
{
    uint32_t run;

    if (!vec_append(&loader->fleet.withdrawals, digest->head.id))
        return error_no_memory(err);
    for (size_t i = 0; i < digest->head.withdrawn_count; i++) {
        const RunKey key = {digest->head.key, digest->withdrawn[i]};

        if (!find_run(loader, interner_prepare(&loader->runs, &key, sizeof key), &run, err))
            return false;
        loader->withdrawn.items[run] = true;
    }
    return true;
}

static bool add_digest(const Digest *digest, void *loader, Error *err)
{
    return digest->head.type == INPUT_WITHDRAWAL ? add_withdrawal(loader, digest, err)
                                                 : add_input(loader, digest, err);
}

static bool read_on(Loader *loader, Store *store, const Moderation *log, Error *err)
{
    loader->log = log;
    loader->ruling_count = log->rulings.count;
    const bool ok = store_each_digest(store, &loader->last_read, add_digest, loader, err);
    loader->log = NULL;
    if (!ok)
        loader_free(loader);
    return ok;
}

/* Only a ruling or a withdrawal changes what was read before. Either one starts it over. */
bool loader_catch_up(Loader *loader, Store *store, const Moderation *log, Error *err)
{
    const size_t withdrawals = loader->fleet.withdrawals.count;

    if (loader->last_read > 0 && loader->ruling_count == log->rulings.count) {
        if (!read_on(loader, store, log, err))
            return false;
        if (loader->fleet.withdrawals.count == withdrawals)
            return true;
    }
    loader_free(loader);
    return read_on(loader, store, log, err);
}

void loader_free(Loader *loader)
{
    fleet_free(&loader->fleet);
    interner_free(&loader->hosts);
    interner_free(&loader->row_keys);
    interner_free(&loader->runs);
    vec_free(&loader->last_texts);
    vec_free(&loader->withdrawn);
    vec_free(&loader->input_runs);
    vec_free(&loader->side_files);
    *loader = (Loader){.allow_simulated = loader->allow_simulated};
}
