#include <math.h>

#include "aggregator/site/charts/charts.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/top_n.h"
#include "aggregator/site/pages/run.h"
#include "common/base/text.h"

enum { MOST_ROWS = 64, MOST_CHARTS = 6 };

static void add_speed(Page *page, const Arm *arm)
{
    component_speed(page, shape_gbps(arm->shape, arm->median_ns), arm->median_ns);
}

static void add_objection(Page *page, Objection objection)
{
    const char *text = objection == OBJECTION_NONE ? "none" : pair_objection_text(objection);

    if (objection == OBJECTION_OFF_LATTICE) /* its usual text asks for a run that this may be */
        text = "a flat 16-core pair says nothing of a 32-core chip";
    html(page->out, "<td class='prose'>%s", text);
}

void run_pairs(Page *page, const RunView *view)
{
    static const char *const columns[] = {
        "Probe",        "Class",      ">Ratio",    ">Control, GB/s",
        ">Probe, GB/s", "Confidence", "Objection", NULL};
    const size_t shown = MIN_OF(view->pairs.count, MOST_ROWS);

    if (shown == 0)
        return;
    html(page->out, "<section><h2>Pairs</h2>\n");
    component_table_begin(page, "Pairs", columns);
    for (size_t i = 0; i < shown; i++) {
        const Pair *pair = &view->pairs.items[i];
        component_row(page);
        html(page->out, "%s <small>control: Cin %u</small>",
             component_shape(pair->probe->shape).text, pair->control->shape.cin);
        component_class(component_cell(page),
                        pair->notch_class == CLASS_HOST_DOMINATED ? NAN : pair->ratio.value);
        component_ratio(page, pair->ratio);
        add_speed(page, pair->control);
        add_speed(page, pair->probe);
        html(component_cell(page)->out, "%s", pair_confidence_name(pair->confidence));
        add_objection(page, pair->objection);
    }
    component_table_end(page, view->pairs.count - shown);
    html(page->out, "</section>\n");
}

void run_samples(Page *page, const RunView *view)
{
    TopN pairs = {.limit = MOST_CHARTS};

    for (size_t i = 0; i < view->pairs.count; i++) {
        const Pair *pair = &view->pairs.items[i];
        if (pair->control->round_count > 0 && pair->probe->round_count > 0)
            top_n_offer(&pairs, pair,
                        pair == view->deciding ? TOP_N_FAVOURED : view->pairs.count - i);
    }
    if (pairs.count == 0)
        return;
    html(page->out, "<section><h2>Samples by round</h2><p>Each mark is one timed call. A call that "
                    "is off the scale sits on the top edge.</p>\n<div class='multiples'>\n");
    for (size_t i = 0; i < pairs.count; i++) {
        const Pair *pair = pairs.items[i];
        html(page->out, "<figure><h3>%s <small>%s</small></h3>\n",
             component_shape(pair->probe->shape).text, label_ratio(pair->ratio.value).text);
        chart_samples(page, pair);
        html(page->out, "</figure>\n");
    }
    html(page->out, "</div></section>\n");
}

void run_fixes(Page *page, const RunView *view)
{
    static const char *const columns[] = {"Probe",     "Fix",       "Outcome",
                                          ">Speed-up", "Objection", NULL};
    const size_t shown = MIN_OF(view->fixes.count, MOST_ROWS);

    if (shown == 0)
        return;
    html(page->out, "<section><h2>Fixes</h2>\n");
    component_table_begin(page, "Fixes", columns);
    for (size_t i = 0; i < shown; i++) {
        const Fix *fix = &view->fixes.items[i];
        component_row(page);
        html(page->out, "%s<td>%s<td>", component_shape(fix->pair->probe->shape).text,
             component_fix(fix->arm->shape).text);
        if (fix->objection == OBJECTION_NONE)
            component_gain(page, fix->speedup.value);
        component_ratio(page, fix->speedup);
        add_objection(page, fix->objection);
    }
    component_table_end(page, view->fixes.count - shown);
    html(page->out, "</section>\n");
}

