/* A chip's one answer, what disputes it, and what may come next. */
#include "aggregator/render/words.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(headline, .fini = scratch_release);

#define BETA "26.5/25F5042g"
#define LATER_BETA "26.5/25F5068a"

#define expect_headline(story, wanted)                                                             \
    expect_text(history_headline(&history(story)->headline), wanted)
#define expect_rule(story, wanted) expect_text(rule_name(history(story)->rule), wanted)
#define expect_words(story, wanted) expect_text(words_summary(history(story)).text, wanted)

static const char *name_of(const Step *step)
{
    return step ? scratch_text("%s", macos_name(&step->os).text) : NULL;
}

/* What leads */

Test(headline, the_newest_era_leads_however_trusted_the_one_before)
{
    expect_headline("r1-3 26.1 3; 4-6 26.2 1", "open 1.00 from 3");
    expect_rule("r1-3 26.1 3; 4-6 26.2 1", "release");
    expect_headline("1 26.1 3; 2 26.2 3.2; 3 26.3 3.4", "open 3.20 from 3");
    expect_rule("1 26.1 3; 2 26.2 3.2; 3 26.3 3.4", "era");
}

Test(headline, figures_outside_the_timeline_lead_when_there_is_no_era)
{
    expect_headline("published 26.1 3.2", "published 3.20 from 1");
    expect_headline("published - 3.2; legacy - 3.1; legacy - 2.9", "legacy 3.00 from 2");
    expect_headline("published - 3.2; 1-5 " BETA " 1", "published 3.20 from 1");
    expect_rule("published - 3.2", "no_era");
    expect_headline("published - 3.2; legacy - 3; legacy 26.1 2.5", "legacy 2.50 from 1");
}

Test(headline, or_when_no_era_has_a_quorum_and_they_are_opposed_to_an_open_one)
{
    expect_headline("published - 3.2; 1-2 26.1 1",
                    "published 3.20 from 1; source: open 1.00 from 2");
    expect_rule("legacy - 3.2; 1-2 26.1 1", "no_quorum");
    expect_headline("published - 3.2; 1 26.1 1.3", "open 1.30 from 1");
    expect_headline("published - 3.2; 1 26.1 1; 2 26.2 1; 3 26.3 1",
                    "open 1.00 from 3; outside: published 3.20 from 1");
    expect_headline("published - 3.2; legacy 26.1 1",
                    "legacy 1.00 from 1; outside: published 3.20 from 1");
}

Test(headline, a_split_of_a_few_open_machines_yields_to_them)
{
    expect_headline("published - 3.2; 1-2 26.1 1; 3-4 26.1 3",
                    "published 3.20 from 1; machines: open 1.00 from 2");
    expect_headline("published - 3.2; 1-3 26.1 1; 4-6 26.1 3", "open 1.00 or 3.00 from 6; split");
    expect_headline("published - 3.2; r1 26.1 1; r2 26.1 3", "reviewed 1.00 or 3.00 from 2; split");
}

Test(headline, outside_figures_can_be_split_too)
{
    expect_headline("legacy - 1; legacy - 3", "legacy 1.00 or 3.00 from 2; split");
    expect_words("legacy - 1; legacy - 3", "split between 1.0x and 3.0x; disputed");
}

Test(headline, the_newest_beta_leads_only_when_there_is_nothing_else_and_says_so)
{
    expect_words("1-3 " BETA " 3; 1 " LATER_BETA " 1",
                 "flat on 26.5 beta 25F5068a, with no release measured");
    expect_rule("1-3 " BETA " 3; 1 26.4 failed", "beta");
    expect_headline("1-9 " BETA " 1; 1 26.4 3", "open 3.00 from 1");
    expect_rule("1-9 " BETA " 1; 1 26.4 3; 2 26.4 1", "split");
    expect_rule("1 26.4 failed", NULL);
}

/* `disputed` */

Test(headline, a_quarter_of_the_eras_machines_dispute_it)
{
    expect_headline("1-3 26.1 3; 4 26.1 1", "open 3.00 from 4; machines: open 1.00 from 1");
    expect_headline("1-4 26.1 3; 5 26.1 1", "open 3.00 from 5");
    expect_headline("1-3 26.1 1.34; 4-5 26.1 1.26", "open 1.34 from 5");
}

