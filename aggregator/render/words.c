#include "aggregator/render/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "aggregator/analysis/run_status.h"
#include "common/base/text.h"
#include "common/verdict/verdict.h"

void words_add(Words *words, const char *format, ...)
{
    const size_t used = strlen(words->text);
    char more[sizeof words->text];
    va_list values;

    va_start(values, format);
    vsnprintf(more, sizeof more, format, values);
    va_end(values);
    text_copy(words->text + used, sizeof words->text - used, more);
}

Label words_macs(uint32_t machines)
{
    return label_format("%" PRIu32 " Mac%s", machines, machines == 1 ? "" : "s");
}

Label words_os(const MacOS *os)
{
    return label_format("%s", text_or(macos_name(os).text, "not recorded"));
}

static Label step_name(const MacOS *os)
{
    const MacOS step = macos_step(os);

    return words_os(&step);
}

const char *words_class(const Verdict *verdict)
{
    return verdict_is_split(verdict) ? "split" : verdict_class_label(verdict_class(verdict->ratio));
}

const char *words_headline(const Headline *headline)
{
    if (headline->caveat == CAVEAT_NONE)
        return words_class(&headline->verdict);
    return headline->caveat == CAVEAT_ALL_SLOW ? "all slow" : "partly flat";
}

const char *words_answer(const Headline *headline)
{
    if (verdict_is_split(&headline->verdict))
        return "results differ";
    if (headline->caveat != CAVEAT_NONE)
        return headline->caveat == CAVEAT_ALL_SLOW ? "slow overall" : "partly affected";
    return verdict_class_words(verdict_class(headline->verdict.ratio));
}

Label words_ratio(const Verdict *verdict)
{
    if (verdict_is_split(verdict))
        return label_format("%.2f or %.2f", verdict->split.low, verdict->split.high);
    return isnan(verdict->ratio) ? (Label){""} : label_format("%.2f", verdict->ratio);
}

/* `name` is that of its class. A flat chip's ratio tells nothing. */
static Label figure(const char *name, const Verdict *verdict)
{
    if (verdict_is_split(verdict))
        return label_format("split between %.1fx and %.1fx", verdict->split.low,
                            verdict->split.high);
    /* "milder 2.0x" would contradict itself. */
    const bool rounds_across =
        verdict_class(round(10 * verdict->ratio) / 10) != verdict_class(verdict->ratio);
    if (verdict_is_affected(verdict->ratio))
        return label_format("%s %.*fx", name, rounds_across ? 2 : 1,
                            rounds_across ? floor(100 * verdict->ratio) / 100 : verdict->ratio);
    return label_format("%s", name);
}

static Label plain_figure(const Verdict *verdict)
{
    return figure(words_class(verdict), verdict);
}

static Label step_figure(const Step *step, const Verdict *verdict)
{
    return verdict_is_flat(verdict) ? figure(words_headline(&step->headline), verdict)
                                    : plain_figure(verdict);
}

static void add_present(Words *words, const Timeline *chip)
{
    const Headline *headline = &chip->headline;
    const Verdict *verdict = &headline->verdict;

    if (headline->caveat == CAVEAT_ALL_SLOW)
        words_add(words, "everything is slow now%s", chip->since ? "," : "");
    else
        words_add(words, "%s", figure(words_headline(headline), verdict).text);
    if (chip->since)
        words_add(words, " since %s (%s)", chip->since->os.version,
                  words_macs(verdict->machines).text);
    if (chip->rule == RULE_BETA)
        words_add(words, " on %s, with no release measured", step_name(verdict->os).text);
    if (headline->elsewhere)
        words_add(words, ", still %.1fx at %s", headline->elsewhere->figures.ratio,
                  shape_label(headline->elsewhere->experiment.on, SHAPE_TIMES).text);
}

Words words_summary(const Timeline *chip)
{
    const Headline *headline = &chip->headline;
    const Step *beta = chip->beta;
    Words words = {""};

    add_present(&words, chip);
    if (chip->since)
        words_add(
            &words, "; %s before",
            step_figure(timeline_newest_era(chip)[-1].to, &timeline_newest_era(chip)[-1].verdict)
                .text);
    if (chip->pending)
        words_add(&words, "; %s on %s is pending (%s)",
                  step_figure(chip->pending, &chip->pending_verdict).text,
                  chip->pending->os.version, words_macs(chip->pending_verdict.machines).text);
    if (beta && !text_equal(words_headline(&beta->headline), words_headline(headline)))
        words_add(&words, "; %s on %s (%s)", step_figure(beta, &beta->headline.verdict).text,
                  words_os(&beta->os).text, words_macs(beta->headline.verdict.machines).text);
    if (2 * headline->verdict.through_core_ml > headline->verdict.machines)
        words_add(&words, "; through Core ML");
    if (headline->dispute != DISPUTE_NONE)
        words_add(&words, "; disputed");
    return words;
}

Words words_remarks(const Timeline *chip)
{
    const Words summary = words_summary(chip);
    Words plain = {""};

    words_add(&plain, "%s%s", plain_figure(&chip->headline.verdict).text,
              chip->headline.dispute != DISPUTE_NONE ? "; disputed" : "");
    return text_equal(summary.text, plain.text) && !verdict_is_split(&chip->headline.verdict)
               ? (Words){""}
               : summary;
}

Label words_voters(const Verdict *verdict)
{
    return label_format("%" PRIu32 " %s %s%s", verdict->machines, source_name(verdict->source),
                        verdict->source == SOURCE_PUBLISHED ? "figure" : "machine",
                        verdict->machines == 1 ? "" : "s");
}

