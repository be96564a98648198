#include "aggregator/analysis/run_status.h"

RunStatus run_status(const Fleet *fleet, const Input *input)
{
    bool counts = false, objected = false;
    double ratio = NAN;

    if (input->status == STATUS_DUPLICATE)
        return (RunStatus){CONTRIBUTION_DUPLICATE, NAN};
    for (uint32_t i = 0; i < input->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];

        counts = counts || (fleet_counts(fleet, finding) && !finding->reason);
        objected = objected || (finding->reason && !finding->only_if_alone);
        if (finding->say == SAY_DECIDES && fleet_counts(fleet, finding))
            ratio = finding->figures.ratio;
    }
    return (RunStatus){!counts    ? CONTRIBUTION_NONE
                       : objected ? CONTRIBUTION_PART
                                  : CONTRIBUTION_WHOLE,
                       ratio};
}
