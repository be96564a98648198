#include "aggregator/digest/from_run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/rng.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/verdict/compiler_flag.h"
#include "common/verdict/energy.h"
#include "common/verdict/fix.h"
#include "common/verdict/sweep.h"

static const Figures NO_FIGURES = {NAN, NAN, NAN, NAN, NAN};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return rng_next(&(Rng){hash ^ value});
}

static uint64_t arm_hash(const Arm *arm, uint64_t content)
{
    return mix(mix(mix(content, arm->shape.cout), arm->shape.cin), arm->shape.kind);
}

/* A report, a summary and a log agree on a scan's shapes and medians, and on little else. */
static uint64_t hash_scan(const Scan *scan)
{
    uint64_t scan_hash = 0;

    for (size_t i = 0; i < scan->arm_count; i++)
        scan_hash += arm_hash(&scan->arms[i], (uint64_t)llround(2 * scan->arms[i].median_ns));
    if (!scan->ok &&
        json_to_uint(json_get(scan->json, "cout"), 1, LATTICE_MAX_CHANNELS, &scan_hash))
        for (const char *c = scan->name; *c; c++)
            scan_hash = mix(scan_hash, (uint8_t)*c);
    return scan_hash;
}

static DigestFinding finding_on(const Run *run, Topic topic, const char *route, const char *dialect)
{
    DigestFinding finding = {.figures = NO_FIGURES};
    Experiment *experiment = &finding.experiment;

    experiment->topic = (uint8_t)topic;
    experiment->protocol = (uint16_t)run->protocol;
    experiment->scheduled = run->scheduled;
    text_copy(experiment->route, sizeof experiment->route, route);
    text_copy(experiment->dialect, sizeof experiment->dialect, dialect);
    return finding;
}

static DigestFinding finding_in(const Run *run, const Scan *scan, Topic topic)
{
    DigestFinding finding = finding_on(run, topic, scan->route, scan->dialect);

    finding.scan = (uint8_t)(scan - run->scans);
    finding.scan_hash = run->from_profiler ? hash_scan(scan) : 0;
    return finding;
}

/* A finding that holds the arm `on` against the arm `off`. */
static DigestFinding finding_of(const Run *run, const Scan *scan, Topic topic, const Arm *off,
                                const Arm *on, Estimate ratio)
{
    DigestFinding finding = finding_in(run, scan, topic);

    finding.experiment.kind = (uint8_t)off->shape.kind;
    finding.experiment.cout = off->shape.cout;
    finding.experiment.cin_off = off->shape.cin;
    finding.experiment.cin_on = on->shape.cin;
    finding.figures =
        (Figures){off->median_ns, on->median_ns, ratio.value, (float)ratio.low, (float)ratio.high};
    finding.sampled = off->round_count > 0 && on->round_count > 0;
    finding.fingerprint =
        mix(mix(arm_hash(off, off->fingerprint), topic), arm_hash(on, on->fingerprint));
    return finding;
}

static void object_to(DigestDraft *draft, DigestFinding *finding, const Arm *arm,
                      Objection objection)
{
    if (objection == OBJECTION_NONE)
        return;
    finding->only_if_alone = objection == OBJECTION_OFF_LATTICE;
    finding->reason = digest_add_text(draft, "%s", pair_objection_code(objection));
    finding->detail =
        digest_add_text(draft, "At %" PRIu32 "x%" PRIu32 " (%s), %s.", arm->shape.cout,
                        arm->shape.cin, kind_name(arm->shape.kind), pair_objection_text(objection));
}

/* Whoever sent a profiler's file has seen its class, and will wonder at a different one. */
static void note_stored_class(DigestDraft *draft, DigestFinding *finding, const Pair *pair)
{
    const NotchClass stored = verdict_class_named(json_get_text(pair->scan->json, "stored_class"));

    if (stored != CLASS_UNKNOWN && stored != pair->notch_class)
        finding->detail = digest_add_text(
            draft, "At %" PRIu32 "x%" PRIu32 " the file says %s, but its times give %s.",
            pair->probe->shape.cout, pair->probe->shape.cin, verdict_class_name(stored),
            verdict_class_name(pair->notch_class));
}

