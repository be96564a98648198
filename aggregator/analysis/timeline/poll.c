#include "aggregator/analysis/timeline/poll.h"

#include "common/verdict/verdict.h"

enum { DISSENT_ONE_IN = 4 };

const Verdict no_verdict = {.source = SOURCE_NONE,
                            .ratio = NAN,
                            .split = {NAN, NAN},
                            .ratio_min = NAN,
                            .ratio_max = NAN,
                            .off_ns = NAN,
                            .on_ns = NAN,
                            .off_gbps = NAN,
                            .on_gbps = NAN};

size_t poll_gather(Poll *poll, VoteSpan span, Scope scopes, double side)
{
    size_t all = 0;

    poll->votes.count = 0;
    roll_begin(&poll->roll);
    for (size_t i = span.count; i-- > 0;) {
        MachineVerdict *vote = &span.items[i];

        if (!(vote->scope & scopes) ||
            (!isnan(side) && (isnan(vote->ratio) || sides_opposed(vote->ratio, side))))
            continue;
        all++;
        if (roll_is_first(&poll->roll, vote->machine) && !vec_append(&poll->votes, vote))
            poll->column.failed = true;
    }
    return all;
}

bool poll_has_quorum(const Poll *poll)
{
    for (size_t i = 0; i < poll->votes.count && i < VERDICT_QUORUM; i++)
        if (poll->votes.items[i]->row->source == SOURCE_REVIEWED)
            return true;
    return poll->votes.count >= VERDICT_QUORUM;
}

/* A machine whose own runs are split abstains, unless all do. */
static bool is_heard(const MachineVerdict *vote, Source source, bool all_split)
{
    return vote->row->source == source && !isnan(vote->ratio) != all_split;
}

static double gbps_of(const MachineVerdict *vote, bool probe)
{
    const Row *row = vote->row;

    if (row->source == SOURCE_PUBLISHED)
        return probe ? row->on_gbps : row->off_gbps;
    return probe ? shape_gbps(row->experiment.on, vote->on_ns)
                 : shape_gbps(row->experiment.off, vote->off_ns);
}

/* Times of different shapes have no median, so those of one pair stand for all. */
static void add_times(Poll *poll, Verdict *verdict)
{
    MachineVerdict *const *votes = poll->votes.items;
    const size_t count = poll->votes.count;
    Medians *column = &poll->column;
    const Row *first = NULL;

    for (size_t i = 0; i < count; i++)
        if (is_heard(votes[i], verdict->source, false))
            median_add(column, row_lattice_index(votes[i]->row));
    const double index = median_take_middle(column).low;
#define IF_OF_PAIR(figure)                                                                         \
    (is_heard(votes[i], verdict->source, false) && row_lattice_index(votes[i]->row) == index       \
         ? (double)(figure)                                                                        \
         : (double)NAN)
    MEDIAN_OF(verdict->off_ns, column, count, IF_OF_PAIR(votes[i]->off_ns));
    MEDIAN_OF(verdict->on_ns, column, count, IF_OF_PAIR(votes[i]->on_ns));
    MEDIAN_OF(verdict->off_gbps, column, count, IF_OF_PAIR(gbps_of(votes[i], false)));
    MEDIAN_OF(verdict->on_gbps, column, count, IF_OF_PAIR(gbps_of(votes[i], true)));
    for (size_t i = 0; i < count; i++)
        if ((!first || votes[i]->row < first) && !isnan(IF_OF_PAIR(0)))
            first = votes[i]->row;
#undef IF_OF_PAIR
    verdict->pair = first ? &first->experiment : NULL;
}

static bool is_one_step(const MacOS *a, const MacOS *b)
{
    const MacOS first = macos_step(a), second = macos_step(b);

    return first.version[0] && macos_compare(&first, &second) == 0;
}

/* Leaves the ratios in the column. */
static Verdict count_heard(Poll *poll, Source source, bool all_split)
{
    Verdict verdict = no_verdict;
    const MacOS *oldest = NULL;

    for (size_t i = 0; i < poll->votes.count; i++) {
        const MachineVerdict *vote = poll->votes.items[i];

        if (!is_heard(vote, source, all_split))
            continue;
        oldest = &vote->row->host->os;
        if (verdict.machines++ == 0)
            verdict.os = oldest;
        verdict.source = source;
        verdict.through_core_ml += experiment_is_core_ml(&vote->row->experiment);
        verdict.ratio_min = fmin(verdict.ratio_min, all_split ? vote->low : vote->ratio);
        verdict.ratio_max = fmax(verdict.ratio_max, all_split ? vote->high : vote->ratio);
        median_add(&poll->column, vote->ratio);
    }
    if (oldest && !is_one_step(oldest, verdict.os))
        verdict.os = NULL;
    return verdict;
}

