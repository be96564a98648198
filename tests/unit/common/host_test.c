#include "common/base/text.h"
#include "common/hardware/chip.h"
#include "common/hardware/macos.h"
#include "common/verdict/compiler_flag.h"
#include "tests/unit/support/expect.h"

Test(chip, the_brand_names_it_and_else_the_model)
{
    static const struct {
        const char *brand, *model, *name;
        uint32_t cores;
        ChipFamily family;
    } cases[] = {
        {"Apple M4 Pro", "Mac16,11", "M4 Pro", 16, CHIP_APPLE_SILICON},
        {"Apple M6", NULL, "M6", 32, CHIP_APPLE_SILICON},
        {"Apple processor", "Mac15,14", "M3 Ultra", 32, CHIP_APPLE_SILICON},
        {"VirtualApple @ 2.50GHz", "MacBookPro18,2", "M1 Max", 16, CHIP_APPLE_SILICON},
        {NULL, "Mac17,5", "A18 Pro", 16, CHIP_APPLE_SILICON},
        {"Apple M10 Max", "Mac30,1", "M10 Max", 16, CHIP_APPLE_SILICON},
        {"Apple M6 Ultra", "Mac30,2", "M6 Ultra", 32, CHIP_APPLE_SILICON},
        {"Apple processor", "Mac30,3", "Mac30,3", 16, CHIP_APPLE_SILICON},
        {"Apple M2 Pro (Virtual)", NULL, "M2 Pro (Virtual)", 16, CHIP_VIRTUAL_MACHINE},
        {"Intel(R) Core(TM) m3", "iMac18,1", "iMac18,1", 16, CHIP_INTEL},
        {NULL, NULL, "", 16, CHIP_UNNAMED},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Chip chip = chip_identify(cases[i].brand, cases[i].model);
        cr_expect_str_eq(chip.name, cases[i].name);
        cr_expect(chip_cores(&chip, 2) == cases[i].cores && chip.family == cases[i].family &&
                      !chip.contradicts_model,
                  "case %zu", i);
    }
    cr_assert(chip_identify("Apple M4", "Mac16,7").contradicts_model);
    cr_assert_eq(chip_named(" apple m3-ultra ").ane_cores, 32);
}

Test(chip, names_sort_by_generation_and_tier)
{
    static const char *const names[] = {"M1", "M1 Pro", "M1 Max", "M1 Ultra",
                                        "M2", "M10",    "A18 Pro"};

    for (size_t i = 1; i < COUNT_OF(names); i++)
        cr_expect_lt(chip_compare_names(names[i - 1], names[i]), 0);
}

