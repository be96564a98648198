#include "agent/measure/fallbacks.h"

#include <string.h>

#include "agent/process/interrupt.h"
#include "common/base/json.h"
#include "common/base/text.h"

/* For fallbacks_expected_s: the middle of what has been reported. */
#define USUAL_CALL_S 150e-6
#define USUAL_BYTES_PER_S 45e9
#define USUAL_LOAD_S 0.01
#define USUAL_COMPILE_S 0.1

#define SPARE_BYTES (UINT64_C(256) * MIB)

/* One scan that fails everywhere may have an unlucky shape. After two we stop trying. */
enum { FAILED_SCANS_TO_GIVE_UP = 2 };

typedef struct {
    PresetArm arm;
    Fault fault;
} LostArm;

/* How a scan went on one way. */
typedef struct {
    RouteAndDialect way;
    AttemptOutcome outcome; /* its fault is set if there is no result, or a wrong one */
    Conditions conditions;
    VEC(LostArm) lost;
} Trial;

double fallbacks_guess_s(size_t arm_count, uint64_t bytes, Protocol protocol)
{
    const double arms = (double)arm_count, calls = 2 * protocol.warm + protocol.timed;
    const double round_s = PROTOCOL_WARM_UP_MS * 1e-3 + arms * USUAL_LOAD_S +
                           calls * (arms * USUAL_CALL_S + (double)bytes / USUAL_BYTES_PER_S);

    return arms * USUAL_COMPILE_S + PROTOCOL_COLD_WARM_UP_MS * 1e-3 + protocol.rounds * round_s;
}

double fallbacks_expected_s(const PresetScan *scan, Protocol protocol)
{
    return fallbacks_guess_s(scan->arm_count, preset_scan_bytes(scan), protocol);
}

bool fallbacks_prepare(const System *system, uint64_t bytes, Error *err)
{
    return workspace_prepare(system, bytes, SPARE_BYTES, err);
}

/* Takes the arm that killed the worker out of the scan, if the others can do without it. */
static bool drop_culprit(Trial *trial, PresetScan *scan)
{
    const AttemptOutcome *outcome = &trial->outcome;
    const size_t index = (size_t)outcome->last_arm;
    const bool died = text_equal(outcome->fault.domain, FAULT_CRASH) ||
                      text_equal(outcome->fault.domain, FAULT_HANG);

    if (outcome->result || !died || index >= scan->arm_count ||
        !preset_arm_is_optional(&scan->arms[index]))
        return false;

    const LostArm lost = {scan->arms[index], outcome->fault};
    if (!vec_append(&trial->lost, lost))
        return false;
    scan->arm_count--;
    memmove(&scan->arms[index], &scan->arms[index + 1],
            (scan->arm_count - index) * sizeof *scan->arms);
    return true;
}

/* A result may still be no proof that its way works. Then the outcome gets a fault. */
static void judge(const Fallbacks *fallbacks, Trial *trial)
{
    AttemptOutcome *outcome = &trial->outcome;
    const cJSON *arms = json_get_array(outcome->result, "arms"), *item;

    cJSON_ArrayForEach(item, arms) {
        PresetArm arm;
        Error ignored;
        if (preset_read_arm(&arm, item, &ignored) && !preset_arm_is_optional(&arm) &&
            !attempt_arm_passed(item, &outcome->fault))
            return;
    }
    if (cJSON_GetArraySize(arms) > 0 || fallbacks->way_found)
        return;

    const cJSON *refused = cJSON_GetArrayItem(json_get_array(outcome->result, "refused"), 0);
    if (refused)
        fault_read(&outcome->fault, json_get_object(refused, "error"));
    else if (trial->lost.count > 0)
        outcome->fault = trial->lost.items[0].fault;
    attempt_free_outcome(outcome);
}

static Attempt attempt_at(const Fallbacks *fallbacks, const PresetScan *scan, size_t way)
{
    return (Attempt){
        .scan = scan,
        .way = fallbacks->ways.items[way],
        .protocol = fallbacks->protocol,
        .seed = fallbacks->seed,
        .rest_owed = fallbacks->rest_owed,
    };
}

static Trial try_way(Fallbacks *fallbacks, const PresetScan *whole, size_t way)
{
    PresetScan scan = *whole;
    Attempt attempt = attempt_at(fallbacks, &scan, way);
    Trial trial = {.way = attempt.way};

    attempt.progress = fallbacks->progress;
    attempt.notes_rests = true;
    do {
        const Conditions before = conditions_read(fallbacks->system);
        attempt_free_outcome(&trial.outcome);
        progress_advance(fallbacks->progress, 0);
        trial.outcome = attempt_run(&attempt);
        trial.conditions = conditions_since(fallbacks->system, &before);
    } while (!attempt_met_busy_compiler(&trial.outcome, &fallbacks->busy) &&
             drop_culprit(&trial, &scan));
    fallbacks->rest_owed = attempt.rest_owed;
    if (trial.outcome.result)
        judge(fallbacks, &trial);
    return trial;
}

static bool succeeded(const Trial *trial)
{
    return trial->outcome.result && !fault_is_set(&trial->outcome.fault);
}

