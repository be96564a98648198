/* Finding and judging pairs: "Pairs" and "What is set aside" in docs/verdicts.md. */
#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(pair, .fini = scratch_release);

static const Pair *only_pair_of(const char *run)
{
    const Assessment *assessment = payload_assess(run);

    must_count(assessment->pairs.count, 1);
    return &assessment->pairs.items[0];
}

static const Pair *only_pair(const char *scan)
{
    return only_pair_of(payload_run(scan));
}

static size_t pairs_in(const char *scan)
{
    return payload_assess(payload_run(scan))->pairs.count;
}

static const char *class_of(const char *scan)
{
    return verdict_class_name(only_pair(scan)->notch_class);
}

static const char *confidence_of(const char *scan)
{
    return pair_confidence_name(only_pair(scan)->confidence);
}

static const char *objection_to(const char *scan)
{
    return pair_objection_code(only_pair(scan)->objection);
}

static const char *both_with(const char *scan, const char *name, const char *value)
{
    scan = payload_set(scan, scratch_text("arms/0/%s", name), value);
    return payload_set(scan, scratch_text("arms/1/%s", name), value);
}

static const char *candidate(uint32_t cout, uint32_t cin)
{
    return payload_arm("point", cout, cin, 200);
}

/* Which arms make a pair */

Test(pair, shapes_make_a_pair_whatever_their_order_and_roles)
{
    const Pair *pair = only_pair(payload_scan(payload_arm("control", 4096, 2048, 600),
                                              payload_arm("probe", 4096, 2016, 200)));

    cr_expect(pair->probe->shape.cin == 2048 && pair->control->shape.cin == 2016);
    expect_number(pair->ratio.value, 3);
}

Test(pair, a_probe_is_a_whole_number_of_mib_for_each_core)
{
    expect_number(pairs_in(payload_pair(4096, 6112, 6144, 600, 1800)), 1);
    expect_number(pairs_in(payload_pair(4096, 2016, 2047, 200, 600)), 0);
    expect_number(pairs_in(payload_pair(4096, 992, 1024, 200, 600)), 0);
    expect_number(pairs_in(payload_pair(4096, 3040, 3072, 200, 600)), 0);
}

Test(pair, the_bytes_of_a_probe_depend_on_its_kind)
{
    const char *stock = payload_stock(200, 600);

    expect_number(pairs_in(both_with(stock, "kind", "'conv_int8'")), 0);
    expect_number(
        pairs_in(both_with(payload_pair(4096, 4032, 4096, 200, 600), "kind", "'conv_int8'")), 1);
    expect_number(
        pairs_in(both_with(payload_pair(4096, 8064, 8192, 200, 600), "kind", "'conv_lut4'")), 1);
    expect_number(pairs_in(both_with(stock, "kind", "'conv_from_the_future'")), 0);
    expect_number(pairs_in(both_with(stock, "kind", "'conv_fp16_split_cin'")), 0);
}

Test(pair, the_chips_own_core_count_is_tried_before_16)
{
    expect_number(only_pair_of(payload_ultra(0, 2, 0))->cores, 32);
    expect_number(only_pair_of(payload_ultra(2, 0, 0))->cores, 16);
    expect_number(only_pair(payload_pair(8192, 2016, 2048, 400, 800))->cores, 16);
}

/* At Cout 4096 a channel is 8 lines, and 5% of the probe is 102.4 channels. */
Test(pair, a_control_is_256_lines_from_the_notch_and_within_5_percent)
{
    static const struct {
        uint32_t cin;
        size_t pairs;
    } cases[] = {{1945, 0}, {1946, 1}, {2016, 1}, {2017, 0},
                 {2079, 0}, {2080, 1}, {2150, 1}, {2151, 0}};

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(pairs_in(payload_pair(4096, cases[i].cin, 2048, 200, 600)), cases[i].pairs,
                     "Cin %u", cases[i].cin);
}

Test(pair, a_control_is_of_the_same_scan_kind_and_width)
{
    const char *int8 = payload_with(payload_control(200), "'kind': 'conv_int8'");
    const char *apart =
        payload_run(payload_scan(payload_control(200)), payload_scan(payload_probe(600)));

    expect_number(payload_assess(apart)->pairs.count, 0);
    expect_number(pairs_in(payload_scan(int8, payload_probe(600))), 0);
    expect_number(pairs_in(payload_set(payload_stock(200, 600), "arms/0/width", "2")), 0);
    expect_number(
        pairs_in(payload_set(payload_stock(200, 600), "arms/0/kind", "'conv_fp16_split_cin'")), 0);
}

