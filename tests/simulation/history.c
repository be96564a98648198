#include "tests/simulation/history.h"

#include <math.h>

#include "common/base/text.h"

#define STEP_DAYS 14.0 /* from one beta or release to the next */
#define QUICKEST_LAG_DAYS 2.0
#define SLOWEST_LAG_DAYS 90.0
#define TESTER_CHANCE 0.15
#define RERUN_CHANCE 0.8     /* after each update, of a machine that comes back */
#define ODD_BETA_CHANCE 0.25 /* that a beta is on the other side from its release */
#define WRONG_CHANCE 0.02

/* Every third is a release, after its two betas. */
static const char *const STEPS[] = {
    "26.1/25B78",    "26.2/25C5031i", "26.2/25C5048a", "26.2/25C56",
    "26.3/25D5087f", "26.3/25D5112c", "26.3/25D125",   "26.4/25E5207k",
    "26.4/25E5233c", "26.4/25E246",   "26.5/25F5042g", "26.5/25F5068a",
    "26.5/25F71",    "26.6/25G5028f", "26.6/25G5065a", "26.6/25G72",
};

/* Runs begin when the second release ships, so only stragglers run the first. They end one cycle
 * after the last. */
enum {
    STEP_COUNT = COUNT_OF(STEPS),
    STEPS_A_RELEASE = 3,
    OPENING_STEP = STEPS_A_RELEASE,
    CLOSING_STEP = RELEASES * STEPS_A_RELEASE,
    FIRST_NEW_RELEASE = 2,
};

static bool is_beta(uint32_t step)
{
    return step % STEPS_A_RELEASE != 0;
}

static uint32_t release_of(uint32_t step)
{
    return (step + STEPS_A_RELEASE - 1) / STEPS_A_RELEASE;
}

static bool happens(Rng *rng, double chance)
{
    return rng_unit(rng) < chance;
}

/* Each doubling is as likely as the next. */
static double spread_between(Rng *rng, double low, double high)
{
    return low * pow(high / low, rng_unit(rng));
}

/* The day on which one machine installs each step. It skips one that a newer step overtakes: that
 * day is INFINITY. */
static void plan_updates(Rng *rng, double days[STEP_COUNT])
{
    const double lag_days = spread_between(rng, QUICKEST_LAG_DAYS, SLOWEST_LAG_DAYS);
    const bool is_tester = happens(rng, TESTER_CHANCE);
    double next_day = CLOSING_STEP * STEP_DAYS;

    days[0] = 0;
    for (uint32_t step = STEP_COUNT - 1; step > 0; step--) {
        const double day = step * STEP_DAYS - lag_days * log(1 - rng_unit(rng));

        days[step] = day < next_day && (is_tester || !is_beta(step)) ? day : (double)INFINITY;
        next_day = fmin(next_day, days[step]);
    }
}

static void add_run(History *history, Rng *rng, const bool affected[STEP_COUNT], uint32_t machine,
                    uint32_t step, double day)
{
    const HistoryRun run = {.day = day,
                            .machine = machine,
                            .os_name = STEPS[step],
                            .release = release_of(step),
                            .is_beta = is_beta(step),
                            .is_affected = affected[step] != happens(rng, WRONG_CHANCE)};

    world_require(vec_append(&history->runs, run), &(Error){.message = "no memory"});
}

static void add_machine(History *history, Rng *rng, const bool affected[STEP_COUNT],
                        uint32_t machine, bool comes_back)
{
    const double first_day =
        STEP_DAYS * (OPENING_STEP + (CLOSING_STEP - OPENING_STEP) * rng_unit(rng));
    double days[STEP_COUNT];
    uint32_t step = STEP_COUNT - 1;

    plan_updates(rng, days);
    while (step > 0 && days[step] > first_day)
        step--;
    add_run(history, rng, affected, machine, step, first_day);
    while (comes_back && ++step < STEP_COUNT)
        if (isfinite(days[step]) && happens(rng, RERUN_CHANCE))
            add_run(history, rng, affected, machine, step, days[step]);
}

static int compare_days(const void *a, const void *b)
{
    return ORDER_OF(((const HistoryRun *)a)->day, ((const HistoryRun *)b)->day);
}

History history_invent(Rng *rng, double one_off)
{
    History history = {.truth = (Truth)rng_below(rng, TRUTH_COUNT)};
    bool affected[STEP_COUNT];

    history.machines = (uint32_t)spread_between(rng, FEWEST_MACHINES, MOST_MACHINES + 1);
    history.new_release = FIRST_NEW_RELEASE + rng_below(rng, RELEASES - FIRST_NEW_RELEASE);
    history.was_affected =
        history.truth == TRUTH_NO_CHANGE ? happens(rng, 0.5) : history.truth == TRUTH_FIX;
    for (uint32_t step = 0; step < STEP_COUNT; step++)
        affected[step] = history_is_affected(&history, release_of(step)) !=
                         (is_beta(step) && happens(rng, ODD_BETA_CHANCE));
    for (uint32_t machine = 0; machine < history.machines; machine++)
        add_machine(&history, rng, affected, machine, !happens(rng, one_off));
    vec_sort(&history.runs, compare_days);
    return history;
}

void history_free(History *history)
{
    vec_free(&history->runs);
}

bool history_is_affected(const History *history, uint32_t release)
{
    return history->was_affected !=
           (history->truth != TRUTH_NO_CHANGE && release >= history->new_release);
}

uint32_t history_release_of(const MacOS *os)
{
    uint32_t step = 0;

    while (step + 1 < STEP_COUNT && !text_equal(world_macos(STEPS[step]).version, os->version))
        step += STEPS_A_RELEASE;
    return release_of(step);
}
