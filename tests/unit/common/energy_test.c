/* Every figure here is invented, except in the test that reads the optional data set. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "common/base/file.h"
#include "common/verdict/energy.h"
#include "common/verdict/power.h"

#define OUTSIDE_DATA "../shared/data/energy/laya-pstr-last-block"

enum { BLOCK_S = 20, IDLE_S = 10, PERIOD_S = BLOCK_S + IDLE_S, ARMS = 2, EVALUATIONS = 1000 };

/* Two arms, run as 0 1 1 0, on a Mac that idles at 10 W. */
typedef struct {
    int cycles;
    double watts[ARMS];     /* above idle */
    double watts_per_cycle; /* more in each later cycle */
    double drift_w_per_s;
    int lag_s;
} Scene;

static const Scene usual = {.cycles = 3, .watts = {2, 6}, .lag_s = 2};

static int arm_of(int block)
{
    return block % 4 == 1 || block % 4 == 2;
}

static double sensor(const Scene *scene, double at_s)
{
    const int second = (int)at_s - scene->lag_s - IDLE_S;
    const int block = second / PERIOD_S;
    const int cycle = block / 4;
    const bool busy = second >= 0 && second % PERIOD_S < BLOCK_S && cycle < scene->cycles;

    return 10 + scene->drift_w_per_s * at_s +
           (busy ? scene->watts[arm_of(block)] + scene->watts_per_cycle * cycle : 0);
}

static cJSON *record_of(Scene scene)
{
    Buf text = buf_new(MIB);
    Error err;

    buf_add_text(&text, "{\"route\":\"client\",\"arms\":["
                        "{\"role\":\"control\",\"cout\":4096,\"cin\":2016,\"check\":\"passed\"},"
                        "{\"role\":\"probe\",\"cout\":4096,\"cin\":2048,\"check\":\"passed\"}],"
                        "\"blocks\":[");
    for (int i = 0; i < 4 * scene.cycles; i++)
        buf_printf(&text, "%s{\"arm\":%d,\"start_ns\":%de9,\"end_ns\":%de9,\"evaluations\":%d}",
                   i ? "," : "", arm_of(i), IDLE_S + i * PERIOD_S, (i + 1) * PERIOD_S, EVALUATIONS);
    buf_add_text(&text, "],\"samples\":[");
    for (int i = 0; i <= 2 * (IDLE_S + 4 * scene.cycles * PERIOD_S); i++)
        buf_printf(&text, "%s[%de8,%.6f]", i ? "," : "", 5 * i, sensor(&scene, i / 2.0));
    buf_add_text(&text, "]}");
    cJSON *record = json_parse(text.data, text.size, &err);
    cr_assert(record, "%s", err.message);
    buf_free(&text);
    return record;
}

static bool decode_and_judge(const cJSON *json, Energy *energy, Error *err)
{
    EnergyRecord *record = energy_record_decode(json, err);
    const bool ok = record && energy_judge(record, energy, err);

    energy_record_free(record);
    return ok;
}

static Energy judge(Scene scene)
{
    cJSON *record = record_of(scene);
    Energy energy;
    Error err;

    cr_assert(decode_and_judge(record, &energy, &err), "%s", err.message);
    cJSON_Delete(record);
    return energy;
}

Test(power, integrates_with_interpolated_ends)
{
    PowerSample samples[] = {{0, 10}, {1, 20}, {3, 40}};
    const PowerTrace trace = {samples, 3, 3};

    cr_expect_float_eq(power_joules(&trace, 0, 3), 75, 1e-12);
    cr_expect_float_eq(power_joules(&trace, 0.5, 2), 33.75, 1e-12);
    cr_expect_float_eq(power_joules(&trace, 1.25, 1.75), 12.5, 1e-12);
    cr_expect_eq(power_joules(&trace, 3, 3), 0);
    cr_expect(isnan(power_joules(&trace, -0.1, 2)));
    cr_expect(isnan(power_joules(&trace, 1, 3.1)));
}

Test(power, reproduces_both_idle_energies_of_real_samples)
{
    PowerSample samples[100];
    PowerTrace trace = {samples, 0, COUNT_OF(samples)};
    Buf text = buf_new(MIB);
    Error err;

    if (!file_read(OUTSIDE_DATA ".tsv", &text, &err))
        cr_skip_test("the optional data set is not beside the checkout");
    for (char *at = strchr(text.data, '\n'); at[1] && trace.count < trace.capacity; trace.count++) {
        samples[trace.count].at_s = strtod(at, &at);
        samples[trace.count].watts = strtod(at, &at);
    }
    cr_assert_eq(trace.count, 82);

    cJSON *expected = json_read_file(OUTSIDE_DATA ".expected.json", MIB, &err);
    const char *const periods[] = {"idle_before", "idle_after"};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        const cJSON *idle = json_get(expected, periods[i]);
        const double joules = power_joules(&trace, json_get_number(idle, "measured_start"),
                                           json_get_number(idle, "end"));
        cr_expect_float_eq(joules, json_get_number(idle, "joules"), 1e-6);
    }
    cJSON_Delete(expected);
    buf_free(&text);
}

