#include "aggregator/intake/profiler/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "aggregator/intake/profiler/scrub.h"
#include "common/base/text.h"

/* The host */

static void copy_reading(char *copy, size_t capacity, const char *reading)
{
    text_copy(copy, capacity, text_equal(reading, "unknown") ? NULL : reading);
}

/* Python's platform string, such as "macOS-15.6.1-arm64-arm-64bit". */
static void read_platform(const char *platform, Draft *draft)
{
    char version[sizeof draft->os.version] = "";

    if (text_starts_with(platform, "macOS-"))
        text_copy(version, sizeof version, platform + strlen("macOS-"));
    version[strcspn(version, "-")] = '\0';
    draft->os = macos_identify(version, NULL);
    draft->x86 = strstr(platform, "x86_64");
}

/* What anefleet-agent adds when it writes the profiler's files. */
static void read_identity(const cJSON *identity, Draft *draft)
{
    const MacOS os =
        macos_identify(json_get_text(identity, "os_version"), json_get_text(identity, "os_build"));

    if (!identity)
        return;
    draft->simulated |= json_get_bool(identity, "simulated", true);
    draft->has_run_id = run_id_parse(json_get_text(identity, "run_id"), &draft->run_id);
    if (os.version[0])
        draft->os = os;
    if (!draft->brand[0] && !draft->hw_model[0])
        draft_name_chip(draft, json_get_text(identity, "chip"));
}

static Draft *add_draft(const cJSON *document, ProfilerForm form, Drafts *drafts, Error *err)
{
    const cJSON *chip = json_get(document, "chip");
    Draft *draft = drafts_add(drafts, form, err);

    if (draft) {
        copy_reading(draft->brand, sizeof draft->brand, json_get_text(chip, "brand"));
        copy_reading(draft->hw_model, sizeof draft->hw_model, json_get_text(chip, "hw_model"));
        read_platform(text_or(json_get_text(chip, "platform"), ""), draft);
        read_identity(json_get(document, "anefleet"), draft);
    }
    return draft;
}

/* Scans */

static bool bad_time(const DraftArm *arm, Error *err)
{
    return error_set(err, ERROR_BAD_PROFILER_FILE,
                     "the times of Cin %" PRIu32 " must be microseconds, from 0 to 1000 seconds",
                     arm->cin);
}

static bool read_times(const cJSON *point, Draft *draft, DraftArm *arm, Error *err)
{
    const cJSON *samples = json_get(point, "eval_us_samples"), *sample;

    if (samples && !cJSON_IsArray(samples))
        return bad_time(arm, err);
    arm->first_sample = draft->samples_ns.count;
    cJSON_ArrayForEach(sample, samples) {
        const double ns = draft_ns(cJSON_GetNumberValue(sample), 1);
        if (isnan(ns))
            return bad_time(arm, err);
        if (draft->samples_ns.count == RUN_MAX_SAMPLES)
            return error_set(err, ERROR_BAD_PROFILER_FILE, "it holds more than %d samples",
                             RUN_MAX_SAMPLES);
        if (!vec_append(&draft->samples_ns, (uint64_t)ns))
            return error_no_memory(err);
        arm->sample_count++;
    }
    arm->median_ns =
        arm->sample_count ? 0 : draft_ns(json_get_number(point, "median_eval_us"), 0.5);
    return !isnan(arm->median_ns) || bad_time(arm, err);
}

static bool read_point(const cJSON *owner, const cJSON *point, Draft *draft, DraftScan *scan,
                       Error *err)
{
    uint32_t cout, cin;

    if (!json_need_uint(json_get(point, "cout") ? point : owner, "cout", 1, SHAPE_MAX_CHANNELS,
                        &cout, err) ||
        !json_need_uint(point, "cin", 1, SHAPE_MAX_CHANNELS, &cin, err))
        return error_set(err, ERROR_BAD_PROFILER_FILE, "in a point, %s", err->message);
    DraftArm *arm = draft_add_arm(scan, cout, cin, err);
    return arm && (scan->failed || read_times(point, draft, arm, err));
}

/* A summary's failed scan has only its name to tell its shape. */
static bool add_named_shape(const char *name, DraftScan *scan, Error *err)
{
    const LatticePair *pair = lattice_pair_named(name);

    return !pair || draft_add_arm(scan, pair->cout, pair->cin_off, err);
}

