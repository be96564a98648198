#include "aggregator/analysis/run_status.h"

#include "common/base/text.h"

static Standing why_not(const Fleet *fleet, const Input *input)
{
    if (text_equal(fleet_text(fleet, input->reason), "excluded"))
        return STANDING_EXCLUDED;
    return input->failed && input->status == STATUS_USED ? STANDING_FAILED : STANDING_SET_ASIDE;
}

RunStatus run_status(const Fleet *fleet, const Input *input)
{
    TextId reason = input->reason, if_alone = 0;
    bool counts = false;
    double ratio = NAN;

    if (input->status == STATUS_DUPLICATE)
        return (RunStatus){STANDING_DUPLICATE, 0, NAN};
    for (uint32_t i = 0; i < input->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];

        counts = counts || (fleet_counts(fleet, finding) && !finding->reason);
        if (finding->only_if_alone)
            if_alone = if_alone ? if_alone : finding->reason;
        else
            reason = reason ? reason : finding->reason;
        if (finding->say == SAY_DECIDES && fleet_counts(fleet, finding))
            ratio = finding->figures.ratio;
    }
    if (!counts)
        return (RunStatus){why_not(fleet, input), reason ? reason : if_alone, ratio};
    return (RunStatus){reason ? STANDING_PARTLY : STANDING_COUNTS, reason, ratio};
}

static const struct {
    const char *name, *text;
} standings[] = {
    [STANDING_COUNTS] = {"counts", "This run counts."},
    [STANDING_PARTLY] = {"partly", "Part of this run counts."},
    [STANDING_DUPLICATE] = {"duplicate", "This run is a duplicate. Its measurements count once."},
    [STANDING_FAILED] = {"failed", "This run does not count towards a verdict: it failed."},
    [STANDING_EXCLUDED] = {"excluded", "This run does not count: a maintainer excluded it."},
    [STANDING_SET_ASIDE] = {"set_aside", "This run does not count towards a verdict."},
};

const char *standing_name(Standing standing)
{
    return standings[standing].name;
}

const char *standing_text(Standing standing)
{
    return standings[standing].text;
}
