#include "agent/engine/scan_job.h"

#include "agent/engine/energy_blocks.h"
#include "agent/engine/rounds.h"
#include "agent/engine/user_model.h"
#include "agent/preset/preset.h"
#include "common/base/text.h"

typedef struct {
    RouteAndDialect way;
    Protocol protocol;
    uint32_t seed;
    EnergyPlan schedule;
    uint32_t cold_calls;
    UnitsList units;
    PresetScan scan;
    const char *models[PROTOCOL_MAX_ARMS]; /* instead of the scan's arms */
    const char *function;
    size_t arm_count;
} Orders;

static bool read_models(const cJSON *input, Orders *orders, Error *err)
{
    const cJSON *path;

    orders->function = json_get_text(input, "function");
    cJSON_ArrayForEach(path, json_get_array(input, "models")) {
        for (size_t i = 0; i < scan_job_copies(&orders->units); i++) {
            if (orders->arm_count == PROTOCOL_MAX_ARMS || !cJSON_IsString(path))
                return error_set(err, "bad_field", "the models are not a short list of paths");
            orders->models[orders->arm_count++] = path->valuestring;
        }
    }
    return true;
}

static bool read_units(const cJSON *input, UnitsList *units, Error *err)
{
    const cJSON *item;

    cJSON_ArrayForEach(item, json_get_array(input, "units")) {
        const int device =
            text_index(cJSON_GetStringValue(item), core_ml_device_names, DEVICE_COUNT);
        if (device < 0 || units->count == DEVICE_COUNT)
            return error_set(err, "bad_field", "the units are not a short list of devices");
        units->items[units->count++] = (Device)device;
    }
    return true;
}

static bool read_schedule(const cJSON *input, Orders *orders, Error *err)
{
    EnergyPlan *schedule = &orders->schedule;
    const uint32_t max_cycles = orders->arm_count <= ENERGY_MAX_ARMS ? ENERGY_MAX_CYCLES : 0;

    return json_need_uint(input, "cycles", 0, max_cycles, &schedule->cycles, err) &&
           json_need_uint(input, "block_s", 0, ENERGY_PLAN_MAX_PERIOD_S, &schedule->block_s, err) &&
           json_need_uint(input, "idle_s", 0, ENERGY_PLAN_MAX_PERIOD_S, &schedule->idle_s, err);
}

static bool read_orders(const cJSON *input, Orders *orders, Error *err)
{
    const int route = text_index(json_get_text(input, "route"), route_names, ROUTE_COUNT);
    const int dialect =
        text_index(json_get_text(input, "dialect"), model_dialect_names, DIALECT_COUNT);
    Protocol *protocol = &orders->protocol;
    const cJSON *arms, *item;

    if (route < 0 || dialect < 0)
        return error_set(err, "bad_field", "there is no such route or dialect");
    orders->way = (RouteAndDialect){(Route)route, (Dialect)dialect};
    if (!json_need_uint(input, "rounds", 1, PROTOCOL_MAX_ROUNDS, &protocol->rounds, err) ||
        !json_need_uint(input, "warm", 0, PROTOCOL_MAX_WARM, &protocol->warm, err) ||
        !json_need_uint(input, "timed", 1, PROTOCOL_MAX_TIMED, &protocol->timed, err) ||
        !json_need_uint(input, "seed", 0, UINT32_MAX, &orders->seed, err) ||
        !json_need_uint(input, "cold_calls", 0, PROTOCOL_MAX_WARM, &orders->cold_calls, err) ||
        !read_units(input, &orders->units, err) || !json_need_array(input, "arms", &arms, err))
        return false;
    cJSON_ArrayForEach(item, arms) {
        PresetArm arm;
        if (!preset_read_arm(&arm, item, err) ||
            !preset_add_arm(&orders->scan, arm.role, arm.conv, err))
            return false;
    }
    orders->arm_count = orders->scan.arm_count;
    for (PresetArm *arm = orders->scan.arms; arm < orders->scan.arms + orders->arm_count; arm++)
        arm->conv.shape = route_shape(orders->way.route, arm->conv.shape);
    return (orders->arm_count > 0 || read_models(input, orders, err)) &&
           read_schedule(input, orders, err);
}

/* An energy record needs every arm, to keep its cycles balanced. */
static bool build_arm(Job *job, const Frameworks *frameworks, const Orders *orders, size_t index,
                      LiveArm *arm)
{
    const PresetArm *own = &orders->scan.arms[index];
    const char *path = orders->models[index];
    const ProgramSetup setup = {
        .job = job,
        .frameworks = frameworks,
        .arm = (int)index,
        .function = orders->function,
        .units = scan_job_units(&orders->units, index),
    };

    arm->optional = orders->schedule.cycles == 0 && (path || preset_arm_is_optional(own));
    if (path)
        return user_model_build(arm, path, orders->seed, &setup);

    const Model model = {own->conv, orders->way.dialect,
                         orders->seed + preset_seed_offset(&orders->scan, index)};
    return live_arm_build(arm, &model, setup);
}

static bool build_arms(Job *job, const Frameworks *frameworks, const Orders *orders, LiveArm *arms,
                       Fault *fault)
{
    for (size_t i = 0; i < orders->arm_count; i++)
        if (!live_arm_go_on(&arms[i], build_arm(job, frameworks, orders, i, &arms[i]), job, fault))
            return false;
    return true;
}

