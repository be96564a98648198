#include "tests/virtual-mac/core/power.h"

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/noise.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/core/vclock.h"

/* The impossible reading that made the energy study of mizorewww/laya-coreml reject a run. */
#define SPIKE_W 40089.0F
#define GAP_NS (5 * NS_PER_S)

static struct {
    bool is_read;
    double active_w[UNIT_KINDS], nanojoules_per_byte, nanojoules_per_evaluation;
} model;

static void read_model(void)
{
    const cJSON *power = session_part("power");
    model.active_w[UNIT_ANE] = support_number(power, "active_w");
    model.active_w[UNIT_GPU] = support_number(power, "gpu_w");
    model.active_w[UNIT_CPU] = support_number(power, "cpu_w");
    model.nanojoules_per_byte = support_number(power, "nanojoules_per_byte");
    model.nanojoules_per_evaluation = support_number(power, "joules_per_evaluation") * NS_PER_S;
    model.is_read = true;
}

uint64_t power_spend(Unit unit, uint64_t elapsed_ns, double streamed_bytes)
{
    if (!model.is_read)
        read_model();
    uint64_t nanojoules =
        (uint64_t)(model.active_w[unit] * (double)elapsed_ns +
                   model.nanojoules_per_byte * streamed_bytes + model.nanojoules_per_evaluation);

    uint64_t second = vclock_uptime_ns() / NS_PER_S;
    SharedEnergy *energy = &session_shared()->energy[second % POWER_SECONDS];
    if (energy->second != second) {
        energy->nanojoules = 0;
        energy->second = second;
    }
    energy->nanojoules += nanojoules;
    return nanojoules;
}

float power_read_sensor(void)
{
    const cJSON *power = session_part("power");
    const char *sensor = support_text(power, "sensor");
    uint64_t reading = ++session_shared()->sensor_readings;
    bool is_faulty = reading == (uint64_t)support_number(power, "fault_at_reading");
    if (support_equal(sensor, "zero"))
        return 0;
    if (is_faulty && support_equal(sensor, "spike"))
        return SPIKE_W;
    if (is_faulty && support_equal(sensor, "gap"))
        vclock_wait(GAP_NS);

    uint64_t second = vclock_uptime_ns() / NS_PER_S - (uint64_t)support_number(power, "lag_s");
    const SharedEnergy *energy = &session_shared()->energy[second % POWER_SECONDS];
    double engine_w = energy->second == second ? (double)energy->nanojoules / NS_PER_S : 0;
    double noise_w = support_number(power, "noise_w") * noise_normal(NOISE_POWER, second);
    return (float)(support_number(power, "idle_w") + engine_w + noise_w);
}
