/* The depth and width of the notch: "Sweeps, fixes and the compiler probe" in docs/verdicts.md. */
#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(sweep, .fini = scratch_release);

#define CINS(...) ((const uint32_t[]){__VA_ARGS__, 0})
#define BOTH_SIDES CINS(2080, 2024, 2032, 2040, 2056, 2064, 2072)

static size_t sweeps_in(const char *run)
{
    return payload_assess(run)->sweeps.count;
}

static const Sweep *only_sweep(const char *run)
{
    const Assessment *assessment = payload_assess(run);

    must_count(assessment->sweeps.count, 1);
    return &assessment->sweeps.items[0];
}

static const Sweep *ramp(double depth, double lines, const uint32_t *cins)
{
    return only_sweep(payload_run(payload_sweep(depth, lines, cins)));
}

Test(sweep, points_are_in_order_of_cin_with_their_slowdown_per_byte)
{
    static const double slowdowns[] = {1, 1.5, 2, 2.5, 3, 2.5, 2, 1.5, 1};
    const Sweep *sweep = ramp(3, 256, BOTH_SIDES);

    must_count(sweep->point_count, COUNT_OF(slowdowns));
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++) {
        expect_number(sweep->points[i].offset_lines, 64.0 * i - 256);
        expect_number(sweep->points[i].slowdown, slowdowns[i]);
    }
    expect_number(sweep->depth, 3);
}

Test(sweep, a_straight_ramp_gives_its_width_even_between_points)
{
    expect_number(ramp(3, 256, BOTH_SIDES)->width_lines, 256);
    expect_number(ramp(3, 160, BOTH_SIDES)->width_lines, 160);
    expect_number(ramp(1.5, 128, BOTH_SIDES)->width_lines, 128);
}

Test(sweep, the_width_is_the_mean_of_the_two_sides)
{
    const Sweep *sweep = only_sweep(payload_run(payload_sweep(3, 128, CINS(2032, 2040)),
                                                payload_sweep(3, 256, CINS(2056, 2064, 2080))));

    expect_number(sweep->point_count, 7);
    expect_number(sweep->below_lines, 128);
    expect_number(sweep->above_lines, 256);
    expect_number(sweep->width_lines, 192);
}

static const char *int8_arm(const char *role, uint32_t cin, double slowdown)
{
    return payload_with(payload_arm(role, 4096, cin, 200 * slowdown * cin / 4032),
                        "'kind': 'conv_int8'");
}

Test(sweep, an_int8_notch_may_be_deepest_below_the_probe)
{
    const Sweep *sweep = only_sweep(payload_run(payload_scan(
        int8_arm("control", 4032, 1), int8_arm("point", 4048, 1), int8_arm("point", 4064, 2),
        int8_arm("point", 4080, 3), int8_arm("probe", 4096, 2))));

    cr_expect_float_eq(sweep->depth, 3, 0.01);
    cr_expect_float_eq(sweep->below_lines, 192, 1);
    expect_number(sweep->above_lines, NAN);
}

Test(sweep, a_side_that_stops_inside_the_window_has_no_width)
{
    const Sweep *sweep = ramp(3, 128, CINS(2032, 2040, 2056, 2079));

    expect_number(sweep->above_lines, NAN);
    expect_number(sweep->width_lines, 128);
}

Test(sweep, a_flat_chip_has_a_depth_and_no_width)
{
    const Sweep *sweep = ramp(1.25, 256, BOTH_SIDES);

    expect_number(sweep->depth, 1.25);
    expect_number(sweep->width_lines, NAN);
}

Test(sweep, it_takes_five_different_shapes)
{
    expect_number(sweeps_in(payload_run(payload_sweep(3, 256, CINS(2032, 2064, 2080)))), 1);
    expect_number(sweeps_in(payload_run(payload_sweep(3, 256, CINS(2032, 2064)))), 0);
    expect_number(sweeps_in(payload_run(payload_sweep(3, 256, CINS(2032, 2064, 2064)))), 0);
}

Test(sweep, a_point_is_like_the_probe_within_2048_lines_and_has_the_right_output)
{
    static const struct {
        const char *name, *value;
    } changes[] = {{"cin", "2305"}, {"cin", "1791"},       {"cout", "4032"},
                   {"width", "2"},  {"check", "'failed'"}, {"kind", "'conv_fp16_split_cin'"}};
    const char *scan = payload_sweep(3, 256, CINS(2304, 2032, 2064, 2080));

    expect_number(only_sweep(payload_run(scan))->point_count, 6);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *path = scratch_text("arms/2/%s", changes[i].name);
        cr_expect_eq(
            only_sweep(payload_run(payload_set(scan, path, changes[i].value)))->point_count, 5,
            "%s %s", changes[i].name, changes[i].value);
    }
}

Test(sweep, a_plain_pair_before_it_is_no_part_of_it)
{
    const Sweep *sweep =
        only_sweep(payload_run(payload_stock(200, 900), payload_sweep(3, 256, BOTH_SIDES)));

    expect_number(sweep->depth, 3);
}

Test(sweep, a_scan_with_an_objection_gives_no_points)
{
    const char *slept =
        payload_set(payload_sweep(3, 256, BOTH_SIDES), "conditions", "{'slept': true}");
    const char *sound = payload_sweep(3, 256, CINS(2032, 2064, 2080));

    expect_number(sweeps_in(payload_run(slept)), 0);
    expect_number(only_sweep(payload_run(slept, sound))->point_count, 5);
    expect_number(only_sweep(payload_run(sound, slept))->point_count, 5);
}

Test(sweep, it_stops_at_128_points)
{
    uint32_t cins[3][61] = {0};

    for (uint32_t i = 0; i < 180; i++)
        cins[i / 60][i % 60] = 2081 + i;
    const Sweep *sweep =
        only_sweep(payload_run(payload_sweep(3, 256, cins[0]), payload_sweep(3, 256, cins[1]),
                               payload_sweep(3, 256, cins[2])));

    expect_number(sweep->point_count, 128);
    expect_number(sweep->depth, 3);
}
