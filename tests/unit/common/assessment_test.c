/* What a run says as a whole: "What is set aside" in docs/verdicts.md, and docs/timeline.md. */
#include <string.h>

#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(assessment, .fini = scratch_release);

static double deciding_ratio(const char *run)
{
    const Assessment *assessment = payload_assess(run);

    cr_expect((assessment->deciding == NULL) == (assessment->why_unknown.code[0] != '\0'));
    return assessment->deciding ? assessment->deciding->ratio.value : NAN;
}

static const char *why_unknown(const char *run)
{
    return payload_assess(run)->why_unknown.code;
}

static const char *set_aside_for(const char *run)
{
    const Assessment *assessment = payload_assess(run);
    return assessment->set_aside ? assessment->why_unknown.code : NULL;
}

static const char *on_host(const char *host)
{
    return payload_set(payload_stock_run(200, 600), "host", host);
}

static const char *wrong(const char *scan)
{
    return payload_set(scan, "arms/1/check", "'failed'");
}

/* The deciding pair */

Test(assessment, the_worst_sound_pair_decides_and_it_alone_votes)
{
    const Assessment *assessment =
        payload_assess(payload_run(payload_stock(200, 400), payload_stock(200, 600),
                                   wrong(payload_stock(200, 800)), payload_stock(200, 200)));

    must_count(assessment->pairs.count, 4);
    cr_expect_eq(assessment->deciding, &assessment->pairs.items[1]);
    for (size_t i = 0; i < 4; i++)
        cr_expect_eq(assessment->pairs.items[i].votes, i == 1, "pair %zu", i);
    expect_text(assessment->failure.code, "wrong_output");
}

Test(assessment, on_16_cores_only_the_stock_probe_decides)
{
    const char *larger = payload_pair(8192, 2016, 2048, 400, 1200);
    const char *other_control =
        payload_scan(payload_arm("control", 4032, 2048, 200), payload_probe(500));

    expect_number(deciding_ratio(payload_run(larger, payload_stock(200, 200))), 1);
    expect_number(deciding_ratio(payload_run(other_control)), 2.5);
    expect_text(why_unknown(payload_run(larger)), "no_lattice_pair");
}

static const char *at_width(const char *width)
{
    const char *run = payload_set(payload_stock_run(200, 600), "scans/0/arms/0/width", width);
    return payload_set(run, "scans/0/arms/1/width", width);
}

Test(assessment, a_pair_decides_up_to_width_64)
{
    expect_number(deciding_ratio(at_width("64")), 3);
    expect_text(why_unknown(at_width("65")), "no_lattice_pair");
}

Test(assessment, on_32_cores_any_pair_shows_a_notch_but_flat_takes_both_decisive_ones)
{
    expect_number(deciding_ratio(payload_ultra(1.5, 0, 0)), 1.5);
    expect_number(deciding_ratio(payload_ultra(0, 0, 1.3)), 1.3);
    expect_number(deciding_ratio(payload_ultra(1, 1.8, 1.6)), 1.8);
    expect_number(deciding_ratio(payload_ultra(3, 1, 1)), 3);
    expect_number(deciding_ratio(payload_ultra(1.2, 1, 1.1)), 1.1);
    expect_number(deciding_ratio(payload_ultra(1, 1, 0)), NAN);
    expect_number(deciding_ratio(payload_ultra(1, 0, 1)), NAN);
}

Test(assessment, a_run_that_cannot_tell_gives_what_stood_in_its_way)
{
    const char *noisy = payload_uneven(6, 1, 1.6);
    const char *wrong_fix = payload_scan(payload_probe(600), payload_split("cin", 2, 200));
    const char *slept =
        payload_set(payload_ultra(1, 1, 1), "scans/2/conditions", "{'slept': true}");

    expect_text(why_unknown(payload_run(noisy)), "noisy");
    expect_text(why_unknown(payload_run(noisy, PAYLOAD_FAILED_SCAN)), "run_failed");
    expect_text(why_unknown(payload_run(wrong(wrong_fix))), "wrong_output");
    expect_text(why_unknown(payload_run(wrong(wrong_fix), noisy)), "noisy");
    expect_text(why_unknown(payload_ultra(1, 0, 0)), "off_lattice");
    expect_text(why_unknown(slept), "slept");
}

