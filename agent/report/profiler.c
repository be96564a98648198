#include "agent/report/profiler.h"

#include <inttypes.h>
#include <math.h>

#include "agent/report/profiler_parts.h"
#include "common/file.h"
#include "common/text.h"

#define ARTICLE "https://eiln.github.io/posts/ane-dma.html"
#define STATUS_PASSED "passed_kernel_dma_profile"
#define STATUS_STOPPED "stopped_no_retry"
#define MAX_DOCUMENT_BYTES (16 * MIB)

enum { INDENTED_LEVELS = 3, FOLDER_MODE = 0777, FILE_MODE = 0666 };

typedef enum {
    LAYOUT_NONE,   /* an experiment that the profiler did not have */
    LAYOUT_SINGLE, /* one scan, in report.json */
    LAYOUT_DUAL,   /* summary.json, and a report.json for each scan */
} Layout;

typedef struct {
    const HandoverSettings *settings;
    const Findings *findings;
    Layout layout;
    RunIdText run_id;
    IdText bundle_id;
    ProfilerHost host;
} Profile;

/* A scan as the profiler would have it. */
typedef struct {
    const Arm *arms; /* none if it failed */
    size_t arm_count;
    uint32_t cores;
    const Pair *pair; /* its worst; may be NULL */
    bool passed;
    Error error; /* why not */
} Outcome;

static bool is_plain_scan(const Scan *scan)
{
    for (size_t i = 0; i < scan->arm_count; i++)
        if (scan->arms[i].shape.kind != KIND_FP16 || text_equal(scan->arms[i].role, "fix") ||
            scan->arms[i].shape.cout != scan->arms[0].shape.cout)
            return false;
    return true;
}

static Layout layout_of(const Run *run)
{
    size_t scans = 0, lattice_scans = 0;

    for (const Scan *scan = run->scans; scan < run->scans + run->scan_count; scan++) {
        if (scan_is_floor(scan))
            continue;
        if (!is_plain_scan(scan))
            return LAYOUT_NONE;
        scans++;
        lattice_scans += lattice_pair_named(scan->name) != NULL;
    }
    if (text_equal(run->preset, "dual") && lattice_scans == scans)
        return LAYOUT_DUAL;
    return scans == 1 || (scans == 0 && run->failure.step) ? LAYOUT_SINGLE : LAYOUT_NONE;
}

static void profile_init(Profile *profile, const HandoverSettings *settings,
                         const Findings *findings, const Id *bundle)
{
    const Run *run = findings->run;

    *profile = (Profile){
        .settings = settings,
        .findings = findings,
        .layout = layout_of(run),
        .run_id = run_id_format(&run->run_id),
        .bundle_id = id_format(bundle),
        .host = {run->brand, run->hw_model, settings->label, run->chip, run->ane_cores, run->os,
                 run->simulated, profile->run_id.text, profile->bundle_id.text},
    };
}

/* The next scan that is not the floor, from `scan` on. NULL at the end. */
static const Scan *scan_from(const Profile *profile, const Scan *scan)
{
    const Run *run = profile->findings->run;

    while (scan < run->scans + run->scan_count && scan_is_floor(scan))
        scan++;
    return scan < run->scans + run->scan_count ? scan : NULL;
}

static const Scan *first_scan(const Profile *profile)
{
    return scan_from(profile, profile->findings->run->scans);
}

static const char *serialized_options(const Profile *profile)
{
    return json_get_text(profile->findings->anec, "serialized");
}

static const Pair *worst_pair(const Pairs *pairs, const Scan *scan)
{
    const Pair *worst = NULL;

    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].scan == scan &&
            (!worst || pairs->items[i].ratio.value > worst->ratio.value))
            worst = &pairs->items[i];
    return worst;
}

