/* When a flat chip is not plainly flat. */
#include <string.h>

#include "aggregator/render/words.h"
#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(caveats, .fini = scratch_release);

static double elsewhere_in(Store *store)
{
    const Row *row = history_chip(store)->headline.elsewhere;

    return row ? row->figures.ratio : NAN;
}

#define expect_elsewhere(story, wanted) expect_number(elsewhere_in(history_store(story)), wanted)
#define expect_class(story, wanted) expect_text(words_headline(&history(story)->headline), wanted)

Test(caveats, elsewhere_is_the_worst_affected_pair_outside_the_lattice_of_a_flat_chip)
{
    expect_elsewhere("1-3 26.1 1; 1 26.1 3.75 large", 3.75);
    expect_elsewhere("1-3 26.1 1; 1 26.1 2 large; 1 26.1 4 dual1; 1 26.1 3 dual2", 4);
    expect_elsewhere("1-3 26.1 1; 1-3 26.1 1.29 large", NAN);
    expect_elsewhere("1-3 26.1 1; 1 26.1 1 large; 2 26.1 3 large", NAN);
    expect_elsewhere("1-3 26.1 1.5; 1-3 26.1 3.75 large", NAN);
    expect_class("1-3 26.1 1; 1 26.1 3.75 large", "partly flat");
}

Test(caveats, elsewhere_takes_a_quorum_or_the_headlines_source)
{
    expect_elsewhere("r1 26.1 1; 2-3 26.1 3 large", NAN);
    expect_elsewhere("r1 26.1 1; 2-4 26.1 3 large", 3);
    expect_elsewhere("1-3 26.1 1; r4 26.1 3 large", 3);
    expect_elsewhere("1-3 26.1 1; legacy 26.1 3 large", NAN);
}

Test(caveats, elsewhere_is_of_the_same_era)
{
    expect_elsewhere("1-3 26.1 3; 1-3 26.1 3 large; 1-3 26.2 1", NAN);
    expect_elsewhere("1-3 26.1 1; 1-3 26.1 3 large; 1-3 26.2 1", 3);
    expect_elsewhere("1-3 26.1 1; 1 26.2 3; 1 26.2 3 large", NAN);
    expect_elsewhere("1-3 26.4 1; 1-3 26.5/25F5042g 3 large", NAN);
    expect_elsewhere("r1 26.4 1; 2-4 26.99 3 large", NAN);
}

Test(caveats, a_quorum_on_a_later_release_shows_that_the_pair_was_mended)
{
    expect_elsewhere("1-3 26.1 1; 1-3 26.1 3 large; 1-3 26.2 1 large", NAN);
    expect_elsewhere("1-3 26.1 1; 1-3 26.1 3 large; 1-2 26.2 1 large", 3);
    expect_elsewhere("1-3 26.1 1; 1-3 26.1 1 large; 1 26.2 3 large", 3);
}

Test(caveats, elsewhere_is_of_fp16_alone)
{
    const char *scan = payload_pair(4096, 8064, 8192, 400, 1200);
    Store *store = history_store("1-3 27.2.1/26B131 1");

    scan =
        payload_set(payload_set(scan, "arms/0/kind", "'conv_int8'"), "arms/1/kind", "'conv_int8'");
    pile_add(store, 1, payload_run(scan));
    expect_number(history_chip(store)->row_count, 2);
    expect_number(elsewhere_in(store), NAN);
}

Test(caveats, an_era_that_began_with_a_slower_control_is_all_slow)
{
    expect_class("1-3 26.1 200/640; 1-3 26.2 630/640; 1-3 26.3 630/640", "all slow");
    expect_class("1-3 26.1 200/640; 4-6 26.2 630/640", "all slow");
    expect_class("1-3 26.1 200/640; 1-3 26.2 200/204", "flat");
    expect_class("1-3 26.1 200/640; 1-3 26.2 630/640; 1-3 26.3 200/640", "notch");
}

Test(caveats, until_the_control_is_back_to_speed)
{
    expect_class("1-3 26.1 200/640; 1-3 26.2 630/640; 1-3 26.3 400/404", "all slow");
    expect_class("1-3 26.1 200/640; 1-3 26.2 630/640; 1-3 26.3 200/204", "flat");
}

Test(caveats, an_era_is_all_slow_even_with_no_cell_before_it)
{
    expect_number(history("r1 26.1 200/640; 2 26.1 1; 3-5 26.2 630/640")->cell_count, 0);
    expect_class("r1 26.1 200/640; 2 26.1 1; 3-5 26.2 630/640", "all slow");
    expect_class("r1 26.1 200/640; 2 26.1 1; 3-5 26.2 200/204", "flat");
    expect_class("r1 26.1 200/640; 2 26.1 1; 3-5 26.2 330/336", "flat");
}

Test(caveats, a_beta_or_a_pending_release_with_a_slower_control_is_never_called_flat)
{
    static const char *const stories[] = {"1-3 26.4 200/640; 1-3 26.5/25F5042g 630/640",
                                          "1-3 26.4 200/640; 1 26.5 630/640",
                                          "r1 26.4 200/640; 2-4 26.4 200/640; 2-4 26.99 630/640"};

    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        const char *words = scratch_text("%s", words_summary(history(stories[i])).text);

        cr_expect(strstr(words, "; all slow on ") && !strstr(words, "flat"), "%s", words);
    }
}
