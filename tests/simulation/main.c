/* simulation [-c CALLS.tsv] TRIALS [PART]..
 * Prints how often the statistics are right under each noise that docs/compare.md describes, and
 * under each stream of a file of recorded calls. A part is `targets`, or the name of a noise or a
 * stream; the default is all of them. It is seeded, and says nothing of any Mac. */
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "tests/simulation/liars.h"
#include "tests/simulation/readings.h"
#include "tests/simulation/updates.h"

#define SEED 20261225
#define FLAT_RATIO (2048.0 / 2016) /* a chip whose time is all in the bytes */
#define MILD_RATIO 1.4             /* near enough to a class boundary for noise to matter */
#define FASTER_PROBE 0.8

enum { RUNS_A_TRIAL = 5, TRIALS_A_FULL_UPDATE = 4 };

static const Noise INVENTED[] = {
    {"light", .call_noise = 0.02},
    {"battery", .call_noise = 0.07},
    {"slow_10", .call_noise = 0.02, .slow_chance = 0.1},
    {"slow_30", .call_noise = 0.02, .slow_chance = 0.3},
};
static const Noise *const LIGHT = &INVENTED[0];

static void report(const char *name, double share)
{
    printf("%-32s %6.2f%%\n", name, 100 * share);
}

static void report_liars(World *world, size_t trials)
{
    double *moves = world_numbers(trials), most = 0;

    for (size_t i = 0; i < trials; i++)
        moves[i] = liars_move(world, LIGHT, false, 1, 50);
    report("one_liar_median_move", stats_median(moves, trials));
    report("one_liar_p95_move", stats_quantile(moves, trials, 0.95));
    for (size_t i = 0; i < trials / 100 + 1; i++)
        most = fmax(most, liars_move(world, LIGHT, true, 1000, 1));
    report("fake_keys_largest_move", most);
    free(moves);
}

static void report_targets(size_t trials)
{
    World world = {.rng = {SEED}};
    const Updates three = {noise_brief_rerun, LIGHT, 3, trials};
    const Updates five = {noise_brief_rerun, LIGHT, 5, trials};
    const size_t runs = RUNS_A_TRIAL * trials;

    printf("SIMULATED with invented noise, %zu trials\n", trials);
    report("coverage_mirrored_rounds",
           readings_take(&world.rng, noise_mirrored_rounds, LIGHT, NOTCH_RATIO, runs).covered);
    report("coverage_one_after_the_other",
           readings_take(&world.rng, noise_one_after_the_other, LIGHT, NOTCH_RATIO, runs).covered);
    report("false_alarms_3_machines", updates_false_alarms(&world, &three).any);
    report("false_alarms_5_machines", updates_false_alarms(&world, &five).any);
    report("confirmed_20_percent_3_machines", updates_power(&world, &three, FASTER_PROBE));
    report_liars(&world, trials);
}

static void report_share(const char *group, const char *name, double share)
{
    printf("  %s.%-*s %6.2f%%\n", group, 38 - (int)strlen(group), name, 100 * share);
}

static void report_ratio(const char *group, const char *name, double ratio)
{
    printf("  %s.%-*s %6.3f\n", group, 38 - (int)strlen(group), name, ratio);
}

static void report_flat(const char *group, Readings readings)
{
    report_share(group, "noisy", readings.noisy);
    report_share(group, "affected", readings.affected);
    report_ratio(group, "p1", readings.p1);
    report_ratio(group, "median", readings.median);
    report_ratio(group, "p99", readings.p99);
    report_ratio(group, "largest", readings.largest);
}

static void report_alarms(const char *group, FalseAlarms alarms)
{
    report_share(group, "any", alarms.any);
    for (Change kind = 0; kind < CHANGE_UNCHANGED; kind++)
        report_share(group, change_name(kind), alarms.by_kind[kind]);
}