/* `scan` is NULL if the run failed before it came to one. */
static Outcome outcome_of(const Profile *profile, const Scan *scan)
{
    const Findings *findings = profile->findings;
    Outcome outcome = {.cores = profile->settings->cores};

    if (profile->layout == LAYOUT_DUAL && scan)
        outcome.cores = profiler_lattice_cores(lattice_pair_named(scan->name));
    else if (outcome.cores == 0)
        outcome.cores = findings->run->ane_cores;

    if (!scan)
        outcome.error = findings->failure;
    if (!scan || findings_scan_failed(scan, &outcome.error))
        return outcome;

    outcome.arms = scan->arms;
    outcome.arm_count = scan->arm_count;
    outcome.pair = worst_pair(&findings->pairs, scan);
    const Objection objection = outcome.pair ? outcome.pair->objection : OBJECTION_NONE;
    outcome.passed = objection == OBJECTION_NONE || objection == OBJECTION_OFF_LATTICE;
    if (!outcome.passed)
        error_format(&outcome.error, verdict_objection_code(objection), "%s",
                     verdict_objection_text(objection));
    return outcome;
}

/* Why the figures say nothing of the chip, or NULL. */
static const char *set_aside(const Outcome *outcome)
{
    if (outcome->pair)
        return verdict_objection_code(outcome->pair->objection);
    return outcome->passed ? "no_pair" : outcome->error.code;
}

static void put_class(JsonWriter *json, const Outcome *outcome)
{
    const Pair *pair = outcome->pair;

    json_put_text(json, "class_name", pair ? verdict_class_name(pair->notch_class) : NULL);
    json_put_number(json, "ratio_on_over_off", pair ? pair->ratio.value : NAN);
    json_put_number(json, "ratio_low", pair ? pair->ratio.low : NAN);
    json_put_number(json, "ratio_high", pair ? pair->ratio.high : NAN);
    json_put_text(json, "confidence", pair ? verdict_confidence_name(pair->confidence) : NULL);
    json_put_text(json, "set_aside", set_aside(outcome));
}

static void put_speed(JsonWriter *json, const Arm *arm)
{
    json_put_number(json, "median_eval_us", arm->median_ns / NS_PER_US);
    json_put_number(json, "gbps_weight_payload", shape_gbps(arm->shape, arm->median_ns));
}

