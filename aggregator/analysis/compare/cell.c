#include "aggregator/analysis/compare/cell.h"

bool cell_is_of_lattice(const Cell *cell)
{
    return experiment_lattice_index(&cell->experiment, cell->ane_cores) >= 0;
}

bool cell_is_news(const Cell *cell)
{
    return cell->evidence == EVIDENCE_CONFIRMED && cell->change != CHANGE_UNCHANGED;
}

bool cell_is_slowdown(const Cell *cell)
{
    return cell->change == CHANGE_REGRESSED || cell->change == CHANGE_CONTROL_SLOWER ||
           (cell->change == CHANGE_SHIFTED && cell->to.off_ns > cell->from.off_ns);
}

bool cell_is_retired(const Cell *cell)
{
    return cell->step && cell->step->place == PLACE_OLD_BETA;
}

static const struct {
    const char *name, *text;
} changes[] = {
    [CHANGE_FIXED] = {"fixed", "the probe got faster and now keeps up with its control"},
    [CHANGE_IMPROVED] = {"improved", "the probe got faster and the notch is shallower"},
    [CHANGE_CONTROL_SLOWER] = {"control_slower", "the control got slower, which is no fix"},
    [CHANGE_REGRESSED] = {"regressed", "the probe got slower and the notch is deeper"},
    [CHANGE_SHIFTED] = {"shifted", "a time moved, but not as a fix or a regression would"},
    [CHANGE_UNCHANGED] = {"unchanged", "neither time moved"},
};

const char *change_name(Change change)
{
    return changes[change].name;
}

const char *change_text(Change change)
{
    return changes[change].text;
}

const char *evidence_name(Evidence evidence)
{
    static const char *const names[] = {"unpaired", "unconfirmed", "confirmed"};
    return names[evidence];
}
