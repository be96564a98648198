/* simulation TRIALS
 * Prints how often the statistics are right under the noise that docs/compare.md describes. It
 * is seeded, and says nothing of any Mac. */
#include <math.h>
#include <sodium.h>
#include <stdio.h>

#include "common/base/text.h"
#include "tests/simulation/world.h"

#define CONTROL_NS 400e3
#define TRUE_RATIO 3.0

enum { CELLS = 20, BURST_CALLS = MOST_CALLS / 2, RUNS_A_TRIAL = 5 };

/* Drift and wander, which both arms share at any one moment. */
typedef struct {
    Rng *rng;
    double drift, drift_step, wander;
} Weather;

static void fill_burst(Weather *weather, double base_ns, double *ns, size_t stride)
{
    const double disturbed = rng_unit(weather->rng) < 0.03 ? 1.1 + 0.4 * rng_unit(weather->rng) : 1;

    weather->drift += weather->drift_step;
    weather->wander = 0.9 * weather->wander + 0.02 * sqrt(1 - 0.81) * world_normal(weather->rng);
    for (size_t i = 0; i < BURST_CALLS; i++) {
        const double slow = rng_unit(weather->rng) < 0.05 ? 1.2 + rng_unit(weather->rng) : 1;
        ns[i * stride] = base_ns * disturbed * slow *
                         exp(weather->drift + weather->wander + 0.02 * world_normal(weather->rng));
    }
}

static double loaded_ns(Rng *rng, size_t arm)
{
    return CONTROL_NS * (arm ? TRUE_RATIO : 1) * exp(0.01 * world_normal(rng));
}

static Samples mirrored_rounds(Rng *rng)
{
    Weather weather = {rng, 0, 0.10 / (4 * MOST_ROUNDS), 0.02 * world_normal(rng)};
    Samples samples = {.rounds = MOST_ROUNDS, .calls = MOST_CALLS};

    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        const double control_ns = loaded_ns(rng, 0), base_ns[] = {control_ns, loaded_ns(rng, 1)};
        const size_t first = rng_below(rng, 2), order[] = {first, !first, !first, first};
        for (size_t burst = 0; burst < 4; burst++)
            fill_burst(&weather, base_ns[order[burst]],
                       &samples.ns[order[burst]][round][burst / 2 * BURST_CALLS], 1);
    }
    return samples;
}

/* Twelve calls of one shape, then twelve of the other. Each call stands as a round, so that the
 * same code gives them an interval. */
static Samples one_after_the_other(Rng *rng)
{
    Weather weather = {rng, 0, 0.02 / 4, 0.02 * world_normal(rng)};
    Samples samples = {.rounds = MOST_ROUNDS, .calls = 1};

    for (size_t arm = 0; arm < 2; arm++) {
        const double base_ns = loaded_ns(rng, arm);
        for (size_t round = 0; round < MOST_ROUNDS; round += BURST_CALLS)
            fill_burst(&weather, base_ns, samples.ns[arm][round], MOST_CALLS);
    }
    return samples;
}

static double coverage(Rng *rng, Samples (*measure)(Rng *), size_t runs)
{
    size_t covered = 0;

    for (size_t i = 0; i < runs; i++) {
        const Samples samples = measure(rng);
        const Estimate ratio = world_judge(&samples);
        covered += ratio.low <= TRUE_RATIO && TRUE_RATIO <= ratio.high;
    }
    return (double)covered / (double)runs;
}

/* Student's t with five degrees of freedom, scaled to a standard deviation of 1.5%. */
static double rerun_noise(Rng *rng)
{
    double squares = 0;

    for (int i = 0; i < 5; i++)
        squares += pow(world_normal(rng), 2);
    return exp(0.015 * sqrt(0.6) * world_normal(rng) / sqrt(squares / 5));
}

/* Between runs the noise within one hardly matters, so these runs have one sample an arm. */
static void add_run(World *world, uint32_t machine, uint32_t chip, const char *os, double ratio)
{
    Rng *rng = &world->rng;
    Samples samples = {.rounds = 1, .calls = 1};
    const double far_off = rng_unit(rng) < 0.01 ? 1.1 + 0.3 * rng_unit(rng) : 1;

    samples.ns[0][0][0] = CONTROL_NS * rerun_noise(rng);
    ratio *= rng_below(rng, 2) ? far_off : 1 / far_off;
    samples.ns[1][0][0] = samples.ns[0][0][0] * ratio * rerun_noise(rng);
    world_add_run(world, machine, chip, os, &samples);
}