/* `owner` is a report, or one of a summary's scans. */
static bool read_scan(const cJSON *owner, Draft *draft, Error *err)
{
    const char *status = text_or(json_get_text(owner, "status"), PROFILER_STATUS_PASSED);
    const cJSON *points = json_get_array(owner, "points"), *point;
    DraftScan *scan = draft_add_scan(draft, err);

    if (!scan)
        return false;
    scan->failed = json_get(owner, "error") || !text_equal(status, PROFILER_STATUS_PASSED);
    scan->stored_class = verdict_class_named(json_get_text(owner, "class_name"));
    cJSON_ArrayForEach(point, points)
        if (!read_point(owner, point, draft, scan, err))
            return false;
    if (!scan->failed)
        return scan->arm_count > 0 ||
               error_set(err, ERROR_BAD_PROFILER_FILE, "a scan has neither points nor an error");
    return (scan->arm_count > 0 || add_named_shape(json_get_text(owner, "name"), scan, err)) &&
           scrub_copy(scan->error, sizeof scan->error, json_get_text(owner, "error"), err);
}

bool profiler_json_read_scans(const cJSON *scans, Draft *draft, Error *err)
{
    const cJSON *scan;

    cJSON_ArrayForEach(scan, scans)
        if (!read_scan(scan, draft, err))
            return false;
    return true;
}

/* Documents */

static bool is_host_only(const cJSON *report)
{
    const cJSON *point = json_get_array(report, "points")->child;

    return !json_get(report, "status") && !json_get(report, "error") &&
           !json_get(point, "eval_us_samples") && !json_get(point, "median_eval_us");
}

static bool read_report(const cJSON *report, Drafts *drafts, Error *err)
{
    Draft *draft = add_draft(report, FORM_REPORT, drafts, err);
    return draft && (is_host_only(report) || read_scan(report, draft, err));
}

static bool read_summary(const cJSON *summary, Drafts *drafts, Error *err)
{
    Draft *draft = add_draft(summary, FORM_SUMMARY, drafts, err);

    if (!draft || !profiler_json_read_scans(json_get(summary, "scans"), draft, err))
        return false;
    return draft->scans.count > 0 || !json_get(summary, "error") || read_scan(summary, draft, err);
}

/* The probe prints "symbol=ok serialized=FLAGS" and then logs the flags again. The profiler keeps
 * the last 2000 characters of the two, so the first may have lost its start. */
static bool read_flags(const char *output, Draft *draft, Error *err)
{
    static const char label[] = "serialized=", logger[] = "anec_options_probe[";
    const char *printed = strstr(output, label), *logged = strstr(output, logger);
    char flags[COMPILER_FLAG_MAX_TEXT];

    text_copy(flags, sizeof flags, printed ? printed + strlen(label) : logged ? logged : output);
    char *repeat = printed ? strstr(flags, logger) : NULL;
    if (repeat)
        *repeat = '\0';
    return !strstr(flags, "--") || scrub_copy(draft->anec, sizeof draft->anec, flags, err);
}

static bool read_probe(const cJSON *probe, Drafts *drafts, Error *err)
{
    Draft *draft = drafts->count > 0 ? &drafts->items[drafts->count - 1] : NULL;

    /* The result names no chip. That is in the host-only report that is printed just before it. */
    if (draft && draft->form == FORM_REPORT && draft->scans.count == 0 && !draft->probed)
        read_identity(json_get(probe, "anefleet"), draft);
    else if (!(draft = add_draft(probe, FORM_REPORT, drafts, err)))
        return false;
    draft->probed = true;
    return !text_equal(json_get_text(probe, "status"), "probed") ||
           read_flags(text_or(json_get_text(probe, "serialized"), ""), draft, err);
}

static bool is_probe(const cJSON *value)
{
    static const char *const statuses[] = {"probed", "probe_failed", "probe_build_failed",
                                           "skipped_no_probe_source"};
    return text_index(json_get_text(value, "status"), statuses, COUNT_OF(statuses)) >= 0;
}

bool profiler_json_read(const cJSON *value, Drafts *drafts, Error *err)
{
    const bool has_chip = json_get_object(value, "chip");
    const char *schema = text_or(json_get_text(value, "schema"), "");

    /* A record as it was exported never comes here, and its id is the hash of those very bytes. */
    if (text_equal(schema, RUN_PROFILER_SCHEMA))
        return error_set(err, ERROR_BAD_PROFILER_FILE,
                         "it is an exported record that has been reformatted; use the original");
    if (text_starts_with(schema, "anefleet."))
        return true;
    if (json_get_array(value, "points") && (has_chip || json_get(value, "dual_lattice")))
        return read_report(value, drafts, err);
    if (json_get_array(value, "scans") &&
        (has_chip || text_equal(json_get_text(value, "preset"), "dual")))
        return read_summary(value, drafts, err);
    if (is_probe(value))
        return read_probe(value, drafts, err);
    for (const cJSON *child = value->child; child; child = child->next)
        if (child->child && !profiler_json_read(child, drafts, err))
            return false;
    return true;
}
