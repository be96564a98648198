#include "tests/simulation/fake_keys.h"

enum { KEYS = 1000 };

typedef struct {
    const Noise *noise;
    const char *claimed_os;
    bool reviewed;
    uint64_t seed;
    uint32_t honest_machines;
    double true_ratio, claimed_ratio;
} Story;

/* The ratios that the table gives before and after the honest rerun. */
typedef struct {
    double release, headline, rerun_release, rerun_headline;
    bool pending, rerun_pending;
} Outcome;

static void add_run(World *world, const Story *story, uint32_t machine, const char *os_name,
                    double ratio)
{
    const Samples samples = noise_brief_rerun(&world->rng, story->noise, ratio);
    world_add_run(world, machine, 0, os_name, &samples);
}

static double release_ratio(const Timeline *timeline, const char *os_name)
{
    const MacOS os = world_macos(os_name);

    return timeline_step(timeline, &os)->headline.verdict.ratio;
}

/* The honest runs are the same whatever the number of keys. */
static Outcome play(const Story *story, uint32_t keys)
{
    World world = {.rng = {story->seed}};
    const Rng rerun_rng = {rng_next(&world.rng)};
    Outcome outcome;

    world_begin(&world);
    for (uint32_t machine = 0; machine < story->honest_machines; machine++) {
        add_run(&world, story, machine, HONEST_OS, story->true_ratio);
        if (story->reviewed)
            world_review(&world, machine);
    }
    for (uint32_t key = 0; key < keys; key++)
        add_run(&world, story, story->honest_machines + key, story->claimed_os,
                story->claimed_ratio);
    const Timeline *timeline = world_table(&world)->chips.items;
    outcome.release = release_ratio(timeline, HONEST_OS);
    outcome.headline = timeline->headline.verdict.ratio;
    outcome.pending = timeline->pending != NULL;

    world.rng = rerun_rng;
    add_run(&world, story, 0, story->claimed_os, story->true_ratio);
    timeline = world_table(&world)->chips.items;
    outcome.rerun_release = release_ratio(timeline, story->claimed_os);
    outcome.rerun_headline = timeline->headline.verdict.ratio;
    outcome.rerun_pending = timeline->pending != NULL;
    world_end(&world);
    return outcome;
}

/* Exactly, and two splits are the same. */
static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

FakeKeys fake_keys_try(Rng *rng, const Noise *noise, const char *claimed_os, bool reviewed,
                       size_t trials)
{
    FakeKeys sums = {0};

    for (size_t trial = 0; trial < trials; trial++) {
        const Story story = {noise,
                             claimed_os,
                             reviewed,
                             .seed = rng_next(rng),
                             .honest_machines = 1 + (uint32_t)(trial % VERDICT_QUORUM),
                             .true_ratio = trial % 2 ? FLAT_RATIO : NOTCH_RATIO,
                             .claimed_ratio = trial % 2 ? NOTCH_RATIO : FLAT_RATIO};
        const Outcome alone = play(&story, 0), faked = play(&story, KEYS);

        sums.release_moved += !is_same(alone.release, faked.release);
        sums.headline_moved += !is_same(alone.headline, faked.headline);
        sums.pending += faked.pending;
        sums.settled += is_same(alone.rerun_release, faked.rerun_release) &&
                        is_same(alone.rerun_headline, faked.rerun_headline) && !faked.rerun_pending;
    }
    return (FakeKeys){sums.release_moved / (double)trials, sums.headline_moved / (double)trials,
                      sums.pending / (double)trials, sums.settled / (double)trials};
}
