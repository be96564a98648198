#include "agent/doctor/report.h"

#include <string.h>

#include "agent/ane/compiler.h"
#include "agent/core_ml/video.h"
#include "agent/darwin/iokit.h"
#include "agent/doctor/walks.h"
#include "agent/host/compiler_probe.h"
#include "agent/host/conditions.h"
#include "agent/process/supervisor.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/base/version.h"

#define DOCTOR_SCHEMA "anefleet.doctor/1"

static const Library *const libraries[] = {
    &system_library,  &runtime_library, &cf_library,  &runtime_foundation_library,
    &iokit_library,   &surface_library, &ane_library, &compiler_library,
    &core_ml_library, &video_library,
};

/* The next type in an encoding, past offsets and qualifiers, as one letter of those that arm64
 * passes alike. Every pointer is '^', and a block is an object. */
static char next_type(const char **encoding)
{
    *encoding += strspn(*encoding, "0123456789rnNoORV");

    const char type = **encoding;
    *encoding += type == '^' ? strspn(*encoding, "^r") : 0;
    *encoding += **encoding == '{' ? strcspn(*encoding, "}") : 0;
    *encoding += text_starts_with(*encoding, "@?") ? 2 : **encoding != '\0';
    if (type == 'c' || type == 'C')
        return 'B';
    if (type == 'l' || type == 'L' || type == 'Q')
        return 'q';
    return (char)(type == 'i' ? 'I' : type);
}

bool doctor_report_types_match(const char *encoding, const char *types)
{
    char wanted;

    if (next_type(&encoding) != next_type(&types) || next_type(&encoding) != '@' ||
        next_type(&encoding) != ':')
        return false;
    do {
        wanted = next_type(&types);
        if (next_type(&encoding) != wanted)
            return false;
    } while (wanted);
    return true;
}

static bool try_surface(Fault *fault)
{
    SurfaceKit kit;
    Surface surface;
    Error err;

    if (!surface_open_kit(&kit, &err))
        return fault_from_error(fault, "surface", &err);
    const bool ok = surface_new(&surface, &kit, MIB, fault);
    surface_free(&surface);
    return ok;
}

static bool survey(Job *job, const cJSON *input, Fault *fault)
{
    Runtime runtime;
    Error ignored;

    (void)input;
    job_step(job, "survey", JOB_NO_ARM);

    JsonWriter *json = job_report(job);
    json_open_object(json, "result");
    json_open_object(json, "libraries");
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        library_describe(libraries[i], json);
    json_close(json);
    if (runtime_open(&runtime, &ignored)) {
        json_open_object(json, "classes");
        runtime_describe(&runtime, json);
        json_close(json);
    }
    walks_write_step(json, "surface", "surface", try_surface(fault) ? NULL : fault, NULL);
    json_close(json);
    job_send(job);
    return true;
}

const JobKind doctor_report_survey_job = {"survey", survey};

static void write_members(const cJSON *object, JsonWriter *json)
{
    const cJSON *member;

    cJSON_ArrayForEach(member, object)
        json_put_value(json, member->string, member);
}

static void write_survey(JsonWriter *json)
{
    const WorkerCall call = {.job = doctor_report_survey_job.name,
                             .patience_ms = WORKER_PATIENCE_MS};
    Fault fault;
    cJSON *result = supervisor_run(&call, &fault);

    write_members(result, json);
    if (!result)
        fault_write(&fault, json, "error");
    cJSON_Delete(result);
}

void doctor_report_write(const Host *host, RouteChoice routes, JsonWriter *json)
{
    const System *system = &host->system;
    const Conditions before = conditions_read(system);

    json_open_object(json, NULL);
    json_put_text(json, "schema", DOCTOR_SCHEMA);
    json_put_bool(json, "simulated", system->simulated);
    json_open_object(json, "agent");
    json_put_text(json, "version", ANEFLEET_VERSION);
    json_close(json);
    write_members(host->readings, json);
    write_survey(json);
    walks_write(host, routes, json);
    compiler_probe_write(json);

    const Conditions span = conditions_since(system, &before);
    conditions_write(&span, json, "state");
    json_close(json);
}