static void expect_control(const char *better, const char *worse)
{
    const Pair *first = only_pair(payload_scan(better, worse, payload_probe(600)));
    const Pair *second = only_pair(payload_scan(worse, better, payload_probe(600)));

    cr_expect_eq(first->control, &first->scan->arms[0], "%.60s", better);
    cr_expect_eq(second->control, &second->scan->arms[1], "%.60s", better);
}

Test(pair, the_closest_control_wins_and_in_a_tie_the_smaller)
{
    expect_control(candidate(4096, 2080), candidate(4096, 2015));
    expect_control(candidate(4096, 2016), candidate(4096, 2080));
}

Test(pair, a_control_may_differ_in_cout_instead_but_only_as_a_last_resort)
{
    const char *probe = payload_probe(600);

    expect_number(only_pair(payload_scan(candidate(4032, 2048), probe))->control->shape.cout, 4032);
    expect_number(pairs_in(payload_scan(candidate(4032, 2040), probe)), 0);
    expect_control(candidate(4096, 1984), candidate(4032, 2048));
}

/* The ratio */

Test(pair, the_ratio_is_the_median_of_each_rounds_quotient)
{
    const Pair *pair = only_pair(
        payload_scan(payload_rounds("control", 4096, 2016, (const double[]){100, 200, 400}, 3),
                     payload_rounds("probe", 4096, 2048, (const double[]){500, 300, 800, 9}, 4)));

    expect_number(pair->ratio.value, 2);
}

Test(pair, the_interval_is_the_3rd_to_the_10th_of_12_and_takes_6_rounds)
{
    static const double us[] = {660, 600, 710, 630, 690, 610, 650, 700, 620, 680, 640, 670};
    Estimate of[COUNT_OF(us) + 1];

    for (size_t rounds = 1; rounds <= COUNT_OF(us); rounds++)
        of[rounds] = only_pair(payload_scan(payload_control(200),
                                            payload_rounds("probe", 4096, 2048, us, rounds)))
                         ->ratio;
    expect_number(of[12].value, 655 / 200.0);
    expect_number(of[12].low, 620 / 200.0);
    expect_number(of[12].high, 690 / 200.0);
    expect_number(of[6].low, 600 / 200.0);
    expect_number(of[6].high, 710 / 200.0);
    cr_expect(isnan(of[5].low) && isnan(of[5].high));
}

Test(pair, bare_medians_give_a_ratio_with_no_interval)
{
    const Pair *pair = only_pair_of(payload_as_record(payload_stock_run(200, 500), "log"));

    expect_number(pair->ratio.value, 2.5);
    expect_number(pair->ratio.low, NAN);
    cr_expect(pair->confidence == CONFIDENCE_SINGLE && pair->objection == OBJECTION_NONE);
}

/* Classes and confidence */

Test(pair, the_classes_start_at_1_3_and_at_2)
{
    expect_text(class_of(payload_stock(200, 259.999)), "no_notch");
    expect_text(class_of(payload_stock(200, 260)), "milder_1mib_slowdown");
    expect_text(class_of(payload_stock(200, 399.999)), "milder_1mib_slowdown");
    expect_text(class_of(payload_stock(200, 400)), "m3_class_notch");
}

Test(pair, either_arm_at_5_ms_timed_the_host)
{
    expect_text(class_of(payload_stock(4999.999, 4999.999)), "no_notch");
    expect_text(class_of(payload_stock(2000, 5000)), "host_dominated_invalid");
    expect_text(class_of(payload_stock(5000, 4000)), "host_dominated_invalid");
    expect_text(objection_to(payload_stock(2000, 5000)), "host_dominated");
}

Test(pair, that_limit_grows_above_16_mib_and_above_256_columns)
{
    expect_text(objection_to(payload_pair(8192, 2016, 2048, 4000, 9999.999)), NULL);
    expect_text(objection_to(payload_pair(8192, 2016, 2048, 4000, 10000)), "host_dominated");
    expect_text(objection_to(both_with(payload_stock(2000, 5000), "width", "256")),
                "host_dominated");
    expect_text(objection_to(both_with(payload_stock(2000, 9999.999), "width", "512")), NULL);
    expect_text(objection_to(both_with(payload_stock(2000, 10000), "width", "512")),
                "host_dominated");
}