static void add_sweep(DigestDraft *draft, const Run *run, const Sweep *sweep)
{
    const Pair *pair = sweep->pair;
    DigestFinding window = finding_of(run, pair->scan, TOPIC_WINDOW, pair->control, pair->probe,
                                      (Estimate){sweep->depth, NAN, NAN});

    window.figures.off = sweep->width_lines;
    window.figures.on = NAN;
    digest_add_finding(draft, &window);
    for (size_t i = 0; i < sweep->point_count; i++) {
        const SweepPoint *point = &sweep->points[i];
        DigestFinding finding = finding_of(run, pair->scan, TOPIC_POINT, point->arm, pair->probe,
                                           (Estimate){point->slowdown, NAN, NAN});
        finding.figures.off = pair->control->median_ns;
        finding.figures.on = point->arm->median_ns;
        digest_add_finding(draft, &finding);
    }
}

static void add_pairs(DigestDraft *draft, const Run *run, const Pairs *pairs)
{
    Sweep sweep;

    for (size_t i = 0; i < pairs->count; i++) {
        const Pair *pair = &pairs->items[i];
        DigestFinding finding =
            finding_of(run, pair->scan, TOPIC_PAIR, pair->control, pair->probe, pair->ratio);
        object_to(draft, &finding, pair->probe, pair->objection);
        if (run->from_profiler && !finding.reason)
            note_stored_class(draft, &finding, pair);
        digest_add_finding(draft, &finding);
        if (sweep_find(pairs, i, &sweep))
            add_sweep(draft, run, &sweep);
    }
}

static void add_fixes(DigestDraft *draft, const Run *run, const Fixes *fixes)
{
    for (size_t i = 0; i < fixes->count; i++) {
        const Fix *fix = &fixes->items[i];
        DigestFinding finding =
            finding_of(run, fix->pair->scan, TOPIC_FIX, fix->arm, fix->pair->probe, fix->speedup);
        object_to(draft, &finding, fix->arm, fix->objection);
        digest_add_finding(draft, &finding);
    }
}

static void add_refused_arms(DigestDraft *draft, const Run *run, const Scan *scan)
{
    const cJSON *refused = json_get_array(scan->json, "refused");
    const cJSON *arm = refused ? refused->child : NULL;
    uint64_t cout, cin;

    for (size_t seen = 0; arm && seen < RUN_MAX_ARMS; arm = arm->next, seen++) {
        if (!json_to_uint(json_get(arm, "cout"), 1, LATTICE_MAX_CHANNELS, &cout) ||
            !json_to_uint(json_get(arm, "cin"), 1, LATTICE_MAX_CHANNELS, &cin))
            continue;
        DigestFinding finding = finding_in(run, scan, TOPIC_REFUSED);
        finding.experiment.kind =
            (uint8_t)kind_named(text_or(json_get_text(arm, "kind"), kind_name(KIND_FP16)));
        finding.experiment.cout = (uint32_t)cout;
        finding.experiment.cin_on = (uint32_t)cin;
        digest_add_finding(draft, &finding);
    }
}

static DigestText describe_failure(DigestDraft *draft, const char *what, const Failure *failure)
{
    char cause[96] = "", sentence[512];

    if (failure->domain && !isnan(failure->code))
        snprintf(cause, sizeof cause, " (%.60s %.10g)", failure->domain, failure->code);
    snprintf(sentence, sizeof sentence, "%.60s failed at the step \"%.40s\"%s: %.240s", what,
             failure->step, cause, text_or(failure->text, "no reason was given."));
    return digest_add_scrubbed(draft, sentence);
}

static bool has_pair(const Pairs *pairs, const Scan *scan)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].scan == scan)
            return true;
    return false;
}

