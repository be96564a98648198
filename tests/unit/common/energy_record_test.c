/* Decoding a run's "energy". energy_test.c tests what is made of it. */
#include <string.h>

#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(energy_record, .fini = scratch_release);

static const Run *run_with(const char *energy)
{
    return payload_decode(payload_set(payload_stock_run(200, 600), "energy", energy));
}

static const EnergyRecord *changed(const char *path, const char *value)
{
    return run_with(payload_set(payload_energy(5, 6), path, value))->energy;
}

Test(energy_record, times_become_seconds)
{
    const EnergyRecord *record = run_with(payload_energy(5, 6))->energy;

    expect_text(record->malformed.code, "");
    expect_text(record->route, "client");
    expect_text(record->dialect, "ios18");
    must_count(record->trace.count, 4 * 11 + 6 + 1);
    expect_number(record->trace.items[7].at_s, 7);
    expect_number(record->trace.items[7].watts, 15);
    must_count(record->arm_count, 2);
    expect_text(record->arms[1].role, "probe");
    cr_expect(shape_equal(record->arms[1].shape, shape_of(4096, 2048, KIND_FP16)));
    must_count(record->block_count, 4);
    cr_expect(record->blocks[1].arm == 1 && record->blocks[1].evaluations == 1000);
    expect_number(record->blocks[1].start_s, 17);
    expect_number(record->blocks[1].end_s, 22);
}

Test(energy_record, a_failed_reading_is_unknown_and_no_flaw_of_form)
{
    const EnergyRecord *record = changed("samples", "[[0, null], [86400000000000, -1]]");

    expect_text(record->malformed.code, "");
    expect_number(record->trace.items[0].watts, NAN);
    expect_number(record->trace.items[1].watts, -1);
}

Test(energy_record, a_model_needs_no_shape_or_check)
{
    const EnergyRecord *record = changed("arms", "[{'role': 'model'}, {'role': 'model'}]");

    expect_text(record->malformed.code, "");
    cr_expect(record->arms[0].shape.kind == KIND_UNKNOWN && record->arms[0].shape.cout == 0);
    cr_expect_not(record->arms[0].wrong_output);
    cr_expect(changed("arms/0/check", NULL)->arms[0].wrong_output);
}

Test(energy_record, a_flaw_is_noted_and_costs_the_run_no_timings)
{
    static const struct {
        const char *path, *value, *complaint;
    } cases[] = {
        {"samples", NULL, "\"samples\""},
        {"samples", "[]", "\"samples\""},
        {"samples", "[5]", "[nanoseconds, watts]"},
        {"samples", "[[0]]", "[nanoseconds, watts]"},
        {"samples", "[[0, 5, 5]]", "[nanoseconds, watts]"},
        {"samples", "[[0, '5']]", "[nanoseconds, watts]"},
        {"samples", "[[0.5, 5]]", "whole nanoseconds"},
        {"samples", "[[86400000000001, 5]]", "within one day"},
        {"samples", "[[1, 5], [1, 5]]", "in order"},
        {"route", NULL, "\"route\""},
        {"arms", "[]", "\"arms\""},
        {"arms/0/role", NULL, "\"role\""},
        {"arms/1/cin", "0", "\"cin\""},
        {"blocks", "[]", "\"blocks\""},
        {"blocks/3/arm", "2", "\"arm\""},
        {"blocks/3/evaluations", "0", "\"evaluations\""},
        {"blocks/3/start_ns", "-1", "whole nanoseconds"},
        {"blocks/3/end_ns", NULL, "whole nanoseconds"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Run *run = run_with(payload_set(payload_energy(5, 6), cases[i].path, cases[i].value));
        const Error *flaw = &run->energy->malformed;

        cr_expect(error_is(flaw, "energy_malformed") && strstr(flaw->message, cases[i].complaint),
                  "case %zu, %s: %s", i, cases[i].path, flaw->message);
        expect_number(run->scans[0].arm_count, 2);
    }
}

static const char *list_of(const char *item, size_t count)
{
    return scratch_text("[%s]", payload_repeat(item, count));
}

Test(energy_record, there_may_be_8_arms_in_16_mirrored_cycles)
{
    static const char arm[] = "{'role': 'model'}";
    static const char block[] = "{'arm': 0, 'evaluations': 1, 'start_ns': 0, 'end_ns': 1}";
    const char *eight = payload_set(payload_energy(5, 6), "arms", list_of(arm, 8));
    const EnergyRecord *full = run_with(payload_set(eight, "blocks", list_of(block, 256)))->energy;

    cr_expect(full->arm_count == 8 && full->block_count == 256 && !full->malformed.code[0]);
    expect_text(run_with(payload_set(eight, "blocks", list_of(block, 257)))->energy->malformed.code,
                "energy_malformed");
    expect_text(changed("arms", list_of(arm, 9))->malformed.code, "energy_malformed");
    expect_text(changed("blocks", list_of(block, 64))->malformed.code, "");
    expect_text(changed("blocks", list_of(block, 65))->malformed.code, "energy_malformed");
}

Test(energy_record, there_may_be_50000_samples)
{
    Buf *samples = scratch_buf();

    for (int i = 0; i < 50000; i++)
        buf_printf(samples, "%s[%d,5]", i ? "," : "", i);
    expect_number(changed("samples", scratch_text("[%s]", samples->data))->trace.count, 50000);
    expect_text(changed("samples", scratch_text("[%s,[50000,5]]", samples->data))->malformed.code,
                "energy_malformed");
}
