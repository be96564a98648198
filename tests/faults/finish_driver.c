/* The second half of `anefleet-agent run`, on a payload from a file. Tests use it to choose every
 * sample, and to meet each call of the save without measuring first. */
#include "agent/run/finish.h"
#include "common/base/cli.h"
#include "common/base/file.h"
#include "common/bundle/bundle.h"

enum { OPTION_PAYLOAD, OPTION_OUT, OPTION_SERVER, OPTION_UPLOAD, OPTION_JSON, OPTION_PROBE_ANEC };

static const CliOption options[] = {
    [OPTION_PAYLOAD] = {"payload", "FILE", "a result that starts with { and has no key"},
    [OPTION_OUT] = {"out", "DIR", "as for run"},
    [OPTION_SERVER] = {"server", "URL", "as for run"},
    [OPTION_UPLOAD] = {"upload", NULL, "as for run"},
    [OPTION_JSON] = {"json", NULL, "as for run"},
    [OPTION_PROBE_ANEC] = {"probe-anec", NULL, "as for run"},
    {0},
};

static CliStatus run_driver(const CliArgs *args, Error *err)
{
    const FinishSettings settings = {
        .profiler.out = args->values[OPTION_OUT],
        .destination.server = args->values[OPTION_SERVER],
        .upload = args->values[OPTION_UPLOAD] ? UPLOAD_YES : UPLOAD_ASK,
        .json = args->values[OPTION_JSON],
        .profiler.probe_anec = args->values[OPTION_PROBE_ANEC],
    };
    Buf file = buf_new(BUNDLE_MAX_UNPACKED), payload = buf_new(BUNDLE_MAX_UNPACKED);
    Finish *finish = NULL;

    bool ok = cli_require(args, OPTION_PAYLOAD, err) &&
              file_read(args->values[OPTION_PAYLOAD], &file, err);
    if (ok)
        finish = finish_open(&settings, err);
    if (finish)
        buf_printf(&payload, "{\"key\":\"%s\",%s", finish_key(finish), buf_text(&file) + 1);
    ok = finish && finish_run(finish, &payload, err);
    finish_close(finish);
    buf_free(&payload);
    buf_free(&file);
    return cli_status(ok);
}

int main(int argc, char **argv)
{
    static const CliCommand command = {
        .name = "run", .summary = "hand over a payload", .options = options, .run = run_driver};
    static const CliCommand *const commands[] = {&command, NULL};
    static const CliProgram program = {.name = "anefleet-agent",
                                       .summary = "a test driver",
                                       .commands = commands,
                                       .default_command = &command};

    return (int)cli_main(&program, argc, argv);
}
