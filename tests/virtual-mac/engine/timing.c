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
#define PRODUCTS_PER_NS 5165.0
/* On one M6, the caller took longer to wake as the task grew from the first length to the second
 * (751K/Apple-Neural-Engine-Microarchitecture-Study-M6). */
#define SHORT_TASK_NS (350.0 * NS_PER_US)
#define LONG_TASK_NS (660.0 * NS_PER_US)
/* int8 on one M4 Pro (kasper0406/gemma-coreml-chat): the notch is deepest this many rows a core
 * below a whole MiB, and reaches this far to either side of the whole MiB. */
#define INT8_ROWS_BELOW 1.5
#define INT8_REACH_BYTES 12288.0
#define DRIFT_PERIOD_NS (7 * NS_PER_S)
/* After a short rest the engine's clock has dropped; after a long one it is powered off. */
#define SHORT_REST_NS (100 * NS_PER_MS)
#define SHORT_REST_COST_NS (500 * NS_PER_US)
#define LONG_REST_NS (5 * NS_PER_S)

/* What every evaluation needs, kept apart from the JSON for speed. */
static struct {
    bool is_read;
    double floor_ns, extra_ns[CALLERS], ramp_ns, ramp_slowdown, wake_ns, wakeup_step_ns;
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
    model.extra_ns[CALLER_IN_MEMORY] = setting("in_memory_extra_us") * NS_PER_US;
    model.extra_ns[CALLER_CORE_ML] = setting("core_ml_extra_us") * NS_PER_US;
    model.ramp_ns = setting("ramp_ms") * NS_PER_MS;
    model.ramp_slowdown = setting("ramp_slowdown");
    model.wake_ns = setting("wake_ms") * NS_PER_MS;
    model.wakeup_step_ns = setting("wakeup_step_us") * NS_PER_US;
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

/* 1 at `peak`, fading in a straight line to 0 at `reach` to either side of 0. */
static double triangle(double at, double peak, double reach)
{
    if (fabs(at) >= reach)
        return 0;
    return at < peak ? (reach + at) / (reach + peak) : (reach - at) / (reach - peak);
}

/* A core takes whole rows, and the one with the most sets the pace. */
static double notch_factor(const MilLayer *layer, double bytes, bool is_int8)
{
    double cout = (double)layer->cout;
    double cin = (double)layer->cin;
    double per_core = bytes * ceil(cout / setting("notch_cores")) / cout;
    double whole = round(per_core / MIB) * MIB;
    if (whole < MIB || is_spared(cin * whole / per_core))
        return 1;
    double peak = is_int8 ? -fmin(INT8_ROWS_BELOW * cin, INT8_REACH_BYTES / 2) : 0;
    double reach = is_int8 ? INT8_REACH_BYTES : setting("notch_width_lines") * LINE_BYTES;
    return 1 + (setting("notch_depth") - 1) * triangle(per_core - whole, peak, reach);
}

static double products_of(const MilLayer *layer)
{
    return (double)(layer->cout * layer->cin * layer->columns);
}

/* The arithmetic goes on while the weights stream, so a wide input hides the notch. */
static void add_on_engine(Stream *total, const MilLayer *layer)
{
    const MilValue *weight = layer->weight;
    bool is_compressed = weight->codes && !(weight->scale && is_set("expands_int8"));
    double bytes = (double)mil_byte_count(is_compressed ? &weight->codes->type : &weight->type);
    /* A gigabyte a second is a byte a nanosecond. */
    double duration_ns =
        bytes / setting(bytes < setting("small_below_bytes") ? "small_gbps" : "gbps");
    bool is_int8 = is_compressed && weight->scale &&
                   (weight->code_element == MIL_INT8 || weight->code_element == MIL_UINT8);
    if (!is_compressed || is_set("notch_when_compressed"))
        duration_ns *= notch_factor(layer, bytes, is_int8);
    total->bytes += bytes;
    total->duration_ns += fmax(duration_ns, products_of(layer) / PRODUCTS_PER_NS);
}

static double unit_setting(Unit unit, const char *name)
{
    return support_number(support_member(session_part("timing"), UNIT_NAMES[unit]), name);
}

static void add_elsewhere(Stream *total, const MilLayer *layer)
{
    const MilValue *weight = layer->weight;
    double bytes = (double)mil_byte_count(weight->codes ? &weight->codes->type : &weight->type);
    total->bytes += bytes;
    total->duration_ns += fmax(bytes / unit_setting(total->unit, "gbps"),
                               products_of(layer) / unit_setting(total->unit, "products_per_ns"));
}

Stream timing_stream(const MilFunction *function, Unit unit)
{
    Stream total = {unit, 0, unit == UNIT_ANE ? 0 : unit_setting(unit, "floor_us") * NS_PER_US};
    for (const MilStatement *step = function->statements; step; step = step->next) {
        if (step->layer.weight && unit == UNIT_ANE)
            add_on_engine(&total, &step->layer);
        else if (step->layer.weight)
            add_elsewhere(&total, &step->layer);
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
    shared->used_ns = 0;
    return now_ns > busy_until_ns + LONG_REST_NS ? model.wake_ns : SHORT_REST_COST_NS;
}

/* The clock stays at its lowest for the first half of the ramp, and then rises steadily. */
static double ramp_factor(void)
{
    double left_ns = model.ramp_ns - (double)session_shared()->used_ns;
    return left_ns > 0 ? 1 + model.ramp_slowdown * fmin(1, 2 * left_ns / model.ramp_ns) : 1;
}

/* The waiting CPU sleeps more deeply in a long task. Its quickest waking is part of the floor. */
static double wakeup_ns(double task_ns)
{
    double share = (task_ns - SHORT_TASK_NS) / (LONG_TASK_NS - SHORT_TASK_NS);
    return model.wakeup_step_ns * fmin(1, fmax(0, share));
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

static double engine_call_ns(uint64_t started_ns, double task_ns, double factor, Caller caller)
{
    double steady_ns = model.floor_ns + model.extra_ns[caller] + task_ns + wakeup_ns(task_ns);
    double first_call_ns = waking_ns(started_ns);
    double used_ns = steady_ns * factor * ramp_factor();
    session_shared()->used_ns += (uint64_t)used_ns;
    session_shared()->busy_until_ns = started_ns + (uint64_t)(first_call_ns + used_ns);
    return first_call_ns + used_ns;
}

uint64_t timing_evaluate(uint64_t started_ns, Stream stream, double load_factor, Caller caller)
{
    if (!model.is_read)
        read_model();
    double factor = load_factor * noise_factor(started_ns);
    uint64_t elapsed_ns =
        (uint64_t)(stream.unit == UNIT_ANE
                       ? engine_call_ns(started_ns, stream.duration_ns, factor, caller)
                       : stream.duration_ns * factor);
    vclock_wait_until(started_ns + elapsed_ns);
    return elapsed_ns;
}

void timing_take(const char *name)
{
    vclock_wait((uint64_t)(setting(name) * NS_PER_MS));
}
