#include "aggregator/analysis/timeline/steps.h"

#include "common/base/text.h"

typedef VEC(const char *) Versions;

/* Adds the releases that reviewed machines ran, and raises `major` to the newest of anything. */
static bool list_reviewed(Versions *releases, uint32_t *major, const Fleet *fleet, Error *err)
{
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const Input *input = &fleet->inputs.items[i];
        const MacOS *os = &fleet_host(fleet, input)->os;

        if (input->source != SOURCE_REVIEWED || input->status != STATUS_USED)
            continue;
        *major = MAX_OF(*major, macos_major(os->version));
        if (!macos_is_beta(os) && !vec_append(releases, os->version))
            return error_no_memory(err);
    }
    vec_sort(releases, text_compare_items);
    return true;
}

static Step step_of(const Platform *host, const Versions *reviewed, uint32_t newest_major)
{
    const char *version = host->os.version;
    Step step = {
        .os = macos_step(&host->os),
        .headline = {host->chip, host->ane_cores, no_verdict, .other = no_verdict},
        .known = macos_is_known(version) ||
                 (reviewed->count > 0 && bsearch(&version, reviewed->items, reviewed->count,
                                                 sizeof version, text_compare_items)),
    };

    step.place = !version[0]                               ? PLACE_NOT_RECORDED
                 : macos_major(version) > newest_major + 1 ? PLACE_TOO_NEW
                 : step.os.build[0]                        ? PLACE_BETA
                                                           : PLACE_ERA;
    return step;
}

static bool is_of_step(const Platform *host, const Step *step)
{
    const MacOS os = macos_step(&host->os);

    return text_equal(host->chip, step->headline.chip) && macos_compare(&os, &step->os) == 0;
}

bool steps_list(Steps *steps, Builds *builds, const Fleet *fleet, Error *err)
{
    uint32_t major = macos_major(macos_newest_known(true));
    Versions reviewed = {0};

    /* Builds point at steps, so those must not move. */
    steps->items = error_calloc(builds->count + 1, sizeof *steps->items, err);
    const bool ok = steps->items && list_reviewed(&reviewed, &major, fleet, err);
    for (size_t i = 0; ok && i < builds->count; i++) {
        Build *build = &builds->items[i];

        if (i == 0 || !is_of_step(build->host, &steps->items[steps->count - 1]))
            steps->items[steps->count++] = step_of(build->host, &reviewed, major);
        Step *step = &steps->items[steps->count - 1];
        if (step->builds.count++ == 0)
            step->builds.items = build;
        step->runs += build->runs;
        step->failed_runs += build->failed_runs;
        build->step = step;
    }
    vec_free(&reviewed);
    return ok;
}

/* Returns whether any is a reviewed machine's. */
static bool share_out_votes(Timeline *timeline)
{
    MachineVerdict *votes = timeline->votes.items;
    const Platform *host = NULL;
    Step *step = NULL;
    bool reviewed = false;

    for (size_t i = 0; i < timeline->votes.count; i++) {
        if (!step || votes[i].row->host != host) {
            host = votes[i].row->host;
            step = timeline_step(timeline, &host->os);
        }
        if (step->votes.count++ == 0)
            step->votes.items = &votes[i];
        reviewed = reviewed || votes[i].row->source == SOURCE_REVIEWED;
    }
    return reviewed;
}

static void mark_core_ml_votes(VoteSpan votes, Roll *roll)
{
    roll_begin(roll);
    for (size_t i = 0; i < votes.count; i++)
        if (!experiment_is_core_ml(&votes.items[i].row->experiment))
            roll_is_first(roll, votes.items[i].machine);
    for (size_t i = 0; i < votes.count; i++)
        votes.items[i].gives_way = experiment_is_core_ml(&votes.items[i].row->experiment) &&
                                   roll_has_answered(roll, votes.items[i].machine);
}

/* A machine votes from its newest build, and gives way to its source's fuller runs. */
static void choose_votes(Step *step, Roll *roll)
{
    const Scope scope = step->place == PLACE_NOT_RECORDED ? SCOPE_OUTSIDE
                        : step_is_in_timeline(step)       ? SCOPE_TIMELINE
                                                          : SCOPE_APART;
    MachineVerdict *votes = step->votes.items;
    uint8_t best[SOURCE_NONE] = {0};

    mark_core_ml_votes(step->votes, roll);
    roll_begin(roll);
    for (size_t i = step->votes.count; i-- > 0;) {
        const Source source = votes[i].row->source;

        if (votes[i].gives_way)
            continue;
        votes[i].replaced = !roll_is_first(roll, votes[i].machine);
        if (!votes[i].replaced)
            best[source] = MAX_OF(best[source], votes[i].grade);
    }
    for (size_t i = 0; i < step->votes.count; i++) {
        const Source source = votes[i].row->source;

        if (!votes[i].gives_way && !votes[i].replaced && votes[i].grade == best[source])
            votes[i].scope = (uint8_t)(source == SOURCE_PUBLISHED ? SCOPE_OUTSIDE : scope);
    }
}

static void judge(Step *step, Poll *poll)
{
    Headline *headline = &step->headline;

    poll_gather(poll, step->votes, SCOPE_ANY, NAN);
    headline->verdict =
        poll_leading(poll, step->place == PLACE_NOT_RECORDED ? SOURCE_PUBLISHED : SOURCE_LEGACY);
    poll_dissent(poll, headline);
    if (isnan(headline->verdict.ratio))
        return;
    poll_gather(poll, step->votes, SCOPE_TIMELINE | SCOPE_APART, headline->verdict.ratio);
    step->quorum = poll_has_quorum(poll);
}

void steps_judge(Timeline *timeline, Poll *poll)
{
    const bool reviewed = share_out_votes(timeline);
    bool overtaken = false;

    for (size_t i = 0; i < timeline->row_count; i++) {
        const Row *row = &timeline->rows[i];
        if (row->experiment.topic == TOPIC_PAIR && row->source != SOURCE_PUBLISHED)
            timeline_step(timeline, &row->host->os)->has_pair = true;
    }
    for (size_t i = timeline->step_count; i-- > 0;) {
        Step *step = &timeline->steps[i];

        if (step->place == PLACE_ERA && reviewed && !step->known)
            step->place = PLACE_NOT_KNOWN;
        if (step->place == PLACE_BETA && overtaken)
            step->place = PLACE_OLD_BETA;
        choose_votes(step, &poll->roll);
        judge(step, poll);
        overtaken =
            overtaken || (step->quorum && !step->os.build[0] && step->place != PLACE_TOO_NEW);
    }
}
