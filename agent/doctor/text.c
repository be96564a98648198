#include "agent/doctor/text.h"

#include <inttypes.h>

#include "agent/darwin/runtime.h"
#include "agent/doctor/report.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/hardware/lattice.h"
#include "common/verdict/compiler_flag.h"

enum { NAME_WIDTH = 12 };

static void begin_line(Buf *out, const char *name)
{
    buf_printf(out, "%-*s", NAME_WIDTH, name);
}

static void begin_detail(Buf *out, const char *name)
{
    buf_add_text(out, "  ");
    begin_line(out, name);
}

/* JSON's escapes make any reading safe to print. */
static void add_value(Buf *out, const cJSON *value)
{
    JsonWriter json = json_writer(out, 0);

    json_put_value(&json, NULL, value);
}

static void add_members(Buf *out, const char *name, const cJSON *object)
{
    const cJSON *member;

    if (!cJSON_IsObject(object)) {
        begin_line(out, name);
        buf_add_text(out, "not available\n");
        return;
    }
    cJSON_ArrayForEach(member, object) {
        begin_line(out, name);
        buf_printf(out, "%s = ", member->string);
        add_value(out, member);
        buf_add_char(out, '\n');
    }
}

static void add_readings(Buf *out, const Host *host)
{
    const cJSON *registry = json_get_array(host->readings, "registry"), *service;

    begin_line(out, "mac");
    buf_printf(out, "%s\n", host->description);
    begin_line(out, "cores");
    buf_printf(out,
               "registry %" PRIu32 ", framework %" PRIu32 ", table %" PRIu32 " (0: no answer)\n",
               host->registry_cores, host->framework_cores, host->chip.ane_cores);
    add_members(out, "sysctl", json_get(host->readings, "sysctl"));
    add_members(out, "platform", json_get(host->readings, "platform"));
    if (cJSON_GetArraySize(registry) == 0)
        add_members(out, "registry", NULL);
    cJSON_ArrayForEach(service, registry)
        add_members(out, "registry", service);
    add_members(out, "device", json_get(host->readings, "device_info"));
}

static void add_fault(Buf *out, const cJSON *error)
{
    Fault fault;

    fault_read(&fault, error);
    buf_printf(out, "FAILED: %s (%s, code %" PRId64 ")\n", fault.text, fault.domain, fault.code);
}

static void add_library(Buf *out, const cJSON *library)
{
    const cJSON *symbols = json_get_object(library, "symbols"), *symbol;

    begin_line(out, "library");
    buf_printf(out, "%s: %s", library->string, symbols ? "loaded" : "FAILED: ");
    buf_add_printable(out, text_or(json_get_text(library, "error"), ""));
    cJSON_ArrayForEach(symbol, symbols) {
        if (!cJSON_IsTrue(symbol))
            buf_printf(out, ", MISSING %s", symbol->string);
    }
    buf_add_char(out, '\n');
}

static void add_method(Buf *out, const cJSON *classes, const MethodInfo *method)
{
    const cJSON *class = json_get_object(classes, method->class_name);
    const char *encoding = json_get_text(class, method->selector);

    begin_line(out, "method");
    buf_printf(out, "%c[%s %s] ", method->selector[0], method->class_name, method->selector + 1);
    buf_add_printable(out, encoding           ? encoding
                           : method->optional ? "absent, which is allowed"
                           : class            ? "MISSING"
                                              : "MISSING CLASS");
    if (encoding && !doctor_report_types_match(encoding, method->types))
        buf_printf(out, " DIFFERS from our %s", method->types);
    buf_add_char(out, '\n');
}

static void add_outcome(Buf *out, const cJSON *step)
{
    if (json_get_bool(step, "ok", false))
        buf_add_text(out, "ok\n");
    else
        add_fault(out, json_get_object(step, "error"));
}

static void add_survey(Buf *out, const cJSON *report)
{
    const cJSON *libraries = json_get_object(report, "libraries"), *library;

    if (!libraries) {
        begin_line(out, "library");
        add_fault(out, json_get_object(report, "error"));
        return;
    }
    cJSON_ArrayForEach(library, libraries)
        add_library(out, library);
    for (size_t i = 0; i < METHOD_COUNT; i++)
        add_method(out, json_get_object(report, "classes"), &runtime_methods[i]);
    begin_line(out, "surface");
    add_outcome(out, json_get_object(report, "surface"));
}

static void add_detail(Buf *out, const char *name, const cJSON *value)
{
    if (!value)
        return;
    begin_detail(out, name);
    add_value(out, value);
    buf_add_char(out, '\n');
}

static void add_way(Buf *out, const char *name, const cJSON *walk)
{
    begin_line(out, name);
    buf_printf(out, "%s, %s\n", json_get_text(walk, "route"), json_get_text(walk, "dialect"));
}

static void add_pair(Buf *out, const char *name, const cJSON *pair)
{
    const char *objection = json_get_text(pair, "objection");

    if (!pair)
        return;
    begin_detail(out, name);
    buf_printf(out, "%.1f and %.1f µs, ratio %.2f%s%s\n", json_get_number(pair, "control_us"),
               json_get_number(pair, "probe_us"), json_get_number(pair, "ratio"),
               objection ? ", SET ASIDE: " : "", text_or(objection, ""));
}

