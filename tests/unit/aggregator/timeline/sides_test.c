/* The timeline's terms: opposed and split. */
#include "aggregator/analysis/tally/sides.h"

#include "tests/unit/support/expect.h"

Test(sides, opposed_takes_opposite_sides_and_more_than_the_margin)
{
    static const struct {
        double a, b;
        bool opposed;
    } cases[] = {
        {1, 3.2, true},      {1.19, 1.3, true},  {1.29, 1.41, true}, {1.2, 1.3, false},
        {1.25, 1.35, false}, {0.7, 1.29, false}, {1.3, 9, false},    {1, NAN, false},
        {3, NAN, false},     {NAN, NAN, false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect(sides_opposed(cases[i].a, cases[i].b) == cases[i].opposed &&
                      sides_opposed(cases[i].b, cases[i].a) == cases[i].opposed,
                  "case %zu", i);
}

Test(sides, a_median_is_split_only_if_its_two_middle_votes_are_opposed)
{
    static const struct {
        double votes[5]; /* ends with 0 */
        double median;
        Middle split;
    } cases[] = {
        {{3, 1}, NAN, {1, 3}},           {{4, 1, 3, 1.1}, NAN, {1.1, 3}},
        {{1, NAN, 3}, NAN, {1, 3}},      {{3, 1, 3.2}, 3, {NAN, NAN}},
        {{1, 2, 3, 4}, 2.5, {NAN, NAN}}, {{1, 1.26, 1.34, 3}, 1.3, {NAN, NAN}},
        {{0}, NAN, {NAN, NAN}},
    };
    Medians column = {0};
    Middle split;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (const double *vote = cases[i].votes; *vote != 0; vote++)
            median_add(&column, *vote);
        expect_number(sides_median(&column, &split), cases[i].median);
        expect_number(split.low, cases[i].split.low);
        expect_number(split.high, cases[i].split.high);
    }
    vec_free(&column.values);
}
