/* simulation [-c CALLS.tsv] TRIALS [PART]..
 * Prints how often the statistics are right under each noise that docs/error-rates.md describes,
 * and under each stream of a file of recorded calls. A part is `targets`, `fleets`, `loyal_fleets`,
 * `fake_keys`, or the name of a noise or a stream; the default is all of them. It is seeded, and
 * says nothing of any Mac. */
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "tests/simulation/fake_keys.h"
#include "tests/simulation/fleets.h"
#include "tests/simulation/liars.h"
#include "tests/simulation/readings.h"
#include "tests/simulation/updates.h"

#define SEED 20261225
#define MILD_RATIO 1.4 /* near enough to a class boundary for noise to matter */
#define FASTER_PROBE 0.8
#define MOSTLY_ONE_OFF 0.7

enum { RUNS_A_TRIAL = 5, TRIALS_A_FULL_UPDATE = 4, FLEETS_A_TRIAL = 5, TRIALS_A_FAKING = 50 };

static const Noise INVENTED[] = {
    {"light", .call_noise = 0.02},
    {"battery", .call_noise = 0.07},
    {"slow_10", .call_noise = 0.02, .slow_chance = 0.1},
    {"slow_30", .call_noise = 0.02, .slow_chance = 0.3},
    {"slow_30_mild", .call_noise = 0.02, .slow_chance = 0.3, .only_mildly_slow = true},
};
static const Noise *const LIGHT = &INVENTED[0];

static void report(const char *name, double share)
{
    printf("%-32s %6.2f%%\n", name, 100 * share);
}

static void report_liars(World *world, size_t trials)
{
    double *moves = world_numbers(trials);

    for (size_t i = 0; i < trials; i++)
        moves[i] = liars_move(world, LIGHT, 50);
    report("one_liar_median_move", stats_median(moves, trials));
    report("one_liar_p95_move", stats_quantile(moves, trials, 0.95));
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

/* The share, and the numbers behind it. */
static void report_count(const char *group, const char *name, Count count)
{
    if (count.asked > 0)
        printf("  %s.%-*s %6.2f%% %7zu of %zu\n", group, 42 - (int)strlen(group), name,
               100.0 * (double)count.yes / (double)count.asked, count.yes, count.asked);
}

static void report_answers(const char *question, const Answers *answers)
{
    static const char *const truths[TRUTH_COUNT] = {"fix", "regression", "no_change"};

    report_count(question, "all", answers->all);
    for (size_t band = 0; band < SIZE_BANDS; band++) {
        const Label sizes = label_format("%u_to_%u", (unsigned)FLEET_SIZES[band],
                                         (unsigned)FLEET_SIZES[band + 1] - 1);
        report_count(question, sizes.text, answers->by_size[band]);
    }
    for (Truth truth = 0; truth < TRUTH_COUNT; truth++)
        if (answers->by_truth[truth].asked < answers->all.asked)
            report_count(question, truths[truth], answers->by_truth[truth]);
}

static void report_histories(double one_off, size_t trials)
{
    static const char *const questions[ASK_COUNT] = {
        [ASK_HEADLINE_RIGHT] = "headline_right",
        [ASK_RIGHT_AT_THIRD] = "right_at_third",
        [ASK_RIGHT_AT_FOURTH] = "right_at_fourth",
        [ASK_RIGHT_AT_FIFTH] = "right_at_fifth",
        [ASK_RIGHT_OR_WARNED_AT_THIRD] = "right_or_warned_at_third",
        [ASK_RIGHT_AT_THIRD_AGREEING] = "right_at_third_agreeing",
        [ASK_FALSE_ERA] = "false_era",
        [ASK_FALSE_OLDEST_ERA] = "false_oldest_era",
        [ASK_FALSE_ERA_WITH_QUORUM] = "false_era_with_quorum",
        [ASK_FALSE_CHANGE] = "false_change",
        [ASK_FIX_CONFIRMED] = "fix_confirmed",
        [ASK_FIX_CONFIRMED_BY_JUST_THREE] = "fix_confirmed_by_just_three",
        [ASK_REGRESSION_CONFIRMED] = "regression_confirmed",
    };
    World world = {.rng = {SEED}};
    const Fleets fleets = fleets_judge(&world, LIGHT, one_off, FLEETS_A_TRIAL * trials);

    printf(
        "SIMULATED with invented noise, %zu fleets in which %.0f%% of machines never come back\n",
        FLEETS_A_TRIAL * trials, 100 * one_off);
    report_count("machines", "ran_once", fleets.ran_once);
    report_count("machines", "ran_a_beta", fleets.ran_a_beta);
    report_count("votes", "wrong", fleets.wrong_votes);
    for (Question question = 0; question < ASK_COUNT; question++)
        report_answers(questions[question], &fleets.answers[question]);
}

static void report_fleets(size_t trials)
{
    report_histories(MOSTLY_ONE_OFF, trials);
}

static void report_loyal_fleets(size_t trials)
{
    report_histories(0, trials);
}

static void report_fake_keys(size_t trials)
{
    static const struct {
        const char *name, *os_name;
    } claims[] = {
        {"same_build", HONEST_OS},
        {"newer_build", "26.5/25F72"},
        {"newer_known", "26.6/25G72"},
        {"newer_unknown", "26.99/25Z99"},
    };
    const size_t fakings = (trials + TRIALS_A_FAKING - 1) / TRIALS_A_FAKING;
    Rng rng = {SEED};

    printf("SIMULATED with invented noise, %zu trials of each claim by fake keys\n", fakings);
    for (size_t i = 0; i < 2 * COUNT_OF(claims); i++) {
        const bool reviewed = i < COUNT_OF(claims);
        const size_t claim = i % COUNT_OF(claims);
        const Label group =
            label_format("%s.%s", reviewed ? "reviewed" : "open", claims[claim].name);
        const FakeKeys got = fake_keys_try(&rng, LIGHT, claims[claim].os_name, reviewed, fakings);

        report_share(group.text, "release_moved", got.release_moved);
        report_share(group.text, "headline_moved", got.headline_moved);
        report_share(group.text, "pending", got.pending);
        report_share(group.text, "settled", got.settled);
    }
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
    static const struct {
        const char *name;
        void (*report)(size_t trials);
    } parts[] = {
        {"targets", report_targets},
        {"fleets", report_fleets},
        {"loyal_fleets", report_loyal_fleets},
        {"fake_keys", report_fake_keys},
    };
    bool is_known = false;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!name || text_equal(name, parts[i].name)) {
            parts[i].report(trials);
            is_known = true;
        }
    }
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
            fprintf(stderr, "simulation: '%s' is not a part, a noise or a stream\n", argv[i]);
    }
    recording_free(&recording);
    return ok ? 0 : 2;
}
