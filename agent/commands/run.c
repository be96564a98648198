#include "agent/commands/all.h"

#include <string.h>

#include "agent/measure/attempt.h"
#include "agent/run/run.h"
#include "common/base/console.h"
#include "common/base/text.h"

enum {
    OPTION_PRESET,
    OPTION_OUT,
    OPTION_JSON,
    OPTION_UPLOAD,
    OPTION_NO_UPLOAD,
    OPTION_SERVER,
    OPTION_COUT,
    OPTION_CINS,
    OPTION_CORES,
    OPTION_LABEL,
    OPTION_WARM,
    OPTION_TIMED,
    OPTION_ROUNDS,
    OPTION_HOST_ONLY,
    OPTION_PROBE_ANEC,
    OPTION_ROUTE,
    OPTION_REPOSITORY,
    OPTION_VERBOSE,
};

static const CliOption options[] = {
    [OPTION_PRESET] = {"preset", "NAME",
                       "auto (the default), stock, dual, sweep, fixes, weights (experimental), a "
                       "file or an HTTPS address"},
    [OPTION_OUT] = {"out", "DIR", "also write the bundle and the profiler's files there"},
    [OPTION_JSON] = {"json", NULL, "print the verdict as JSON"},
    [OPTION_UPLOAD] = {"upload", NULL, "publish the result (CC0) without asking"},
    [OPTION_NO_UPLOAD] = {"no-upload", NULL, "send nothing, and do not ask"},
    [OPTION_SERVER] = {"server", "URL", "the aggregator to send it to"},
    [OPTION_COUT] = {"cout", "N", "time shapes of your own, with this many outputs (4096)"},
    [OPTION_CINS] = {"cins", "A,B,..", "and with these numbers of inputs (2016,2048)"},
    [OPTION_CORES] = {"cores", "N", "the core count for the arithmetic in the profiler's files"},
    [OPTION_LABEL] = {"label", "TEXT", "a name for this Mac in the profiler's files; never sent"},
    [OPTION_WARM] = {"warm", "N", "untimed calls before each burst (3)"},
    [OPTION_TIMED] = {"timed", "N", "timed calls of each shape in a round (12)"},
    [OPTION_ROUNDS] = {"rounds", "N", "rounds (12); an interval needs 6"},
    [OPTION_HOST_ONLY] = {"host-only", NULL, "print this Mac and the shapes, and time nothing"},
    [OPTION_PROBE_ANEC] = {"probe-anec", NULL, "also print what the compiler probe found"},
    [OPTION_ROUTE] = OPTION_OF_ROUTE,
    [OPTION_REPOSITORY] = OPTION_OF_REPOSITORY,
    [OPTION_VERBOSE] = {"verbose", NULL, "on a terminal, print every figure, as into a pipe"},
    {0},
};

enum { MAX_CORES = 1024 };

/* Whoever gives one of the profiler's flags expects its lines, and a preset is named for its
 * figures. */
static bool is_brief(const CliArgs *args)
{
    static const int detailed[] = {OPTION_VERBOSE, OPTION_JSON,      OPTION_OUT,   OPTION_COUT,
                                   OPTION_CINS,    OPTION_CORES,     OPTION_LABEL, OPTION_WARM,
                                   OPTION_TIMED,   OPTION_PROBE_ANEC};

    for (size_t i = 0; i < COUNT_OF(detailed); i++)
        if (args->values[detailed[i]])
            return false;
    return text_equal(text_or(args->values[OPTION_PRESET], "auto"), "auto") &&
           console_is_terminal(stdout);
}

static bool read_options(const CliArgs *args, RunRequest *request, Error *err)
{
    const char *const *values = args->values;
    Protocol *protocol = &request->protocol;

    request->finish = (FinishSettings){
        .destination = {args->program, values[OPTION_SERVER], values[OPTION_REPOSITORY]},
        .brief = is_brief(args),
        .profiler.out = values[OPTION_OUT],
        .profiler.label = values[OPTION_LABEL],
        .json = values[OPTION_JSON],
        .profiler.probe_anec = values[OPTION_PROBE_ANEC],
    };
    return finish_choose_upload(&request->finish, values[OPTION_UPLOAD], values[OPTION_NO_UPLOAD],
                                err) &&
           cli_choice(args, OPTION_ROUTE, &request->routes, err) &&
           cli_uint(args, OPTION_CORES, 0, MAX_CORES, &request->finish.profiler.cores, err) &&
           cli_uint(args, OPTION_WARM, 0, PROTOCOL_MAX_WARM, &protocol->warm, err) &&
           cli_uint(args, OPTION_TIMED, 1, PROTOCOL_MAX_TIMED, &protocol->timed, err) &&
           cli_uint(args, OPTION_ROUNDS, 1, PROTOCOL_MAX_ROUNDS, &protocol->rounds, err);
}