/* The share of updates with any confirmed change among 20 cells. If the first cell's probe really
 * takes `factor` of its time, only an `improved` there counts. */
static double confirmations(World *world, uint32_t machines, double factor, size_t trials)
{
    size_t confirmed = 0;

    for (size_t trial = 0; trial < trials; trial++) {
        Comparison comparison;
        bool any = false;
        Error err;
        world_begin(world);
        for (uint32_t chip = 0; chip < CELLS; chip++) {
            for (uint32_t machine = 0; machine < machines; machine++) {
                add_run(world, machine, chip, "27.0", TRUE_RATIO);
                add_run(world, machine, chip, "27.1", TRUE_RATIO * (chip == 0 ? factor : 1));
            }
        }
        world_require(compare_build(&comparison, world_table(world), &(CompareRequest){0}, &err),
                      &err);
        for (size_t i = 0; i < comparison.cells.count; i++) {
            const Cell *cell = &comparison.cells.items[i];
            any |= cell->evidence == EVIDENCE_CONFIRMED &&
                   (factor == 1 ? cell->change != CHANGE_UNCHANGED
                                : cell->change == CHANGE_IMPROVED && text_equal(cell->chip, "X0"));
        }
        confirmed += any;
        compare_free(&comparison);
        world_end(world);
    }
    return (double)confirmed / (double)trials;
}

/* How far the first row, or the headline, moves when `keys` liars send `runs` flat runs each. */
static double moved_by_liars(World *world, bool reviewed, uint32_t keys, uint32_t runs)
{
    double ratios[2];

    world_begin(world);
    for (uint32_t machine = 0; machine < VERDICT_QUORUM; machine++) {
        add_run(world, machine, 0, "27.0", TRUE_RATIO);
        if (reviewed)
            world_review(world, machine);
    }
    for (size_t lied = 0; lied < 2; lied++) {
        for (uint32_t i = 0; lied && i < keys * runs; i++)
            add_run(world, VERDICT_QUORUM + i % keys, 0, "27.0", 1);
        const Table *table = world_table(world);
        ratios[lied] =
            reviewed ? table->chips.items->verdict.ratio : table->rows.items->figures.ratio;
    }
    world_end(world);
    return fabs(ratios[1] / ratios[0] - 1);
}

static void report(const char *name, double share)
{
    printf("%-32s %6.2f%%\n", name, 100 * share);
}

static void report_liars(World *world, size_t trials)
{
    double *moves = calloc(trials, sizeof *moves), most = 0;

    world_require(moves, &(Error){.message = "no memory"});
    for (size_t i = 0; i < trials; i++)
        moves[i] = moved_by_liars(world, false, 1, 50);
    report("one_liar_median_move", stats_median(moves, trials));
    report("one_liar_p95_move", stats_quantile(moves, trials, 0.95));
    for (size_t i = 0; i < trials / 100 + 1; i++)
        most = fmax(most, moved_by_liars(world, true, 1000, 1));
    report("fake_keys_largest_move", most);
    free(moves);
}

int main(int argc, char **argv)
{
    World world = {.rng = {20261225}};
    uint64_t trials;

    if (argc != 2 || !text_to_uint(argv[1], UINT32_MAX, &trials) || trials == 0 ||
        sodium_init() < 0) {
        fputs("usage: simulation TRIALS\n", stderr);
        return 2;
    }
    printf("SIMULATED with invented noise, %s trials\n", argv[1]);
    report("coverage_mirrored_rounds",
           coverage(&world.rng, mirrored_rounds, RUNS_A_TRIAL * trials));
    report("coverage_one_after_the_other",
           coverage(&world.rng, one_after_the_other, RUNS_A_TRIAL * trials));
    report("false_alarms_3_machines", confirmations(&world, 3, 1, trials));
    report("false_alarms_5_machines", confirmations(&world, 5, 1, trials));
    report("confirmed_20_percent_3_machines", confirmations(&world, 3, 0.8, trials));
    report_liars(&world, trials);
    return 0;
}
