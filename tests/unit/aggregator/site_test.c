#include <criterion/criterion.h>
#include <math.h>

#include "aggregator/site/charts/plot.h"
#include "aggregator/site/common/paths.h"
#include "aggregator/site/common/top_n.h"

Test(html, escapes_every_text_and_no_markup)
{
    Buf out = buf_new(KIB);

    html(&out, "<b title='%s'>%s%s %u %zu %.1f%%</b>", "'\"", "<&>\x1b\xff", "", 7u, (size_t)8,
         0.26);
    cr_expect_str_eq(buf_text(&out), "<b title='&#39;&#34;'>&lt;&amp;&gt;?? 7 8 0.3%</b>");
    buf_free(&out);
}

Test(html, passes_on_the_failure_of_a_text)
{
    Buf out = buf_new(KIB), text = buf_new(2);
    Error err;

    buf_add_text(&text, "too long");
    html_take(&out, &text);
    cr_expect_not(buf_check(&out, &err));
    buf_free(&out);
}

/* Criterion keeps its pointers for longer than a returned Label lives. */
static void expect_label(Label label, const char *expected)
{
    cr_expect_str_eq(label.text, expected);
}

Test(label, writes_figures_for_people)
{
    expect_label(label_count(1, "run"), "1 run");
    expect_label(label_count(1002003, "run"), "1,002,003 runs");
    expect_label(label_ratio(3.2), "3.20×");
    expect_label(label_ratio(INFINITY), HTML_UNKNOWN);
    expect_label(label_range(NAN, 2), HTML_UNKNOWN);
}

Test(label, is_cut_between_characters)
{
    expect_label(label_format("%62s×", ""), label_format("%62s", "").text);
}

Test(shortlist, keeps_the_weightiest_in_their_order_and_the_later_of_equals)
{
    static const uint64_t weights[] = {5, 1, 9, 3, 3, 2};
    TopN list = {.limit = 3};

    for (size_t i = 0; i < COUNT_OF(weights); i++)
        top_n_offer(&list, &weights[i], weights[i]);
    cr_expect(list.count == 3 && list.left_out == 3);
    cr_expect(list.items[0] == &weights[0] && list.items[1] == &weights[2] &&
              list.items[2] == &weights[4]);
}

Test(shortlist, puts_one_reviewed_machine_above_any_number_of_keys)
{
    cr_expect_gt(top_n_weight(SOURCE_REVIEWED, 1), top_n_weight(SOURCE_OPEN, UINT32_MAX));
}

Test(axis, reaches_its_largest_value_in_a_few_steps)
{
    for (int power = -20; power < 90; power++) {
        const double largest = pow(1.37, power);
        const PlotAxis axis = axis_from_zero(largest);
        cr_expect(axis.max >= largest && lround(axis.max / axis.step) <= 5, "%g", largest);
    }
    cr_expect_eq(axis_from_zero(NAN).max, 1);
}

Test(axis, keeps_any_value_on_the_chart)
{
    const PlotAxis axis = {.min = 1, .max = 4, .logarithmic = true};

    cr_expect_float_eq(axis_percent(axis, 2), 50, 1e-9);
    cr_expect_eq(axis_percent(axis, INFINITY), 100);
    cr_expect_eq(axis_percent(axis, 0), 0);
    cr_expect_eq(axis_percent(axis, NAN), 0);
}

Test(paths, that_of_a_comparison_reads_back)
{
    static const struct {
        MacOS from, to;
        const char *path;
    } cases[] = {
        {{"27.0.1"}, {"27.2.1"}, "compare/27.0.1-to-27.2.1.html"},
        {{"27.2.1"}, {"27.3", "26C5047e"}, "compare/27.2.1-to-27.3-26c5047e.html"},
        {{"26.6", "25G70"}, {"27"}, "compare/26.6-25g70-to-27.html"},
        {{"999.999.999", "99Z9999999z"},
         {"999.999.999", "99Z9999999y"},
         "compare/999.999.999-99z9999999z-to-999.999.999-99z9999999y.html"},
    };
    MacOS from, to;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const SitePath path = paths_comparison(&cases[i].from, &cases[i].to);

        cr_expect_str_eq(path.text, cases[i].path);
        cr_assert(paths_read_comparison(path.text, &from, &to), "%s", path.text);
        cr_expect(macos_compare(&from, &cases[i].from) == 0 &&
                  macos_compare(&to, &cases[i].to) == 0);
    }
}

Test(paths, no_other_spelling_is_a_comparison)
{
    static const char *const paths[] = {
        "",
        "compare/",
        "compare/-to-.html",
        "compare/27.0-to-27.2",
        "compare/27.0-to-27.2.json",
        "compare/27.0.0-to-27.2.html",
        "compare/27.0-to-27.3-26C5047e.html",
        "compare/27.0--to-27.3-.html",
        "compare/27.0-to-27.1-to-27.2.html",
        "compare/../27.0-to-27.2.html",
        "compare/26a434-to-27.2.html",
        "compare/16.0-to-27.2.html",
        "chips/27.0-to-27.2.html",
        "-to-compare/.html",
    };
    MacOS from, to;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        cr_expect_not(paths_read_comparison(paths[i], &from, &to), "%s", paths[i]);
}