static void add_scan(DigestDraft *draft, const Run *run, const Scan *scan, const Pairs *pairs)
{
    add_refused_arms(draft, run, scan);
    if (scan_is_floor(scan) || has_pair(pairs, scan))
        return;

    DigestFinding finding = finding_in(run, scan, TOPIC_NONE);
    if (scan->ok) {
        finding.only_if_alone = true;
        finding.reason = digest_add_text(draft, "no_pair");
        finding.detail = digest_add_text(
            draft, "It has no shape on the notch together with a control just beside the notch.");
    } else {
        draft->head.failed = true;
        finding.reason = digest_add_text(draft, "failed");
        finding.detail = describe_failure(draft, scan->name, &scan->failure);
    }
    digest_add_finding(draft, &finding);
}

static void add_run_level_reason(DigestDraft *draft, const char *reason, DigestText detail)
{
    const DigestFinding finding = {.experiment.topic = TOPIC_NONE,
                                   .reason = digest_add_text(draft, "%s", reason),
                                   .detail = detail,
                                   .scan = RUN_MAX_SCANS,
                                   .figures = NO_FIGURES};
    digest_add_finding(draft, &finding);
}

static void add_energy_arm(DigestDraft *draft, const Run *run, const Energy *energy,
                           const EnergyArm *control, const EnergyArm *arm)
{
    const double off = control->joules.value, on = arm->joules.value;
    DigestFinding finding = finding_on(run, TOPIC_ENERGY, energy->route, energy->dialect);

    finding.experiment.kind = (uint8_t)arm->shape.kind;
    finding.experiment.cout = arm->shape.cout;
    finding.experiment.cin_off = control->shape.cin;
    finding.experiment.cin_on = arm->shape.cin;
    finding.figures = (Figures){off, on, off > 0 && on > 0 ? on / off : (double)NAN, NAN, NAN};
    finding.sampled = true;
    memcpy(&finding.fingerprint, &on, sizeof on);
    finding.fingerprint = mix(mix(finding.fingerprint, arm->evaluations), arm->shape.cin);
    digest_add_finding(draft, &finding);
}

static bool add_energy(DigestDraft *draft, const Run *run, Error *err)
{
    const cJSON *record = energy_record(run);
    Energy energy;
    Error why;

    if (!record)
        return true;
    if (!energy_judge(record, &energy, &why)) {
        add_run_level_reason(draft, why.code, digest_add_scrubbed(draft, why.message));
        return !error_is(&why, ERROR_NO_MEMORY) || error_no_memory(err);
    }
    const EnergyArm *control = &energy.arms[0];
    for (size_t i = energy.arm_count; i-- > 0;)
        if (text_equal(energy.arms[i].role, "control"))
            control = &energy.arms[i];
    for (size_t i = 0; i < energy.arm_count; i++)
        if (energy.arms[i].shape.kind != KIND_UNKNOWN)
            add_energy_arm(draft, run, &energy, control, &energy.arms[i]);
    return true;
}

static void add_compiler_probe(DigestDraft *draft, const Run *run)
{
    const cJSON *anec = json_get_object(run->json, "anec");
    char serialized[COMPILER_FLAG_MAX_TEXT];

    text_copy(serialized, sizeof serialized, json_get_text(anec, "serialized"));
    draft->head.probed = anec != NULL;
    draft->head.anec = (uint8_t)compiler_flag_outcome(serialized);
    if (draft->head.anec != COMPILER_FLAG_UNKNOWN)
        draft->head.anec_text = digest_add_scrubbed(draft, serialized);
}

static void set_aside(DigestDraft *draft, const char *reason, DigestText detail)
{
    draft->head.reason = digest_add_text(draft, "%s", reason);
    draft->head.detail = detail;
}