static void write_check(const LiveArm *arm, JsonWriter *json)
{
    if (arm->model.conv.shape.kind == KIND_SPLIT_CIN)
        json_put_text(json, "slice",
                      arm->model.conv.slice_by_size ? "slice_by_size" : "slice_by_index");
    if (arm->program.load_retries > 0)
        json_put_uint(json, "load_retries", arm->program.load_retries);
    json_put_text(json, "check", output_check_passed(&arm->check) ? "passed" : "failed");
    json_put_uint(json, "poisoned_channels", arm->check.poisoned_channels);
    json_put_fixed(json, "rms_error", arm->check.rms_error, 6);
}

/* Against the first arm that ran and whose outputs are fit for it, which may be this one. */
static void write_agreement(const LiveArm *arms, const LiveArm *arm, JsonWriter *json)
{
    const LiveArm *baseline = arms;

    while (baseline < arm &&
           !(live_arm_is_running(baseline) &&
             agreement_judge(&baseline->outputs, &baseline->outputs).kind == AGREEMENT_BASELINE))
        baseline++;

    const Agreement agreement = agreement_judge(&arm->outputs, &baseline->outputs);
    json_open_object(json, "outputs");
    json_put_text(json, "agreement", agreement_names[agreement.kind]);
    json_put_fixed(json, "difference", agreement.difference, 6);
    json_close(json);
}

static void write_arm(const Orders *orders, const LiveArm *arms, size_t index, JsonWriter *json)
{
    const LiveArm *arm = &arms[index];

    if (orders->models[index]) {
        json_put_text(json, "role", "model");
        json_put_uint(json, "model", index);
    } else {
        preset_write_arm(&orders->scan.arms[index], json);
    }
    if (!live_arm_is_running(arm)) {
        fault_write(&arm->fault, json, "error");
        return;
    }
    if (orders->models[index])
        write_agreement(arms, arm, json);
    else
        write_check(arm, json);
    program_describe(&arm->program, json);
    if (orders->schedule.cycles == 0)
        rounds_write_samples(
            arm, orders->cold_calls > 0 ? orders->cold_calls : orders->protocol.timed, json);
}

/* Writes the arms that were measured, or those that dropped out. */
static void write_arms(const Orders *orders, const LiveArm *arms, bool live, JsonWriter *json)
{
    json_open_array(json, live ? "arms" : "refused");
    for (size_t i = 0; i < orders->arm_count; i++) {
        if (live_arm_is_running(&arms[i]) != live)
            continue;
        json_open_object(json, NULL);
        write_arm(orders, arms, i, json);
        json_close(json);
    }
    json_close(json);
}

static void report_result(Job *job, const Orders *orders, const LiveArm *arms,
                          const EnergyBlocks *meter)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "result");
    write_arms(orders, arms, true, json);
    write_arms(orders, arms, false, json);
    if (meter)
        energy_blocks_write(meter, json);
    json_close(json);
    job_send(job);
}

static bool time_arms(Job *job, const Frameworks *frameworks, const Orders *orders, LiveArm *arms,
                      Fault *fault)
{
    const System *system = &frameworks->system;
    Rng rng = {orders->seed};

    const bool ok =
        build_arms(job, frameworks, orders, arms, fault) &&
        (orders->cold_calls > 0
             ? rounds_run_cold(job, system, arms, orders->arm_count, orders->cold_calls, fault)
             : rounds_run(job, system, arms, orders->arm_count, orders->protocol, &rng, fault));
    if (ok)
        report_result(job, orders, arms, NULL);
    return ok;
}

static void blame_model(const Orders *orders, const LiveArm *arms, Fault *fault)
{
    for (size_t i = 0; i < orders->arm_count; i++)
        if (orders->models[i] && !live_arm_is_running(&arms[i]))
            fault_format(fault, arms[i].fault.step, "model %zu: %s",
                         i / scan_job_copies(&orders->units) + 1, arms[i].fault.text);
}

static bool meter_arms(Job *job, const Frameworks *frameworks, const Orders *orders, LiveArm *arms,
                       Fault *fault)
{
    Rng rng = {orders->seed};
    EnergyBlocks meter;

    const bool ok =
        energy_blocks_open(&meter, job, &frameworks->system, fault) &&
        build_arms(job, frameworks, orders, arms, fault) &&
        energy_blocks_run(&meter, arms, orders->arm_count, orders->schedule, &rng, fault);
    if (ok)
        report_result(job, orders, arms, &meter);
    else
        blame_model(orders, arms, fault);
    energy_blocks_close(&meter);
    return ok;
}

static bool run_attempt(Job *job, const cJSON *input, Fault *fault)
{
    Orders orders = {0};
    Frameworks frameworks;
    Error err;

    if (!read_orders(input, &orders, &err))
        return fault_from_error(fault, "worker", &err);
    job->rest_owed = json_get_bool(input, "rest_owed", false);
    job_step(job, "libraries", JOB_NO_ARM);
    if (!route_open(&frameworks, orders.way.route, fault))
        return false;

    const size_t count = orders.arm_count;
    LiveArm *arms = calloc(count + 1, sizeof *arms);
    if (!arms)
        return fault_no_memory(fault, "worker");
    const bool ok = orders.schedule.cycles > 0 ? meter_arms(job, &frameworks, &orders, arms, fault)
                                               : time_arms(job, &frameworks, &orders, arms, fault);
    for (size_t i = 0; i < count; i++)
        live_arm_free(&arms[i]);
    free(arms);
    route_close(&frameworks);
    return ok;
}

const JobKind scan_job = {"scan", run_attempt};
