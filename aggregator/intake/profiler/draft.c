#include "aggregator/intake/profiler/draft.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/json_writer.h"
#include "common/base/text.h"

static void *too_many(const char *what, int limit, Error *err)
{
    error_format(err, ERROR_BAD_PROFILER_FILE, "it holds more than %d %s", limit, what);
    return NULL;
}

Draft *drafts_add(Drafts *drafts, ProfilerForm form, Error *err)
{
    if (drafts->count == DRAFT_MAX_RUNS)
        return too_many("runs; split it into several files", DRAFT_MAX_RUNS, err);
    Draft *draft = vec_push(drafts);
    if (draft)
        draft->form = form;
    else
        error_no_memory(err);
    return draft;
}

DraftScan *draft_add_scan(Draft *draft, Error *err)
{
    if (draft->scans.count == RUN_MAX_SCANS)
        return too_many("scans in one run", RUN_MAX_SCANS, err);
    DraftScan *scan = vec_push(&draft->scans);
    if (!scan)
        error_no_memory(err);
    return scan;
}

DraftArm *draft_add_arm(DraftScan *scan, uint32_t cout, uint32_t cin, Error *err)
{
    if (scan->arm_count == RUN_MAX_ARMS)
        return too_many("shapes in one scan", RUN_MAX_ARMS, err);
    scan->arms[scan->arm_count] = (DraftArm){.cout = cout, .cin = cin, .median_ns = NAN};
    return &scan->arms[scan->arm_count++];
}

void draft_free(Draft *draft)
{
    vec_free(&draft->scans);
    vec_free(&draft->samples_ns);
}

void drafts_free(Drafts *drafts)
{
    for (size_t i = 0; i < drafts->count; i++)
        draft_free(&drafts->items[i]);
    vec_free(drafts);
}

void draft_name_chip(Draft *draft, const char *name)
{
    const Chip chip = chip_named(name);

    if (chip.name[0])
        snprintf(draft->brand, sizeof draft->brand, "Apple %s", chip.name);
}

double draft_ns(double us, double step_ns)
{
    const double ns = round(fabs(us) * NS_PER_US / step_ns) * step_ns;
    return us >= 0 && ns <= (double)RUN_MAX_SAMPLE_NS ? ns : (double)NAN;
}

static bool has_arm(const DraftScan *scan, uint32_t cout, uint32_t cin)
{
    for (size_t i = 0; i < scan->arm_count; i++)
        if (scan->arms[i].cout == cout && scan->arms[i].cin == cin)
            return true;
    return false;
}

int draft_lattice_index(const DraftScan *scan)
{
    const bool stopped_early = scan->failed && scan->arm_count == 1;

    for (uint32_t i = 0; i < LATTICE_PAIR_COUNT; i++) {
        const LatticePair *pair = lattice_pair(i);
        if (has_arm(scan, pair->cout, pair->cin_off) &&
            (stopped_early || (scan->arm_count == 2 && has_arm(scan, pair->cout, pair->cin_on))))
            return (int)i;
    }
    return -1;
}

/* Writing */

static void fill_os(MacOS *os, const MacOS *hint)
{
    const MacOS declared = macos_identify(hint->version, hint->build);

    if (!os->build[0] && (!os->version[0] || strcmp(os->version, declared.version) == 0))
        *os = declared;
}

static void put_host(JsonWriter *json, Draft *draft, const ProfilerHints *hints)
{
    const ChipFamily family = chip_identify(draft->brand, draft->hw_model).family;
    const bool declared = family == CHIP_UNNAMED && chip_named(hints->chip).name[0];

    if (declared)
        draft_name_chip(draft, hints->chip);
    const MacOS own = draft->os;
    fill_os(&draft->os, &hints->os);
    if (hints->used && declared)
        hints->used->chip = true;
    if (hints->used && macos_compare(&own, &draft->os) != 0)
        hints->used->os = true;

    json_open_object(json, "host");
    json_put_text(json, "brand", text_or(draft->brand, NULL));
    json_put_text(json, "hw_model", text_or(draft->hw_model, NULL));
    json_put_text(json, "os_version", text_or(draft->os.version, NULL));
    json_put_text(json, "os_build", text_or(draft->os.build, NULL));
    if (draft->x86 && family != CHIP_INTEL)
        json_put_bool(json, "translated", true);
    if (declared)
        json_put_bool(json, "declared", true);
    json_close(json);
}

