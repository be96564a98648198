#include "aggregator/analysis/headline.h"

#include "aggregator/analysis/compare/cell.h"
#include "aggregator/analysis/timeline/eras.h"
#include "common/base/text.h"
#include "common/verdict/verdict.h"

static VoteSpan all_votes(const Timeline *timeline)
{
    return (VoteSpan){timeline->votes.items, timeline->votes.count};
}

/* The poll holds the votes that gave the verdict. */
static void lead_with(Timeline *timeline, Rule rule, Verdict verdict, const Poll *poll)
{
    timeline->rule = rule;
    timeline->headline.verdict = verdict;
    for (size_t i = 0; i < poll->votes.count; i++) {
        MachineVerdict *vote = poll->votes.items[i];

        vote->decides = vote->row->source == verdict.source &&
                        (!isnan(vote->ratio) || verdict_is_split(&verdict));
    }
}

static void lead_with_step(Timeline *timeline, Rule rule, const Step *step, Poll *poll)
{
    timeline->headline.dispute = step->headline.dispute;
    timeline->headline.other = step->headline.other;
    poll_gather(poll, step->votes, SCOPE_TIMELINE | SCOPE_APART, NAN);
    lead_with(timeline, rule, step->headline.verdict, poll);
}

static void lead_from_outside(Timeline *timeline, Rule rule, const Verdict *outside, Poll *poll)
{
    poll_gather(poll, all_votes(timeline), SCOPE_OUTSIDE, NAN);
    lead_with(timeline, rule, *outside, poll);
}

static void dispute(Headline *headline, Dispute why, Verdict other)
{
    if (headline->dispute != DISPUTE_NONE)
        return;
    headline->dispute = why;
    headline->other = other;
}

static bool is_opposed_to_every_era(const Timeline *timeline, double ratio)
{
    for (size_t i = 0; i < timeline->era_count; i++)
        if (!sides_opposed(ratio, timeline->stretches.items[i].verdict.ratio))
            return false;
    return true;
}

static void dispute_from_outside(Timeline *timeline)
{
    for (const Verdict *own = timeline->outside; own < timeline->outside + SOURCE_NONE; own++) {
        const double figures[] = {own->ratio, own->split.low, own->split.high};

        for (size_t i = 0; i < COUNT_OF(figures); i++)
            if (is_opposed_to_every_era(timeline, figures[i]))
                dispute(&timeline->headline, DISPUTE_OUTSIDE, verdict_half(own, figures[i]));
    }
}

static bool begins(const Cell *cell, size_t stretch)
{
    return cell->begins && cell->step->stretch == stretch && cell_is_of_lattice(cell);
}

/* Then the two eras are different machines, and not a change in macOS. */
static bool began_unchanged(const Timeline *timeline)
{
    for (const Cell *cell = timeline->cells; cell < timeline->cells + timeline->cell_count; cell++)
        if (begins(cell, timeline->era_count - 1) &&
            (cell->change != CHANGE_UNCHANGED || cell->evidence != EVIDENCE_CONFIRMED))
            return false;
    return timeline_newest_era(timeline)->cell != NULL;
}

static void lead_with_era(Timeline *timeline, const Stretch *era, Poll *poll)
{
    eras_poll(poll, era);
    lead_with(timeline, era->basis ? RULE_RELEASE : RULE_ERA, era->verdict, poll);
    poll_gather(poll, timeline_votes(era->from, era->to), SCOPE_TIMELINE, NAN);
    poll_dissent(poll, &timeline->headline);
    dispute_from_outside(timeline);
    if (timeline->era_count == 1)
        return;
    if (began_unchanged(timeline))
        dispute(&timeline->headline, DISPUTE_UNCHANGED, era[-1].verdict);
    else if (era[-1].quorum)
        timeline->since = era->from;
}

static bool outweighs_eras(const Timeline *timeline, const Verdict *outside)
{
    const Verdict *verdict = &timeline_newest_era(timeline)->verdict;

    for (size_t i = 0; i < timeline->era_count; i++)
        if (timeline->stretches.items[i].quorum)
            return false;
    return verdict->source == SOURCE_OPEN && outside->source != SOURCE_OPEN &&
           sides_opposed(outside->ratio, verdict->ratio);
}

/* The newest step with votes whose place is from `first` to `last`, or NULL. */
static const Step *newest_step(const Timeline *timeline, Place first, Place last)
{
    for (size_t i = timeline->step_count; i-- > 0;) {
        const Step *step = &timeline->steps[i];

        if (step->place >= first && step->place <= last && step_has_votes(step))
            return step;
    }
    return NULL;
}