Test(energy, recovers_the_joules_through_a_late_sensor)
{
    const Energy energy = judge(usual);

    cr_expect_eq(energy.cycle_count, 3);
    cr_expect_eq(energy.baseline, 1);
    cr_expect_eq(energy.arms[0].evaluations, UINT64_C(6) * EVALUATIONS);
    cr_expect_float_eq(energy.idle_w, 10, 1e-9);
    cr_expect_float_eq(energy.arms[0].mean_ns, 2e7, 1e-3);
    cr_expect_float_eq(energy.arms[0].joules.value, 0.04, 1e-9);
    cr_expect_float_eq(energy.arms[1].joules.value, 0.12, 1e-9);
    cr_expect_float_eq(energy.arms[1].system_joules.value, 0.32, 1e-9);
    cr_expect_float_eq(energy.arms[0].gain.value, 3, 1e-9);
}

Test(energy, subtracts_an_idle_power_that_drifts)
{
    Scene scene = usual;

    scene.drift_w_per_s = 0.05;
    cr_expect_float_eq(judge(scene).arms[0].joules.value, 0.04, 1e-6);
}

Test(energy, keeps_the_sign_and_makes_no_ratio_of_it)
{
    const Energy energy = judge((Scene){.cycles = 3, .watts = {-1, 6}, .lag_s = 2});

    cr_expect_float_eq(energy.arms[0].joules.value, -0.02, 1e-9);
    cr_expect(isnan(energy.arms[0].gain.value) && isnan(energy.arms[0].gain.high));
}

Test(energy, resamples_whole_cycles)
{
    Scene scene = usual;

    /* The cycles draw 2, 3 and 4 W, and one resample in 27 takes only the first or the last. */
    scene.watts_per_cycle = 1;
    const EnergyArm arm = judge(scene).arms[0];
    cr_expect_float_eq(arm.joules.low, 0.04, 1e-9);
    cr_expect_float_eq(arm.joules.value, 0.06, 1e-9);
    cr_expect_float_eq(arm.joules.high, 0.08, 1e-9);
    cr_expect_float_eq(arm.gain.low, 8.0 / 4, 1e-9);
    cr_expect_float_eq(arm.gain.high, 6.0 / 2, 1e-9);

    scene.cycles = 2;
    cr_expect(isnan(judge(scene).arms[0].joules.low));
}

/* Replaces a member of the usual record, or one item of it. NULL deletes `count` items. */
static void expect_rejection(const char *code, const char *member, int item, const char *json,
                             int count)
{
    cJSON *record = record_of(usual);
    Energy energy;
    Error err = {0};

    if (item < 0) {
        cJSON_DeleteItemFromObject(record, member);
        cJSON_AddItemToObject(record, member, cJSON_Parse(json));
    } else if (json) {
        cJSON_ReplaceItemInArray(cJSON_GetObjectItem(record, member), item, cJSON_Parse(json));
    }
    while (count-- > 0)
        cJSON_DeleteItemFromArray(cJSON_GetObjectItem(record, member), item);
    cr_expect(!decode_and_judge(record, &energy, &err), "%s: %s", member, json);
    cr_expect_str_eq(err.code, code, "%s: %s gave %s", member, json, err.message);
    cJSON_Delete(record);
}

Test(energy, one_bad_sample_rejects_the_whole_record)
{
    expect_rejection("power_implausible", "samples", 30, "[15e9,40089]", 0);
    expect_rejection("power_implausible", "samples", 30, "[15e9,-1]", 0);
    expect_rejection("power_missing", "samples", 30, "[15e9,0]", 0);
    expect_rejection("power_missing", "samples", 30, "[15e9,null]", 0);
    expect_rejection("power_gap", "samples", 30, NULL, 4);
}

Test(energy, refuses_a_record_that_breaks_the_method)
{
    expect_rejection("energy_unbalanced", "blocks", 11, NULL, 1);
    expect_rejection("energy_unbalanced", "blocks", 0,
                     "{\"arm\":1,\"start_ns\":10e9,\"end_ns\":30e9,\"evaluations\":1}", 0);
    expect_rejection("energy_too_short", "blocks", 0,
                     "{\"arm\":0,\"start_ns\":10e9,\"end_ns\":11e9,\"evaluations\":1}", 0);
    expect_rejection("energy_too_short", "blocks", 0,
                     "{\"arm\":0,\"start_ns\":10e9,\"end_ns\":45e9,\"evaluations\":1}", 0);
    expect_rejection("energy_too_short", "samples", 700, NULL, 41);
    expect_rejection("wrong_output", "arms", 0,
                     "{\"role\":\"fix\",\"cout\":1,\"cin\":1,\"check\":\"failed\"}", 0);
    expect_rejection("slept", "conditions", -1, "{\"slept\":true}", 0);
    expect_rejection("energy_failed", "error", -1, "{\"step\":\"sensor\"}", 0);
}

Test(energy, refuses_a_malformed_record)
{
    expect_rejection("energy_malformed", "samples", 30, "[14.5e9,10]", 0);
    expect_rejection("energy_malformed", "samples", 30, "[15e9,\"10\"]", 0);
    expect_rejection("energy_malformed", "samples", 30, "{\"a\":15e9,\"b\":10}", 0);
    expect_rejection("energy_malformed", "samples", -1, "[]", 0);
    expect_rejection("energy_malformed", "route", -1, "7", 0);
    expect_rejection("energy_malformed", "arms", -1, "[1,2,3,4,5,6,7,8,9]", 0);
    expect_rejection("energy_malformed", "blocks", 0,
                     "{\"arm\":2,\"start_ns\":10e9,\"end_ns\":30e9,\"evaluations\":1}", 0);
    expect_rejection("energy_malformed", "blocks", 0,
                     "{\"arm\":0,\"start_ns\":10e9,\"end_ns\":30e9,\"evaluations\":0}", 0);
}
