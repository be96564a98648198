#include "agent/report/run_json.h"

#include "agent/report/energy.h"
#include "agent/report/json_fields.h"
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

static void put_pair(JsonWriter *json, const Pair *pair)
{
    json_open_object(json, NULL);
    json_put_text(json, "scan", pair->scan->name);
    json_put_text(json, "kind", kind_name(pair->probe->shape.kind));
    json_put_uint(json, "cout", pair->probe->shape.cout);
    json_put_uint(json, "cin_off", pair->control->shape.cin);
    json_put_uint(json, "cin_on", pair->probe->shape.cin);
    json_put_uint(json, "cout_off", pair->control->shape.cout);
    json_put_uint(json, "parts", pair->probe->shape.parts);
    json_put_uint(json, "width", pair->probe->shape.width);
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
    json_fields_shape(json, sweep->pair->probe->shape);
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
    json_put_text(json, "fix", kind_info(fix->arm->shape.kind)->fix_name);
    json_fields_shape(json, fix->arm->shape);
    put_us(json, "us", fix->arm->median_ns);
    put_estimate(json, "speedup", fix->speedup);
    json_put_bool(json, "works", fix->objection == OBJECTION_NONE && fix_works(fix->speedup.value));
    json_put_text(json, "set_aside", pair_objection_code(fix->objection));
    json_close(json);
}

static void put_refusal(JsonWriter *json, const Scan *scan, const Refusal *refusal)
{
    Error why;

    assessment_explain(&refusal->failure, &why);
    json_open_object(json, NULL);
    json_put_text(json, "scan", scan->name);
    json_fields_shape(json, refusal->shape);
    json_put_text(json, "detail", why.message);
    json_close(json);
}

static void put_failed_scans(JsonWriter *json, const Run *run)
{
    Error why;

    json_open_array(json, "failed_scans");
    for (size_t i = 0; i < run->scan_count; i++) {
        if (!assessment_scan_failed(&run->scans[i], &why))
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "scan", run->scans[i].name);
        json_put_text(json, "detail", why.message);
        json_close(json);
    }
    json_close(json);
}

static void put_lists(JsonWriter *json, const Assessment *assessment)
{
    const Run *run = assessment->run;

    json_open_array(json, "pairs");
    for (size_t i = 0; i < assessment->pairs.count; i++)
        put_pair(json, &assessment->pairs.items[i]);
    json_close(json);

    json_open_array(json, "sweeps");
    for (size_t i = 0; i < assessment->sweeps.count; i++)
        put_sweep(json, &assessment->sweeps.items[i]);
    json_close(json);

    json_open_array(json, "fixes");
    for (size_t i = 0; i < assessment->fixes.count; i++)
        put_fix(json, &assessment->fixes.items[i]);
    json_close(json);

    json_open_array(json, "refused");
    for (const Scan *scan = run->scans; scan < run->scans + run->scan_count; scan++)
        for (size_t i = 0; i < scan->refusals.count; i++)
            put_refusal(json, scan, &scan->refusals.items[i]);
    json_close(json);

    put_failed_scans(json, run);
}

static void put_answer(JsonWriter *json, const Assessment *assessment)
{
    const Pair *pair = assessment->deciding;

    json_put_text(json, "verdict",
                  !pair                                 ? "unknown"
                  : pair->notch_class == CLASS_NO_NOTCH ? "not_affected"
                                                        : "affected");
    json_put_text(json, "class", pair ? verdict_class_name(pair->notch_class) : NULL);
    put_estimate(json, "ratio", pair ? pair->ratio : stats_estimate(NULL, 0));
    json_put_text(json, "confidence", pair ? pair_confidence_name(pair->confidence) : NULL);
    json_put_text(json, "reason", pair ? NULL : assessment->why_unknown.code);
    json_put_text(json, "detail", pair ? NULL : assessment->why_unknown.message);
    json_put_text(json, "set_aside", assessment->set_aside ? assessment->why_unknown.code : NULL);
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

void run_json(const Assessment *assessment, const BundleLocation *bundle, const char *page,
              Buf *out)
{
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", "anefleet.verdict/1");
    put_run(&json, assessment->run);
    put_answer(&json, assessment);
    put_lists(&json, assessment);
    if (assessment->run->energy)
        energy_write(&assessment->energy, &assessment->energy_rejection, NULL, &json);
    put_us(&json, "floor_us", run_floor_ns(assessment->run));
    json_put_text(&json, "anec",
                  assessment->run->probed ? compiler_flag_name(assessment->compiler_flag) : NULL);

    json_open_object(&json, "bundle");
    json_put_text(&json, "id", id_format(&bundle->id).text);
    json_put_text(&json, "state", bundle->saved ? saved_state_name(bundle->state) : NULL);
    json_put_text(&json, "path", bundle->saved ? bundle->path.text : NULL);
    json_put_text(&json, "url", page);
    json_close(&json);
    json_close(&json);
}
