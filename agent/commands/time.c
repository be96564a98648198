#include "agent/commands/all.h"

#include <sodium.h>

#include "agent/measure/fallbacks.h"
#include "agent/process/interrupt.h"
#include "agent/report/time.h"

enum { OPTION_FUNCTION, OPTION_WARM, OPTION_TIMED, OPTION_ROUNDS, OPTION_JSON };

static const CliOption options[] = {
    [OPTION_FUNCTION] = {"function", "NAME", "the function of each model to run, if not its first"},
    [OPTION_WARM] = {"warm", "N", "untimed calls before each burst (3)"},
    [OPTION_TIMED] = {"timed", "N", "timed calls of each model in a round (12)"},
    [OPTION_ROUNDS] = {"rounds", "N", "rounds (12); an interval needs 6"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    {0},
};

/* So that the samples fit in one report of the worker. */
enum { MAX_MODELS = 16 };

static bool read_options(const CliArgs *args, Attempt *attempt, Error *err)
{
    Protocol *protocol = &attempt->protocol;

    *attempt = (Attempt){
        .models = {args->operands, args->operand_count, args->values[OPTION_FUNCTION]},
        .protocol = PROTOCOL_DEFAULT,
        .seed = randombytes_random(),
    };
    if (args->operand_count < 1 || args->operand_count > MAX_MODELS)
        return error_set(err, ERROR_USAGE, "give 1 to %d compiled models", MAX_MODELS);
    return cli_uint(args, OPTION_WARM, 0, PROTOCOL_MAX_WARM, &protocol->warm, err) &&
           cli_uint(args, OPTION_TIMED, 1, PROTOCOL_MAX_TIMED, &protocol->timed, err) &&
           cli_uint(args, OPTION_ROUNDS, 1, PROTOCOL_MAX_ROUNDS, &protocol->rounds, err);
}

static bool explain(const Attempt *attempt, const AttemptOutcome *outcome, Error *err)
{
    const size_t culprit = (size_t)outcome->last_arm;

    return error_set(err, "run_failed", "%s: the step \"%s\" failed: %s",
                     culprit < attempt->models.count ? attempt->models.paths[culprit]
                                                     : "nothing was timed",
                     outcome->fault.step, outcome->fault.text);
}

static bool measure(Attempt *attempt, const PrivateRun *local, uint64_t bytes, TimeReport *timings,
                    Error *err)
{
    const System *system = &local->system;

    fputs("`time` is experimental: no Mac is known to have run it yet.\n", stderr);
    if (!user_model_prepare(system, bytes, err))
        return false;

    *timings = (TimeReport){.mac = local->mac, .protocol = attempt->protocol};
    AttemptOutcome outcome = attempt_run_shown(
        attempt, system, "Compiling and timing",
        fallbacks_guess_s(attempt->models.count, bytes, attempt->protocol), &timings->conditions);
    timings->route = attempt->way.route;

    const bool ok =
        interrupt_check(err) &&
        (outcome.result ? time_report_read(timings, &attempt->models, outcome.result, err)
                        : explain(attempt, &outcome, err));
    attempt_free_outcome(&outcome);
    return ok;
}

static bool report(const TimeReport *timings, bool json, Error *err)
{
    Buf out = buf_new(MIB);

    if (json)
        time_report_add_json(timings, &out);
    else
        time_report_add_text(timings, &out);

    bool ok = file_print(stdout, &out, err);
    for (size_t i = 0; ok && i < timings->count; i++)
        if (timings->items[i].error.code[0])
            ok = error_set(err, "run_failed", "%s could not be timed", timings->items[i].model);
    buf_free(&out);
    return ok;
}

static CliStatus run_time(const CliArgs *args, Error *err)
{
    Attempt attempt;
    TimeReport timings;
    uint64_t bytes;
    PrivateRun local;

    if (!read_options(args, &attempt, err) || !user_model_inspect(&attempt.models, &bytes, err) ||
        !private_run_open(&local, err))
        return CLI_FAILED;

    const bool ok = measure(&attempt, &local, bytes, &timings, err);
    private_run_close(&local);
    return cli_status(ok && report(&timings, args->values[OPTION_JSON], err));
}

const CliCommand command_time = {
    .name = "time",
    .operands = "MODEL.mlmodelc..",
    .summary = "time compiled Core ML models on the Neural Engine (experimental)",
    .description =
        "Runs a private copy of each model directly on the Neural Engine, in interleaved rounds. "
        "Nothing is saved or sent. Some models take minutes and many GB to compile, and macOS "
        "finishes a compile even if this command is stopped. Experimental: no Mac is known to have "
        "run it yet.",
    .options = options,
    .run = run_time,
};
