#include "agent/measure/doctor_report.h"

#include <sodium.h>
#include <string.h>

#include "agent/darwin/compiler.h"
#include "agent/host/compiler_probe.h"
#include "agent/host/conditions.h"
#include "agent/measure/attempt.h"
#include "agent/process/interrupt.h"
#include "agent/process/progress.h"
#include "agent/process/supervisor.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/base/version.h"

#define DOCTOR_SCHEMA "anefleet.doctor/1"
#define USUAL_WALK_S 0.5

static const Library *const libraries[] = {
    &system_library, &runtime_library, &cf_library,  &runtime_foundation_library,
    &iokit_library,  &surface_library, &ane_library, &compiler_library,
};

/* In the order in which an attempt takes them. */
static const char *const steps[] = {
    "libraries",  "classes", "files",   "model",    "compile", "load",
    "attributes", "surface", "request", "evaluate", "output",  "unload",
};

/* The next type in an encoding, past offsets and qualifiers, as one letter of those that arm64
 * passes alike. Of a struct there is just the '{'. */
static char next_type(const char **encoding)
{
    *encoding += strspn(*encoding, "0123456789rnNoORV");

    const char type = **encoding;
    *encoding += type == '{' ? strcspn(*encoding, "}") : 0;
    *encoding += **encoding != '\0';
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

static const char *manner_of(const Fault *fault)
{
    if (text_equal(fault->domain, FAULT_CRASH))
        return "exception";
    return text_equal(fault->domain, FAULT_HANG) ? "hang" : "error";
}

/* `fault` is NULL if the step went well. */
static void write_step(JsonWriter *json, const char *name, const char *step, const Fault *fault,
                       const char *manner)
{
    json_open_object(json, name);
    json_put_text(json, "step", step);
    json_put_bool(json, "ok", !fault);
    if (fault) {
        json_put_text(json, "how", manner ? manner : manner_of(fault));
        fault_write(fault, json, "error");
    }
    json_close(json);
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
    write_step(json, "surface", "surface", try_surface(fault) ? NULL : fault, NULL);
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

/* The attributes and the output can be wrong without ending the walk. */
static void write_passed_step(const AttemptOutcome *outcome, const char *step, JsonWriter *json)
{
    const cJSON *arm = cJSON_GetArrayItem(json_get_array(outcome->result, "arms"), 0);
    const char *manner = NULL;
    Fault fault = {0};

    if (text_equal(step, "attributes"))
        fault_read(&fault, json_get_object(outcome->strides, "error"));
    if (text_equal(step, "output") && arm && !attempt_arm_passed(arm, &fault))
        manner = json_get_number(arm, "poisoned_channels") > 0 ? "untouched" : "wrong";
    write_step(json, NULL, step, fault_is_set(&fault) ? &fault : NULL, manner);
}

static void write_walk(RouteAndDialect way, const AttemptOutcome *outcome, JsonWriter *json)
{
    const cJSON *arm = cJSON_GetArrayItem(json_get_array(outcome->result, "arms"), 0);
    const int passed = outcome->result ? (int)COUNT_OF(steps)
                                       : text_index(outcome->fault.step, steps, COUNT_OF(steps));

    json_open_object(json, NULL);
    attempt_write_way(way, json);
    json_open_array(json, "steps");
    for (int i = 0; i < passed; i++)
        write_passed_step(outcome, steps[i], json);
    if (!outcome->result)
        write_step(json, NULL, outcome->fault.step, &outcome->fault, NULL);
    json_close(json);
    json_put_value(json, "strides", outcome->strides);
    if (arm)
        json_put_value(json, "arm", arm);
    json_close(json);
}

/* Each walk is a short scan of the stock control, so it takes the very steps that `run` does. */
static void write_routes(const System *system, JsonWriter *json)
{
    const Shape shape = shape_of(lattice_pair(0)->cout, lattice_pair(0)->cin_off, KIND_FP16);
    const PresetScan scan = {.arms = {{ROLE_CONTROL, conv_whole(shape)}}, .arm_count = 1};
    Attempt attempt = {.scan = &scan,
                       .protocol = {.rounds = 2, .warm = 3, .timed = 4},
                       .seed = randombytes_random()};
    Progress progress = progress_new(system, USUAL_WALK_S * (double)WAY_COUNT);

    json_open_array(json, "routes");
    for (size_t i = 0; i < WAY_COUNT && !interrupt_requested(); i++) {
        attempt.way = attempt_ways[i];
        progress_stage(&progress, USUAL_WALK_S, "Trying the %s route in %s%s",
                       ane_route_names[attempt.way.route], model_dialect_names[attempt.way.dialect],
                       attempt.rest_owed ? label_format(" after %d s of rest", PROGRAM_REST_S).text
                                         : "");

        AttemptOutcome outcome = attempt_run(&attempt);
        write_walk(attempt.way, &outcome, json);
        attempt_free_outcome(&outcome);
    }
    json_close(json);
    progress_clear(&progress);
}

void doctor_report_write(const Host *host, JsonWriter *json)
{
    const System *system = &host->system;
    const Conditions before = conditions_read(system);
    Error refusal;

    json_open_object(json, NULL);
    json_put_text(json, "schema", DOCTOR_SCHEMA);
    json_put_bool(json, "simulated", system->simulated);
    json_open_object(json, "agent");
    json_put_text(json, "version", ANEFLEET_VERSION);
    json_close(json);
    write_members(host->readings, json);
    write_survey(json);
    if (host_check(host, &refusal))
        write_routes(system, json);
    compiler_probe_write(json);

    const Conditions span = conditions_since(system, &before);
    conditions_write(&span, json, "state");
    json_close(json);
}
