#include "tests/simulation/fleets.h"

const uint32_t FLEET_SIZES[SIZE_BANDS + 1] = {FEWEST_MACHINES, 13, 31, 81, MOST_MACHINES + 1};

typedef struct {
    World *world;
    const History *history;
    Fleets *fleets;
} Trial;

static void count(Count *tally, bool yes)
{
    tally->yes += yes;
    tally->asked++;
}

static void answer(const Trial *trial, Question question, bool yes)
{
    Answers *answers = &trial->fleets->answers[question];
    size_t band = 0;

    while (trial->history->machines >= FLEET_SIZES[band + 1])
        band++;
    count(&answers->all, yes);
    count(&answers->by_size[band], yes);
    count(&answers->by_truth[trial->history->truth], yes);
}

static const Timeline *timeline_now(const Trial *trial)
{
    return world_table(trial->world)->chips.items;
}

/* It takes the very class: a split or a milder notch is wrong. */
static bool is_right(const History *history, const Verdict *verdict)
{
    return verdict_class(verdict->ratio) ==
           (history_is_affected(history, history->new_release) ? CLASS_NOTCH : CLASS_NO_NOTCH);
}

/* When `machines` have run the new release. */
static void ask_early(const Trial *trial, uint32_t machines)
{
    const Timeline *timeline = timeline_now(trial);
    const bool right = is_right(trial->history, &timeline->headline.verdict);

    answer(trial, (Question)(ASK_RIGHT_AT_THIRD + machines - 3), right);
    if (machines == 3)
        answer(trial, ASK_RIGHT_OR_WARNED_AT_THIRD,
               right || is_right(trial->history, &timeline->pending_verdict) ||
                   timeline->headline.dispute != DISPUTE_NONE);
}

/* Returns how many machines ran the new release. None runs a release twice. */
static uint32_t send_runs(const Trial *trial, const Noise *noise)
{
    const History *history = trial->history;
    uint32_t machines = 0, agreeing = 0;

    for (size_t i = 0; i < history->runs.count; i++) {
        const HistoryRun *run = &history->runs.items[i];
        const Samples samples = noise_brief_rerun(&trial->world->rng, noise,
                                                  run->is_affected ? NOTCH_RATIO : FLAT_RATIO);
        const bool wrong = verdict_is_affected(samples.ns[1][0][0] / samples.ns[0][0][0]) !=
                           history_is_affected(history, run->release);

        world_add_run(trial->world, run->machine, 0, run->os_name, &samples);
        if (run->is_beta)
            continue;
        count(&trial->fleets->wrong_votes, wrong);
        if (run->release != history->new_release)
            continue;
        if (++machines >= 3 && machines <= 5)
            ask_early(trial, machines);
        if (!wrong && ++agreeing == 3)
            answer(trial, ASK_RIGHT_AT_THIRD_AGREEING,
                   is_right(history, &timeline_now(trial)->headline.verdict));
    }
    return machines;
}

/* The truth changes once at most, so an era's two ends tell. */
static bool is_false(const History *history, const Stretch *era)
{
    const bool affected = verdict_is_affected(era->verdict.ratio);

    return history_is_affected(history, history_release_of(&era->from->os)) != affected &&
           history_is_affected(history, history_release_of(&era->to->os)) != affected;
}

static void ask_about_eras(const Trial *trial, const Timeline *timeline)
{
    bool any = false, oldest = false, with_quorum = false;

    for (size_t i = 0; i < timeline->era_count; i++) {
        const Stretch *era = &timeline->stretches.items[i];
        const bool wrong = is_false(trial->history, era);

        any = any || wrong;
        oldest = oldest || (wrong && i == 0 && timeline->era_count > 1);
        with_quorum = with_quorum || (wrong && era->quorum);
    }
    answer(trial, ASK_FALSE_ERA, any);
    answer(trial, ASK_FALSE_OLDEST_ERA, oldest);
    answer(trial, ASK_FALSE_ERA_WITH_QUORUM, with_quorum);
}

/* Returns how many machines ran releases on both sides of the change. */
static uint32_t survey_machines(const Trial *trial)
{
    const History *history = trial->history;
    struct {
        uint32_t runs;
        bool beta, before, after;
    } ran[MOST_MACHINES] = {0};
    uint32_t both = 0;

    for (size_t i = 0; i < history->runs.count; i++) {
        const HistoryRun *run = &history->runs.items[i];

        ran[run->machine].runs++;
        ran[run->machine].beta |= run->is_beta;
        ran[run->machine].before |= !run->is_beta && run->release < history->new_release;
        ran[run->machine].after |= !run->is_beta && run->release >= history->new_release;
    }
    for (uint32_t machine = 0; machine < history->machines; machine++) {
        count(&trial->fleets->ran_once, ran[machine].runs == 1);
        count(&trial->fleets->ran_a_beta, ran[machine].beta);
        both += ran[machine].before && ran[machine].after;
    }
    return both;
}

static void ask_about_cells(const Trial *trial, const Timeline *timeline)
{
    static const Change true_changes[] = {[TRUTH_FIX] = CHANGE_FIXED,
                                          [TRUTH_REGRESSION] = CHANGE_REGRESSED,
                                          [TRUTH_NO_CHANGE] = CHANGE_UNCHANGED};
    const Truth truth = trial->history->truth;
    const uint32_t both_sides = survey_machines(trial);
    size_t news = 0;
    bool confirmed = false;

    for (size_t i = 0; i < timeline->cell_count; i++) {
        const Cell *cell = &timeline->cells[i];

        if (cell->beta || !cell_is_news(cell))
            continue;
        news++;
        confirmed = confirmed || cell->change == true_changes[truth];
    }
    /* To confirm the true change a second time is false too. */
    answer(trial, ASK_FALSE_CHANGE, news > (confirmed ? 1 : 0));
    if (truth != TRUTH_NO_CHANGE && both_sides >= 3)
        answer(trial, truth == TRUTH_FIX ? ASK_FIX_CONFIRMED : ASK_REGRESSION_CONFIRMED, confirmed);
    if (truth == TRUTH_FIX && both_sides == 3)
        answer(trial, ASK_FIX_CONFIRMED_BY_JUST_THREE, confirmed);
}

Fleets fleets_judge(World *world, const Noise *noise, double one_off, size_t trials)
{
    Fleets fleets = {0};

    for (size_t i = 0; i < trials; i++) {
        History history = history_invent(&world->rng, one_off);
        const Trial trial = {world, &history, &fleets};

        world_begin(world);
        const uint32_t on_new_release = send_runs(&trial, noise);
        const Timeline *timeline = timeline_now(&trial);

        if (on_new_release >= 3)
            answer(&trial, ASK_HEADLINE_RIGHT, is_right(&history, &timeline->headline.verdict));
        ask_about_eras(&trial, timeline);
        ask_about_cells(&trial, timeline);
        world_end(world);
        history_free(&history);
    }
    return fleets;
}
