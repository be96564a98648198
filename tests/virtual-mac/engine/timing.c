#include "tests/virtual-mac/engine/timing.h"

#include <math.h>
#include <stdlib.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/noise.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/core/vclock.h"

#define MIB 1048576.0
#define LINE_BYTES 64.0
/* Fitted to one base M4, which took 1,948 us for 4096x2048 at width 1024 (dusterbloom/higgs). */
#define PRODUCTS_PER_NS 4650.0
#define DRIFT_PERIOD_NS (7 * NS_PER_S)
/* After a short rest the engine's clock has dropped; after a long one it is powered off. */
#define SHORT_REST_NS (100 * NS_PER_MS)
#define SHORT_REST_COST_NS (500 * NS_PER_US)
#define LONG_REST_NS (5 * NS_PER_S)

/* What every evaluation needs, kept apart from the JSON for speed. */
static struct {
    bool is_read;
    double floor_ns, in_memory_extra_ns, ramp_ns, ramp_slowdown, wake_ns;
    double drift, drift_phase, run_factor, sample_noise, outlier_rate;
    double *recorded; /* the factors of --noise, or NULL */
    size_t recorded_count, recorded_start;
} model;

static double setting(const char *name)
{
    return support_number(session_part("timing"), name);
}

static bool is_set(const char *name)
{
    return cJSON_IsTrue(support_member(session_part("timing"), name));
}

static void read_recorded(void)
{
    size_t size = 0;
    char *path = session_path(NOISE_PATH);
    model.recorded = (void *)support_read(path, &size);
    model.recorded_count = size / sizeof *model.recorded;
    model.recorded_start = (size_t)(noise_uniform(NOISE_REPLAY, 0) * (double)model.recorded_count);
    free(path);
}

static void read_model(void)
{
    read_recorded();
    model.floor_ns = setting("floor_us") * NS_PER_US;
    model.in_memory_extra_ns = setting("in_memory_extra_us") * NS_PER_US;
    model.ramp_ns = setting("ramp_ms") * NS_PER_MS;
    model.ramp_slowdown = setting("ramp_slowdown");
    model.wake_ns = setting("wake_ms") * NS_PER_MS;
    model.drift = setting("drift");
    model.drift_phase = noise_uniform(NOISE_DRIFT, 0);
    model.run_factor =
        session_shared()->slow_factor * exp(setting("run_noise") * noise_normal(NOISE_RUN, 0));
    model.sample_noise = setting("sample_noise");
    model.outlier_rate = setting("outlier_rate");
    model.is_read = true;
}

static bool is_spared(double cin)
{
    const cJSON *spared = support_member(session_part("timing"), "notch_spared_cins");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, spared) {
        if (lround(entry->valuedouble) == lround(cin))
            return true;
    }
    return false;
}

/* Full depth at each whole MiB per core, fading in a straight line to either side. */
static double notch_factor(double bytes, double cin)
{
    double per_core = bytes / setting("notch_cores");
    double centre = round(per_core / MIB) * MIB;
    double lines_away = fabs(per_core - centre) / LINE_BYTES;
    double width = setting("notch_width_lines");
    if (centre < MIB || lines_away >= width || is_spared(cin * centre / per_core))
        return 1;
    return 1 + (setting("notch_depth") - 1) * (1 - lines_away / width);
}

static Stream conv_stream(const MilValue *weight)
{
    bool is_compressed = weight->codes && !(weight->is_quantized && is_set("expands_int8"));
    double bytes = (double)mil_byte_count(is_compressed ? &weight->codes->type : &weight->type);
    /* A gigabyte a second is a byte a nanosecond. */
    double duration_ns =
        bytes / setting(bytes < setting("small_below_bytes") ? "small_gbps" : "gbps");
    if (!is_compressed || is_set("notch_when_compressed"))
        duration_ns *= notch_factor(bytes, (double)weight->type.dims[1]);
    return (Stream){bytes, duration_ns};
}

/* The arithmetic goes on while the weights stream, so a wide input hides the notch. */
static double arithmetic_ns(const MilStatement *conv, const MilValue *weight)
{
    return (double)(mil_element_count(&conv->result->type) * weight->type.dims[1]) /
           PRODUCTS_PER_NS;
}

Stream timing_stream(const MilFunction *function)
{
    Stream total = {0};
    for (const MilStatement *step = function->statements; step; step = step->next) {
        const MilValue *weight = mil_argument(step, "weight");
        if (weight) {
            Stream stream = conv_stream(weight);
            total.bytes += stream.bytes;
            total.duration_ns += fmax(stream.duration_ns, arithmetic_ns(step, weight));
        }
    }
    return total;
}

double timing_load_factor(void)
{
    return exp(setting("load_noise") * noise_normal(NOISE_LOAD, session_shared()->loads++));
}

static double waking_ns(uint64_t now_ns)
{
    Shared *shared = session_shared();
    uint64_t busy_until_ns = shared->busy_until_ns;
    if (now_ns <= busy_until_ns + SHORT_REST_NS)
        return 0;
    double cost_ns = now_ns > busy_until_ns + LONG_REST_NS ? model.wake_ns : SHORT_REST_COST_NS;
    shared->busy_since_ns = now_ns + (uint64_t)cost_ns;
    return cost_ns;
}

static double ramp_factor(uint64_t now_ns)
{
    double busy_ns = fmax(0, (double)now_ns - (double)session_shared()->busy_since_ns);
    return busy_ns < model.ramp_ns ? 1 + model.ramp_slowdown * (1 - busy_ns / model.ramp_ns) : 1;
}

static double noise_factor(uint64_t now_ns)
{
    uint64_t index = session_shared()->evaluations++;
    if (model.recorded)
        return model.run_factor *
               model.recorded[(model.recorded_start + index) % model.recorded_count];
    double turns = (double)(now_ns % DRIFT_PERIOD_NS) / DRIFT_PERIOD_NS + model.drift_phase;
    double factor = model.run_factor * (1 + model.drift * sin(2 * M_PI * turns)) *
                    exp(model.sample_noise * noise_normal(NOISE_SAMPLE, index));
    double chance = noise_uniform(NOISE_OUTLIER, index);
    return chance < model.outlier_rate ? factor * (1 + chance / model.outlier_rate) : factor;
}

uint64_t timing_evaluate(uint64_t started_ns, Stream stream, double load_factor, bool in_memory)
{
    if (!model.is_read)
        read_model();
    double steady_ns =
        model.floor_ns + (in_memory ? model.in_memory_extra_ns : 0) + stream.duration_ns;
    double total_ns = waking_ns(started_ns);
    total_ns += steady_ns * load_factor * ramp_factor(started_ns) * noise_factor(started_ns);

    uint64_t elapsed_ns = (uint64_t)total_ns;
    session_shared()->busy_until_ns = started_ns + elapsed_ns;
    vclock_wait_until(started_ns + elapsed_ns);
    return elapsed_ns;
}

void timing_take(const char *name)
{
    vclock_wait((uint64_t)(setting(name) * NS_PER_MS));
}
