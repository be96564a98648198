#include "common/bundle/run.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/rng.h"
#include "common/base/stats.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/base/vec.h"

/* From this many rounds the interval tells how noisy a pair was, and the spread is not needed. */
enum { ROUNDS_FOR_AN_INTERVAL = 6 };

typedef struct {
    bool from_profiler;
    size_t sample_count;
    VEC(double) samples; /* of the arm being read */
} Decoder;

RunIdText run_id_format(const RunId *id)
{
    RunIdText out;

    text_to_hex(out.text, id->bytes, sizeof id->bytes);
    return out;
}

bool run_id_parse(const char *text, RunId *id)
{
    return text_from_hex(id->bytes, sizeof id->bytes, text);
}

Failure failure_decode(const cJSON *error)
{
    return (Failure){
        .step = error ? text_or(json_get_text(error, "step"), "unknown") : NULL,
        .domain = json_get_text(error, "domain"),
        .code = json_get_number(error, "code"),
        .text = json_get_text(error, "text"),
    };
}

static bool over_limit(const char *what, int limit, Error *err)
{
    return error_set(err, "too_large", "there are more than %d %s", limit, what);
}

static bool within(const char *what, size_t index, Error *err)
{
    return error_set(err, err->code, "%s %zu: %s", what, index + 1, err->message);
}

static bool decode_round(Decoder *decoder, const cJSON *round, Arm *arm, Error *err)
{
    const size_t first = decoder->samples.count;
    const cJSON *sample;
    uint64_t ns;

    if (!cJSON_IsArray(round) || !round->child)
        return error_set(err, "bad_field", "each round of \"ns\" must be an array of samples");
    cJSON_ArrayForEach(sample, round) {
        if (!json_to_uint(sample, 0, RUN_MAX_SAMPLE_NS, &ns))
            return error_set(err, "bad_field",
                             "a sample must be whole nanoseconds, from 0 to 1000 seconds");
        if (++decoder->sample_count > RUN_MAX_SAMPLES)
            return over_limit("samples", RUN_MAX_SAMPLES, err);
        double *slot = vec_push_unset(&decoder->samples);
        if (!slot)
            return error_no_memory(err);
        *slot = (double)ns;
        arm->fingerprint += rng_next(&(Rng){ns});
    }
    arm->round_median_ns[arm->round_count++] =
        stats_median(decoder->samples.items + first, decoder->samples.count - first);
    return true;
}

static bool decode_samples(Decoder *decoder, Arm *arm, Error *err)
{
    const cJSON *round;

    if (!json_need_array(arm->json, "ns", &arm->ns, err))
        return false;
    const int rounds = cJSON_GetArraySize(arm->ns);
    if (rounds < 1)
        return error_set(err, "bad_field", "\"ns\" must hold at least one round");
    if (rounds > RUN_MAX_ROUNDS)
        return over_limit("rounds", RUN_MAX_ROUNDS, err);
    if (!(arm->round_median_ns = malloc((size_t)rounds * sizeof(double))))
        return error_no_memory(err);

    decoder->samples.count = 0;
    cJSON_ArrayForEach(round, arm->ns)
        if (!decode_round(decoder, round, arm, err))
            return false;
    double *samples = decoder->samples.items;
    const size_t count = decoder->samples.count;
    arm->median_ns = stats_median(samples, count);
    if (rounds < ROUNDS_FOR_AN_INTERVAL)
        arm->spread =
            (stats_quantile(samples, count, 0.75) - stats_quantile(samples, count, 0.25)) /
            arm->median_ns;
    return true;
}

bool arm_output_is_wrong(const cJSON *arm)
{
    return !text_equal(json_get_text(arm, "check"), "passed") ||
           json_get_number(arm, "poisoned_channels") > 0 ||
           json_get_number(arm, "rms_error") > RUN_MAX_RMS_ERROR;
}

