#include "common/verdict/energy.h"

#include <math.h>

#include "common/base/rng.h"
#include "common/base/text.h"
#include "common/verdict/power.h"

enum { RESAMPLES = 2000 };

/* Fixed, so that the same record always gives the same interval. */
#define BOOTSTRAP_SEED 1
#define INTERVAL_TAIL 0.025

typedef struct {
    double joules; /* above idle */
    double idle_joules;
    double seconds;
    double evaluations;
} Totals;

typedef struct {
    Totals of[ENERGY_MAX_CYCLES][ENERGY_MAX_ARMS];
} Cycles;

typedef double Statistic(const Totals *arm, const Totals *baseline);

static void add_totals(Totals *sum, const Totals *part)
{
    sum->joules += part->joules;
    sum->idle_joules += part->idle_joules;
    sum->seconds += part->seconds;
    sum->evaluations += part->evaluations;
}

static double settled_idle_w(const EnergyRecord *record, size_t block)
{
    const EnergySpan idle = energy_check_idle(record, block);
    const double from_s = idle.from_s + ENERGY_LAG_ALLOWANCE_S;

    return power_joules(&record->trace, from_s, idle.to_s) / (idle.to_s - from_s);
}

/* Whatever the sensor shows above idle until it has caught up belongs to the block. Integrating
 * over the block alone would lose a tenth of a 20 s block. */
static Totals block_totals(const EnergyRecord *record, size_t index)
{
    const EnergyBlock *block = &record->blocks[index];
    const double idle_w = (settled_idle_w(record, index) + settled_idle_w(record, index + 1)) / 2;
    const double seconds = block->end_s - block->start_s;
    const double seen =
        power_joules(&record->trace, block->start_s, block->end_s + ENERGY_LAG_ALLOWANCE_S);

    return (Totals){
        .joules = seen - idle_w * (seconds + ENERGY_LAG_ALLOWANCE_S),
        .idle_joules = idle_w * seconds,
        .seconds = seconds,
        .evaluations = block->evaluations,
    };
}

static double joules_above_idle(const Totals *arm, const Totals *baseline)
{
    (void)baseline;
    return arm->joules / arm->evaluations;
}

static double system_joules(const Totals *arm, const Totals *baseline)
{
    (void)baseline;
    return (arm->joules + arm->idle_joules) / arm->evaluations;
}

static double gain(const Totals *arm, const Totals *baseline)
{
    if (arm->joules <= 0 || baseline->joules <= 0)
        return NAN;
    return (baseline->joules / baseline->evaluations) / (arm->joules / arm->evaluations);
}

/* Sums an arm over every cycle, or with `rng` over as many drawn with replacement. */
static Totals sum_cycles(const Cycles *cycles, size_t count, size_t arm, Rng *rng)
{
    Totals sum = {0};

    for (size_t i = 0; i < count; i++)
        add_totals(&sum, &cycles->of[rng ? rng_below(rng, (uint32_t)count) : i][arm]);
    return sum;
}

static Estimate estimate(const Cycles *cycles, const Energy *energy, size_t arm,
                         Statistic *statistic)
{
    const size_t count = energy->cycle_count;
    Totals own = sum_cycles(cycles, count, arm, NULL);
    Totals baseline = sum_cycles(cycles, count, energy->baseline, NULL);
    Estimate result = {statistic(&own, &baseline), NAN, NAN};

    if (count < ENERGY_CYCLES_FOR_AN_INTERVAL)
        return result;

    /* Equal seeds draw the same cycles for the arm and its baseline. */
    Rng own_draws = {BOOTSTRAP_SEED}, baseline_draws = {BOOTSTRAP_SEED};
    double values[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++) {
        own = sum_cycles(cycles, count, arm, &own_draws);
        baseline = sum_cycles(cycles, count, energy->baseline, &baseline_draws);
        values[i] = statistic(&own, &baseline);
        if (isnan(values[i]))
            return result;
    }
    result.low = stats_quantile(values, RESAMPLES, INTERVAL_TAIL);
    result.high = stats_quantile(values, RESAMPLES, 1 - INTERVAL_TAIL);
    return result;
}

static size_t find_role(const EnergyRecord *record, const char *role)
{
    for (size_t i = 0; i < record->arm_count; i++)
        if (text_equal(record->arms[i].role, role))
            return i;
    return 0;
}

static void add_up(const EnergyRecord *record, Energy *energy)
{
    Cycles cycles = {0};
    Totals all = {0};

    for (size_t i = 0; i < record->block_count; i++) {
        const Totals block = block_totals(record, i);
        add_totals(&cycles.of[i / (2 * energy->arm_count)][record->blocks[i].arm], &block);
        add_totals(&all, &block);
    }
    energy->idle_w = all.idle_joules / all.seconds;
    energy->baseline = find_role(record, "probe");
    energy->control = find_role(record, "control");

    const Totals baseline = sum_cycles(&cycles, energy->cycle_count, energy->baseline, NULL);
    for (size_t i = 0; i < energy->arm_count; i++) {
        const Totals own = sum_cycles(&cycles, energy->cycle_count, i, NULL);
        EnergyArm *arm = &energy->arms[i];
        arm->role = record->arms[i].role;
        arm->shape = record->arms[i].shape;
        arm->evaluations = (uint64_t)own.evaluations;
        arm->mean_ns = own.seconds * 1e9 / own.evaluations;
        arm->joules = estimate(&cycles, energy, i, joules_above_idle);
        arm->system_joules = estimate(&cycles, energy, i, system_joules);
        arm->gain = estimate(&cycles, energy, i, gain);
        arm->speedup = (baseline.seconds / baseline.evaluations) / (own.seconds / own.evaluations);
        arm->power_ratio = arm->gain.value / arm->speedup;
    }
}

bool energy_judge(const EnergyRecord *record, Energy *energy, Error *err)
{
    *energy = (Energy){0};
    if (!energy_check(record, err))
        return false;
    energy->arm_count = record->arm_count;
    energy->cycle_count = record->block_count / (2 * record->arm_count);
    add_up(record, energy);
    return true;
}
