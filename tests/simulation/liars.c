#include "tests/simulation/liars.h"

#include <math.h>

static void add_run(World *world, const Noise *noise, uint32_t machine, double ratio)
{
    const Samples samples = noise_brief_rerun(&world->rng, noise, ratio);
    world_add_run(world, machine, 0, "27.0", &samples);
}

double liars_move(World *world, const Noise *noise, bool reviewed, uint32_t keys, uint32_t runs)
{
    double ratios[2];

    world_begin(world);
    for (uint32_t machine = 0; machine < VERDICT_QUORUM; machine++) {
        add_run(world, noise, machine, NOTCH_RATIO);
        if (reviewed)
            world_review(world, machine);
    }
    for (size_t lied = 0; lied < 2; lied++) {
        for (uint32_t i = 0; lied && i < keys * runs; i++)
            add_run(world, noise, VERDICT_QUORUM + i % keys, 1);
        const Table *table = world_table(world);
        ratios[lied] = reviewed ? table->chips.items->headline.verdict.ratio
                                : table->rows.items->figures.ratio;
    }
    world_end(world);
    return fabs(ratios[1] / ratios[0] - 1);
}