bool arm_decode_shape(const cJSON *arm, Shape *shape, Error *err)
{
    shape->kind = json_get(arm, "kind") ? kind_named(json_get_text(arm, "kind")) : KIND_FP16;
    return json_need_uint(arm, "cout", 1, LATTICE_MAX_CHANNELS, &shape->cout, err) &&
           json_need_uint(arm, "cin", 1, LATTICE_MAX_CHANNELS, &shape->cin, err);
}

static bool decode_check(Arm *arm, Error *err)
{
    const char *check;

    if (!json_need_text(arm->json, "role", &arm->role, err) ||
        !json_need_text(arm->json, "check", &check, err))
        return false;
    arm->wrong_output = arm_output_is_wrong(arm->json);
    return true;
}

static bool decode_arm(Decoder *decoder, const cJSON *json, Arm *arm, Error *err)
{
    arm->json = json;
    arm->spread = NAN;
    if (!arm_decode_shape(json, &arm->shape, err))
        return false;
    if (!decoder->from_profiler)
        return decode_check(arm, err) && decode_samples(decoder, arm, err);
    if (json_get(json, "ns"))
        return decode_samples(decoder, arm, err);
    arm->median_ns = json_get_number(json, "median_ns");
    return (arm->median_ns >= 0 && arm->median_ns <= (double)RUN_MAX_SAMPLE_NS) ||
           error_set(err, "bad_field", "an arm needs \"ns\" or \"median_ns\"");
}

static bool decode_arms(Decoder *decoder, Scan *scan, Error *err)
{
    const cJSON *list, *item;

    if (!json_need_array(scan->json, "arms", &list, err))
        return false;
    const int count = cJSON_GetArraySize(list);
    if (count > RUN_MAX_ARMS)
        return over_limit("arms", RUN_MAX_ARMS, err);
    if (!(scan->arms = calloc((size_t)count + 1, sizeof *scan->arms)))
        return error_no_memory(err);
    cJSON_ArrayForEach(item, list)
        if (!decode_arm(decoder, item, &scan->arms[scan->arm_count++], err))
            return within("arm", scan->arm_count - 1, err);
    return true;
}

static bool decode_scan(Decoder *decoder, const cJSON *json, Scan *scan, Error *err)
{
    const cJSON *error;
    const char *status;

    scan->json = json;
    if (!json_need_text(json, "name", &scan->name, err) ||
        !json_need_text(json, "status", &status, err))
        return false;
    scan->route = decoder->from_profiler ? "client" : json_get_text(json, "route");
    scan->dialect = text_or(json_get_text(json, "dialect"), "ios18");
    scan->slept = json_get_bool(json_get(json, "conditions"), "slept", false);
    scan->ok = text_equal(status, "ok");
    if (scan->ok)
        return (scan->route || json_need_text(json, "route", &scan->route, err)) &&
               decode_arms(decoder, scan, err);
    if (!text_equal(status, "failed"))
        return error_set(err, "bad_field", "\"status\" must be \"ok\" or \"failed\"");
    if (!json_need_object(json, "error", &error, err))
        return false;
    scan->failure = failure_decode(error);
    return true;
}

static bool decode_scans(Run *run, Error *err)
{
    Decoder decoder = {.from_profiler = run->from_profiler};
    const cJSON *list;
    bool ok = true;

    if (!json_need_array(run->json, "scans", &list, err))
        return false;
    const int count = cJSON_GetArraySize(list);
    if (count > RUN_MAX_SCANS)
        return over_limit("scans", RUN_MAX_SCANS, err);
    if (!(run->scans = calloc((size_t)count + 1, sizeof *run->scans)))
        return error_no_memory(err);
    for (const cJSON *item = list->child; ok && item; item = item->next)
        ok = decode_scan(&decoder, item, &run->scans[run->scan_count++], err) ||
             within("scan", run->scan_count - 1, err);
    vec_free(&decoder.samples);
    return ok;
}

