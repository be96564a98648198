#include "aggregator/analysis/timeline/timeline.h"

const Stretch *timeline_newest_era(const Timeline *timeline)
{
    return timeline->era_count > 0 ? &timeline->stretches.items[timeline->era_count - 1] : NULL;
}

static int compare_with_step(const void *os, const void *step)
{
    return macos_compare(os, &((const Step *)step)->os);
}

Step *timeline_step(const Timeline *timeline, const MacOS *os)
{
    const MacOS wanted = macos_step(os);

    return bsearch(&wanted, timeline->steps, timeline->step_count, sizeof(Step), compare_with_step);
}

VoteSpan timeline_votes(const Step *from, const Step *to)
{
    return (VoteSpan){from->votes.items,
                      (size_t)(to->votes.items - from->votes.items) + to->votes.count};
}

bool step_is_in_timeline(const Step *step)
{
    return step->place < PLACE_BETA;
}

bool step_is_doubted(const Step *step)
{
    return step->place == PLACE_DISSENT || step->place == PLACE_PENDING ||
           step->place == PLACE_NOT_KNOWN || step->place == PLACE_TOO_NEW;
}

bool step_has_votes(const Step *step)
{
    return step->headline.verdict.source < SOURCE_PUBLISHED;
}

bool step_is_broken(const Step *step)
{
    return step->failure && !step->has_pair;
}

const char *place_name(Place place)
{
    static const char *const names[] = {"era",      "dissent",   "pending", "beta",
                                        "old_beta", "not_known", "too_new", "not_recorded"};
    return names[place];
}

const char *rule_name(Rule rule)
{
    static const char *const names[] = {NULL,     "release",   "era", "split",
                                        "no_era", "no_quorum", "beta"};
    return names[rule];
}

void timeline_free(Timeline *timeline)
{
    vec_free(&timeline->stretches);
    vec_free(&timeline->votes);
}