Words words_rule(const Timeline *chip)
{
    const Verdict *verdict = &chip->headline.verdict;
    const Stretch *era = timeline_newest_era(chip);
    Words words = {""};

    switch (chip->rule) {
    case RULE_NONE:
        words_add(&words,
                  chip->votes.count > 0
                      ? "Its only votes are on a macOS that is too far past the newest known one."
                      : "No run so far can tell.");
        return words;
    case RULE_RELEASE:
        words_add(&words, "The newest era leads, and %s is its newest release with a quorum.",
                  era->basis->os.version);
        break;
    case RULE_ERA:
        words_add(&words,
                  "The newest era leads. None of its releases has a quorum, so each machine "
                  "gives its newest vote.");
        break;
    case RULE_SPLIT:
        words_add(&words,
                  "On every release the middle votes are opposed, so there is no era and no "
                  "class. The figures are those of %s.",
                  step_name(verdict->os).text);
        break;
    case RULE_NO_ERA:
        words_add(
            &words,
            "No macOS release has a verdict of its own, so published or undated figures lead.");
        break;
    case RULE_NO_QUORUM:
        words_add(&words,
                  "No era has a quorum, and figures from outside the timeline are opposed to "
                  "the few open machines, so those figures lead.");
        break;
    case RULE_BETA:
        words_add(&words, "Only betas have been measured, so the newest leads: %s.",
                  step_name(verdict->os).text);
        break;
    }
    words_add(&words, " The verdict rests on %s.", words_voters(verdict).text);
    if (verdict->through_core_ml > 0)
        words_add(&words,
                  " Core ML timed %" PRIu32
                  " of them, and its calls cost more, which lowers a ratio.",
                  verdict->through_core_ml);
    return words;
}

Words words_dispute(const Headline *headline)
{
    static const char *const reasons[] = {
        [DISPUTE_SPLIT] = "the middle votes are opposed",
        [DISPUTE_SOURCE] = "most machines of another source are opposed",
        [DISPUTE_MACHINES] = "a quarter or more of the machines are opposed",
        [DISPUTE_OUTSIDE] = "a figure from outside the timeline is opposed to every era",
        [DISPUTE_UNCHANGED] =
            "most machines that were paired across the start of the newest era saw no change there",
    };
    Words words = {""};

    if (headline->dispute != DISPUTE_NONE)
        words_add(&words, "It is disputed, because %s: %s at %.2f, from %s.",
                  reasons[headline->dispute], words_class(&headline->other), headline->other.ratio,
                  words_voters(&headline->other).text);
    return words;
}

/* A role is that of the machine's vote, which one of its runs need not share. Returns whether the
 * run is behind the chip's verdict. */
static bool add_vote(Words *words, const Table *table, const Input *input, double ratio)
{
    const MachineVerdict *vote = table_vote_of(table, input);
    const Role role = table_role_of(table, input);
    const bool gives = vote && (role == ROLE_DECIDES || role == ROLE_AGREES);

    if (vote && sides_opposed(ratio, vote->ratio)) {
        words_add(
            words,
            "Its machine's other runs on this build outweigh it, and make the machine's vote %.2f.",
            vote->ratio);
        return false;
    }
    if (gives && isnan(vote->ratio)) {
        words_add(words, "Its machine's own runs disagree, so the machine takes no side.");
        return false;
    }
    if (gives && verdict_is_split(&table_find_chip(table, vote->row->host->chip)->headline.verdict))
        words_add(words, "Its chip's machines disagree, so the chip has no single verdict.");
    else
        words_add(words, "%s", role_text(role));
    if (gives && isnan(ratio))
        words_add(words, " That vote draws on all of the machine's runs on this build.");
    return gives;
}

RunWords words_standing(const Table *table, const Input *input)
{
    const RunStatus status = run_status(&table->fleet, input);
    RunWords words = {.lead = standing_text(status.standing)};

    if (status.standing > STANDING_PARTLY)
        return words;
    words.counts = add_vote(&words.more, table, input, status.ratio);
    if (!words.counts)
        words.lead = status.standing == STANDING_PARTLY ? "Part of this run is on record."
                                                        : "This run is on record.";
    return words;
}

const char *words_place(Place place)
{
    static const char *const texts[] = {
        [PLACE_ERA] = "in an era",     [PLACE_DISSENT] = "dissent",
        [PLACE_PENDING] = "pending",   [PLACE_BETA] = "current beta",
        [PLACE_OLD_BETA] = "old beta", [PLACE_NOT_KNOWN] = "not known",
        [PLACE_TOO_NEW] = "too new",   [PLACE_NOT_RECORDED] = "outside",
    };
    return texts[place];
}

Words words_failure(const Step *step)
{
    Words words = {""};

    words_add(&words, "at the step %s: %s", text_or(step->failure->step, "unknown"),
              text_or(step->failure->error, "no error was given"));
    return words;
}

Label words_doubts(const Cell *cell)
{
    return label_format(
        "%s%s%s",
        cell->more_needed > 0 ? label_format(", needs %" PRIu32 " more", cell->more_needed).text
                              : "",
        cell->drift ? ", may be drift" : "", cell->like_for_like ? "" : ", not like for like");
}

Words words_command(const char *public_url, const char *preset)
{
    const char *quote = public_url && strchr(public_url, '[') ? "'" : ""; /* zsh's glob, or IPv6 */
    Words words = {""};

    if (public_url)
        words_add(&words, "curl -fsSL %s%s/install.sh%s | sh%s", quote, public_url, quote,
                  preset ? " -s --" : "");
    else
        words_add(&words, "anefleet-agent");
    if (preset)
        words_add(&words, " --preset %s", preset);
    return words;
}
