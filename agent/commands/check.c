#include "agent/commands/all.h"

#include "agent/check/caveats.h"
#include "agent/check/own_mac.h"
#include "agent/check/render/render.h"
#include "agent/readers/read.h"
#include "common/base/console.h"

enum { MAX_HEAD_PARTS = 1024, MAX_BITS = 32 };

enum {
    OPTION_SHAPE,
    OPTION_TABLE,
    OPTION_CHIP,
    OPTION_FUSED,
    OPTION_HEAD_PARTS,
    OPTION_FAIL_ON_HIT,
    OPTION_MEASURE,
    OPTION_JSON,
    OPTION_BITS,
    OPTION_FAIL_ON_UNKNOWN,
    OPTION_VERBOSE,
};

static const CliOption options[] = {
    [OPTION_SHAPE] = {"shape", "COUTxCIN", "check one matrix instead of a model"},
    [OPTION_TABLE] = {"table", "FILE",
                      "the cross-chip table as a file or a URL, not the built-in one"},
    [OPTION_CHIP] = {"chip", "A,B,..", "only these chips, such as M3,m4-pro"},
    [OPTION_FUSED] = {"fused", NULL, "also count the fusions that a converter may make"},
    [OPTION_HEAD_PARTS] = {"head-parts", "N", "the LM head is cut into this many matrices (1)"},
    [OPTION_FAIL_ON_HIT] = {"fail-on-hit", NULL, "exit with 3 on a measured or predicted hit"},
    [OPTION_MEASURE] = {"measure", NULL, "time each affected shape against its fixes on this Mac"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    [OPTION_BITS] = {"bits", "N", "how many bits each weight will be stored in (16)"},
    [OPTION_FAIL_ON_UNKNOWN] = {"fail-on-unknown", NULL,
                                "exit with 3 if part of the model was not understood"},
    [OPTION_VERBOSE] = {"verbose", NULL, "on a terminal, also show clear layers and every chip"},
    {0},
};

static bool read_network(const CliArgs *args, Network *network, Error *err)
{
    const char *shape = args->values[OPTION_SHAPE];
    ReadOptions reading = {0};

    if ((args->operand_count > 0) == (shape != NULL))
        return error_set(err, ERROR_USAGE,
                         "give a Core ML model, safetensors or a config.json, or --shape COUTxCIN");
    return cli_uint(args, OPTION_HEAD_PARTS, 1, MAX_HEAD_PARTS, &reading.head_parts, err) &&
           cli_uint(args, OPTION_BITS, 1, MAX_BITS, &reading.bits, err) &&
           (shape ? read_shape(network, shape, reading, err)
                  : read_paths(network, args->operands, args->operand_count, reading, err));
}

/* The first result says what to time, and the second knows what that has found. */
static bool measure(CheckResult *result, FleetTable *table, MeasuredFixes *timed, Error *err)
{
    const Network *network = result->network;
    const bool fused = result->fused;

    if (!measure_fixes_run(timed, result, err) || !own_mac_add_measured(table, timed, err))
        return false;
    result_free(result);
    return result_make(result, network, table, fused, err);
}

static bool report(const CliArgs *args, const CheckResult *result, const MeasuredFixes *timed,
                   Error *err)
{
    if (args->values[OPTION_JSON])
        return check_print_json(result, timed, err);
    return console_is_terminal(stdout)
               ? check_print_screen(result, timed, args->program, args->values[OPTION_VERBOSE], err)
               : check_print_lines(result, timed, args->program, err);
}

static CliStatus run_check(const CliArgs *args, Error *err)
{
    const bool measures = args->values[OPTION_MEASURE];
    Network network = {0};
    FleetTable table = {0};
    CheckResult result = {0};
    MeasuredFixes timed = {0};

    const bool ok =
        read_network(args, &network, err) &&
        fleet_table_load(&table, args->values[OPTION_TABLE], args->values[OPTION_CHIP], err) &&
        caveats_add(&network, &table, err) && own_mac_add_runs(&table, &network, err) &&
        result_make(&result, &network, &table, args->values[OPTION_FUSED], err) &&
        (!measures || measure(&result, &table, &timed, err)) &&
        report(args, &result, measures ? &timed : NULL, err) && measure_fixes_check(&timed, err);
    const bool finding = ok && ((result.hit && args->values[OPTION_FAIL_ON_HIT]) ||
                                (network.incomplete && args->values[OPTION_FAIL_ON_UNKNOWN]));
    measure_fixes_free(&timed);
    result_free(&result);
    fleet_table_free(&table);
    network_free(&network);
    return finding ? CLI_FINDING : cli_status(ok);
}

const CliCommand command_check = {
    .name = "check",
    .operands = "[MODEL..]",
    .summary = "say which layers of a model meet the notch on which chips, and how to fix them",
    .description =
        "Reads the shapes in a Core ML model (.mlmodelc, model.mil, .mlpackage or .mlmodel), "
        "safetensors, a config.json, a folder of those, or - for standard input, and holds each "
        "weight against each chip. A measurement overrides the formula, and this Mac's own come "
        "first. It works on any system; only --measure needs a Mac.",
    .options = options,
    .newer_options = OPTION_BITS,
    .run = run_check,
};