void run_energy(Page *page, const RunView *view)
{
    static const char *const columns[] = {"Arm", "Shape", ">Above idle, mJ", ">Whole Mac, mJ",
                                          NULL};

    if (view->energy.arm_count == 0)
        return;
    html(page->out, "<section><h2>Energy</h2><p>For one evaluation. The Mac idled at %s.</p>\n",
         label_figure(view->energy.idle_w, 1, " W").text);
    component_table_begin(page, "Energy", columns);
    for (size_t i = 0; i < view->energy.arm_count; i++) {
        const EnergyArm *arm = &view->energy.arms[i];
        component_row(page);
        html(page->out, "%s<td>%s", arm->role, component_shape(arm->shape).text);
        component_number(page, label_millijoules(arm->joules.value));
        component_number(page, label_millijoules(arm->system_joules.value));
    }
    component_table_end(page, 0);
    html(page->out, "</section>\n");
}

static const char *yes_or_no(const cJSON *object, const char *name)
{
    const cJSON *value = json_get(object, name);
    return !cJSON_IsBool(value) ? HTML_UNKNOWN : cJSON_IsTrue(value) ? "yes" : "no";
}

static const char *thermal_level(const cJSON *conditions)
{
    static const char *const levels[] = {"nominal", "moderate", "heavy", "trapping", "sleeping"};
    uint64_t level;

    return json_to_uint(json_get(conditions, "thermal"), 0, COUNT_OF(levels) - 1, &level)
               ? levels[level]
               : HTML_UNKNOWN;
}

/* A submitter's short text, cut to what a cell can hold. */
static Label word(const char *text)
{
    return label_format("%s", text_or(text, HTML_UNKNOWN));
}

static void add_scan(Page *page, const Run *run, const Scan *scan)
{
    const char *claim = run->from_profiler ? json_get_text(scan->json, "stored_class") : NULL;
    const cJSON *conditions = json_get_object(scan->json, "conditions");

    component_row(page);
    html(page->out, "%s<td>%s", word(scan->name).text, scan->ok ? "ok" : "failed");
    if (claim)
        html(page->out, " <small>the profiler said %s</small>", word(claim).text);
    html(page->out, "<td>%s<td>%s<td>%s<td>%s<td>%s<td>%s", word(scan->route).text,
         word(scan->dialect).text, thermal_level(conditions),
         word(json_get_text(conditions, "power")).text, yes_or_no(conditions, "low_power"),
         yes_or_no(conditions, "slept"));
    component_number(page, label_figure(json_get_number(conditions, "load"), 2, ""));
}

static void add_failure(Page *page, const char *what, const Failure *failure)
{
    if (!failure->step)
        return;
    html(page->out, "<li><b>%s</b> failed at <code>", word(what).text);
    html_without_paths(page->out, failure->step);
    html(page->out, "</code> ");
    html_without_paths(page->out, failure->domain);
    if (isfinite(failure->code))
        html(page->out, " %s", label_format("%.10g", failure->code).text);
    html(page->out, "<br>");
    html_without_paths(page->out, failure->text);
}

void run_scans(Page *page, const RunView *view)
{
    static const char *const columns[] = {"Scan",  "Status",    "Route", "Dialect", "Thermal",
                                          "Power", "Low power", "Slept", ">Load",   NULL};
    const Run *run = &view->stored.run;

    if (run->scan_count > 0) {
        component_table_begin(page, "The conditions of each scan", columns);
        for (size_t i = 0; i < run->scan_count; i++)
            add_scan(page, run, &run->scans[i]);
        component_table_end(page, 0);
    }
    html(page->out, "<ul class='reasons'>");
    add_failure(page, "The run", &run->failure);
    for (size_t i = 0; i < run->scan_count; i++)
        add_failure(page, run->scans[i].name, &run->scans[i].failure);
    html(page->out, "</ul>\n");
}