/* Failures */

Test(assessment, a_failed_scan_leaves_the_others_their_say)
{
    const char *run = payload_run(PAYLOAD_FAILED_SCAN, payload_stock(200, 600), payload_floor(90));
    const Assessment *assessment = payload_assess(run);
    const Scan *scans = assessment->run->scans;

    expect_number(deciding_ratio(run), 3);
    expect_text(assessment->failure.code, "run_failed");
    cr_expect(assessment_lacks_pair(assessment, &scans[0]));
    cr_expect_not(assessment_lacks_pair(assessment, &scans[1]));
    cr_expect_not(assessment_lacks_pair(assessment, &scans[2]));
}

Test(assessment, a_failed_floor_or_a_refused_arm_is_no_failure)
{
    const char *floor = payload_with(PAYLOAD_FAILED_SCAN, "'name': 'floor'");
    const char *scan = payload_with(payload_stock(200, 600), "'refused': [{'cout': 8, 'cin': 8}]");
    const Assessment *assessment = payload_assess(payload_run(floor, scan));

    expect_text(assessment->failure.code, "");
    expect_number(assessment->finding_count, 2);
}

Test(assessment, the_runs_own_failure_comes_before_a_scans)
{
    const char *run = payload_with(payload_run(PAYLOAD_FAILED_SCAN), "'error': {'step': 'open'}");
    cr_expect(strstr(payload_assess(run)->failure.message, "\"open\""));
}

static const char *explained(const char *text, const char *domain, double code)
{
    Error why;

    assessment_explain(&(Failure){"load", domain, code, text}, &why);
    return scratch_text("%s", why.message);
}

Test(assessment, an_nserror_is_cut_to_its_text_unless_that_would_lose_something)
{
    static const char nested[] = "Error Domain=d Code=7 \"Bad\" UserInfo={NSUnderlyingError=x}";
    static const char silent[] = "Error Domain=d Code=7 \"(null)\" UserInfo={why=x}";

    expect_text(explained("Error Domain=d Code=7 \"Bad\" UserInfo={a=Bad}", "d", 7),
                "the step \"load\" failed: Bad (d, code 7)");
    expect_text(explained(NULL, NULL, NAN), "the step \"load\" failed: no reason was given");
    cr_expect(strstr(explained(nested, "d", 7), nested));
    cr_expect(strstr(explained(silent, "d", 7), silent));
}

Test(assessment, a_rejected_energy_record_is_a_failure_that_costs_no_verdict)
{
    const char *run = payload_stock_run(200, 600);
    const Assessment *sound = payload_assess(payload_set(run, "energy", payload_energy(5, 6)));
    const Assessment *rejected = payload_assess(payload_set(run, "energy", payload_energy(4, 6)));

    must_count(sound->energy.arm_count, 2);
    expect_number(sound->energy.arms[1].joules.value, 20 * 5 / 1000.0);
    expect_text(sound->failure.code, "");
    expect_text(rejected->failure.code, "energy_too_short");
    cr_expect(rejected->energy.arm_count == 0 && rejected->deciding);
}

/* The run as a whole */