Test(headline, each_machine_disputes_by_its_newest_vote_in_the_era)
{
    expect_headline("1-3 26.1 3; 4-5 26.1 1; 4-5 26.2 3", "open 3.00 from 5");
    expect_headline("1-4 26.1 3; 1 26.2 1; 2 26.2 3",
                    "open 3.00 from 4; machines: open 1.00 from 1");
    expect_headline("1-9 26.1 3; 10-12 26.2 1", "open 1.00 from 3");
    expect_headline("1-3 26.1 3; 1-2 26.2 1", "open 3.00 from 3");
}

Test(headline, the_majority_of_another_source_disputes_it)
{
    expect_headline("1-9 26.1 3; legacy 26.1 1", "open 3.00 from 9; source: legacy 1.00 from 1");
    expect_headline("1-9 26.1 3; legacy 26.1 1; legacy 26.1 3", "open 3.00 from 9");
    expect_headline("legacy 26.0 1; 1-9 26.1 3", "open 3.00 from 9");
}

Test(headline, an_outside_figure_disputes_it_only_if_it_is_opposed_to_every_era)
{
    expect_headline("legacy - 3; r1 26.1 1", "reviewed 1.00 from 1; outside: legacy 3.00 from 1");
    expect_headline("legacy - 3; 2 26.0 3; r1 26.1 1", "reviewed 1.00 from 1");
    expect_headline("published 26.2 3; 1-3 26.1 1; 4 26.2 3",
                    "open 1.00 from 3; outside: published 3.00 from 1");
}

Test(headline, an_era_is_disputed_if_those_who_ran_both_saw_no_change)
{
    const Timeline *chip = history("1-3 26.1 3; 1-3 26.2 3; 4-16 26.2 1");

    expect_text(history_eras(chip), "26.1 3.00, 26.2 1.00");
    expect_text(history_headline(&chip->headline),
                "open 1.00 from 16; unchanged: open 3.00 from 3");
    cr_expect_null(chip->since);
    expect_text(name_of(history("1-3 26.1 3; 1-2 26.2 3; 4-16 26.2 1")->since), "26.2");
}

/* `since`, `pending` and `beta` */

Test(headline, since_takes_an_era_before_with_a_quorum)
{
    expect_text(name_of(history("1-3 26.1 3; 1 26.2 1; 1-3 26.3 1")->since), "26.2");
    expect_text(name_of(history("r1 26.1 3; 2-4 26.2 1")->since), "26.2");
    expect_text(name_of(history("1-2 26.1 3; 1-3 26.2 1")->since), NULL);
    expect_text(name_of(history("1-3 26.1 3; 1-2 26.2 1")->since), NULL);
    expect_words("1-3 26.1 3.2; 1-4 26.2 1", "flat since 26.2 (4 Macs); notch 3.2x before");
}

Test(headline, what_is_pending_has_its_own_figure)
{
    const Timeline *chip = history("1-3 26.1 3; 1 26.2 1; 2 26.3 1.1");

    expect_text(name_of(chip->pending), "26.2");
    expect_text(history_verdict(&chip->pending_verdict), "open 1.05 from 2");
    expect_text(words_summary(chip).text, "notch 3.0x; flat on 26.2 is pending (2 Macs)");
}

Test(headline, the_newest_unknown_release_is_pending_if_opposed_and_newer_than_the_timeline)
{
    expect_text(name_of(history("r1 26.1 3; 2 26.98 3; 2 26.99 1")->pending), "26.99");
    expect_text(name_of(history("r1 26.1 3; 2 26.98 1; 2 26.99 3")->pending), NULL);
    expect_text(name_of(history("r1 26.1 3; 2 26.99 1; 3 27.0 3")->pending), NULL);
    expect_text(name_of(history("r1 26.1 3; 2-9 26.99 1; r1 26.99 3")->pending), NULL);
}

Test(headline, beta_is_the_newest_current_one_with_a_vote)
{
    expect_text(name_of(history("1-3 26.4 3; 1-3 " BETA " 1; 1 " LATER_BETA " 3")->beta),
                "26.5 beta 25F5068a");
    expect_text(name_of(history("1-3 26.4 3; 1 " BETA " 1; 1 " LATER_BETA " failed")->beta),
                "26.5 beta 25F5042g");
    expect_text(name_of(history("1-3 " BETA " 1; 1-3 26.5 3")->beta), NULL);
    expect_words("1-3 26.4 3; 1 " BETA " 1", "notch 3.0x; flat on 26.5 beta 25F5042g (1 Mac)");
}