/* Each noise starts from the seed, so that its figures do not depend on which others are run. */
static void report_noise(const Noise *noise, size_t trials)
{
    World world = {.rng = {SEED}};
    Rng *rng = &world.rng;
    const size_t runs = RUNS_A_TRIAL * trials;
    const size_t updates = (trials + TRIALS_A_FULL_UPDATE - 1) / TRIALS_A_FULL_UPDATE;
    const Updates three = {noise_rerun, noise, 3, updates}, five = {noise_rerun, noise, 5, updates};

    printf("SIMULATED with %s noise, %zu runs and %zu updates: %s\n",
           noise->stream ? "recorded" : "invented", runs, updates, noise->name);
    const Readings notch = readings_take(rng, noise_mirrored_rounds, noise, NOTCH_RATIO, runs);
    report_share("notch", "coverage", notch.covered);
    report_share("notch", "noisy", notch.noisy);
    report_share("mild", "noisy",
                 readings_take(rng, noise_mirrored_rounds, noise, MILD_RATIO, runs).noisy);
    report_flat("flat", readings_take(rng, noise_mirrored_rounds, noise, FLAT_RATIO, runs));
    report_flat("flat_rerun", readings_take(rng, noise_rerun, noise, FLAT_RATIO, runs));
    report_alarms("false_alarms_3_machines", updates_false_alarms(&world, &three));
    report_alarms("false_alarms_5_machines", updates_false_alarms(&world, &five));
    report_share("confirmed_20_percent", "3_machines", updates_power(&world, &three, FASTER_PROBE));
    fflush(stdout);
}

static void read_recording(Recording *recording, const char *path)
{
    Buf text = buf_new(64 * MIB);
    Error err;

    world_require(file_read_text(path, &text, &err), &err);
    char *copy = strdup(buf_text(&text));
    const bool ok =
        (copy || error_no_memory(&err)) &&
        (strlen(copy) == text.size || error_set(&err, ERROR_USAGE, "%s is not text", path)) &&
        (recording_parse(recording, copy) ||
         error_set(&err, ERROR_USAGE, "%s, %s", path, recording->problem));
    free(copy);
    buf_free(&text);
    world_require(ok, &err);
}

/* Reports the part of that name, or if NULL all of them. Returns whether there was one. */
static bool report_part(const char *name, const Recording *recording, size_t trials)
{
    bool is_known = !name || text_equal(name, "targets");

    if (is_known)
        report_targets(trials);
    for (size_t i = 0; i < COUNT_OF(INVENTED) + recording->count; i++) {
        const RecordedStream *stream =
            i < COUNT_OF(INVENTED) ? NULL : &recording->streams[i - COUNT_OF(INVENTED)];
        const Noise noise = stream ? (Noise){stream->name, .stream = stream} : INVENTED[i];
        if (!name || text_equal(name, noise.name)) {
            report_noise(&noise, trials);
            is_known = true;
        }
    }
    return is_known;
}

int main(int argc, char **argv)
{
    Recording recording = {.count = 0};
    const char *calls = NULL;
    uint64_t trials;
    int option;

    while ((option = getopt(argc, argv, "c:")) == 'c')
        calls = optarg;
    if (option != -1 || optind == argc || !text_to_uint(argv[optind], UINT32_MAX, &trials) ||
        trials == 0 || sodium_init() < 0) {
        fputs("usage: simulation [-c CALLS.tsv] TRIALS [PART]..\n", stderr);
        return 2;
    }
    if (calls)
        read_recording(&recording, calls);
    bool ok = optind + 1 < argc || report_part(NULL, &recording, trials);
    for (int i = optind + 1; ok && i < argc; i++) {
        ok = report_part(argv[i], &recording, trials);
        if (!ok)
            fprintf(stderr, "simulation: '%s' is not targets, a noise or a stream\n", argv[i]);
    }
    recording_free(&recording);
    return ok ? 0 : 2;
}
