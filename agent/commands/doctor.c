/* Each line of the text begins with a name that docs/first-mac.md refers to. */
#include "agent/commands/all.h"

#include <inttypes.h>

#include "agent/darwin/runtime.h"
#include "agent/measure/doctor_report.h"
#include "agent/process/interrupt.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/verdict/compiler_flag.h"

enum { OPTION_JSON };

static const CliOption options[] = {
    [OPTION_JSON] = {"json", NULL, "print the report as JSON, to attach to a bug report"},
    {0},
};

enum { NAME_WIDTH = 12, JSON_INDENTED_LEVELS = 4 };

static void begin_line(Buf *out, const char *name)
{
    buf_printf(out, "%-*s", NAME_WIDTH, name);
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
    buf_add_printable(out, encoding ? encoding : class ? "MISSING" : "MISSING CLASS");
    if (encoding && !doctor_report_types_match(encoding, method->types))
        buf_printf(out, " DIFFERS from our %s", method->types);
    buf_add_char(out, '\n');
}

/* Returns whether it went well. */
static bool add_outcome(Buf *out, const cJSON *step)
{
    const bool ok = json_get_bool(step, "ok", false);

    if (ok)
        buf_add_text(out, "ok\n");
    else
        add_fault(out, json_get_object(step, "error"));
    return ok;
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
    buf_add_text(out, "  ");
    begin_line(out, name);
    add_value(out, value);
    buf_add_char(out, '\n');
}

/* Returns whether `run` could measure this way, which it can without the attributes. */
static bool add_walk(Buf *out, const cJSON *walk)
{
    const cJSON *steps = json_get_array(walk, "steps"), *step;
    const cJSON *strides = json_get_object(walk, "strides"), *arm = json_get_object(walk, "arm");

    begin_line(out, "route");
    buf_printf(out, "%s, %s\n", json_get_text(walk, "route"), json_get_text(walk, "dialect"));
    cJSON_ArrayForEach(step, steps) {
        buf_add_text(out, "  ");
        begin_line(out, json_get_text(step, "step"));
        add_outcome(out, step);
    }
    add_detail(out, "strides in", json_get(strides, "input"));
    add_detail(out, "strides out", json_get(strides, "output"));
    add_detail(out, "rms error", json_get(arm, "rms_error"));
    add_detail(out, "retries", json_get(arm, "load_retries"));
    add_detail(out, "ns", json_get(arm, "ns"));
    return text_equal(json_get_text(arm, "check"), "passed");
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

/* Returns whether all is as well as it can be on this machine. */
static bool add_report(Buf *out, const Host *host, const cJSON *report)
{
    const cJSON *routes = json_get_array(report, "routes"), *walk;
    int working = 0;
    Error refusal;

    if (json_get_bool(report, "simulated", true))
        buf_add_text(out, "SIMULATED: these are a virtual Mac's answers, not a Mac's.\n");
    add_readings(out, host);
    add_members(out, "state", json_get(report, "state"));
    add_survey(out, report);
    cJSON_ArrayForEach(walk, routes)
        working += add_walk(out, walk);
    add_probe(out, json_get_object(report, "anec"));
    begin_line(out, "summary");
    if (!host_check(host, &refusal)) {
        buf_printf(out, "stopped before compiling: %s\n", refusal.message);
        return json_get(report, "libraries");
    }
    buf_printf(out, "%d of %d ways to the Neural Engine work\n", working,
               cJSON_GetArraySize(routes));
    return working > 0;
}

static bool examine(const Host *host, bool as_json, Error *err)
{
    Buf document = buf_new(MIB), text = buf_new(MIB);
    JsonWriter json = json_writer(&document, JSON_INDENTED_LEVELS);
    cJSON *report = NULL;

    interrupt_catch();
    doctor_report_write(host, &json);
    interrupt_release();
    if (interrupt_check(err) && buf_check(&document, err))
        report = json_parse(document.data, document.size, err);

    const bool well = report && add_report(&text, host, report);
    const bool ok = report && file_print(stdout, as_json ? &document : &text, err) &&
                    (well || error_set(err, "no_route",
                                       "this Mac cannot be measured; please attach the output of "
                                       "`doctor --json` to a bug report"));
    cJSON_Delete(report);
    buf_free(&document);
    buf_free(&text);
    return ok;
}

static CliStatus doctor(const CliArgs *args, Error *err)
{
    Host host;

    if (!host_detect(&host, err))
        return CLI_FAILED;

    const bool ok = examine(&host, args->values[OPTION_JSON], err);
    host_free(&host);
    return cli_status(ok);
}

const CliCommand command_doctor = {
    .name = "doctor",
    .summary = "try each step of the path to the Neural Engine, and say what was found",
    .description =
        "Prints the detection readings, each library and method, and a walk of both routes "
        "in both dialects. It holds no personal data, and nothing is saved or sent. In a "
        "virtual machine it stops before compiling.",
    .options = options,
    .run = doctor,
};
