#include "agent/measure/attempt.h"

#include <math.h>

#include "agent/process/supervisor.h"
#include "common/base/json.h"
#include "common/base/text.h"

const RouteAndDialect attempt_ways[WAY_COUNT] = {
    {ANE_ROUTE_CLIENT, DIALECT_IOS18},
    {ANE_ROUTE_IN_MEMORY, DIALECT_IOS18},
    {ANE_ROUTE_CLIENT, DIALECT_IOS16},
    {ANE_ROUTE_IN_MEMORY, DIALECT_IOS16},
};

typedef struct {
    Attempt *attempt;
    AttemptOutcome outcome;
} AttemptListener;

void attempt_write_way(RouteAndDialect way, JsonWriter *json)
{
    json_put_text(json, "route", ane_route_names[way.route]);
    json_put_text(json, "dialect", model_dialect_names[way.dialect]);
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
    attempt_write_way(attempt->way, &json);
    json_put_uint(&json, "rounds", attempt->protocol.rounds);
    json_put_uint(&json, "warm", attempt->protocol.warm);
    json_put_uint(&json, "timed", attempt->protocol.timed);
    json_put_uint(&json, "seed", attempt->seed);
    json_put_bool(&json, "rest_owed", attempt->rest_owed);
    write_schedule(attempt->schedule, &json);
    write_models(&attempt->models, &json);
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

/* A model that failed on its own account is not tried again: its compile may have been costly. */
AttemptOutcome attempt_run_shown(Attempt *attempt, const System *system, const char *stage,
                                 double expected_s, Conditions *conditions)
{
    const Conditions before = conditions_read(system);
    Progress progress = progress_new(system, expected_s);
    Attempt shown = *attempt;

    shown.progress = &progress;
    progress_stage(&progress, expected_s, "%s", stage);

    AttemptOutcome outcome = attempt_run(&shown);
    if (!shown.scan && !outcome.result && text_equal(outcome.fault.step, "classes")) {
        attempt_free_outcome(&outcome);
        shown.way.route = attempt->way.route = ANE_ROUTE_IN_MEMORY;
        outcome = attempt_run(&shown);
    }
    progress_clear(&progress);
    *conditions = conditions_since(system, &before);
    return outcome;
}

void attempt_run_metered(Attempt *attempt, const System *system, JsonWriter *json, const char *name)
{
    static const char *const members[] = {"arms", "blocks", "samples"};
    const size_t arms = attempt->scan ? attempt->scan->arm_count : attempt->models.count;
    Conditions conditions;

    AttemptOutcome outcome = attempt_run_shown(attempt, system, "Measuring energy",
                                               energy_plan_s(attempt->schedule, arms), &conditions);
    json_open_object(json, name);
    attempt_write_way(attempt->way, json);
    conditions_write(&conditions, json, "conditions");
    for (size_t i = 0; outcome.result && i < COUNT_OF(members); i++)
        json_put_value(json, members[i], json_get(outcome.result, members[i]));
    if (!outcome.result)
        fault_write(&outcome.fault, json, "error");
    json_close(json);
    attempt_free_outcome(&outcome);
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
