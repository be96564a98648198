#include "agent/measure/attempt.h"

#include <math.h>

#include "agent/process/supervisor.h"
#include "common/base/json.h"
#include "common/base/text.h"

typedef struct {
    Attempt *attempt;
    AttemptOutcome outcome;
} AttemptListener;

size_t attempt_arm_count(const Attempt *attempt)
{
    return attempt->scan ? attempt->scan->arm_count
                         : attempt->models.count * scan_job_copies(&attempt->units);
}

static void write_models(const UserModels *models, JsonWriter *json)
{
    json_put_text(json, "function", models->function);
    json_open_array(json, "models");
    for (size_t i = 0; i < models->count; i++)
        json_put_text(json, NULL, models->paths[i]);
    json_close(json);
}

static void write_schedule(EnergyPlan schedule, JsonWriter *json)
{
    json_put_uint(json, "cycles", schedule.cycles);
    json_put_uint(json, "block_s", schedule.block_s);
    json_put_uint(json, "idle_s", schedule.idle_s);
}

static void write_input(const Attempt *attempt, Buf *out)
{
    JsonWriter json = json_writer(out, 0);

    json_open_object(&json, NULL);
    ways_write(attempt->way, &json);
    json_put_uint(&json, "rounds", attempt->protocol.rounds);
    json_put_uint(&json, "warm", attempt->protocol.warm);
    json_put_uint(&json, "timed", attempt->protocol.timed);
    json_put_uint(&json, "seed", attempt->seed);
    json_put_uint(&json, "cold_calls", attempt->cold_calls);
    json_put_bool(&json, "rest_owed", attempt->rest_owed);
    write_schedule(attempt->schedule, &json);
    write_models(&attempt->models, &json);
    json_open_array(&json, "units");
    for (size_t i = 0; i < attempt->units.count; i++)
        json_put_text(&json, NULL, core_ml_device_names[attempt->units.items[i]]);
    json_close(&json);
    json_open_array(&json, "arms");
    for (size_t i = 0; attempt->scan && i < attempt->scan->arm_count; i++) {
        json_open_object(&json, NULL);
        preset_write_arm(&attempt->scan->arms[i], &json);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

static void show_progress(const Attempt *attempt, const cJSON *report)
{
    Progress *progress = attempt->progress;
    const double share = json_get_number(report, "progress");
    const cJSON *rest = attempt->notes_rests ? json_get(report, "rest") : NULL;

    if (share >= 0)
        progress_advance(progress, share);
    else if (cJSON_IsFalse(rest))
        progress_advance(progress, progress->stage_share);
    else if (cJSON_IsTrue(rest))
        progress_note(progress, "The compiler refused a model, so it gets %d s of rest.",
                      PROGRAM_REST_S);
}

static void hear(const cJSON *report, void *context)
{
    AttemptListener *listener = context;
    Attempt *attempt = listener->attempt;
    const cJSON *step = json_get_object(report, "step");
    uint64_t arm;

    if (step)
        listener->outcome.last_arm =
            json_to_uint(json_get(step, "arm"), 0, PROTOCOL_MAX_ARMS - 1, &arm) ? (int)arm
                                                                                : JOB_NO_ARM;
    if (json_get_object(report, "strides") && !listener->outcome.strides)
        listener->outcome.strides = cJSON_Duplicate(report->child, true);
    attempt->rest_owed = json_get_bool(report, "rest", attempt->rest_owed);
    if (attempt->progress)
        show_progress(attempt, report);
}

AttemptOutcome attempt_run(Attempt *attempt)
{
    Buf input = buf_new(64 * KIB);
    AttemptListener listener = {attempt, {.last_arm = JOB_NO_ARM}};
    const uint32_t patience_ms = attempt->scan ? WORKER_PATIENCE_MS : USER_MODEL_PATIENCE_MS;
    const WorkerCall call = {scan_job.name, &input, patience_ms, hear, &listener};
    AttemptOutcome *outcome = &listener.outcome;

    write_input(attempt, &input);
    outcome->result = supervisor_run(&call, &outcome->fault);
    if (!outcome->result && text_equal(outcome->fault.step, "compile"))
        attempt->rest_owed = true;
    buf_free(&input);
    return *outcome;
}

bool attempt_met_busy_compiler(const AttemptOutcome *outcome, Error *why)
{
    const Fault *fault = &outcome->fault;

    if (outcome->result || !text_equal(fault->domain, FAULT_HANG) ||
        !(text_equal(fault->step, "compile") || text_equal(fault->step, "load")))
        return false;
    error_format(why, ATTEMPT_BUSY,
                 "the Neural Engine's compiler is busy (at the step \"%s\", %s). It serves one "
                 "program at a time, so try again later. If it stays busy, restart the Mac, or "
                 "give `run` a --route",
                 fault->step, fault->text);
    return true;
}

bool attempt_lacked_route(const AttemptOutcome *outcome)
{
    return !outcome->result && (text_equal(outcome->fault.step, "libraries") ||
                                text_equal(outcome->fault.step, "classes"));
}

static bool suits_models(const Attempt *attempt, Route route)
{
    bool packages = false;

    for (size_t i = 0; i < attempt->models.count; i++)
        packages |= model_folder_is_package(attempt->models.paths[i]);
    if (attempt->routes != ROUTE_AUTO)
        return attempt->routes == route_choose(route);
    return route == ROUTE_CORE_ML || packages == (route == ROUTE_PACKAGE);
}

/* A model that failed on its own account is not tried again: its compile may have been costly. */
static AttemptOutcome run_models(Attempt *attempt)
{
    AttemptOutcome outcome = {0};

    for (Route route = 0; route < ROUTE_COUNT; route++) {
        if (!suits_models(attempt, route))
            continue;
        attempt_free_outcome(&outcome);
        attempt->way.route = route;
        outcome = attempt_run(attempt);
        if (!attempt_lacked_route(&outcome))
            break;
    }
    return outcome;
}

AttemptOutcome attempt_run_shown(Attempt *attempt, const System *system, const char *stage,
                                 double expected_s, Conditions *conditions)
{
    const Conditions before = conditions_read(system);
    Progress progress = progress_new(system, expected_s);
    Attempt shown = *attempt;

    shown.progress = &progress;
    progress_stage(&progress, expected_s, "%s", stage);

    const AttemptOutcome outcome = shown.scan ? attempt_run(&shown) : run_models(&shown);
    attempt->way = shown.way;
    progress_clear(&progress);
    *conditions = conditions_since(system, &before);
    return outcome;
}

bool attempt_run_metered(Attempt *attempt, const System *system, JsonWriter *json, const char *name,
                         Error *err)
{
    static const char *const members[] = {"arms", "blocks", "samples"};
    const uint32_t expected_s = energy_plan_s(attempt->schedule, attempt_arm_count(attempt));
    Conditions conditions;

    AttemptOutcome outcome =
        attempt_run_shown(attempt, system, "Measuring energy", expected_s, &conditions);
    const bool busy = attempt_met_busy_compiler(&outcome, err);
    if (!busy) {
        json_open_object(json, name);
        ways_write(attempt->way, json);
        conditions_write(&conditions, json, "conditions");
        for (size_t i = 0; outcome.result && i < COUNT_OF(members); i++)
            json_put_value(json, members[i], json_get(outcome.result, members[i]));
        if (!outcome.result)
            fault_write(&outcome.fault, json, "error");
        json_close(json);
    }
    attempt_free_outcome(&outcome);
    return !busy;
}

void attempt_free_outcome(AttemptOutcome *outcome)
{
    cJSON_Delete(outcome->result);
    cJSON_Delete(outcome->strides);
    outcome->result = outcome->strides = NULL;
}

bool attempt_arm_passed(const cJSON *arm, Fault *fault)
{
    const double poisoned = json_get_number(arm, "poisoned_channels");
    const double rms_error = json_get_number(arm, "rms_error");

    if (text_equal(json_get_text(arm, "check"), "passed"))
        return true;
    if (poisoned > 0)
        return fault_set(fault, "output", "%.0f of %.0f output channels were never written",
                         poisoned, json_get_number(arm, "cout"));
    if (!isfinite(rms_error))
        return fault_set(fault, "output", "the output is wrong: some values are not finite");
    return fault_set(fault, "output", "the output is wrong: its RMS error is %.0f%%",
                     100 * rms_error);
}