/* Only a label: pairs are found by shape, at the chip's own core count. */
static Role role_of(Shape shape)
{
    if (lattice_on_notch(shape, LATTICE_STOCK_CORES))
        return ROLE_PROBE;
    return lattice_in_window(shape, LATTICE_STOCK_CORES) ? ROLE_POINT : ROLE_CONTROL;
}

static bool add_shape(PresetScan *scan, uint32_t cout, uint32_t cin, Error *err)
{
    const Shape shape = shape_of(cout, cin, KIND_FP16);

    return preset_add_arm(scan, role_of(shape), conv_whole(shape), err) ||
           error_set(err, ERROR_USAGE, "--cout and --cins: %s", err->message);
}

static bool add_listed_shapes(PresetScan *scan, uint32_t cout, const char *list, Error *err)
{
    for (const char *item = list;; item++) {
        char digits[16];
        uint64_t cin;

        item += strspn(item, " ");
        const size_t length = strcspn(item, ", ");
        snprintf(digits, sizeof digits, "%.*s", (int)length, item);
        item += length + strspn(item + length, " ");
        if (length >= sizeof digits || !text_to_uint(digits, CONV_MAX_CHANNELS, &cin) || cin == 0 ||
            (*item != ',' && *item != '\0'))
            return error_set(
                err, ERROR_USAGE,
                "--cins takes whole numbers from 1 to %d with commas between, not \"%s\"",
                CONV_MAX_CHANNELS, list);
        if (!add_shape(scan, cout, (uint32_t)cin, err))
            return false;
        if (*item == '\0')
            return true;
    }
}

/* The profiler's `--preset stock` took --cout and --cins, and so does ours. */
static bool make_custom_preset(const CliArgs *args, const char *name, Preset *preset, Error *err)
{
    const LatticePair *stock = lattice_pair(0);
    const char *cins = args->values[OPTION_CINS];
    uint32_t cout = stock->cout;

    if (!text_equal(name, "auto") && !text_equal(name, "stock"))
        return error_set(err, ERROR_USAGE,
                         "--preset %s has shapes of its own, so it cannot take --cout or --cins",
                         name);
    *preset = (Preset){.name = "custom"};

    PresetScan *scan = preset_add_scan(preset, "custom", err);
    if (!scan || !cli_uint(args, OPTION_COUT, 1, CONV_MAX_CHANNELS, &cout, err))
        return false;
    if (cins)
        return add_listed_shapes(scan, cout, cins, err);
    return add_shape(scan, cout, stock->cin_off, err) && add_shape(scan, cout, stock->cin_on, err);
}

/* Leaves the preset empty for `auto`, which depends on the chip. */
static bool choose_preset(const CliArgs *args, Preset *preset, Error *err)
{
    const char *name = text_or(args->values[OPTION_PRESET], "auto");

    if (args->values[OPTION_COUT] || args->values[OPTION_CINS])
        return make_custom_preset(args, name, preset, err) && preset_complete(preset, err);
    return text_equal(name, "auto") || preset_load(preset, name, err);
}

static CliStatus run(const CliArgs *args, Error *err)
{
    RunRequest request = {.protocol = PROTOCOL_DEFAULT};
    Preset preset = {0};

    bool ok = read_options(args, &request, err) && choose_preset(args, &preset, err);
    request.preset = preset.scans.count > 0 ? &preset : NULL;
    if (ok && args->values[OPTION_HOST_ONLY])
        ok = run_print_plan(&request, err);
    else if (ok)
        ok = run_preset(&request, err);
    preset_free(&preset);
    return cli_status(ok);
}

const CliCommand command_run = {
    .name = "run",
    .summary = "measure this Mac, say whether it has the notch, and offer to send the result",
    .description =
        "Times a layer whose weights are a whole number of MiB per core against one just "
        "beside it. The signed result is saved first, and is sent only if you agree.",
    .options = options,
    .newer_options = OPTION_ROUTE,
    .run = run,
};
