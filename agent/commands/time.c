#include "agent/commands/all.h"

#include "agent/measure/fallbacks.h"
#include "agent/measure/model_options.h"
#include "agent/process/interrupt.h"
#include "agent/report/time.h"

enum {
    OPTION_FUNCTION,
    OPTION_WARM,
    OPTION_TIMED,
    OPTION_ROUNDS,
    OPTION_JSON,
    OPTION_UNITS,
    OPTION_ROUTE
};

static const CliOption options[] = {
    [OPTION_FUNCTION] = OPTION_OF_FUNCTION,
    [OPTION_WARM] = {"warm", "N", "untimed calls before each burst (3)"},
    [OPTION_TIMED] = {"timed", "N", "timed calls of each model in a round (12)"},
    [OPTION_ROUNDS] = {"rounds", "N", "rounds (12); an interval needs 6"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    [OPTION_UNITS] = OPTION_OF_UNITS,
    [OPTION_ROUTE] = OPTION_OF_ROUTE,
    {0},
};

/* So that the samples fit in one report of the worker. */
enum { MAX_ARMS = 16 };

static bool read_options(const CliArgs *args, Attempt *attempt, uint64_t *bytes, Error *err)
{
    const ModelOptions positions = {OPTION_FUNCTION, OPTION_UNITS, OPTION_ROUTE};
    Protocol protocol = PROTOCOL_DEFAULT;

    const bool ok = cli_uint(args, OPTION_WARM, 0, PROTOCOL_MAX_WARM, &protocol.warm, err) &&
                    cli_uint(args, OPTION_TIMED, 1, PROTOCOL_MAX_TIMED, &protocol.timed, err) &&
                    cli_uint(args, OPTION_ROUNDS, 1, PROTOCOL_MAX_ROUNDS, &protocol.rounds, err) &&
                    model_options_read(args, positions, MAX_ARMS, attempt, bytes, err);
    attempt->protocol = protocol;
    return ok;
}

static bool explain(const Attempt *attempt, const AttemptOutcome *outcome, Error *err)
{
    const size_t culprit = (size_t)outcome->last_arm;
    const char *subject = culprit < attempt_arm_count(attempt)
                              ? model_arm_of(attempt, NULL, culprit).path
                              : "nothing was timed";

    if (attempt_met_busy_compiler(outcome, err))
        return error_set(err, err->code, "%s: %s", subject, err->message);
    return error_set(err, "run_failed", "%s: the step \"%s\" failed: %s", subject,
                     outcome->fault.step, outcome->fault.text);
}

static bool measure(Attempt *attempt, const PrivateRun *local, uint64_t bytes,
                    AttemptOutcome *outcome, TimeReport *timings, Error *err)
{
    const System *system = &local->system;

    fputs("`time` is experimental: no Mac is known to have run it yet.\n", stderr);
    if (!user_model_prepare(system, bytes, err))
        return false;

    *timings = (TimeReport){.mac = local->mac};
    *outcome =
        attempt_run_shown(attempt, system, "Compiling and timing",
                          fallbacks_guess_s(attempt_arm_count(attempt), bytes, attempt->protocol),
                          &timings->conditions);
    return interrupt_check(err) &&
           (outcome->result ? time_report_read(timings, attempt, outcome->result, err)
                            : explain(attempt, outcome, err));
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
            ok = error_set(err, "run_failed", "%s could not be timed", timings->items[i].arm.path);
    buf_free(&out);
    return ok;
}

static CliStatus run_time(const CliArgs *args, Error *err)
{
    Attempt attempt;
    AttemptOutcome outcome = {0};
    TimeReport timings;
    uint64_t bytes;
    PrivateRun local;

    if (!read_options(args, &attempt, &bytes, err) || !private_run_open(&local, err))
        return CLI_FAILED;

    bool ok = measure(&attempt, &local, bytes, &outcome, &timings, err);
    private_run_close(&local);
    ok = ok && report(&timings, args->values[OPTION_JSON], err);
    attempt_free_outcome(&outcome);
    return cli_status(ok);
}

const CliCommand command_time = {
    .name = "time",
    .operands = "MODEL..",
    .summary = "time Core ML models, and compare their outputs (experimental)",
    .description =
        "Runs a private copy of each .mlmodelc or .mlpackage on the same input, in interleaved "
        "rounds: directly on the Neural Engine, or with --units through Core ML. "
        "Nothing is saved or sent. Some models take minutes and many GB to compile, and macOS "
        "finishes a compile even if this command is stopped. Experimental: no Mac is known to have "
        "run it yet.",
    .options = options,
    .newer_options = OPTION_UNITS,
    .run = run_time,
};
