#include "aggregator/commands/sources.h"

#include "aggregator/analysis/table_build.h"
#include "common/base/file.h"
#include "common/base/text.h"

void sources_report_refusal(const char *path, const Error *why)
{
    char printable[PATH_CAPACITY];

    text_copy(printable, sizeof printable, path);
    fprintf(stderr, "%s: refused (%s): %s\n", printable, why->code, why->message);
}

bool sources_settings(const CliArgs *args, IntakeSettings *settings, Error *err)
{
    const char *os = args->values[SOURCES_OS];

    *settings = (IntakeSettings){
        .hints.chip = args->values[SOURCES_CHIP],
        .allow_simulated = args->values[SOURCES_ALLOW_SIMULATED] != NULL,
        .refused = sources_report_refusal,
    };
    if (os && !sources_parse_os("os", os, &settings->hints.os, err))
        return false;
    if (settings->hints.chip && chip_named(settings->hints.chip).ane_cores == 0)
        fprintf(stderr, "Note: the chip table has no \"%s\"; it is taken as a new chip.\n",
                chip_named(settings->hints.chip).name);
    return true;
}

bool sources_parse_os(const char *option, const char *text, MacOS *os, Error *err)
{
    return macos_parse(text, os) ||
           error_set(err, ERROR_USAGE,
                     "--%s takes a real macOS version or build, such as 27.2.1, 26B131 or "
                     "27.2.1/26B131, not \"%s\"",
                     option, text);
}

bool sources_open(Sources *sources, const CliArgs *args, Error *err)
{
    IntakeSettings settings;
    IntakeCounts counts;

    *sources = (Sources){0};
    if (!args->values[SOURCES_DB] && args->operand_count == 0)
        return error_set(err, ERROR_USAGE, "give a PATH, such as results, or --db FILE");
    if (!sources_settings(args, &settings, err))
        return false;
    settings.keep_refusals = true;
    sources->store = store_open_in_memory(args->values[SOURCES_DB], err);
    return sources->store &&
           intake_paths(sources->store, args->operands, args->operand_count, &settings, &counts,
                        err) &&
           table_build(&sources->table, sources->store, settings.allow_simulated, err);
}

void sources_close(Sources *sources)
{
    table_free(&sources->table);
    store_close(sources->store);
}

bool sources_print(const CliArgs *args, ReportKind kind, int format, Error *err)
{
    Buf out = buf_new(REPORT_MAX_BYTES);
    Sources sources = {0};
    int choice = FORMAT_TEXT;
    const bool ok =
        cli_choice(args, format, &choice, err) && sources_open(&sources, args, err) &&
        report_write(&sources.table, &(ReportRequest){kind, .format = (Format)choice}, &out, err) &&
        file_print(stdout, &out, err);

    sources_close(&sources);
    buf_free(&out);
    return ok;
}
