#include "agent/report/run_json.h"

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"

enum { INDENTED_LEVELS = 2, RATIO_DECIMALS = 4, US_DECIMALS = 3, GBPS_DECIMALS = 2 };

static void put_estimate(JsonWriter *json, const char *name, Estimate estimate)
{
    json_put_fixed(json, name, estimate.value, RATIO_DECIMALS);
    json_put_fixed(json, "low", estimate.low, RATIO_DECIMALS);
    json_put_fixed(json, "high", estimate.high, RATIO_DECIMALS);
}

static void put_us(JsonWriter *json, const char *name, double ns)
{
    json_put_fixed(json, name, ns / NS_PER_US, US_DECIMALS);
}

static void put_gbps(JsonWriter *json, const char *name, const Arm *arm)
{
    json_put_fixed(json, name, shape_gbps(arm->shape, arm->median_ns), GBPS_DECIMALS);
}

static void put_shape(JsonWriter *json, Shape shape)
{
    json_put_text(json, "kind", kind_name(shape.kind));
    json_put_uint(json, "cout", shape.cout);
    json_put_uint(json, "cin", shape.cin);
}

static void put_pair(JsonWriter *json, const Pair *pair)
{
    json_open_object(json, NULL);
    json_put_text(json, "scan", pair->scan->name);
    json_put_text(json, "kind", kind_name(pair->probe->shape.kind));
    json_put_uint(json, "cout", pair->probe->shape.cout);
    json_put_uint(json, "cin_off", pair->control->shape.cin);
    json_put_uint(json, "cin_on", pair->probe->shape.cin);
    put_us(json, "off_us", pair->control->median_ns);
    put_us(json, "on_us", pair->probe->median_ns);
    put_gbps(json, "off_gbps", pair->control);
    put_gbps(json, "on_gbps", pair->probe);
    put_estimate(json, "ratio", pair->ratio);
    json_put_text(json, "class", verdict_class_name(pair->notch_class));
    json_put_text(json, "confidence", pair_confidence_name(pair->confidence));
    json_put_text(json, "set_aside", pair_objection_code(pair->objection));
    json_close(json);
}

static void put_sweep(JsonWriter *json, const Sweep *sweep)
{
    json_open_object(json, NULL);
    put_shape(json, sweep->pair->probe->shape);
    json_put_fixed(json, "depth", sweep->depth, RATIO_DECIMALS);
    json_put_fixed(json, "width_lines", sweep->width_lines, 1);
    json_put_fixed(json, "below_lines", sweep->below_lines, 1);
    json_put_fixed(json, "above_lines", sweep->above_lines, 1);
    json_open_array(json, "points");
    for (size_t i = 0; i < sweep->point_count; i++) {
        const SweepPoint *point = &sweep->points[i];
        json_open_object(json, NULL);
        json_put_uint(json, "cin", point->arm->shape.cin);
        json_put_number(json, "offset_lines", point->offset_lines);
        put_us(json, "us", point->arm->median_ns);
        put_gbps(json, "gbps", point->arm);
        json_put_fixed(json, "slowdown", point->slowdown, RATIO_DECIMALS);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void put_fix(JsonWriter *json, const Fix *fix)
{
    json_open_object(json, NULL);
    json_put_text(json, "scan", fix->pair->scan->name);
    json_put_text(json, "fix", fix_name(fix->arm->shape.kind));
    put_shape(json, fix->arm->shape);
    put_us(json, "us", fix->arm->median_ns);
    put_estimate(json, "speedup", fix->speedup);
    json_put_bool(json, "works", fix->objection == OBJECTION_NONE && fix_works(fix->speedup.value));
    json_put_text(json, "set_aside", pair_objection_code(fix->objection));
    json_close(json);
}

static void put_refusal(JsonWriter *json, const Refusal *refusal)
{
    Error why;

    findings_explain(&refusal->failure, &why);
    json_open_object(json, NULL);
    json_put_text(json, "scan", refusal->scan->name);
    put_shape(json, refusal->shape);
    json_put_text(json, "detail", why.message);
    json_close(json);
}

static void put_failed_scans(JsonWriter *json, const Run *run)
{
    Error why;

    json_open_array(json, "failed_scans");
    for (size_t i = 0; i < run->scan_count; i++) {
        if (!findings_scan_failed(&run->scans[i], &why))
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "scan", run->scans[i].name);
        json_put_text(json, "detail", why.message);
        json_close(json);
    }
    json_close(json);
}

static void put_lists(JsonWriter *json, const Findings *findings)
{
    json_open_array(json, "pairs");
    for (size_t i = 0; i < findings->pairs.count; i++)
        put_pair(json, &findings->pairs.items[i]);
    json_close(json);

    json_open_array(json, "sweeps");
    for (size_t i = 0; i < findings->sweeps.count; i++)
        put_sweep(json, &findings->sweeps.items[i]);
    json_close(json);

    json_open_array(json, "fixes");
    for (size_t i = 0; i < findings->fixes.count; i++)
        put_fix(json, &findings->fixes.items[i]);
    json_close(json);

    json_open_array(json, "refused");
    for (size_t i = 0; i < findings->refusals.count; i++)
        put_refusal(json, &findings->refusals.items[i]);
    json_close(json);

    put_failed_scans(json, findings->run);
}

static void put_answer(JsonWriter *json, const Findings *findings)
{
    static const char *const answers[] = {
        [ANSWER_UNKNOWN] = "unknown",
        [ANSWER_NOT_AFFECTED] = "not_affected",
        [ANSWER_AFFECTED] = "affected",
    };
    const Pair *pair = findings->deciding;

    json_put_text(json, "verdict", answers[findings->answer]);
    json_put_text(json, "class", pair ? verdict_class_name(pair->notch_class) : NULL);
    put_estimate(json, "ratio", pair ? pair->ratio : stats_estimate(NULL, 0));
    json_put_text(json, "confidence", pair ? pair_confidence_name(pair->confidence) : NULL);
    json_put_text(json, "reason", pair ? NULL : findings->why_unknown.code);
    json_put_text(json, "detail", pair ? NULL : findings->why_unknown.message);
}

static void put_run(JsonWriter *json, const Run *run)
{
    json_put_bool(json, "simulated", run->simulated);
    json_put_text(json, "run_id", run_id_format(&run->run_id).text);
    json_put_text(json, "started", timestamp_format(run->started_s).text);
    json_put_text(json, "chip", text_or(run->chip.name, NULL));
    json_put_text(json, "hw_model", run->hw_model);
    json_put_uint(json, "ane_cores", run->ane_cores);
    json_put_text(json, "os_version", text_or(run->os.version, NULL));
    json_put_text(json, "os_build", text_or(run->os.build, NULL));
    json_put_text(json, "preset", run->preset);
    json_put_bool(json, "scheduled", run->scheduled);
}

void run_json(const Findings *findings, const BundleLocation *bundle, Buf *out)
{
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", "anefleet.verdict/1");
    put_run(&json, findings->run);
    put_answer(&json, findings);
    put_lists(&json, findings);
    joules_write(&findings->joules, &json);
    put_us(&json, "floor_us", run_floor_ns(findings->run));
    json_put_text(&json, "anec",
                  findings->anec ? compiler_flag_name(findings->compiler_flag_outcome) : NULL);

    json_open_object(&json, "bundle");
    json_put_text(&json, "id", id_format(&bundle->id).text);
    json_put_text(&json, "state", bundle->state);
    json_put_text(&json, "path", bundle->path);
    json_put_text(&json, "url", bundle->page);
    json_close(&json);
    json_close(&json);
}