static bool decode_host(Run *run, Error *err)
{
    static const char *const readings[] = {"brand", "hw_model", "os_version", "os_build"};
    const cJSON *host;
    const char *text;
    uint32_t cores = 0;

    if (!json_need_object(run->json, "host", &host, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        if (json_get(host, readings[i]) && !json_need_text(host, readings[i], &text, err))
            return false;
    if (json_get(host, "ane_cores") &&
        !json_need_uint(host, "ane_cores", 0, UINT32_MAX, &cores, err))
        return false;
    run->brand = json_get_text(host, "brand");
    run->hw_model = json_get_text(host, "hw_model");
    run->chip = chip_identify(run->brand, run->hw_model);
    run->ane_cores = chip_cores(&run->chip, cores);
    run->os = macos_identify(json_get_text(host, "os_version"), json_get_text(host, "os_build"));
    run->translated = json_get_bool(host, "translated", false);
    return true;
}

static bool decode_body(Run *run, Error *err)
{
    run->failure = failure_decode(json_get_object(run->json, "error"));
    return json_need_bool(run->json, "simulated", &run->simulated, err) && decode_host(run, err) &&
           decode_scans(run, err);
}

static bool decode_run_id(Run *run, Error *err)
{
    return run_id_parse(json_get_text(run->json, "run_id"), &run->run_id) ||
           error_set(err, "bad_field", "\"run_id\" must be 32 hex digits");
}

bool run_decode(const cJSON *document, Run *run, Error *err)
{
    const cJSON *agent, *method;

    *run = (Run){.json = document};
    if (!json_need_schema(document, RUN_SCHEMA, err) || !decode_run_id(run, err))
        return false;
    if (!timestamp_parse(json_get_text(document, "started"), &run->started_s))
        return error_set(err, "bad_field", "\"started\" must be a time like 2026-12-25T10:00:00Z");
    if (!json_need_object(document, "agent", &agent, err) ||
        !json_need_text(agent, "version", &run->agent_version, err) ||
        !json_need_object(document, "method", &method, err) ||
        !json_need_uint(method, "protocol", 1, UINT16_MAX, &run->protocol, err) ||
        !json_need_text(method, "preset", &run->preset, err))
        return false;
    run->scheduled = json_get_bool(method, "scheduled", false);
    return decode_body(run, err);
}

bool run_decode_profiler(const cJSON *document, Run *run, Error *err)
{
    *run = (Run){.json = document, .from_profiler = true};
    return json_need_schema(document, RUN_PROFILER_SCHEMA, err) &&
           (!json_get(document, "run_id") || decode_run_id(run, err)) && decode_body(run, err);
}

bool scan_decode(const cJSON *json, Scan *scan, Error *err)
{
    Decoder decoder = {0};

    *scan = (Scan){0};
    const bool ok = decode_scan(&decoder, json, scan, err);
    vec_free(&decoder.samples);
    return ok;
}

void scan_free(Scan *scan)
{
    for (size_t i = 0; i < scan->arm_count; i++)
        free(scan->arms[i].round_median_ns);
    free(scan->arms);
}

bool arm_decode_samples(const cJSON *json, Arm *arm, Error *err)
{
    Decoder decoder = {0};

    *arm = (Arm){.json = json, .shape.kind = KIND_UNKNOWN, .spread = NAN};
    const bool ok = decode_samples(&decoder, arm, err);
    vec_free(&decoder.samples);
    return ok;
}

void run_free(Run *run)
{
    for (size_t i = 0; i < run->scan_count; i++)
        scan_free(&run->scans[i]);
    free(run->scans);
    *run = (Run){0};
}

bool scan_is_floor(const Scan *scan)
{
    return text_equal(scan->name, "floor");
}

double run_floor_ns(const Run *run)
{
    for (size_t i = 0; i < run->scan_count; i++)
        if (scan_is_floor(&run->scans[i]) && run->scans[i].arm_count > 0)
            return run->scans[i].arms[0].median_ns;
    return NAN;
}
