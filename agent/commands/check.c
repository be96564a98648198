#include "agent/commands/all.h"

#include "agent/check/render.h"
#include "agent/config/transformer.h"

#define MAX_OUTPUT (64 * MIB)

enum { MAX_HEAD_PARTS = 1024 };

enum {
    OPTION_SHAPE,
    OPTION_TABLE,
    OPTION_CHIP,
    OPTION_FUSED,
    OPTION_HEAD_PARTS,
    OPTION_FAIL_ON_HIT,
    OPTION_MEASURE,
    OPTION_JSON,
};

static const CliOption options[] = {
    [OPTION_SHAPE] = {"shape", "COUTxCIN", "check one matrix instead of a config"},
    [OPTION_TABLE] = {"table", "FILE",
                      "the cross-chip table as a file or a URL, not the built-in one"},
    [OPTION_CHIP] = {"chip", "A,B,..", "only these chips, such as M3,m4-pro"},
    [OPTION_FUSED] = {"fused", NULL, "also count the fusions that a converter may make"},
    [OPTION_HEAD_PARTS] = {"head-parts", "N", "the LM head is cut into this many matrices (1)"},
    [OPTION_FAIL_ON_HIT] = {"fail-on-hit", NULL, "exit with 3 on a measured or predicted hit"},
    [OPTION_MEASURE] = {"measure", NULL, "time each affected shape against its fixes on this Mac"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    {0},
};

static bool read_network(const CliArgs *args, Network *network, Error *err)
{
    const char *shape = args->values[OPTION_SHAPE];
    uint32_t head_parts = 1;

    if (args->operand_count != (shape ? 0 : 1))
        return error_set(err, ERROR_USAGE, "give one config.json, or --shape COUTxCIN");
    if (shape && args->values[OPTION_HEAD_PARTS])
        return error_set(err, ERROR_USAGE, "--head-parts needs a config, not --shape");
    if (shape)
        return network_of_shape(network, shape, err);

    Buf text = buf_new(CONFIG_MAX_BYTES);
    Path file;
    const char *path = args->operands[0];
    const bool ok =
        cli_uint(args, OPTION_HEAD_PARTS, 1, MAX_HEAD_PARTS, &head_parts, err) &&
        path_format(&file, err, "%s%s", path, file_is_folder(path) ? "/config.json" : "") &&
        file_read_text(file.text, &text, err) &&
        (transformer_read(network, &text, head_parts, err) ||
         error_set(err, err->code, "%s: %s", file.text, err->message));
    buf_free(&text);
    return ok;
}

static bool note_gaps(const FleetTable *table, Network *network)
{
    char chips[NOTE_CAPACITY], rows[NOTE_CAPACITY];

    snprintf(chips, sizeof chips,
             "The table has too many chips to list, and %zu of them are left out. Name any of "
             "those with --chip.",
             table->chips_left_out);
    snprintf(rows, sizeof rows, "Passed over %zu of the table's rows. In the first, %.200s.",
             table->bad_rows, table->first_bad_row.message);
    return (!table->chips_left_out || network_add_note(network, NOTE_NOT_CHECKED, chips)) &&
           (!table->bad_rows || network_add_note(network, NOTE_NOT_CHECKED, rows));
}

static bool read_table(const CliArgs *args, FleetTable *table, Network *network, Error *err)
{
    return fleet_table_load(table, args->values[OPTION_TABLE], args->values[OPTION_CHIP], err) &&
           (note_gaps(table, network) || error_no_memory(err));
}

static bool report(const CliArgs *args, const CheckResult *result, Error *err)
{
    const bool measure = args->values[OPTION_MEASURE];
    Buf out = buf_new(MAX_OUTPUT);
    MeasuredFixes timed = {0};

    bool ok = !measure || measure_fixes_run(&timed, result, err);
    if (ok && args->values[OPTION_JSON])
        check_render_json(result, measure ? &timed : NULL, &out);
    else if (ok)
        check_render_text(result, measure ? &timed : NULL, &out);
    ok = ok && file_print(stdout, &out, err) && measure_fixes_check(&timed, err);
    measure_fixes_free(&timed);
    buf_free(&out);
    return ok;
}

static CliStatus run_check(const CliArgs *args, Error *err)
{
    Network network = {0};
    FleetTable table = {0};
    CheckResult result = {0};

    const bool ok = read_network(args, &network, err) && read_table(args, &table, &network, err) &&
                    result_make(&result, &network, &table, args->values[OPTION_FUSED], err) &&
                    report(args, &result, err);
    const bool finding = ok && result.hit && args->values[OPTION_FAIL_ON_HIT];
    result_free(&result);
    fleet_table_free(&table);
    network_free(&network);
    return finding ? CLI_FINDING : cli_status(ok);
}

const CliCommand command_check = {
    .name = "check",
    .operands = "[CONFIG.json]",
    .summary = "say which layers of a model meet the notch on which chips, and how to fix them",
    .description =
        "Reads a Hugging Face config.json, or the folder that holds it, and lists each weight "
        "matrix against each chip. A measurement overrides the formula. It works on any system; "
        "only --measure needs a Mac.",
    .options = options,
    .run = run_check,
};