/* Two keys cost nothing, so a split erases what is known only if each side could have a quorum. */
static bool is_weighty(const Verdict *split)
{
    return split->source == SOURCE_REVIEWED || split->machines >= 2 * VERDICT_QUORUM;
}

static void lead_without_era(Timeline *timeline, const Verdict *outside, Poll *poll)
{
    const Step *split = newest_step(timeline, PLACE_ERA, PLACE_PENDING);
    const Step *beta = newest_step(timeline, PLACE_BETA, PLACE_OLD_BETA);

    if (split && (outside->source == SOURCE_NONE || is_weighty(&split->headline.verdict))) {
        lead_with_step(timeline, RULE_SPLIT, split, poll);
    } else if (outside->source != SOURCE_NONE) {
        lead_from_outside(timeline, RULE_NO_ERA, outside, poll);
        poll_dissent(poll, &timeline->headline);
        if (!split || timeline->headline.dispute != DISPUTE_NONE)
            return;
        poll_gather(poll, split->votes, SCOPE_TIMELINE, NAN);
        poll_dissent(poll, &timeline->headline);
    } else if (beta) {
        lead_with_step(timeline, RULE_BETA, beta, poll);
    }
}

static double move_of(const Cell *cell)
{
    return fabs(log(cell->to.ratio / cell->from.ratio));
}

static void find_beginnings(Timeline *timeline)
{
    for (const Cell *cell = timeline->cells; cell < timeline->cells + timeline->cell_count;
         cell++) {
        if (!begins(cell, cell->step->stretch))
            continue;
        Stretch *stretch = &timeline->stretches.items[cell->step->stretch];
        if (!stretch->cell || move_of(cell) > move_of(stretch->cell))
            stretch->cell = cell;
    }
}

static void find_pending(Timeline *timeline)
{
    const Step *unknown = newest_step(timeline, PLACE_NOT_KNOWN, PLACE_NOT_KNOWN);
    const Step *newest = newest_step(timeline, PLACE_ERA, PLACE_PENDING);

    timeline->pending_verdict = no_verdict;
    if (timeline->stretches.count > timeline->era_count) {
        timeline->pending = timeline->stretches.items[timeline->era_count].from;
        timeline->pending_verdict = timeline->stretches.items[timeline->era_count].verdict;
    } else if (unknown && (!newest || unknown > newest) &&
               sides_opposed(unknown->headline.verdict.ratio, timeline->headline.verdict.ratio)) {
        timeline->pending = unknown;
        timeline->pending_verdict = unknown->headline.verdict;
    }
}

static bool find_model(Timeline *timeline, const Fleet *fleet, Error *err)
{
    VEC(const char *) models = {0};
    size_t most = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < timeline->votes.count; i++) {
        const MachineVerdict *vote = &timeline->votes.items[i];
        const char *model = fleet_text(fleet, fleet->inputs.items[vote->input].hw_model);

        ok = !vote->decides || !model || vec_append(&models, model) || error_no_memory(err);
    }
    vec_sort(&models, text_compare_items);
    for (size_t start = 0, end = 0; start < models.count; start = end) {
        while (end < models.count && models.items[end] == models.items[start])
            end++;
        if (end - start > most)
            timeline->hw_model = models.items[start];
        most = MAX_OF(most, end - start);
    }
    vec_free(&models);
    return ok;
}

bool headline_choose(Timeline *timeline, const Fleet *fleet, Poll *poll, Error *err)
{
    const Stretch *era = timeline_newest_era(timeline);

    poll_gather(poll, all_votes(timeline), SCOPE_OUTSIDE, NAN);
    for (Source source = 0; source < SOURCE_NONE; source++)
        timeline->outside[source] = poll_verdict(poll, source);
    const Verdict outside = poll_leading(poll, SOURCE_PUBLISHED);

    find_beginnings(timeline);
    if (!era) {
        lead_without_era(timeline, &outside, poll);
    } else if (outweighs_eras(timeline, &outside)) {
        dispute(&timeline->headline, DISPUTE_SOURCE, era->verdict);
        lead_from_outside(timeline, RULE_NO_QUORUM, &outside, poll);
    } else {
        lead_with_era(timeline, era, poll);
    }
    find_pending(timeline);
    timeline->beta = newest_step(timeline, PLACE_BETA, PLACE_BETA);
    return find_model(timeline, fleet, err);
}