/* Each finding can be a row of its own, and a few KiB of bundle can hold over ten thousand. */
static void judge_size(DigestDraft *draft)
{
    const uint32_t count = draft->head.finding_count;

    if (count <= FINDINGS_MAX)
        return;
    draft->head.finding_count = 0;
    buf_clear(&draft->body);
    buf_truncate(&draft->text, 1);
    set_aside(draft, "too_many_findings",
              digest_add_text(draft, "It has %" PRIu32 " findings, and a run may have %d.", count,
                              FINDINGS_MAX));
}

static void judge_host(DigestDraft *draft, const Run *run)
{
    int64_t released_s;

    if (run->chip.family == CHIP_VIRTUAL_MACHINE)
        set_aside(draft, "virtual_machine", digest_add_text(draft, "It ran in a virtual machine."));
    else if (run->chip.family == CHIP_INTEL)
        set_aside(draft, "no_ane", digest_add_text(draft, "An Intel Mac has no Neural Engine."));
    else if (run->chip.family == CHIP_UNNAMED)
        set_aside(draft, "unknown_chip",
                  digest_add_text(draft, "It names no chip%s.",
                                  run->from_profiler ? "; supply one with --chip" : ""));
    else if (run->chip.contradicts_model)
        set_aside(draft, "chip_mismatch",
                  digest_add_text(draft, "It claims the chip %s, but a %s has the %s.",
                                  run->chip.name, run->hw_model,
                                  chip_identify(NULL, run->hw_model).name));
    else if (!run->from_profiler && macos_released(run->os.build, &released_s) &&
             run->started_s < released_s - FINDINGS_DAYS_BEFORE_BUILD * TIMESTAMP_DAY_S)
        set_aside(draft, "predates_build",
                  digest_add_text(draft, "It is dated %.10s, but build %s came out on %.10s.",
                                  timestamp_format(run->started_s).text, run->os.build,
                                  timestamp_format(released_s).text));
}

/* So that no input goes unaccounted for. */
static void judge_emptiness(DigestDraft *draft, const Run *run)
{
    if (draft->head.reason || draft->head.finding_count > 0)
        return;
    if (run->failure.step) {
        draft->head.failed = true;
        add_run_level_reason(draft, "failed", describe_failure(draft, "The run", &run->failure));
    } else if (!draft->head.probed) {
        set_aside(draft, "no_measurement", digest_add_text(draft, "It holds no timings."));
    }
}

static void fill_head(DigestHead *head, const Run *run)
{
    static const char *const forms[] = {
        [FORM_LOG] = "log", [FORM_SUMMARY] = "summary", [FORM_REPORT] = "report"};
    const int form = text_index(json_get_text(run->json, "form"), forms, COUNT_OF(forms));

    text_copy(head->host.chip, sizeof head->host.chip, run->chip.name);
    head->host.os = run->os;
    head->host.ane_cores = run->ane_cores;
    head->run_id = run->run_id;
    head->form = (uint8_t)(run->from_profiler ? MAX_OF(form, FORM_LOG) : FORM_NONE);
    head->simulated = run->simulated;
    head->translated = run->translated;
    head->declared =
        run->from_profiler && json_get_bool(json_get(run->json, "host"), "declared", false);
    head->started_s = run->started_s;
    head->floor_ns = run_floor_ns(run);
}

bool digest_from_run(DigestDraft *draft, const Run *run, Error *err)
{
    Pairs pairs = {0};
    Fixes fixes = {0};

    const bool ok = pair_find_all(run, &pairs, err) && fix_find_all(&pairs, &fixes, err) &&
                    add_energy(draft, run, err);
    if (ok) {
        fill_head(&draft->head, run);
        add_pairs(draft, run, &pairs);
        add_fixes(draft, run, &fixes);
        for (size_t i = 0; i < run->scan_count; i++)
            add_scan(draft, run, &run->scans[i], &pairs);
        judge_size(draft);
        add_compiler_probe(draft, run);
        judge_host(draft, run);
        judge_emptiness(draft, run);
    }
    vec_free(&pairs);
    vec_free(&fixes);
    return ok;
}