Test(pair, confidence_follows_the_interval)
{
    expect_text(confidence_of(payload_uneven(6, 2, 9)), "clear");
    expect_text(confidence_of(payload_uneven(6, 0.8, 1.29)), "clear");
    expect_text(confidence_of(payload_uneven(2, 1, 3)), "clear");
    expect_text(confidence_of(payload_uneven(3, 1, 3)), "noisy");
    expect_text(confidence_of(payload_uneven(6, 1.3, 3)), "borderline");
    expect_text(confidence_of(payload_uneven(6, 1.299, 3)), "noisy");
    expect_text(confidence_of(payload_uneven(6, 1.125, 1.125 * 1.25)), "borderline");
    expect_text(confidence_of(payload_uneven(6, 1.125, 1.407)), "noisy");
}

Test(pair, with_no_interval_each_arms_quartiles_must_lie_within_a_quarter)
{
    static const char *const arms[] = {"arms/0/ns", "arms/1/ns"};
    const char *scan = payload_stock(400, 400);

    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        expect_text(confidence_of(payload_set(scan, arms[i], "[[1, 35e4, 40e4, 450000, 9e9]]")),
                    "single");
        expect_text(confidence_of(payload_set(scan, arms[i], "[[1, 35e4, 40e4, 450001, 9e9]]")),
                    "noisy");
    }
}

/* Objections */

Test(pair, a_borderline_pair_counts_and_a_noisy_one_does_not)
{
    expect_text(objection_to(payload_uneven(8, 1.2, 1.4)), NULL);
    expect_text(objection_to(payload_uneven(6, 1, 1.6)), "noisy");
}

Test(pair, only_the_pairs_own_outputs_and_a_known_sleep_spoil_it)
{
    const char *scan = payload_scan(payload_control(200), payload_probe(600), candidate(64, 64));

    expect_text(objection_to(payload_set(scan, "arms/0/check", "'failed'")), "wrong_output");
    expect_text(objection_to(payload_set(scan, "arms/1/check", "'failed'")), "wrong_output");
    expect_text(objection_to(payload_set(scan, "arms/2/check", "'failed'")), NULL);
    expect_text(objection_to(payload_set(scan, "conditions", "{'slept': true}")), "slept");
    expect_text(objection_to(payload_set(scan, "conditions", "{'slept': null, 'thermal': 4}")),
                NULL);
}

/* At twice the M4 Pro's 273 GB/s, the control takes 30,247.4 ns and the probe 30,727.5. */
Test(pair, weights_cannot_move_at_over_twice_the_memory_bandwidth)
{
    expect_text(objection_to(payload_stock(30.248, 30.728)), NULL);
    expect_text(objection_to(payload_stock(30.247, 30.728)), "implausible_bandwidth");
    expect_text(objection_to(payload_stock(30.248, 30.727)), "implausible_bandwidth");
}

Test(pair, on_a_chip_of_unknown_bandwidth_only_no_time_at_all_is_too_fast)
{
    const Pair *instant = only_pair_of(payload_on_chip(payload_stock_run(0, 600), "M99"));

    cr_expect_eq(only_pair_of(payload_on_chip(payload_stock_run(1, 1), "M99"))->objection,
                 OBJECTION_NONE);
    cr_expect(instant->objection == OBJECTION_TOO_FAST && isfinite(instant->ratio.value));
}

Test(pair, a_ratio_under_0_7_is_implausible)
{
    expect_text(objection_to(payload_stock(200, 140)), NULL);
    expect_text(objection_to(payload_stock(200, 139.999)), "implausible_ratio");
}

Test(pair, the_first_objection_that_applies_is_given)
{
    const char *slow = payload_stock(5000, 1);
    const char *slept = payload_set(slow, "conditions", "{'slept': true}");

    expect_text(objection_to(payload_set(slept, "arms/0/check", "'failed'")), "wrong_output");
    expect_text(objection_to(slept), "slept");
    expect_text(objection_to(slow), "host_dominated");
    expect_text(objection_to(payload_stock(200, 1)), "implausible_bandwidth");
    expect_text(objection_to(payload_uneven(8, 0.5, 3)), "implausible_ratio");
}

Test(pair, a_flat_stock_pair_on_32_cores_is_sound_but_no_evidence)
{
    const Pair *flat = only_pair_of(payload_ultra(1.299, 0, 0));

    cr_expect(flat->objection == OBJECTION_OFF_LATTICE && pair_is_sound(flat));
    cr_expect_eq(only_pair_of(payload_ultra(1.3, 0, 0))->objection, OBJECTION_NONE);
    cr_expect_eq(only_pair_of(payload_ultra(0, 1, 0))->objection, OBJECTION_NONE);
    cr_expect_not(pair_is_sound(only_pair(payload_uneven(6, 1, 1.6))));
}