Verdict poll_verdict(Poll *poll, Source source)
{
    Verdict verdict = count_heard(poll, source, false);

    if (verdict.machines == 0) {
        verdict = count_heard(poll, source, true);
        verdict.split = (Middle){verdict.ratio_min, verdict.ratio_max};
        return verdict;
    }
    verdict.ratio = sides_median(&poll->column, &verdict.split);
    if (!verdict_is_split(&verdict))
        add_times(poll, &verdict);
    return verdict;
}

/* The most trusted source from `first` on that has a vote, or SOURCE_NONE. */
static Source first_present(const Poll *poll, Source first)
{
    Source found = SOURCE_NONE;

    for (size_t i = 0; i < poll->votes.count; i++)
        if (poll->votes.items[i]->row->source >= first)
            found = MIN_OF(found, poll->votes.items[i]->row->source);
    return found;
}

Verdict poll_most_trusted(Poll *poll)
{
    return poll_verdict(poll, first_present(poll, SOURCE_REVIEWED));
}

/* Keys cost nothing, so one or two of them do not overturn what is already known. */
Verdict poll_leading(Poll *poll, Source rival)
{
    const Verdict first = poll_most_trusted(poll);
    const Source next = first_present(poll, SOURCE_LEGACY);

    if (first.source != SOURCE_OPEN || next > rival)
        return first;
    const Verdict second = poll_verdict(poll, next);
    return verdict_is_split(&first) ||
                   (first.machines < VERDICT_QUORUM && sides_opposed(first.ratio, second.ratio))
               ? second
               : first;
}

static void keep_opposed(Poll *poll, double ratio)
{
    size_t kept = 0;

    for (size_t i = 0; i < poll->votes.count; i++)
        if (sides_opposed(poll->votes.items[i]->ratio, ratio))
            poll->votes.items[kept++] = poll->votes.items[i];
    poll->votes.count = kept;
}

void poll_dissent(Poll *poll, Headline *headline)
{
    const Verdict *verdict = &headline->verdict;
    size_t votes[SOURCE_NONE] = {0}, opposed[SOURCE_NONE] = {0}, all = 0;

    if (verdict_is_split(verdict)) {
        headline->dispute = DISPUTE_SPLIT;
        headline->other = verdict_half(verdict, verdict->split.high);
        keep_opposed(poll, verdict->split.low);
        if (first_present(poll, verdict->source) == verdict->source)
            headline->other = poll_verdict(poll, verdict->source);
        return;
    }
    for (size_t i = 0; i < poll->votes.count; i++) {
        const MachineVerdict *vote = poll->votes.items[i];

        if (isnan(vote->ratio))
            continue;
        votes[vote->row->source]++;
        all++;
        opposed[vote->row->source] += sides_opposed(vote->ratio, verdict->ratio);
    }
    keep_opposed(poll, verdict->ratio);
    for (Source source = 0; source < SOURCE_NONE; source++) {
        if (source != verdict->source && 2 * opposed[source] > votes[source]) {
            headline->dispute = DISPUTE_SOURCE;
            headline->other = poll_verdict(poll, source);
            return;
        }
    }
    if (poll->votes.count > 0 && DISSENT_ONE_IN * poll->votes.count >= all) {
        headline->dispute = DISPUTE_MACHINES;
        headline->other = poll_most_trusted(poll);
    }
}

void poll_free(Poll *poll)
{
    vec_free(&poll->votes);
    vec_free(&poll->column.values);
    roll_free(&poll->roll);
}

bool verdict_is_split(const Verdict *verdict)
{
    return !isnan(verdict->split.low);
}

bool verdict_is_flat(const Verdict *verdict)
{
    return verdict_class(verdict->ratio) == CLASS_NO_NOTCH;
}

Verdict verdict_half(const Verdict *verdict, double figure)
{
    Verdict half = *verdict;

    half.ratio = figure;
    half.split = NO_SPLIT;
    return half;
}

const char *dispute_name(Dispute dispute)
{
    static const char *const names[] = {NULL,       "split",   "source",
                                        "machines", "outside", "unchanged"};
    return names[dispute];
}

const char *caveat_name(Caveat caveat)
{
    static const char *const names[] = {NULL, "elsewhere", "control_slower"};
    return names[caveat];
}