static const char *failed_step(const char *error)
{
    static const struct {
        const char *sign, *step;
    } steps[] = {
        {"compile failed", "compile"},
        {"load failed", "load"},
        {"evaluate failed", "evaluate"},
        {"TimeoutExpired", "timeout"},
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (strstr(error, steps[i].sign))
            return steps[i].step;
    return *error ? "profiler" : "unfinished";
}

/* An NSError describes itself as "Error Domain=NAME Code=NUMBER ...". */
static void put_error(JsonWriter *json, const char *error)
{
    const char *described = strstr(error, "Error Domain=");
    char domain[64], code[16];
    uint64_t number;

    json_open_object(json, "error");
    json_put_text(json, "step", failed_step(error));
    if (described && sscanf(described, "Error Domain=%63s Code=%15[-0-9]", domain, code) == 2 &&
        text_to_uint(code + (code[0] == '-'), UINT32_MAX, &number)) {
        json_put_text(json, "domain", domain);
        json_put_int(json, "code", code[0] == '-' ? -(int64_t)number : (int64_t)number);
    }
    json_put_text(json, "text", text_or(error, "the scan stopped before it had finished"));
    json_close(json);
}

static int compare_arms(const void *a, const void *b)
{
    const DraftArm *left = a, *right = b;
    int order = ORDER_OF(left->cin, right->cin);

    THEN_BY(order, ORDER_OF(left->cout, right->cout));
    THEN_BY(order, ORDER_OF(left->median_ns, right->median_ns));
    THEN_BY(order, ORDER_OF(left->first_sample, right->first_sample));
    return order;
}

static void put_arm(JsonWriter *json, const Draft *draft, const DraftArm *arm)
{
    json_open_object(json, NULL);
    json_put_uint(json, "cout", arm->cout);
    json_put_uint(json, "cin", arm->cin);
    if (arm->sample_count > 0) {
        json_open_array(json, "ns");
        json_open_array(json, NULL);
        for (size_t i = 0; i < arm->sample_count; i++)
            json_put_uint(json, NULL, draft->samples_ns.items[arm->first_sample + i]);
        json_close(json);
        json_close(json);
    } else {
        json_put_fixed(json, "median_ns", arm->median_ns, 1);
    }
    json_close(json);
}

static void put_scan(JsonWriter *json, const Draft *draft, DraftScan *scan)
{
    const int index = draft_lattice_index(scan);

    json_open_object(json, NULL);
    json_put_text(json, "name", index < 0 ? "custom" : lattice_pair((uint32_t)index)->name);
    json_put_text(json, "status", scan->failed ? "failed" : "ok");
    if (scan->failed) {
        if (scan->arm_count > 0)
            json_put_uint(json, "cout", scan->arms[0].cout);
        put_error(json, scan->error);
    } else {
        qsort(scan->arms, scan->arm_count, sizeof *scan->arms, compare_arms);
        json_open_array(json, "arms");
        for (size_t i = 0; i < scan->arm_count; i++)
            put_arm(json, draft, &scan->arms[i]);
        json_close(json);
        if (scan->stored_class != CLASS_UNKNOWN)
            json_put_text(json, "stored_class", verdict_class_name(scan->stored_class));
    }
    json_close(json);
}

void draft_write(Draft *draft, const ProfilerHints *hints, Buf *record)
{
    static const char *const forms[] = {
        [FORM_LOG] = "log", [FORM_SUMMARY] = "summary", [FORM_REPORT] = "report"};
    JsonWriter json = json_writer(record, 0);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", RUN_PROFILER_SCHEMA);
    json_put_text(&json, "form", forms[draft->form]);
    json_put_bool(&json, "simulated", draft->simulated);
    if (draft->has_run_id)
        json_put_text(&json, "run_id", run_id_format(&draft->run_id).text);
    put_host(&json, draft, hints);
    json_open_array(&json, "scans");
    for (size_t i = 0; i < draft->scans.count; i++)
        put_scan(&json, draft, &draft->scans.items[i]);
    json_close(&json);
    if (draft->probed) {
        json_open_object(&json, "anec");
        json_put_text(&json, "serialized", text_or(draft->anec, NULL));
        json_close(&json);
    }
    json_close(&json);
}