static void put_points(JsonWriter *json, const Outcome *outcome)
{
    const cJSON *round, *sample;

    json_open_array(json, "points");
    for (size_t i = 0; i < outcome->arm_count; i++) {
        const Arm *arm = &outcome->arms[i];
        json_open_object(json, NULL);
        profiler_put_shape(json, arm->shape, outcome->cores);
        put_speed(json, arm);
        json_open_array(json, "eval_us_samples");
        cJSON_ArrayForEach(round, arm->ns)
            cJSON_ArrayForEach(sample, round)
                json_put_number(json, NULL, sample->valuedouble / NS_PER_US);
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void put_old_verdict(JsonWriter *json, const Pair *pair)
{
    const LatticePair *stock = lattice_pair(0);
    const bool stock_cins = pair && pair->control->shape.cin == stock->cin_off &&
                            pair->probe->shape.cin == stock->cin_on;

    json_put_number(json, "ratio_2048_over_2016", stock_cins ? pair->ratio.value : NAN);
    json_put_bool(json, "m3_class_notch", pair && pair->notch_class == CLASS_NOTCH);
    json_put_bool(json, "milder_1mib_slowdown", pair && pair->notch_class == CLASS_MILDER);
}

static void put_report(JsonWriter *json, const Profile *profile, const Scan *scan)
{
    const Outcome outcome = outcome_of(profile, scan);

    json_open_object(json, NULL);
    profiler_put_identity(json, &profile->host);
    json_put_text(json, "article", ARTICLE);
    profiler_put_chip(json, &profile->host);
    json_put_uint(json, "cores", outcome.cores);
    json_put_number(json, "cout", outcome.arm_count ? (double)outcome.arms[0].shape.cout : NAN);
    put_points(json, &outcome);
    profiler_put_lattice(json);
    profiler_put_compiler(json, serialized_options(profile));
    json_put_text(json, "status", outcome.passed ? STATUS_PASSED : STATUS_STOPPED);
    json_put_bool(json, "passed", outcome.passed);
    json_put_text(json, "metric", "native_eval_us");
    if (outcome.arm_count > 0) {
        put_class(json, &outcome);
        put_old_verdict(json, outcome.pair);
    }
    if (!outcome.passed)
        json_put_text(json, "error", outcome.error.message);
    json_close(json);
}

static void put_summary_points(JsonWriter *json, const Outcome *outcome)
{
    json_open_array(json, "points");
    for (size_t i = 0; i < outcome->arm_count; i++) {
        json_open_object(json, NULL);
        json_put_uint(json, "cin", outcome->arms[i].shape.cin);
        put_speed(json, &outcome->arms[i]);
        profiler_put_share(json, outcome->arms[i].shape, outcome->cores);
        json_close(json);
    }
    json_close(json);
}

static void put_scans(JsonWriter *json, const char *name, const Profile *profile)
{
    json_open_array(json, name);
    for (const Scan *scan = first_scan(profile); scan; scan = scan_from(profile, scan + 1)) {
        const Outcome outcome = outcome_of(profile, scan);
        json_open_object(json, NULL);
        if (outcome.passed) {
            profiler_put_lattice_pair(json, lattice_pair_named(scan->name));
            put_class(json, &outcome);
            put_summary_points(json, &outcome);
        } else {
            json_put_text(json, "name", scan->name);
            json_put_text(json, "error", outcome.error.message);
        }
        json_close(json);
    }
    json_close(json);
}

static void put_summary(JsonWriter *json, const Profile *profile)
{
    json_open_object(json, NULL);
    profiler_put_identity(json, &profile->host);
    json_put_text(json, "preset", "dual");
    profiler_put_chip(json, &profile->host);
    put_scans(json, "scans", profile);
    if (profile->findings->run->failure.step)
        json_put_text(json, "error", profile->findings->failure.message);
    json_close(json);
}

static void add_run_line(const ProfilerHost *host, Buf *out)
{
    buf_printf(out, "DMA_NOTCH_RUN run_id=%s simulated=%s os=%s/%s hw_model=", host->run_id,
               host->simulated ? "true" : "false", text_or(host->os.version, "-"),
               text_or(host->os.build, "-"));
    text_add_printable(out, text_or(host->hw_model, "-"));
    buf_printf(out, " chip=%s\n", text_or(host->chip.name, "-"));
}

static void add_scan_lines(const Outcome *outcome, Buf *out)
{
    for (size_t i = 0; i < outcome->arm_count; i++) {
        const Arm *arm = &outcome->arms[i];
        buf_printf(out, "DMA_NOTCH_COMPILE %" PRIu32 " cout %" PRIu32 " cores %" PRIu32 "\n",
                   arm->shape.cin, arm->shape.cout, outcome->cores);
        buf_printf(out, "DMA_NOTCH_TIME %" PRIu32 " %.4f %.6f\n", arm->shape.cin,
                   arm->median_ns / NS_PER_US, shape_gbps(arm->shape, arm->median_ns));
    }
    if (outcome->pair)
        buf_printf(out, "DMA_NOTCH_RESULT %s %.6f %s\n",
                   outcome->passed ? STATUS_PASSED : STATUS_STOPPED, outcome->pair->ratio.value,
                   verdict_class_name(outcome->pair->notch_class));
    if (set_aside(outcome))
        buf_printf(out, "DMA_NOTCH_SET_ASIDE %s\n", set_aside(outcome));
}

static void add_lines(const Profile *profile, Buf *out)
{
    JsonWriter json = json_writer(out, 1);

    add_run_line(&profile->host, out);
    for (const Scan *scan = first_scan(profile); scan; scan = scan_from(profile, scan + 1)) {
        const Outcome outcome = outcome_of(profile, scan);
        add_scan_lines(&outcome, out);
    }
    if (profile->layout == LAYOUT_DUAL) {
        buf_add_text(out, "DMA_NOTCH_SUMMARY ");
        put_scans(&json, NULL, profile);
    }
}

void profiler_lines(const HandoverSettings *settings, const Findings *findings, const Id *bundle,
                    Buf *out)
{
    JsonWriter json = json_writer(out, INDENTED_LEVELS);
    Profile profile;

    profile_init(&profile, settings, findings, bundle);
    if (profile.layout != LAYOUT_NONE)
        add_lines(&profile, out);
    if (settings->probe_anec)
        profiler_put_probe(&json, &profile.host, serialized_options(&profile));
}

/* Writes `text` as OUT/folder/name, and empties it for the next document. */
static bool save(const Profile *profile, const char *folder, const char *name, Buf *text,
                 Error *err)
{
    Path path;

    const bool ok = buf_check(text, err) &&
                    path_format(&path, err, "%s/%s", profile->settings->out, folder) &&
                    file_make_folders(path.text, FOLDER_MODE, err) &&
                    path_format(&path, err, "%s/%s", path.text, name) &&
                    file_replace(path.text, text->data, text->size, FILE_MODE, err);
    buf_clear(text);
    return ok;
}

static bool save_report(const Profile *profile, const char *folder, const Scan *scan, Buf *text,
                        Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    put_report(&json, profile, scan);
    return save(profile, folder, "report.json", text, err);
}

static bool save_dual(const Profile *profile, Buf *text, Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    for (const Scan *scan = first_scan(profile); scan; scan = scan_from(profile, scan + 1))
        if (!save_report(profile, scan->name, scan, text, err))
            return false;
    put_summary(&json, profile);
    return save(profile, ".", "summary.json", text, err);
}

static bool save_probe(const Profile *profile, Buf *text, Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    profiler_put_probe(&json, &profile->host, serialized_options(profile));
    return save(profile, "anec_probe", "probe.json", text, err);
}

bool profiler_write(const HandoverSettings *settings, const Findings *findings, const Id *bundle,
                    Error *err)
{
    Buf text = buf_new(MAX_DOCUMENT_BYTES);
    Profile profile;
    bool ok = true;

    profile_init(&profile, settings, findings, bundle);
    if (profile.layout == LAYOUT_SINGLE)
        ok = save_report(&profile, ".", first_scan(&profile), &text, err);
    else if (profile.layout == LAYOUT_DUAL)
        ok = save_dual(&profile, &text, err);
    ok = ok && (!settings->probe_anec || save_probe(&profile, &text, err));
    buf_free(&text);
    return ok;
}

static void put_planned_points(JsonWriter *json, const HandoverPlan *plan, uint32_t cores)
{
    json_open_array(json, "points");
    for (size_t i = 0; i < plan->shape_count; i++) {
        const HandoverShape *planned = &plan->shapes[i];
        json_open_object(json, NULL);
        json_put_text(json, "scan", planned->scan);
        profiler_put_shape(json, (Shape){planned->cout, planned->cin, KIND_FP16}, cores);
        json_close(json);
    }
    json_close(json);
}

void profiler_plan(const HandoverSettings *settings, const HandoverPlan *plan, Buf *out)
{
    const Chip chip = chip_identify(plan->brand, plan->hw_model);
    const ProfilerHost host = {
        .brand = plan->brand,
        .hw_model = plan->hw_model,
        .label = settings->label,
        .chip = chip,
        .ane_cores = chip_cores(&chip, plan->ane_cores),
        .os = macos_identify(plan->os_version, plan->os_build),
        .simulated = plan->simulated,
    };
    const uint32_t cores = settings->cores ? settings->cores : host.ane_cores;
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    json_open_object(&json, NULL);
    profiler_put_identity(&json, &host);
    json_put_text(&json, "article", ARTICLE);
    profiler_put_chip(&json, &host);
    json_put_uint(&json, "cores", cores);
    json_put_number(&json, "cout", plan->shape_count ? (double)plan->shapes[0].cout : NAN);
    put_planned_points(&json, plan, cores);
    profiler_put_lattice(&json);
    profiler_put_compiler(&json, plan->anec_serialized);
    json_put_text(&json, "preset", plan->preset);
    json_close(&json);

    if (settings->probe_anec) {
        json = json_writer(out, INDENTED_LEVELS);
        profiler_put_probe(&json, &host, plan->anec_serialized);
    }
}
