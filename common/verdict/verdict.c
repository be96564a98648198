#include "common/verdict/verdict.h"

#include <math.h>

#include "common/base/text.h"

static const char *const class_names[] = {
    [CLASS_NO_NOTCH] = "no_notch",
    [CLASS_MILDER] = "milder_1mib_slowdown",
    [CLASS_NOTCH] = "m3_class_notch",
    [CLASS_HOST_DOMINATED] = "host_dominated_invalid",
};

NotchClass verdict_class(double ratio)
{
    if (isnan(ratio))
        return CLASS_UNKNOWN;
    if (ratio >= VERDICT_NOTCH_RATIO)
        return CLASS_NOTCH;
    return verdict_is_affected(ratio) ? CLASS_MILDER : CLASS_NO_NOTCH;
}

bool verdict_is_affected(double ratio)
{
    return ratio >= VERDICT_MILDER_RATIO;
}

bool verdict_is_off_lattice(Shape probe, uint32_t cores, double ratio)
{
    return cores >= LATTICE_DUAL_CORES && !lattice_on_notch(probe, cores) &&
           !lattice_on_notch(probe, LATTICE_DUAL_CORES) && !verdict_is_affected(ratio);
}

bool verdict_vote_add(LatticeVote *vote, Shape probe, uint32_t cores, double ratio)
{
    const int index = lattice_index(probe, cores);

    if (index < 0 || verdict_is_off_lattice(probe, cores, ratio))
        return false;
    vote->measured |= 1u << index;
    if (!(ratio > vote->ratio))
        return false;
    vote->ratio = ratio;
    return true;
}

bool verdict_vote_is_complete(const LatticeVote *vote, uint32_t cores)
{
    for (uint32_t i = 0; cores >= LATTICE_DUAL_CORES && i < LATTICE_PAIR_COUNT; i++)
        if (lattice_pair(i)->decisive && !(vote->measured & 1u << i))
            return false;
    return vote->measured != 0;
}

bool verdict_vote_tells(const LatticeVote *vote, uint32_t cores)
{
    return verdict_is_affected(vote->ratio) || verdict_vote_is_complete(vote, cores);
}

const char *verdict_class_name(NotchClass notch_class)
{
    return class_names[notch_class];
}

NotchClass verdict_class_named(const char *name)
{
    const int index = text_index(name, class_names, COUNT_OF(class_names));
    return index < 0 ? CLASS_UNKNOWN : (NotchClass)index;
}

const char *verdict_class_label(NotchClass notch_class)
{
    static const char *const labels[] = {"no verdict", "flat", "milder", "notch", "invalid"};
    return labels[notch_class];
}

const char *verdict_class_words(NotchClass notch_class)
{
    return notch_class == CLASS_NOTCH      ? "affected"
           : notch_class == CLASS_MILDER   ? "mildly affected"
           : notch_class == CLASS_NO_NOTCH ? "not affected"
                                           : "could not tell";
}
