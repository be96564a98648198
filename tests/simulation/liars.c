#include "tests/simulation/liars.h"

#include <math.h>

static void add_run(World *world, const Noise *noise, uint32_t machine, double ratio)
{
    const Samples samples = noise_brief_rerun(&world->rng, noise, ratio);
    world_add_run(world, machine, 0, "27.0", &samples);
}

double liars_move(World *world, const Noise *noise, uint32_t runs)
{
    world_begin(world);
    for (uint32_t machine = 0; machine < VERDICT_QUORUM; machine++)
        add_run(world, noise, machine, NOTCH_RATIO);
    const double before = world_table(world)->rows.items->figures.ratio;

    for (uint32_t i = 0; i < runs; i++)
        add_run(world, noise, VERDICT_QUORUM, 1);
    const double after = world_table(world)->rows.items->figures.ratio;

    world_end(world);
    return fabs(after / before - 1);
}