static void add_walk(Buf *out, const cJSON *walk)
{
    const cJSON *steps = json_get_array(walk, "steps"), *step;
    const cJSON *strides = json_get_object(walk, "strides"), *arm = json_get_object(walk, "arm");

    add_way(out, "route", walk);
    cJSON_ArrayForEach(step, steps) {
        begin_detail(out, json_get_text(step, "step"));
        add_outcome(out, step);
    }
    add_detail(out, "strides in", json_get(strides, "input"));
    add_detail(out, "strides out", json_get(strides, "output"));
    add_detail(out, "rms error", json_get(arm, "rms_error"));
    add_detail(out, "retries", json_get(arm, "load_retries"));
    add_detail(out, "ns", json_get(arm, "ns"));
    add_detail(out, "placement", json_get(json_get_object(walk, "plan"), "convolutions"));
    add_pair(out, "pair", json_get_object(walk, "pair"));
}

/* Returns whether there is such a walk, and it has a result. */
static bool add_side_walk(Buf *out, const char *name, const cJSON *walk)
{
    const cJSON *error = json_get_object(walk, "error");

    if (walk)
        add_way(out, name, walk);
    if (error) {
        begin_detail(out, json_get_text(error, "step"));
        add_fault(out, error);
    }
    return walk && !error;
}

static void add_side_walks(Buf *out, const cJSON *report)
{
    const cJSON *cold = json_get_object(report, "cold_start"), *package, *kind;
    const cJSON *identity = json_get_object(report, "identity");

    if (add_side_walk(out, "cold start", cold)) {
        add_pair(out, "profiler", json_get_object(cold, "profiler"));
        add_pair(out, "last calls", json_get_object(cold, "last_quarter"));
    }
    if (add_side_walk(out, "identity", identity)) {
        add_pair(out, "without", json_get_object(identity, "without"));
        add_pair(out, "with", json_get_object(identity, "with"));
    }
    cJSON_ArrayForEach(package, json_get_array(report, "packages")) {
        add_side_walk(out, "on the CPU", package);
        cJSON_ArrayForEach(kind, json_get_array(package, "kinds")) {
            begin_detail(out, "kind");
            buf_printf(out, "%s: ", json_get_text(kind, "kind"));
            add_outcome(out, kind);
        }
    }
}

static void add_probe(Buf *out, const cJSON *anec)
{
    const char *serialized = json_get_text(anec, "serialized");

    begin_line(out, "anec");
    buf_printf(out, "%s: ", compiler_flag_name(compiler_flag_outcome(serialized)));
    if (serialized)
        buf_printf(out, "%s\n", serialized);
    else
        add_fault(out, json_get_object(anec, "error"));
}

static void add_package_summary(Buf *out, const cJSON *report)
{
    const cJSON *package, *kind;
    bool failed = false;

    cJSON_ArrayForEach(package, json_get_array(report, "packages")) {
        failed = failed || json_get(package, "error");
        cJSON_ArrayForEach(kind, json_get_array(package, "kinds"))
            failed = failed || !json_get_bool(kind, "ok", false);
    }
    if (failed) {
        begin_line(out, "summary");
        buf_add_text(out, "some of our packages FAILED on the CPU\n");
    }
}

static void add_summary(Buf *out, const Host *host, const cJSON *report)
{
    const cJSON *agreement = json_get_object(report, "agreement");
    const double lowest = json_get_number(agreement, "lowest");
    const double highest = json_get_number(agreement, "highest");
    Error refusal;

    begin_line(out, "summary");
    if (!host_check(host, &refusal)) {
        buf_printf(out, "stopped before compiling for the Neural Engine: %s\n", refusal.message);
        return;
    }
    buf_printf(out, "%.0f of %d ways to the Neural Engine work%s\n",
               json_get_number(agreement, "working"),
               cJSON_GetArraySize(json_get_array(report, "routes")),
               json_get_text(report, "busy") ? ", and then the compiler was busy" : "");
    if (host_lattice_cores(host) >= LATTICE_DUAL_CORES) {
        begin_line(out, "summary");
        buf_add_text(out, "with 32 cores a flat stock pair is no verdict; `run` gives one\n");
    }
    begin_line(out, "agreement");
    if (!json_get(agreement, "agree"))
        buf_add_text(out, "it takes two ways that work to compare them\n");
    else if (json_get_bool(agreement, "agree", false))
        buf_printf(out, "the routes agree: the stock pair is %s on all, at %.2f to %.2f\n",
                   json_get_bool(agreement, "affected", false) ? "slow" : "flat", lowest, highest);
    else
        buf_printf(out, "the routes DISAGREE: the stock pair gives %.2f to %.2f\n", lowest,
                   highest);
}

void doctor_text_add(const Host *host, const cJSON *report, Buf *out)
{
    const cJSON *walk;

    if (json_get_bool(report, "simulated", true))
        buf_add_text(out, "SIMULATED: these are a virtual Mac's answers, not a Mac's.\n");
    add_readings(out, host);
    add_members(out, "state", json_get(report, "state"));
    add_survey(out, report);
    cJSON_ArrayForEach(walk, json_get_array(report, "routes"))
        add_walk(out, walk);
    add_side_walks(out, report);
    add_probe(out, json_get_object(report, "anec"));
    add_package_summary(out, report);
    add_summary(out, host, report);
}
