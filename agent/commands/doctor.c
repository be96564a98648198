#include "agent/commands/all.h"

#include "agent/doctor/report.h"
#include "agent/doctor/text.h"
#include "agent/measure/attempt.h"
#include "agent/process/interrupt.h"
#include "common/base/json.h"

enum { OPTION_JSON, OPTION_ROUTE };

static const CliOption options[] = {
    [OPTION_JSON] = {"json", NULL, "print the report as JSON, to attach to a bug report"},
    [OPTION_ROUTE] = OPTION_OF_ROUTE,
    {0},
};

enum { JSON_INDENTED_LEVELS = 4 };

/* Fails unless all is as well as it can be on this machine. */
static bool judge(const cJSON *report, RouteChoice routes, Error *err)
{
    const cJSON *agreement = json_get_object(report, "agreement");

    if (agreement ? json_get_number(agreement, "working") > 0 : !!json_get(report, "libraries"))
        return true;
    if (json_get_text(report, "busy"))
        return error_set(err, ATTEMPT_BUSY, "%s", json_get_text(report, "busy"));
    if (routes != ROUTE_AUTO)
        return error_set(err, "no_route",
                         "that route does not work; without --route all are tried");
    return error_set(err, "no_route",
                     "this Mac cannot be measured; please attach the output of `doctor --json` to "
                     "a bug report");
}

static bool examine(const Host *host, RouteChoice routes, bool as_json, Error *err)
{
    Buf document = buf_new(MIB), text = buf_new(MIB);
    JsonWriter json = json_writer(&document, JSON_INDENTED_LEVELS);
    cJSON *report = NULL;

    interrupt_catch();
    doctor_report_write(host, routes, &json);
    interrupt_release();
    if (interrupt_check(err) && buf_check(&document, err))
        report = json_parse(document.data, document.size, err);

    if (report)
        doctor_text_add(host, report, &text);

    const bool ok = report && file_print(stdout, as_json ? &document : &text, err) &&
                    judge(report, routes, err);
    cJSON_Delete(report);
    buf_free(&document);
    buf_free(&text);
    return ok;
}

static CliStatus doctor(const CliArgs *args, Error *err)
{
    RouteChoice routes = ROUTE_AUTO;
    Host host;

    if (!cli_choice(args, OPTION_ROUTE, &routes, err) || !host_detect(&host, err))
        return CLI_FAILED;

    const bool ok = examine(&host, routes, args->values[OPTION_JSON], err);
    host_free(&host);
    return cli_status(ok);
}

const CliCommand command_doctor = {
    .name = "doctor",
    .summary = "try each step of the path to the Neural Engine, and say what was found",
    .description =
        "Prints the detection readings, each library and method, and a walk of every route, "
        "and says whether the routes agree. It holds no personal data, and nothing is saved or "
        "sent. In a virtual machine it only checks our packages on the CPU.",
    .options = options,
    .newer_options = OPTION_ROUTE,
    .run = doctor,
};