static void write_refused(const Trial *trial, JsonWriter *json)
{
    const cJSON *refused = json_get_array(trial->outcome.result, "refused"), *item;

    if (cJSON_GetArraySize(refused) == 0 && trial->lost.count == 0)
        return;
    json_open_array(json, "refused");
    cJSON_ArrayForEach(item, refused) {
        json_put_value(json, NULL, item);
    }
    for (size_t i = 0; i < trial->lost.count; i++) {
        json_open_object(json, NULL);
        preset_write_arm(&trial->lost.items[i].arm, json);
        fault_write(&trial->lost.items[i].fault, json, "error");
        json_close(json);
    }
    json_close(json);
}

static void write_trial(const Trial *trial, JsonWriter *json)
{
    ways_write(trial->way, json);
    if (trial->outcome.strides)
        json_put_value(json, "strides", trial->outcome.strides);
}

static void write_failed_trials(const Trial *trials, size_t count, JsonWriter *json)
{
    if (succeeded(&trials[0]))
        return;
    json_open_array(json, "failed_attempts");
    for (const Trial *trial = trials; trial < trials + count && !succeeded(trial); trial++) {
        json_open_object(json, NULL);
        write_trial(trial, json);
        fault_write(&trial->outcome.fault, json, "error");
        json_close(json);
    }
    json_close(json);
}

/* The trial that succeeded; else the first with timings, though its output was wrong; else the
 * first whose route this macOS has; else the first. */
static const Trial *trial_to_keep(const Trial *trials, size_t count)
{
    if (succeeded(&trials[count - 1]))
        return &trials[count - 1];
    for (size_t i = 0; i < count; i++)
        if (trials[i].outcome.result)
            return &trials[i];
    for (size_t i = 0; i < count; i++)
        if (!attempt_lacked_route(&trials[i].outcome))
            return &trials[i];
    return &trials[0];
}

static bool write_scan(const PresetScan *scan, const Trial *trials, size_t count, JsonWriter *json)
{
    const Trial *kept = trial_to_keep(trials, count);
    const cJSON *result = kept->outcome.result;

    json_open_object(json, NULL);
    json_put_text(json, "name", scan->name);
    json_put_text(json, "status", result ? "ok" : "failed");
    write_trial(kept, json);
    conditions_write(&kept->conditions, json, "conditions");
    if (result) {
        json_put_value(json, "arms", json_get(result, "arms"));
        write_refused(kept, json);
    } else {
        fault_write(&kept->outcome.fault, json, "error");
    }
    write_failed_trials(trials, count, json);
    json_close(json);
    return result;
}

static void write_skipped(const PresetScan *scan, JsonWriter *json)
{
    Fault fault;

    fault_format(&fault, "skipped",
                 "it was not tried, as the scans before it failed on every route");
    json_open_object(json, NULL);
    json_put_text(json, "name", scan->name);
    json_put_text(json, "status", "failed");
    fault_write(&fault, json, "error");
    json_close(json);
}

/* The way that last worked, and then the others in their order. */
static size_t nth_way(const Fallbacks *fallbacks, size_t n)
{
    if (n == 0)
        return fallbacks->way;
    return n <= fallbacks->way ? n - 1 : n;
}

static bool is_floor(const PresetScan *scan)
{
    return text_equal(scan->name, PRESET_FLOOR_SCAN);
}

static size_t try_ways(Fallbacks *fallbacks, const PresetScan *scan, Trial trials[WAYS_MAX])
{
    /* The floor is of use only beside other scans of the same way. */
    const size_t limit = is_floor(scan) ? 1 : fallbacks->ways.count;

    for (size_t count = 1;; count++) {
        const size_t way = nth_way(fallbacks, count - 1);
        Trial *trial = &trials[count - 1];
        *trial = try_way(fallbacks, scan, way);
        if (succeeded(trial)) {
            fallbacks->way = way;
            fallbacks->way_found = true;
        }
        if (succeeded(trial) || fallbacks->busy.code[0] || interrupt_requested())
            return count;

        progress_note(fallbacks->progress, "Scan %s, %s route, %s: the %s step failed.", scan->name,
                      route_names[trial->way.route], model_dialect_names[trial->way.dialect],
                      trial->outcome.fault.step);
        if (count == limit) {
            fallbacks->failed_scans++;
            return count;
        }
    }
}

bool fallbacks_leaves_out(const Fallbacks *fallbacks, const PresetScan *scan)
{
    return fallbacks->busy.code[0] ||
           (is_floor(scan) && fallbacks->ways.items[fallbacks->way].route == ROUTE_CORE_ML);
}

bool fallbacks_run_scan(Fallbacks *fallbacks, const PresetScan *scan, JsonWriter *json)
{
    Trial trials[WAYS_MAX];

    if (!fallbacks->way_found && fallbacks->failed_scans >= FAILED_SCANS_TO_GIVE_UP) {
        write_skipped(scan, json);
        return false;
    }

    const size_t count = try_ways(fallbacks, scan, trials);
    const bool timed = !fallbacks->busy.code[0] && write_scan(scan, trials, count, json);
    for (size_t i = 0; i < count; i++) {
        attempt_free_outcome(&trials[i].outcome);
        vec_free(&trials[i].lost);
    }
    return timed;
}

void fallbacks_run_energy(Fallbacks *fallbacks, const PresetScan *scan, EnergyPlan schedule,
                          JsonWriter *json)
{
    Attempt attempt = attempt_at(fallbacks, scan, fallbacks->way);
    Error busy;

    attempt.schedule = schedule;
    if (fallbacks->way_found && !fallbacks->busy.code[0] &&
        !attempt_run_metered(&attempt, fallbacks->system, json, "energy", &busy))
        fallbacks->busy = busy;
}
