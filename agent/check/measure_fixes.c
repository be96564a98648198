#include "agent/check/measure_fixes.h"

#include <math.h>
#include <sodium.h>

#include "agent/measure/fallbacks.h"
#include "agent/process/interrupt.h"
#include "common/base/text.h"
#include "common/verdict/assessment.h"

#define TOO_LARGE "too_large"
#define NOT_BUILDABLE "not_buildable"

static bool is_planned(const MeasuredFixes *timed, Weight weight)
{
    for (size_t i = 0; i < timed->scans.count; i++)
        if (weight_equal(timed->scans.items[i].weight, weight))
            return true;
    return false;
}

static void add_arm(MeasuredShape *scan, Role role, Conv conv)
{
    MeasuredArm *arm = &scan->arms[scan->arm_count++];
    Error err;

    conv.live_cin = scan->weight.cin;
    conv.shape.width = weight_shape(scan->weight).width;
    *arm = (MeasuredArm){.conv = conv, .median_ns = NAN, .speedup = {NAN, NAN, NAN}};
    if (kind_info(conv.shape.kind)->blob == BLOB_NONE || conv.shape.width > SHAPE_MAX_WIDTH)
        error_format(
            &arm->error, NOT_BUILDABLE,
            "only a 1x1 layer in FP16, int8 or a 4-bit palette can be built: use `fix` and `time`");
    else if (!scan->arms[0].error.code[0] && !preset_add_arm(&scan->buildable, role, conv, &err))
        error_format(&arm->error, TOO_LARGE, "%s", err.message);
}

/* Only FP16 can be built in parts. More rows, on each core, take any other kind off the notch. */
static Weight with_more_rows(Weight weight)
{
    while (!weight_is_clear(weight) && weight.cout <= CONV_MAX_CHANNELS)
        weight.cout += ADVICE_PADDING_STEP;
    return weight;
}

static bool plan_scan(MeasuredFixes *timed, const LayerResult *item, Error *err)
{
    const Weight weight = item->group->weight;
    const Shape shape = weight_shape(weight);
    MeasuredShape *scan = vec_push(&timed->scans);

    if (!scan)
        return error_no_memory(err);
    scan->layer = item->layer;
    scan->weight = weight;
    text_copy(scan->buildable.name, sizeof scan->buildable.name, weight_label(weight).text);
    add_arm(scan, ROLE_PROBE, conv_whole(shape));
    if (error_is(&scan->arms[0].error, NOT_BUILDABLE))
        return true;
    if (item->padding.size)
        add_arm(scan, ROLE_FIX,
                conv_whole(weight_shape(padding_apply(&item->padding, item->layer))));
    else if (shape.kind != KIND_FP16)
        add_arm(scan, ROLE_FIX, conv_whole(weight_shape(with_more_rows(weight))));
    for (size_t axis = 0; shape.kind == KIND_FP16 && axis < AXIS_COUNT; axis++)
        if (item->group->splits[axis].shape.parts)
            add_arm(scan, ROLE_FIX, item->group->splits[axis]);
    return true;
}

/* A route may time it at another width. */
static bool is_shape(Shape timed, Shape shape)
{
    timed.width = shape.width;
    return shape_equal(timed, shape);
}

static const Arm *find_timed(const Scan *timed, Shape shape)
{
    for (size_t i = 0; i < timed->arm_count; i++)
        if (is_shape(timed->arms[i].shape, shape))
            return &timed->arms[i];
    return NULL;
}

static Failure find_failure(const Scan *timed, Shape shape)
{
    for (size_t i = 0; i < timed->refusals.count; i++)
        if (is_shape(timed->refusals.items[i].shape, shape))
            return timed->refusals.items[i].failure;
    return timed->ok ? (Failure){.step = "scan", .code = NAN} : timed->failure;
}

/* Scripts may match the first two, which 0.1.0 prints. */
static const char *objection_text(Objection objection, const Arm *own)
{
    if (objection == OBJECTION_WRONG_OUTPUT)
        return own->wrong_output ? "its output was wrong" : "the original's output was wrong";
    if (objection == OBJECTION_SLEPT)
        return "the Mac slept meanwhile";
    return pair_objection_text(objection);
}