Test(assessment, a_host_that_cannot_be_believed_sets_the_run_aside)
{
    static const struct {
        const char *host, *reason;
    } cases[] = {
        {"{'brand': 'Apple M4 Pro (Virtual)'}", "virtual_machine"},
        {"{'brand': 'Apple M4 Pro', 'hw_model': 'VirtualMac2,1'}", "virtual_machine"},
        {"{'brand': 'Intel(R) Core(TM) i7'}", "no_ane"},
        {"{}", "unknown_chip"},
        {"{'brand': 'Apple processor'}", "unknown_chip"},
        {"{'brand': 'Apple M4 Pro', 'hw_model': 'Mac15,12'}", "chip_mismatch"},
        {"{'brand': 'Apple M4 Pro', 'hw_model': 'Mac16,11'}", NULL},
        {"{'brand': 'Apple M4 Pro', 'hw_model': 'Mac99,1'}", NULL},
        {"{'brand': 'VirtualApple @ 2.50GHz', 'hw_model': 'Mac16,11'}", NULL},
        {"{'brand': 'Apple M99 Max', 'os_version': '40.1', 'os_build': '39B7'}", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *found = set_aside_for(on_host(cases[i].host));
        cr_expect(text_equal(found, cases[i].reason), "%s: %s", cases[i].host, text_or(found, "-"));
    }
}

Test(assessment, a_run_that_is_set_aside_has_no_pair_or_fix_without_an_objection)
{
    const char *fixed =
        payload_scan(payload_control(200), payload_probe(600), payload_split("cin", 2, 200));
    const Assessment *assessment = payload_assess(
        payload_set(payload_run(fixed, wrong(fixed)), "host/hw_model", "'Mac15,12'"));
    const Pair *pairs = assessment->pairs.items;

    must_count(assessment->fixes.count, 2);
    cr_expect(!assessment->deciding && !pairs[0].votes);
    cr_expect_eq(pairs[0].objection, OBJECTION_CHIP_MISMATCH);
    cr_expect_eq(pairs[1].objection, OBJECTION_WRONG_OUTPUT);
    cr_expect_eq(assessment->fixes.items[0].objection, OBJECTION_CHIP_MISMATCH);
    cr_expect(strstr(assessment->why_unknown.message, "Mac15,12 has the M3"));
}

static const char *dated(const char *os, const char *started)
{
    return payload_set(payload_on_macos(payload_stock_run(200, 600), os), "started", started);
}

/* Build 26A434 came out on 2026-09-28. */
Test(assessment, a_run_may_be_dated_30_days_before_its_exact_known_build)
{
    const char *early = dated("27.0.1/26A434", "'2026-08-28T23:59:59Z'");

    expect_text(set_aside_for(early), "predates_build");
    expect_text(set_aside_for(dated("27.0.1/26A434", "'2026-08-29T00:00:00Z'")), NULL);
    expect_text(set_aside_for(dated("27.0.1/26A9999", "'2020-01-01T00:00:00Z'")), NULL);
    expect_text(set_aside_for(payload_as_record(early, "report")), NULL);
}

Test(assessment, findings_are_counted_of_every_topic)
{
    const char *sweep = payload_sweep(3, 256, (const uint32_t[]){2032, 2064, 2080, 0});
    const char *fixed =
        payload_scan(payload_arm("control", 4096, 4064, 400), payload_arm("probe", 4096, 4096, 900),
                     payload_arm("fix", 4160, 4096, 400));
    const char *run = payload_run(sweep, fixed, PAYLOAD_FAILED_SCAN, payload_floor(90));
    enum { PAIRS = 2, WINDOWS = 1, POINTS = 5, FIXES = 1, FAILED = 1, METERED = 2 };

    expect_number(payload_assess(payload_set(run, "energy", payload_energy(5, 6)))->finding_count,
                  PAIRS + WINDOWS + POINTS + FIXES + FAILED + METERED);
}

Test(assessment, a_run_may_have_512_findings)
{
    const char *refused = scratch_text("[%s]", payload_repeat("{'cout': 8, 'cin': 8}", 63));
    const char *most = payload_repeat(payload_set(payload_stock(200, 600), "refused", refused), 8);

    expect_number(deciding_ratio(payload_run(most)), 3);
    expect_text(set_aside_for(payload_run(most, payload_stock(200, 600))), "too_many_findings");
}

Test(assessment, a_run_with_nothing_to_say_is_no_measurement)
{
    const char *empty = payload_run("");

    expect_text(set_aside_for(empty), "no_measurement");
    expect_text(set_aside_for(payload_run(payload_floor(90))), "no_measurement");
    expect_text(set_aside_for(payload_with(empty, "'error': {'step': 'open'}")), NULL);
    expect_text(set_aside_for(payload_with(empty, "'anec': {}")), NULL);
    expect_text(set_aside_for(payload_set(empty, "energy", payload_energy(5, 6))), NULL);
    expect_text(set_aside_for(payload_set(empty, "energy", payload_energy(4, 6))), NULL);
}
