#include "aggregator/analysis/timeline/roles.h"

static Role role_in_timeline(const Timeline *timeline, const Step *step, double ratio)
{
    if (timeline->era_count == 0 || timeline->rule == RULE_NO_QUORUM)
        return sides_opposed(ratio, timeline->headline.verdict.ratio) ? ROLE_DISSENTS : ROLE_AGREES;
    if (sides_opposed(ratio, timeline->stretches.items[step->stretch].verdict.ratio))
        return ROLE_DISSENTS;
    if (step->place == PLACE_PENDING)
        return ROLE_PENDING;
    return step->stretch + 1 == timeline->era_count ? ROLE_AGREES : ROLE_EARLIER_ERA;
}

Role role_of(const Timeline *timeline, const MachineVerdict *vote)
{
    if (!vote)
        return ROLE_NONE;
    if (vote->decides)
        return ROLE_DECIDES;
    if (vote->scope == SCOPE_NONE)
        return vote->replaced ? ROLE_REPLACED : ROLE_OUTRANKED;
    if (isnan(vote->ratio))
        return ROLE_ABSTAINS;
    if (vote->scope == SCOPE_OUTSIDE)
        return ROLE_OUTSIDE;

    const Step *step = timeline_step(timeline, &vote->row->host->os);
    if (step_is_in_timeline(step))
        return role_in_timeline(timeline, step, vote->ratio);
    if (step->place == PLACE_TOO_NEW)
        return ROLE_TOO_NEW;
    return step->place == PLACE_NOT_KNOWN ? ROLE_NOT_KNOWN : ROLE_BETA;
}

static const struct {
    const char *name, *text;
} roles[] = {
    [ROLE_NONE] = {NULL, "It casts no vote on its chip's verdict. That takes a slow pair of the "
                         "chip's lattice, or to call it flat, every pair that can decide."},
    [ROLE_DECIDES] = {"decides",
                      "Its machine's vote is one of those that give the chip's verdict."},
    [ROLE_AGREES] =
        {"agrees", "Its machine's vote agrees with the chip's verdict, which other votes decide."},
    [ROLE_DISSENTS] = {"dissents", "Its machine's vote is outvoted, and counts as dissent."},
    [ROLE_EARLIER_ERA] = {"earlier_era",
                          "Its machine's vote belongs to an earlier era of the chip."},
    [ROLE_PENDING] = {"pending", "Its machine's vote shows a change that too few have seen yet."},
    [ROLE_BETA] = {"beta", "Its machine's vote is on a beta, which is shown apart from releases."},
    [ROLE_NOT_KNOWN] = {"not_known", "Its machine's vote is on a release that is not known, and "
                                     "waits until a reviewed machine runs it."},
    [ROLE_TOO_NEW] = {"too_new", "Its macOS is too far past the newest known one to be believed."},
    [ROLE_OUTSIDE] = {"outside", "It is a published figure or names no macOS, so it is in no era."},
    [ROLE_ABSTAINS] = {"abstains", "Its machine's own runs disagree, so the machine abstains."},
    [ROLE_REPLACED] = {"replaced", "Its machine votes with a newer build of the same release."},
    [ROLE_OUTRANKED] = {"outranked",
                        "Its vote gives way to fuller runs of the same release: those "
                        "with samples, with the whole lattice, or its own Mac's that did "
                        "not go through Core ML."},
};

const char *role_name(Role role)
{
    return roles[role].name;
}

const char *role_text(Role role)
{
    return roles[role].text;
}
