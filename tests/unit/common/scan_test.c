/* Decoding scans and arms: docs/bundle.md and schemas/result.schema.json. */
#include <string.h>

#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(scan, .fini = scratch_release);

static const Scan *decoded(const char *scan)
{
    return &payload_decode(payload_run(scan))->scans[0];
}

static const char *refusal(const char *scan)
{
    return payload_refusal(payload_run(scan))->code;
}

/* A scan of one arm. */
static const char *lone(const char *members)
{
    return payload_scan(payload_with(payload_probe(600), members));
}

static const Arm *arm_with(const char *members)
{
    return &decoded(lone(members))->arms[0];
}

Test(scan, what_is_not_said_has_its_default)
{
    const Scan *scan = decoded(payload_stock(200, 600));

    must_count(scan->arm_count, 2);
    cr_expect(scan->ok && !scan->failure.step && scan->refusals.count == 0);
    expect_text(scan->dialect, "ios18");
    expect_text(scan->arms[0].role, "control");
    cr_expect(shape_equal(scan->arms[0].shape, (Shape){4096, 2016, KIND_FP16, 1, 1}));
    cr_expect_not(scan->arms[0].wrong_output);
}

Test(scan, a_shape_is_its_size_kind_parts_and_width)
{
    static const struct {
        const char *members;
        Shape shape;
    } cases[] = {
        {"'cout': 1, 'cin': 16777216", {1, 16777216, KIND_FP16, 1, 1}},
        {"'width': 16384", {4096, 2048, KIND_FP16, 1, 16384}},
        {"'width': null, 'kind': null", {4096, 2048, KIND_FP16, 1, 1}},
        {"'kind': 'conv_int8'", {4096, 2048, KIND_INT8, 1, 1}},
        {"'kind': 'conv_lut8'", {4096, 2048, KIND_LUT8, 1, 1}},
        {"'kind': 'conv_lut4'", {4096, 2048, KIND_LUT4, 1, 1}},
        {"'kind': 'conv_from_the_future'", {4096, 2048, KIND_UNKNOWN, 1, 1}},
        {"'kind': 'conv_fp16_split_cout', 'parts': 3", {4096, 2048, KIND_SPLIT_COUT, 3, 1}},
        {"'kind': 'conv_fp16_split_cin', 'parts': 2", {4096, 2048, KIND_SPLIT_CIN, 2, 1}},
        {"'kind': 'conv_fp16_split_cin'", {4096, 2048, KIND_SPLIT_CIN, 0, 1}},
        {"'kind': 'conv_fp16_split_cin', 'parts': 1", {4096, 2048, KIND_SPLIT_CIN, 0, 1}},
        {"'parts': 3", {4096, 2048, KIND_FP16, 1, 1}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_arr_eq(&arm_with(cases[i].members)->shape, &cases[i].shape, sizeof(Shape), "%s",
                         cases[i].members);
}

Test(scan, samples_keep_their_order_and_each_round_has_a_median)
{
    static const double calls[] = {50, 10, 30, 100, 60, 20};
    const Arm *arm = arm_with("'ns': [[50, 10, 30], [100, 60], [20]]");

    must_count(arm->sample_count, 6);
    must_count(arm->round_count, 3);
    cr_expect_arr_eq(arm->samples_ns, calls, sizeof calls);
    cr_expect(arm->rounds[1].samples_ns == arm->samples_ns + 3 && arm->rounds[1].sample_count == 2);
    expect_number(arm->rounds[0].median_ns, 30);
    expect_number(arm->rounds[1].median_ns, 80);
    expect_number(arm->rounds[2].median_ns, 20);
    expect_number(arm->median_ns, 40);
}

Test(scan, the_spread_is_worked_out_only_below_six_rounds)
{
    expect_number(arm_with("'ns': [[500], [90], [100], [1], [120]]")->spread, (120 - 90) / 100.0);
    expect_number(arm_with("'ns': [[500], [90], [100], [1], [120], [100]]")->spread, NAN);
}

Test(scan, a_fingerprint_ignores_order_and_rounds_but_no_sample)
{
    const uint64_t original = arm_with("'ns': [[1, 2], [3, 4]]")->fingerprint;

    cr_expect_eq(arm_with("'ns': [[4], [2, 3, 1]]")->fingerprint, original);
    cr_expect_neq(arm_with("'ns': [[1, 2], [3, 5]]")->fingerprint, original);
    cr_expect_neq(arm_with("'ns': [[2, 2], [3, 3]]")->fingerprint, original);
    cr_expect_neq(arm_with("'ns': [[1, 2], [3, 4], [4, 4]]")->fingerprint, original);
}

Test(scan, an_output_is_judged_again_from_its_readings)
{
    cr_expect_not(arm_with("'rms_error': 0.1, 'poisoned_channels': 0")->wrong_output);
    cr_expect(arm_with("'rms_error': 0.1001")->wrong_output);
    cr_expect(arm_with("'poisoned_channels': 1")->wrong_output);
    cr_expect(arm_with("'check': 'failed', 'rms_error': 0")->wrong_output);
    cr_expect(arm_with("'check': 'something new'")->wrong_output);
}

static ScanConditions conditions(const char *json)
{
    return decoded(payload_set(payload_stock(200, 600), "conditions", json))->conditions;
}

Test(scan, conditions_are_read)
{
    const ScanConditions read = conditions(
        "{'thermal': 4, 'low_power': true, 'slept': false, 'power': 'battery', 'load': 1.5}");

    cr_expect(read.thermal == 4 && read.low_power == 1 && read.slept == 0);
    expect_text(read.power, "battery");
    expect_number(read.load, 1.5);
}

Test(scan, a_missing_or_impossible_condition_is_unknown_and_not_zero)
{
    static const char *const cases[] = {
        NULL, "{}", "7", "{'thermal': 5, 'low_power': 1, 'slept': 'no', 'power': 0, 'load': '1'}"};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ScanConditions read = conditions(cases[i]);

        cr_expect(read.thermal == CONDITION_UNKNOWN && read.low_power == CONDITION_UNKNOWN &&
                      read.slept == CONDITION_UNKNOWN && !read.power && isnan(read.load),
                  "case %zu", i);
    }
}

Test(scan, a_failed_scan_needs_an_error_and_gives_no_arms)
{
    const Scan *bare = decoded(PAYLOAD_FAILED_SCAN);
    const char *timed = payload_with(payload_stock(200, 600), "'status': 'failed'");
    const Scan *vague = decoded(payload_with(timed, "'error': {}"));

    cr_expect(!bare->ok && !bare->route && !bare->failure.text);
    expect_text(bare->failure.step, "load");
    expect_number(bare->failure.code, NAN);
    expect_text(vague->failure.step, "unknown");
    expect_number(vague->arm_count, 0);
    expect_text(refusal(timed), "bad_field");
}

static const Scan *with_refused(const char *entries)
{
    return decoded(payload_set(payload_stock(200, 600), "refused", scratch_text("[%s]", entries)));
}

Test(scan, a_refused_arm_needs_a_shape_but_no_error)
{
    const Scan *scan =
        with_refused("{'cout': 8, 'cin': 4, 'kind': 'conv_int8', 'error': {'step': 'compile'}},"
                     "{'cout': 8}, 7, {'cout': 16, 'cin': 4}");

    must_count(scan->refusals.count, 2);
    cr_expect(shape_equal(scan->refusals.items[0].shape, shape_of(8, 4, KIND_INT8)));
    expect_text(scan->refusals.items[0].failure.step, "compile");
    expect_text(scan->refusals.items[1].failure.step, "unknown");
    expect_number(scan->arm_count, 2);
}

Test(scan, only_64_refused_arms_are_kept)
{
    expect_number(with_refused(payload_repeat("{'cout': 8, 'cin': 4}", 65))->refusals.count, 64);
}

Test(scan, a_bad_field_is_refused_and_its_place_is_named)
{
    static const struct {
        const char *path, *value, *complaint;
    } cases[] = {
        {"name", NULL, "scan 2: \"name\""},
        {"status", NULL, "scan 2: \"status\""},
        {"status", "'skipped'", "scan 2: \"status\""},
        {"route", NULL, "scan 2: \"route\""},
        {"arms", "{}", "scan 2: \"arms\""},
        {"arms/0/role", NULL, "scan 2: arm 1: \"role\""},
        {"arms/1/check", NULL, "scan 2: arm 2: \"check\""},
        {"arms/1/cout", NULL, "arm 2: \"cout\""},
        {"arms/1/cout", "0", "arm 2: \"cout\""},
        {"arms/1/cin", "16777217", "arm 2: \"cin\""},
        {"arms/1/cin", "2048.5", "arm 2: \"cin\""},
        {"arms/1/width", "0", "arm 2: \"width\""},
        {"arms/1/width", "16385", "arm 2: \"width\""},
        {"arms/1/ns", NULL, "arm 2: \"ns\""},
        {"arms/1/ns", "[]", "at least one round"},
        {"arms/1/ns", "[[1], []]", "array of samples"},
        {"arms/1/ns", "[1, 2]", "array of samples"},
        {"arms/1/ns", "[[-1]]", "whole nanoseconds"},
        {"arms/1/ns", "[[1.5]]", "whole nanoseconds"},
        {"arms/1/ns", "[['1']]", "whole nanoseconds"},
        {"arms/1/ns", "[[1, null]]", "whole nanoseconds"},
        {"arms/1/ns", "[[1000000000001]]", "whole nanoseconds"},
    };
    const char *good = payload_stock(200, 600);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Error *err =
            payload_refusal(payload_run(good, payload_set(good, cases[i].path, cases[i].value)));

        cr_expect(error_is(err, "bad_field") && strstr(err->message, cases[i].complaint),
                  "case %zu, %s: %s", i, cases[i].path, err->message);
    }
    expect_number(arm_with("'ns': [[0, 1000000000000]]")->median_ns, 5e11);
}

