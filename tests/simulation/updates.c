#include "tests/simulation/updates.h"

#include "common/base/text.h"

enum { CELLS = 20 };

static void add_cell(World *world, const Updates *updates, Protocol *protocol, uint32_t chip,
                     double factor)
{
    for (uint32_t machine = 0; machine < updates->machines; machine++) {
        Samples samples = protocol(&world->rng, updates->noise, NOTCH_RATIO);
        world_add_run(world, machine, chip, "27.0", &samples);
        samples = protocol(&world->rng, updates->noise, NOTCH_RATIO * factor);
        world_add_run(world, machine, chip, "27.1", &samples);
    }
}

/* Ends the trial. Returns a bit for each change that is confirmed for `chip`, or if NULL for any.
 */
static unsigned confirmed_changes(World *world, const char *chip)
{
    const Cells *cells = &world_table(world)->cells;
    unsigned changes = 0;

    for (size_t i = 0; i < cells->count; i++) {
        const Cell *cell = &cells->items[i];
        if (cell->evidence == EVIDENCE_CONFIRMED && cell->change != CHANGE_UNCHANGED &&
            (!chip || text_equal(cell->chip, chip)))
            changes |= 1U << cell->change;
    }
    world_end(world);
    return changes;
}

FalseAlarms updates_false_alarms(World *world, const Updates *updates)
{
    FalseAlarms alarms = {0};

    for (size_t trial = 0; trial < updates->trials; trial++) {
        world_begin(world);
        for (uint32_t chip = 0; chip < CELLS; chip++)
            add_cell(world, updates, updates->protocol, chip, 1);
        const unsigned changes = confirmed_changes(world, NULL);
        alarms.any += changes != 0;
        for (size_t kind = 0; kind < COUNT_OF(alarms.by_kind); kind++)
            alarms.by_kind[kind] += changes >> kind & 1;
    }
    alarms.any /= (double)updates->trials;
    for (size_t kind = 0; kind < COUNT_OF(alarms.by_kind); kind++)
        alarms.by_kind[kind] /= (double)updates->trials;
    return alarms;
}

double updates_power(World *world, const Updates *updates, double factor)
{
    size_t confirmed = 0;

    for (size_t trial = 0; trial < updates->trials; trial++) {
        world_begin(world);
        add_cell(world, updates, updates->protocol, 0, factor);
        for (uint32_t chip = 1; chip < CELLS; chip++)
            add_cell(world, updates, noise_brief_rerun, chip, 1);
        confirmed += confirmed_changes(world, "X0") >> CHANGE_IMPROVED & 1;
    }
    return (double)confirmed / (double)updates->trials;
}