Test(chip, a_name_gives_its_generation_and_tier)
{
    static const char *const cases[][3] = {
        {"M4", "M4", "base"},          {"M1 Pro", "M1", "Pro"},       {"M10 Max", "M10", "Max"},
        {"M3 Ultra", "M3", "Ultra"},   {"M9 Extreme", "M9", "other"}, {"A18 Pro", "other", "other"},
        {"Mac30,3", "other", "other"}, {"", "other", "other"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_text(chip_generation(cases[i][0]).text, cases[i][1]);
        expect_text(chip_tier(cases[i][0]).text, cases[i][2]);
    }
}

Test(macos, a_compatibility_version_gives_way_to_the_build)
{
    static const char *const cases[][3] = {
        {"16.0", "25G83", "26.6.2"}, {"10.16", "26Z999", "27"},    {"10.16", NULL, ""},
        {"15.3.0", NULL, "15.3"},    {"13.3.1 (a)", "", "13.3.1"}, {"<b>", "24G90", "15.6.1"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MacOS os = macos_identify(cases[i][0], cases[i][1]);
        cr_expect_str_eq(os.version, cases[i][2]);
    }
}

Test(macos, betas_then_releases_then_security_responses)
{
    static const char *const order[] = {
        "14.8.9/23J631",     "15.9",          "15.10",         "26.0/25A354",    "26.3.1/25D2128",
        "26.3.1/25D771280a", "26.6/25G5065a", "26.6/25G70",    "26.6/25G72",     "27.0/26A5378j",
        "27.0/26A5378n",     "27.0/26A428",   "27.2.1/26B131", "27.2.1/26B7131",
    };
    MacOS earlier, later;

    for (size_t i = 1; i < COUNT_OF(order); i++) {
        cr_assert(macos_parse(order[i - 1], &earlier) && macos_parse(order[i], &later));
        cr_expect(macos_compare(&earlier, &later) < 0 && macos_compare(&later, &earlier) > 0, "%s",
                  order[i]);
    }
    cr_assert(!macos_parse("16.0", &later) && !macos_parse("27.0/x", &later));
}

static MacOS typed(const char *text)
{
    MacOS os;

    cr_assert(macos_parse(text, &os), "%s", text);
    return os;
}

Test(macos, a_beta_is_a_step_of_its_own_and_any_other_build_is_its_release)
{
    static const struct {
        const char *typed, *name, *step;
        bool beta;
    } cases[] = {
        {"27.2.1", "27.2.1", "27.2.1", false},
        {"27.2.1/26B7131", "27.2.1/26B7131", "27.2.1", false},
        {"26.3.1/25D771280a", "26.3.1/25D771280a", "26.3.1", false},
        {"27.3/26C5047e", "27.3 beta 26C5047e", "27.3 beta 26C5047e", true},
        {"26C5047e", "26C5047e", "", true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MacOS os = typed(cases[i].typed), step = macos_step(&os);
        const MacOS again = typed(macos_name(&os).text);

        cr_expect_eq(macos_is_beta(&os), cases[i].beta, "case %zu", i);
        expect_text(macos_name(&os).text, cases[i].name);
        expect_text(macos_name(&step).text, cases[i].step);
        cr_expect_arr_eq(&again, &os, sizeof os, "case %zu", i);
    }
}

Test(macos, a_bare_version_matches_its_releases_and_a_build_only_itself)
{
    static const struct {
        const char *os, *wanted;
        bool matches;
    } cases[] = {
        {"26.6/25G70", "26.6", true},
        {"26.6", "26.6.0", true},
        {"26.6/25G70", "25G70", true},
        {"26.6/25G5065a", "26.6 beta 25G5065a", true},
        {"26.6/25G5065a", "26.6", false},
        {"26.6.1/25G76", "26.6", false},
        {"26.6/25G72", "26.6/25G70", false},
        {"26.6/25G70", "26.5/25G70", false},
        {"26.6", "25G70", false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MacOS os = typed(cases[i].os), wanted = typed(cases[i].wanted);

        cr_expect_eq(macos_matches(&os, &wanted), cases[i].matches, "case %zu", i);
    }
}

Test(macos, the_build_table_says_which_versions_are_known)
{
    const char *shipped = macos_newest_known(false);

    cr_expect(macos_is_known("26.6") && macos_is_known(shipped));
    cr_expect(!macos_is_known("26") && !macos_is_known("26.99") && !macos_is_known(""));
    cr_expect_geq(macos_compare_versions(shipped, "27.2.1"), 0);
    cr_expect_geq(macos_compare_versions(macos_newest_known(true), shipped), 0);
    cr_expect(macos_major("27.2.1") == 27 && macos_major("") == 0);
}

Test(anec, a_failed_probe_is_not_a_missing_flag)
{
    Buf difference = buf_new(KIB);

    cr_assert_eq(compiler_flag_outcome(NULL), COMPILER_FLAG_UNKNOWN);
    cr_assert_eq(compiler_flag_outcome(""), COMPILER_FLAG_UNKNOWN);
    cr_assert_eq(compiler_flag_outcome("--split-kernel-section=false"), COMPILER_FLAG_NONE_FOUND);
    cr_assert_eq(compiler_flag_outcome("--a --split-coeff-buffer"), COMPILER_FLAG_FOUND);
    cr_assert_eq(compiler_flag_outcome("--max-kernel-dma-size=1048575"), COMPILER_FLAG_FOUND);
    compiler_flag_add_difference(&difference, "--a --ab", "--ab  --c --d");
    cr_assert_str_eq(buf_text(&difference), "added --c --d; removed --a");
    buf_free(&difference);
}
