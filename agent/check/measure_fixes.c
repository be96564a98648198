#include "agent/check/measure_fixes.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>

#include "agent/measure/fallbacks.h"
#include "agent/report/findings.h"

#define TOO_LARGE "too_large"

static bool is_planned(const Proof *proof, Shape shape)
{
    for (size_t i = 0; i < proof->scans.count; i++)
        if (shape_equal(proof->scans.items[i].layer->shape, shape))
            return true;
    return false;
}

static void add_arm(ProofScan *scan, Conv conv)
{
    conv.live_cin = scan->layer->shape.cin;
    scan->arms[scan->arm_count++] =
        (ProofArm){.conv = conv, .median_ns = NAN, .speedup = {NAN, NAN, NAN}};
}

static bool plan_scan(Proof *proof, const LayerReview *item, Error *err)
{
    const Advice *advice = &item->advice;
    ProofScan *scan = vec_push(&proof->scans);

    if (!scan)
        return error_no_memory(err);
    scan->layer = item->layer;
    add_arm(scan, conv_whole(item->layer->shape));
    if (advice->padding.size)
        add_arm(scan, conv_whole(padding_apply(&advice->padding, item->layer)));
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        if (advice->splits[axis].parts)
            add_arm(scan, advice->splits[axis]);
    return true;
}

/* The arms that can be built. Without the original there are none. */
static PresetScan to_preset(ProofScan *scan)
{
    const Shape shape = scan->layer->shape;
    PresetScan preset = {0};
    Error err;

    snprintf(preset.name, sizeof preset.name, "%" PRIu32 "x%" PRIu32, shape.cout, shape.cin);
    for (size_t i = 0; i < scan->arm_count && !scan->arms[0].error.code[0]; i++)
        if (!preset_add_arm(&preset, i == 0 ? ROLE_PROBE : ROLE_FIX, scan->arms[i].conv, &err))
            error_format(&scan->arms[i].error, TOO_LARGE, "%s", err.message);
    return preset;
}

static const Arm *find_timed(const Scan *timed, Shape shape)
{
    for (size_t i = 0; i < timed->arm_count; i++)
        if (shape_equal(timed->arms[i].shape, shape))
            return &timed->arms[i];
    return NULL;
}

static Failure find_failure(const Scan *timed, Shape shape)
{
    const cJSON *refused;
    Shape other;
    Error ignored;

    cJSON_ArrayForEach(refused, json_get_array(timed->json, "refused"))
        if (arm_decode_shape(refused, &other, &ignored) && shape_equal(other, shape))
            return failure_decode(json_get_object(refused, "error"));
    return timed->ok ? (Failure){.step = "scan", .code = NAN} : timed->failure;
}

static void read_arm(const Scan *timed, const Arm *original, ProofArm *arm)
{
    const Arm *own = find_timed(timed, arm->conv.shape);

    if (!own || !original) {
        const Failure failure = find_failure(timed, arm->conv.shape);
        findings_explain(&failure, &arm->error);
        return;
    }
    arm->median_ns = own->median_ns;
    if (own->wrong_output || original->wrong_output)
        error_format(&arm->error, "wrong_output", "%s output was wrong",
                     own->wrong_output ? "its" : "the original's");
    else if (timed->slept)
        error_format(&arm->error, "slept", "the Mac slept meanwhile");
    else if (own != original)
        arm->speedup = verdict_ratio(original, own);
}

static bool measure_scan(Scanner *scanner, const PresetScan *preset, ProofScan *scan, Error *err)
{
    Buf text = buf_new(JOB_MAX_REPORT);
    JsonWriter json = json_writer(&text, 0);
    Scan timed = {0};

    scanner_run(scanner, preset, &json);
    cJSON *document = buf_check(&text, err) ? json_parse(text.data, text.size, err) : NULL;
    const bool ok = document && scan_decode(document, &timed, err);
    for (size_t i = 0; ok && i < scan->arm_count; i++)
        if (!scan->arms[i].error.code[0])
            read_arm(&timed, find_timed(&timed, scan->layer->shape), &scan->arms[i]);
    scan_free(&timed);
    cJSON_Delete(document);
    buf_free(&text);
    return ok;
}

static double expected_s(Proof *proof)
{
    double total_s = 0;

    for (size_t i = 0; i < proof->scans.count; i++) {
        const PresetScan preset = to_preset(&proof->scans.items[i]);
        total_s += scanner_expected_s(&preset, PROTOCOL_DEFAULT);
    }
    return total_s;
}

static bool measure_scans(Proof *proof, Local *local, Error *err)
{
    Progress progress = progress_new(&local->system, expected_s(proof));
    Scanner scanner = {&local->system, &progress, PROTOCOL_DEFAULT, .seed = randombytes_random()};
    bool ok = true;

    for (size_t i = 0; ok && i < proof->scans.count; i++) {
        const PresetScan preset = to_preset(&proof->scans.items[i]);
        if (preset.arm_count == 0)
            continue;
        progress_stage(&progress, scanner_expected_s(&preset, scanner.protocol),
                       "Shape %zu of %zu, %s", i + 1, proof->scans.count, preset.name);
        ok = measure_scan(&scanner, &preset, &proof->scans.items[i], err) && local_may_go_on(err);
    }
    progress_clear(&progress);
    return ok;
}

bool proof_run(Proof *proof, const Review *review, Error *err)
{
    Local local;

    *proof = (Proof){0};
    for (size_t i = 0; i < review->layers.count; i++) {
        const LayerReview *item = &review->layers.items[i];
        if (item->has_advice && !is_planned(proof, item->layer->shape) &&
            !plan_scan(proof, item, err))
            return false;
    }
    if (!local_open(&local, err))
        return false;
    proof->mac = local.mac;

    const bool ok = measure_scans(proof, &local, err);
    local_close(&local);
    return ok;
}

void proof_free(Proof *proof)
{
    vec_free(&proof->scans);
}

bool proof_check(const Proof *proof, Error *err)
{
    for (size_t i = 0; i < proof->scans.count; i++) {
        const ProofScan *scan = &proof->scans.items[i];
        const Error *failure = &scan->arms[0].error;
        if (failure->code[0] && !error_is(failure, TOO_LARGE))
            return error_set(err, "run_failed", "%s could not be timed: %s", scan->layer->name,
                             failure->message);
    }
    return true;
}
