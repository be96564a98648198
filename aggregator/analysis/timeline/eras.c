#include "aggregator/analysis/timeline/eras.h"

/* A split release joins the stretch before it, or else the one after. */
static bool form_stretches(Timeline *timeline, Error *err)
{
    Stretch open = {.side = NAN};

    for (const Step *step = timeline->steps; step < timeline->steps + timeline->step_count;
         step++) {
        const double ratio = step->headline.verdict.ratio;

        if (!step_is_in_timeline(step) || !step_has_votes(step))
            continue;
        if (sides_opposed(ratio, open.side)) {
            if (!vec_append(&timeline->stretches, open))
                return error_no_memory(err);
            open = (Stretch){.side = NAN};
        }
        open.from = open.from ? open.from : step;
        open.to = step;
        open.side = isnan(open.side) ? ratio : open.side;
    }
    return isnan(open.side) || vec_append(&timeline->stretches, open) || error_no_memory(err);
}

/* Returns its votes: one for each machine and release. */
static size_t weigh(Stretch *stretch, Poll *poll)
{
    const size_t votes = poll_gather(poll, timeline_votes(stretch->from, stretch->to),
                                     SCOPE_TIMELINE, stretch->side);

    stretch->quorum = poll_has_quorum(poll);
    return votes;
}

static void mark_dissent(Timeline *timeline, const Stretch *stretch)
{
    for (ptrdiff_t i = stretch->from - timeline->steps; i <= stretch->to - timeline->steps; i++)
        if (step_is_in_timeline(&timeline->steps[i]))
            timeline->steps[i].place = PLACE_DISSENT;
}

/* Joining only adds votes, so what had a quorum keeps it, and one pass from the oldest will do. */
static void dissolve_inner_stretches(Timeline *timeline, Poll *poll)
{
    Stretch *stretches = timeline->stretches.items;
    const size_t count = timeline->stretches.count;
    size_t kept = 1;

    for (size_t i = 1; i < count; i++) {
        weigh(&stretches[i], poll);
        if (stretches[i].quorum || i + 1 == count) {
            stretches[kept++] = stretches[i];
        } else {
            mark_dissent(timeline, &stretches[i]);
            stretches[kept - 1].to = stretches[++i].to;
        }
    }
    timeline->stretches.count = kept;
}

void eras_poll(Poll *poll, const Stretch *stretch)
{
    if (stretch->basis)
        poll_gather(poll, stretch->basis->votes, SCOPE_TIMELINE, NAN);
    else
        poll_gather(poll, timeline_votes(stretch->from, stretch->to), SCOPE_TIMELINE,
                    stretch->side);
}

static void take_figure(Stretch *stretch, Poll *poll)
{
    for (const Step *step = stretch->from; step <= stretch->to; step++)
        if (step->place == PLACE_ERA && step->quorum)
            stretch->basis = step;
    if (stretch->basis) {
        stretch->verdict = stretch->basis->headline.verdict;
    } else {
        eras_poll(poll, stretch);
        stretch->verdict = poll_most_trusted(poll);
    }
}

/* A release with no vote belongs to the stretch before it, or else to the first. */
static void number_steps(Timeline *timeline)
{
    uint32_t stretch = 0;

    for (Step *step = timeline->steps; step < timeline->steps + timeline->step_count; step++) {
        if (stretch + 1 < timeline->stretches.count &&
            step == timeline->stretches.items[stretch + 1].from)
            stretch++;
        step->stretch = stretch;
        if (stretch == timeline->era_count && step_is_in_timeline(step))
            step->place = PLACE_PENDING;
    }
}

bool eras_build(Timeline *timeline, Poll *poll, Error *err)
{
    size_t earlier_votes = 0, votes = 0;

    if (!form_stretches(timeline, err))
        return false;
    if (timeline->stretches.count == 0)
        return true;
    dissolve_inner_stretches(timeline, poll);

    Stretch *stretches = timeline->stretches.items;
    const size_t count = timeline->stretches.count;
    for (size_t i = 0; i < count; i++) {
        earlier_votes = votes;
        votes = weigh(&stretches[i], poll);
        take_figure(&stretches[i], poll);
    }
    const bool pending = count > 1 && !stretches[count - 1].quorum &&
                         (stretches[count - 2].quorum || earlier_votes >= votes);
    timeline->era_count = count - pending;
    number_steps(timeline);
    return true;
}
