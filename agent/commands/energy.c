#include "agent/commands/all.h"

#include <inttypes.h>

#include "agent/check/advice.h"
#include "agent/measure/model_options.h"
#include "agent/measure/private_run.h"
#include "agent/process/interrupt.h"
#include "agent/report/energy.h"
#include "agent/report/run_text.h"
#include "agent/run/run.h"

#define ENERGY_SCHEMA "anefleet.energy/1"

enum { OWN_ARMS = 3, PADDING_CHANNELS = 32 };

typedef enum { FIX_PAD, FIX_SPLIT_CIN, FIX_SPLIT_COUT } FixChoice;

enum {
    OPTION_CYCLES,
    OPTION_SECONDS,
    OPTION_IDLE_SECONDS,
    OPTION_JSON,
    OPTION_FUNCTION,

    /* Only without models. */
    OPTION_FIX,
    OPTION_OUT,
    OPTION_UPLOAD,
    OPTION_NO_UPLOAD,
    OPTION_SERVER,

    OPTION_UNITS,
    OPTION_ROUTE,
    OPTION_REPOSITORY,
};

static const CliOption options[] = {
    [OPTION_CYCLES] = {"cycles", "N", "mirrored cycles (3); an interval needs 3"},
    [OPTION_SECONDS] = {"seconds", "N", "the length of a block of calls (20)"},
    [OPTION_IDLE_SECONDS] = {"idle-seconds", "N", "the rest before and after a block (10)"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    [OPTION_FUNCTION] = OPTION_OF_FUNCTION,
    [OPTION_FIX] = {"fix", "pad|split_cin|split_cout", "the fix to measure (pad)"},
    [OPTION_OUT] = {"out", "DIR", "also write the bundle there"},
    [OPTION_UPLOAD] = {"upload", NULL, "publish the result (CC0) without asking"},
    [OPTION_NO_UPLOAD] = {"no-upload", NULL, "send nothing, and do not ask"},
    [OPTION_SERVER] = {"server", "URL", "the aggregator to send it to"},
    [OPTION_UNITS] = OPTION_OF_UNITS,
    [OPTION_ROUTE] = OPTION_OF_ROUTE,
    [OPTION_REPOSITORY] = OPTION_OF_REPOSITORY,
    {0},
};

static bool read_schedule(const CliArgs *args, size_t arms, EnergyPlan *schedule, Error *err)
{
    *schedule = ENERGY_PLAN_DEFAULT;
    if (!cli_uint(args, OPTION_CYCLES, 1, ENERGY_MAX_CYCLES, &schedule->cycles, err) ||
        !cli_uint(args, OPTION_SECONDS, ENERGY_MIN_BLOCK_S, ENERGY_PLAN_MAX_PERIOD_S,
                  &schedule->block_s, err) ||
        !cli_uint(args, OPTION_IDLE_SECONDS, ENERGY_MIN_IDLE_S, ENERGY_PLAN_MAX_PERIOD_S,
                  &schedule->idle_s, err))
        return false;
    return energy_plan_s(*schedule, arms) <= ENERGY_PLAN_MAX_TOTAL_S ||
           error_set(err, ERROR_USAGE, "that would take %" PRIu32 " s, and the limit is %d s",
                     energy_plan_s(*schedule, arms), ENERGY_PLAN_MAX_TOTAL_S);
}

static void announce(EnergyPlan schedule, size_t arms)
{
    const uint32_t total_s = energy_plan_s(schedule, arms);

    fprintf(
        stderr,
        "This takes about %" PRIu32 " min %" PRIu32 " s. Leave the Mac alone meanwhile, as the "
        "sensor sees all of it.\n`energy` is experimental: no Mac is known to have run it yet.\n",
        total_s / 60, total_s % 60);
}

static Conv fix_of(Shape probe, FixChoice fix)
{
    if (fix == FIX_PAD)
        return conv_whole(shape_of(probe.cout, probe.cin + PADDING_CHANNELS, KIND_FP16));
    return advice_split(weight_of(probe.cout, probe.cin),
                        fix == FIX_SPLIT_CIN ? KIND_SPLIT_CIN : KIND_SPLIT_COUT);
}

static bool add_scan(Preset *preset, const LatticePair *pair, uint32_t cores, FixChoice fix,
                     Error *err)
{
    const Shape control = shape_of(pair->cout, pair->cin_off, KIND_FP16);
    const Shape probe = shape_of(pair->cout, pair->cin_on, KIND_FP16);
    PresetScan *scan = preset_add_scan(preset, pair->name, err);

    if (!scan)
        return false;
    scan->cores = cores;
    return preset_add_arm(scan, ROLE_CONTROL, conv_whole(control), err) &&
           preset_add_arm(scan, ROLE_PROBE, conv_whole(probe), err) &&
           preset_add_arm(scan, ROLE_FIX, fix_of(probe, fix), err);
}

static bool read_finish(const CliArgs *args, FinishSettings *settings, Error *err)
{
    const char *const *values = args->values;

    if (values[OPTION_FUNCTION] || values[OPTION_UNITS])
        return error_set(err, ERROR_USAGE, "--%s needs a model",
                         values[OPTION_FUNCTION] ? "function" : "units");
    *settings = (FinishSettings){
        .destination = {args->program, values[OPTION_SERVER], values[OPTION_REPOSITORY]},
        .profiler.out = values[OPTION_OUT],
        .json = values[OPTION_JSON],
    };
    return finish_choose_upload(settings, values[OPTION_UPLOAD], values[OPTION_NO_UPLOAD], err);
}

static bool measure_notch(const CliArgs *args, Error *err)
{
    Preset preset = {.name = "energy"}; /* a scan for 16 cores, and one for 32 */
    RunRequest request = {.preset = &preset, .protocol = PROTOCOL_DEFAULT};
    int fix = FIX_PAD;
    System system;

    bool ok = read_finish(args, &request.finish, err) &&
              read_schedule(args, OWN_ARMS, &request.energy, err) &&
              cli_choice(args, OPTION_FIX, &fix, err) &&
              cli_choice(args, OPTION_ROUTE, &request.routes, err) &&
              add_scan(&preset, lattice_pair(0), LATTICE_STOCK_CORES, (FixChoice)fix, err) &&
              add_scan(&preset, lattice_pair(1), LATTICE_DUAL_CORES, (FixChoice)fix, err) &&
              preset_complete(&preset, err) && system_open(&system, err);
    if (ok) {
        announce(request.energy, OWN_ARMS);
        ok = run_preset(&request, err);
    }
    preset_free(&preset);
    return ok;
}

static void render(const CliArgs *args, const LocalMac *mac, const Attempt *attempt,
                   const cJSON *record, const Energy *energy, const Error *rejection, Buf *out)
{
    JsonWriter json = json_writer(out, 3);
    ModelArm models[ENERGY_MAX_ARMS];

    for (size_t i = 0; i < attempt_arm_count(attempt); i++)
        models[i] = model_arm_of(attempt, record, i);
    if (!args->values[OPTION_JSON]) {
        buf_printf(out, "%s%s\n", mac->simulated ? RUN_TEXT_SIMULATED : "", mac->description);
        energy_add_text(energy, rejection, models, out);
        return;
    }
    json_open_object(&json, NULL);
    json_put_text(&json, "schema", ENERGY_SCHEMA);
    json_put_bool(&json, "simulated", mac->simulated);
    private_run_write_mac(mac, &json);
    json_put_text(&json, "route", route_names[attempt->way.route]);
    energy_write(energy, rejection, models, &json);
    json_close(&json);
}

static bool report(const CliArgs *args, const LocalMac *mac, const Attempt *attempt,
                   const Buf *text, Error *err)
{
    cJSON *document = buf_check(text, err) ? json_parse(text->data, text->size, err) : NULL;
    EnergyRecord *record = document ? energy_record_decode(document, err) : NULL;
    Buf out = buf_new(MIB);
    Error rejection = {0};
    Energy energy;
    bool ok = record;

    if (ok) {
        const bool sound = energy_judge(record, &energy, &rejection);
        render(args, mac, attempt, document, &energy, &rejection, &out);
        ok = file_print(stdout, &out, err) &&
             (sound || error_set(err, rejection.code, "%s", rejection.message));
    }
    buf_free(&out);
    energy_record_free(record);
    cJSON_Delete(document);
    return ok;
}

static bool check_model_options(const CliArgs *args, Error *err)
{
    for (int option = OPTION_FIX; option <= OPTION_REPOSITORY; option++)
        if (args->values[option] && option != OPTION_NO_UPLOAD && option != OPTION_UNITS &&
            option != OPTION_ROUTE)
            return error_set(err, ERROR_USAGE, "--%s is not for models%s", options[option].name,
                             option == OPTION_FIX ? "" : ", whose results stay on this Mac");
    return true;
}

static bool measure_models(const CliArgs *args, Error *err)
{
    const ModelOptions positions = {OPTION_FUNCTION, OPTION_UNITS, OPTION_ROUTE};
    Attempt attempt;
    uint64_t bytes;
    PrivateRun local;

    if (!check_model_options(args, err) ||
        !model_options_read(args, positions, ENERGY_MAX_ARMS, &attempt, &bytes, err) ||
        !read_schedule(args, attempt_arm_count(&attempt), &attempt.schedule, err) ||
        !private_run_open(&local, err))
        return false;

    Buf record = buf_new(JOB_MAX_REPORT);
    JsonWriter json = json_writer(&record, 0);
    announce(attempt.schedule, attempt_arm_count(&attempt));
    bool ok = user_model_prepare(&local.system, bytes, err) &&
              attempt_run_metered(&attempt, &local.system, &json, NULL, err);
    private_run_close(&local);
    ok = ok && interrupt_check(err) && report(args, &local.mac, &attempt, &record, err);
    buf_free(&record);
    return ok;
}

static CliStatus run_energy(const CliArgs *args, Error *err)
{
    return cli_status(args->operand_count > 0 ? measure_models(args, err)
                                              : measure_notch(args, err));
}

const CliCommand command_energy = {
    .name = "energy",
    .operands = "[MODEL..]",
    .summary = "measure joules per evaluation, in about nine minutes (experimental)",
    .description =
        "Reads the whole Mac's power sensor while the control, the probe and a fix run in turn, "
        "saves the raw samples in a bundle, and offers to send it. Given .mlmodelc or .mlpackage "
        "models it measures those instead, with --units on each of those, and saves and sends "
        "nothing. Experimental: no Mac is known to "
        "have run it yet.",
    .options = options,
    .newer_options = OPTION_UNITS,
    .run = run_energy,
};