static void read_arm(const Scan *timed, const Arm *original, const Chip *chip, MeasuredArm *arm)
{
    const Arm *own = find_timed(timed, arm->conv.shape);

    if (!own || !original) {
        const Failure failure = find_failure(timed, arm->conv.shape);
        assessment_explain(&failure, &arm->error);
        return;
    }
    arm->median_ns = own->median_ns;

    const Objection objection = pair_objection_to_timings(timed, original, own, chip);
    if (objection != OBJECTION_NONE)
        error_format(&arm->error, pair_objection_code(objection), "%s",
                     objection_text(objection, own));
    else if (own != original)
        arm->speedup = pair_ratio(original, own);
}

static bool measure_scan(Fallbacks *fallbacks, const Chip *chip, MeasuredShape *scan, Error *err)
{
    Buf text = buf_new(JOB_MAX_REPORT);
    JsonWriter json = json_writer(&text, 0);
    ScanDecoder decoder = {0};
    Scan timed = {0};

    fallbacks_run_scan(fallbacks, &scan->buildable, &json);
    *err = fallbacks->busy;
    cJSON *document =
        !err->code[0] && buf_check(&text, err) ? json_parse(text.data, text.size, err) : NULL;
    const bool ok = document && scan_decode(&decoder, document, &timed, err);
    for (size_t i = 0; ok && i < scan->arm_count; i++)
        if (!scan->arms[i].error.code[0])
            read_arm(&timed, find_timed(&timed, scan->arms[0].conv.shape), chip, &scan->arms[i]);
    scan_free(&timed);
    cJSON_Delete(document);
    buf_free(&text);
    return ok;
}

static double expected_s(const MeasuredFixes *timed)
{
    double total_s = 0;

    for (size_t i = 0; i < timed->scans.count; i++)
        total_s += fallbacks_expected_s(&timed->scans.items[i].buildable, PROTOCOL_DEFAULT);
    return total_s;
}

static bool measure_scans(MeasuredFixes *timed, PrivateRun *local, Error *err)
{
    Progress progress = progress_new(&local->system, expected_s(timed));
    Fallbacks fallbacks = {&local->system, &progress, PROTOCOL_DEFAULT,
                           .seed = randombytes_random(),
                           .ways = ways_for(&local->mac.os, ROUTE_AUTO)};
    uint64_t largest = 0;

    for (size_t i = 0; i < timed->scans.count; i++)
        largest = MAX_OF(largest, preset_scan_bytes(&timed->scans.items[i].buildable));

    bool ok = fallbacks_prepare(&local->system, largest, err);
    for (size_t i = 0; ok && i < timed->scans.count; i++) {
        const PresetScan *preset = &timed->scans.items[i].buildable;
        if (preset->arm_count == 0)
            continue;
        progress_stage(&progress, fallbacks_expected_s(preset, fallbacks.protocol),
                       "Shape %zu of %zu, %s", i + 1, timed->scans.count, preset->name);
        ok = measure_scan(&fallbacks, &timed->mac.chip, &timed->scans.items[i], err) &&
             interrupt_check(err);
    }
    progress_clear(&progress);
    return ok;
}

bool measure_fixes_run(MeasuredFixes *timed, const CheckResult *result, Error *err)
{
    PrivateRun local;

    *timed = (MeasuredFixes){0};
    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        if (item->group->has_advice && !is_planned(timed, item->group->weight) &&
            !plan_scan(timed, item, err))
            return false;
    }
    if (!private_run_open(&local, err))
        return false;
    timed->mac = local.mac;

    const bool ok = measure_scans(timed, &local, err);
    private_run_close(&local);
    return ok;
}

void measure_fixes_free(MeasuredFixes *timed)
{
    vec_free(&timed->scans);
}

bool measure_fixes_check(const MeasuredFixes *timed, Error *err)
{
    for (size_t i = 0; i < timed->scans.count; i++) {
        const MeasuredShape *scan = &timed->scans.items[i];
        const Error *failure = &scan->arms[0].error;
        if (failure->code[0] && !error_is(failure, TOO_LARGE) && !error_is(failure, NOT_BUILDABLE))
            return error_set(err, "run_failed", "%s could not be timed: %s", scan->layer->name,
                             failure->message);
    }
    return true;
}