/* It is put together as text, since it may be large. */
static const char *with_rounds(const char *rounds)
{
    return payload_scan(scratch_text(
        "{'role': 'probe', 'cout': 1, 'cin': 1, 'check': 'passed', 'ns': [%s]}", rounds));
}

Test(scan, there_may_be_64_arms_and_512_rounds)
{
    expect_number(decoded(payload_scan(payload_repeat(payload_probe(1), 64)))->arm_count, 64);
    expect_text(refusal(payload_scan(payload_repeat(payload_probe(1), 65))), "too_large");
    expect_number(decoded(with_rounds(payload_repeat("[1]", 512)))->arms[0].round_count, 512);
    expect_text(refusal(with_rounds(payload_repeat("[1]", 513))), "too_large");
}

Test(scan, the_scans_of_a_run_share_500000_samples)
{
    const char *half = with_rounds(scratch_text("[%s]", payload_repeat("1", 250000)));
    const Error *err = payload_refusal(payload_run(half, half, with_rounds("[1]")));

    expect_text(err->code, "too_large");
    cr_expect(text_starts_with(err->message, "scan 3:"), "%s", err->message);
}

Test(scan, only_a_profiler_record_may_have_a_bare_median_or_a_stored_class)
{
    const char *scan = payload_with(payload_stock(200, 600), "'stored_class': 'no_notch'");
    const char *record = payload_as_record(payload_run(scan), "summary");
    const Scan *read = payload_decode(payload_set(record, "scans/0/route", NULL))->scans;

    cr_expect(read->arms[1].sample_count == 0 && read->arms[1].round_count == 0);
    expect_number(read->arms[1].median_ns, 600000);
    expect_number(read->arms[1].spread, NAN);
    expect_text(read->route, "client");
    expect_text(read->stored_class, "no_notch");
    expect_text(decoded(scan)->stored_class, NULL);
    expect_text(refusal(lone("'ns': null, 'median_ns': 600000")), "bad_field");

    static const char *const bad[] = {NULL, "-1", "1e13", "'1'"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_text(payload_refusal(payload_set(record, "scans/0/arms/0/median_ns", bad[i]))->code,
                    "bad_field");
}
