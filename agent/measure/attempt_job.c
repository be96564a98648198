/* The worker's side of an attempt. */
#include "agent/measure/attempt.h"
#include "agent/measure/rounds.h"
#include "common/json.h"
#include "common/text.h"

typedef struct {
    Way way;
    Protocol protocol;
    uint32_t seed;
    PresetScan scan;
} Orders;

static bool read_orders(const cJSON *input, Orders *orders, Error *err)
{
    const int route = text_index(json_get_text(input, "route"), ane_route_names, ANE_ROUTE_COUNT);
    const int dialect =
        text_index(json_get_text(input, "dialect"), model_dialect_names, DIALECT_COUNT);
    Protocol *protocol = &orders->protocol;
    const cJSON *arms, *item;

    if (route < 0 || dialect < 0)
        return error_set(err, "bad_field", "there is no such route or dialect");
    orders->way = (Way){(AneRoute)route, (Dialect)dialect};
    if (!json_need_uint(input, "rounds", 1, PROTOCOL_MAX_ROUNDS, &protocol->rounds, err) ||
        !json_need_uint(input, "warm", 0, PROTOCOL_MAX_WARM, &protocol->warm, err) ||
        !json_need_uint(input, "timed", 1, PROTOCOL_MAX_TIMED, &protocol->timed, err) ||
        !json_need_uint(input, "seed", 0, UINT32_MAX, &orders->seed, err) ||
        !json_need_array(input, "arms", &arms, err))
        return false;
    cJSON_ArrayForEach(item, arms) {
        PresetArm arm;
        if (!preset_read_arm(&arm, item, err) ||
            !preset_add_arm(&orders->scan, arm.role, arm.conv, err))
            return false;
    }
    return true;
}

static bool build_arms(Job *job, const Ane *ane, const Orders *orders, LiveArm *arms, Fault *fault)
{
    for (size_t i = 0; i < orders->scan.arm_count; i++) {
        const Model model = {orders->scan.arms[i].conv, orders->way.dialect,
                             orders->seed + preset_seed_offset(&orders->scan, i)};

        arms[i].optional = preset_arm_is_optional(&orders->scan.arms[i]);
        if (!arm_build(&arms[i], &model, job, ane, (int)i)) {
            if (!arms[i].optional) {
                *fault = arms[i].fault;
                return false;
            }
            program_free(&arms[i].program);
        }
        if (!job_may_go_on(job, fault))
            return false;
    }
    return true;
}

static void write_measurements(const LiveArm *arm, Protocol protocol, JsonWriter *json)
{
    if (arm->model.conv.shape.kind == KIND_SPLIT_CIN)
        json_put_text(json, "slice",
                      arm->model.conv.slice_by_size ? "slice_by_size" : "slice_by_index");
    if (arm->program.load_retries > 0)
        json_put_uint(json, "load_retries", arm->program.load_retries);
    json_put_text(json, "check", output_passed(&arm->check) ? "passed" : "failed");
    json_put_uint(json, "poisoned_channels", arm->check.poisoned_channels);
    json_put_fixed(json, "rms_error", arm->check.rms_error, 6);
    rounds_write_samples(arm, protocol, json, "ns");
}

/* Writes the arms that were measured, or those that dropped out. */
static void write_arms(const Orders *orders, const LiveArm *arms, bool live, JsonWriter *json)
{
    json_open_array(json, live ? "arms" : "refused");
    for (size_t i = 0; i < orders->scan.arm_count; i++) {
        if (arm_is_live(&arms[i]) != live)
            continue;
        json_open_object(json, NULL);
        preset_write_arm(&orders->scan.arms[i], json);
        if (live)
            write_measurements(&arms[i], orders->protocol, json);
        else
            fault_write(&arms[i].fault, json, "error");
        json_close(json);
    }
    json_close(json);
}

/* Reported apart from the result, since they may be what explains a failure. */
static void write_strides(const LiveArm *arm, JsonWriter *json)
{
    json_open_object(json, "strides");
    if (arm->input_tensor.size > 0) {
        layout_write_tensor(&arm->input_tensor, json, "input");
        layout_write_tensor(&arm->output_tensor, json, "output");
    }
    if (fault_is_set(&arm->layout_fault))
        fault_write(&arm->layout_fault, json, "error");
    json_close(json);
}

static void report_strides(Job *job, const LiveArm *arms, size_t count)
{
    for (const LiveArm *arm = arms; arm < arms + count; arm++) {
        if (arm->input_tensor.size > 0 || fault_is_set(&arm->layout_fault)) {
            write_strides(arm, job_report(job));
            job_send(job);
            return;
        }
    }
}

static void report_result(Job *job, const Orders *orders, const LiveArm *arms)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "result");
    write_arms(orders, arms, true, json);
    write_arms(orders, arms, false, json);
    json_close(json);
    job_send(job);
}

static bool run_attempt(Job *job, const cJSON *input, Fault *fault)
{
    Orders orders = {0};
    Ane ane;
    Error err;

    if (!read_orders(input, &orders, &err))
        return fault_from_error(fault, "worker", &err);
    job->rest_owed = json_get_bool(input, "rest_owed", false);
    job_step(job, "libraries", JOB_NO_ARM);
    if (!ane_open(&ane, orders.way.route, fault))
        return false;

    const size_t count = orders.scan.arm_count;
    LiveArm *arms = calloc(count + 1, sizeof *arms);
    Rng rng = {orders.seed};
    if (!arms)
        return fault_no_memory(fault, "worker");
    const bool ok = build_arms(job, &ane, &orders, arms, fault) &&
                    rounds_run(job, &ane.system, arms, count, orders.protocol, &rng, fault);
    report_strides(job, arms, count);
    if (ok)
        report_result(job, &orders, arms);
    for (size_t i = 0; i < count; i++)
        arm_free(&arms[i]);
    free(arms);
    return ok;
}

const JobKind attempt_job = {"scan", run_attempt};
