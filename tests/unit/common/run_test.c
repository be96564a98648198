/* Decoding a run's own fields: docs/bundle.md and schemas/result.schema.json. */
#include <string.h>

#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(run, .fini = scratch_release);

static const char *plain(void)
{
    return payload_stock_run(200, 600);
}

static const Run *on_host(const char *host)
{
    return payload_decode(payload_set(plain(), "host", host));
}

Test(run, each_field_has_its_type)
{
    const Run *run = payload_decode(payload_with(
        plain(), "'started': '1970-01-02T00:00:01Z', 'simulated': true, 'from_the_future': [1],"
                 "'host': {'brand': 'Apple M3', 'hw_model': 'Mac15,12', 'translated': true,"
                 "         'os_version': '27.0.1', 'os_build': '26A434'},"
                 "'method': {'protocol': 65535, 'preset': 'mine', 'scheduled': true},"
                 "'anec': {'serialized': '--a'},"
                 "'error': {'step': 'open', 'domain': 'd', 'code': -3, 'text': 't'}"));

    expect_text(run_id_format(&run->run_id).text, "000102030405060708090a0b0c0d0e0f");
    cr_expect_eq(run->started_s, 86401);
    cr_expect(run->simulated && run->translated && run->scheduled && run->probed);
    cr_expect(!run->from_profiler && run->form == FORM_NONE);
    expect_text(run->agent_version, "0.1.0");
    expect_text(run->brand, "Apple M3");
    expect_text(run->hw_model, "Mac15,12");
    expect_text(run->chip.name, "M3");
    expect_text(run->os.version, "27.0.1");
    expect_text(run->os.build, "26A434");
    expect_number(run->protocol, 65535);
    expect_text(run->preset, "mine");
    expect_text(run->compiler_options, "--a");
    expect_text(run->failure.step, "open");
    expect_text(run->failure.domain, "d");
    expect_number(run->failure.code, -3);
    expect_text(run->failure.text, "t");
}

Test(run, a_missing_reading_is_unknown)
{
    const Run *run = on_host("{'brand': null}");

    cr_expect(!run->brand && !run->hw_model && run->chip.family == CHIP_UNNAMED);
    cr_expect(!run->os.version[0] && !run->os.build[0]);
    cr_expect(!run->scheduled && !run->translated && !run->probed && !run->compiler_options);
    cr_expect(!run->energy && !run->failure.step);
    expect_number(run_floor_ns(run), NAN);
}

Test(run, a_compiler_probe_that_gave_nothing_was_still_tried)
{
    const Run *run = payload_decode(payload_with(plain(), "'anec': {'serialized': null}"));
    cr_expect(run->probed && !run->compiler_options);
}

Test(run, the_core_count_is_the_tables_then_a_plausible_reading_then_a_guess)
{
    expect_number(on_host("{'brand': 'Apple M3 Ultra', 'ane_cores': 16}")->ane_cores, 32);
    expect_number(on_host("{'brand': 'Apple M99', 'ane_cores': 24}")->ane_cores, 24);
    expect_number(on_host("{'brand': 'Apple M99', 'ane_cores': 2}")->ane_cores, 16);
    expect_number(on_host("{'brand': 'Apple M99 Ultra'}")->ane_cores, 32);
}

Test(run, the_floor_is_that_of_the_first_floor_scan_that_worked)
{
    const char *failed = payload_with(PAYLOAD_FAILED_SCAN, "'name': 'floor'");
    const Run *run = payload_decode(
        payload_run(payload_stock(200, 600), failed, payload_floor(90), payload_floor(70)));

    expect_number(run_floor_ns(run), 90000);
}

Test(run, a_bad_field_is_refused_by_name)
{
    static const struct {
        const char *path, *value;
    } cases[] = {
        {"run_id", NULL},
        {"run_id", "'0001'"},
        {"run_id", "'000102030405060708090a0b0c0d0e0g'"},
        {"started", NULL},
        {"started", "'2026-02-30T10:00:00Z'"},
        {"started", "1798192800"},
        {"simulated", NULL},
        {"simulated", "0"},
        {"agent", NULL},
        {"agent/version", "1"},
        {"method", "[]"},
        {"method/protocol", NULL},
        {"method/protocol", "0"},
        {"method/protocol", "1.5"},
        {"method/protocol", "65536"},
        {"method/preset", NULL},
        {"host", NULL},
        {"host/brand", "4"},
        {"host/hw_model", "true"},
        {"host/os_version", "27.2"},
        {"host/os_build", "[]"},
        {"host/ane_cores", "-1"},
        {"host/ane_cores", "'16'"},
        {"scans", NULL},
        {"scans", "{}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = cases[i].path, *slash = strchr(path, '/');
        const Error *err = payload_refusal(payload_set(plain(), path, cases[i].value));

        cr_expect(error_is(err, "bad_field") &&
                      strstr(err->message, scratch_text("\"%s\"", slash ? slash + 1 : path)),
                  "case %zu, %s: %s", i, path, err->message);
    }
}

Test(run, each_decoder_takes_only_its_own_schema)
{
    Run run;
    Error err;

    expect_failure(run_decode(payload_parse(payload_as_record(plain(), "report")), &run, &err),
                   &err, "unknown_schema");
    run_free(&run);
    expect_failure(run_decode_profiler(payload_parse(plain()), &run, &err), &err, "unknown_schema");
    run_free(&run);
    expect_text(payload_refusal(payload_set(plain(), "schema", "'anefleet.result/2'"))->code,
                "unknown_schema");
    expect_text(payload_refusal("[]")->code, "unknown_schema");
}

Test(run, there_may_be_64_scans)
{
    const char *most = payload_repeat(PAYLOAD_FAILED_SCAN, 64);

    expect_number(payload_decode(payload_run(most))->scan_count, 64);
    expect_text(payload_refusal(payload_run(most, PAYLOAD_FAILED_SCAN))->code, "too_large");
}

Test(run, a_profiler_record_has_its_form_and_no_date_or_protocol)
{
    const Run *report = payload_decode(payload_as_record(plain(), "report"));

    cr_expect(report->from_profiler && report->form == FORM_REPORT);
    cr_expect(report->started_s == 0 && report->protocol == 0);
    cr_expect_arr_eq(&report->run_id, &(RunId){0}, sizeof(RunId));
    cr_expect_eq(payload_decode(payload_as_record(plain(), "summary"))->form, FORM_SUMMARY);
    cr_expect_eq(payload_decode(payload_as_record(plain(), "log"))->form, FORM_LOG);
}

Test(run, a_profiler_record_may_name_the_run_that_wrote_it)
{
    const char *record = payload_as_record(plain(), "report");
    const char *named = payload_set(record, "run_id", "'ff0102030405060708090a0b0c0d0e0f'");

    expect_number(payload_decode(named)->run_id.bytes[0], 255);
    expect_text(payload_refusal(payload_set(record, "run_id", "'ff'"))->code, "bad_field");
}
