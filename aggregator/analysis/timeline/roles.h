/* What became of one machine's vote. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_ROLES_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_ROLES_H

#include "aggregator/analysis/timeline/timeline.h"

typedef enum {
    ROLE_NONE, /* there is no vote */
    ROLE_DECIDES,
    ROLE_AGREES,
    ROLE_DISSENTS,
    ROLE_EARLIER_ERA,
    ROLE_PENDING,
    ROLE_BETA,
    ROLE_NOT_KNOWN,
    ROLE_TOO_NEW,
    ROLE_OUTSIDE,
    ROLE_ABSTAINS,
    ROLE_REPLACED,
    ROLE_OUTRANKED,
} Role;

/* `vote` is one of the timeline's, or NULL. */
Role role_of(const Timeline *timeline, const MachineVerdict *vote);

/* The public name, and a sentence about a run with that vote. ROLE_NONE has no name. */
const char *role_name(Role role);
const char *role_text(Role role);

#endif
