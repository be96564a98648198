#include "tests/simulation/noise.h"

#include <math.h>

#define CONTROL_NS 400e3
#define WARM_UP_NS 60e6

enum { BURSTS = 4, BURST_CALLS = MOST_CALLS / 2, UNTIMED_CALLS = 3 };

/* The median shifts between reruns that docs/virtual-mac.md lists under "Slow states", in order. */
static const double SLOW_FACTORS[] = {1.08, 1.11, 1.66};

/* What both arms share at any one moment: drift and wander, or a place in the recording. */
typedef struct {
    Rng *rng;
    const Noise *noise;
    double drift, drift_step, wander;
    size_t call;
} Weather;

static Weather weather_new(Rng *rng, const Noise *noise, double drift_step)
{
    Weather weather = {rng, noise, .drift_step = drift_step};

    if (noise->stream)
        weather.call = rng_below(rng, (uint32_t)noise->stream->count);
    else
        weather.wander = 0.02 * world_normal(rng);
    return weather;
}

static void invent_burst(Weather *weather, double base_ns, double *ns, size_t stride)
{
    const double disturbed = rng_unit(weather->rng) < 0.03 ? 1.1 + 0.4 * rng_unit(weather->rng) : 1;

    weather->drift += weather->drift_step;
    weather->wander = 0.9 * weather->wander + 0.02 * sqrt(1 - 0.81) * world_normal(weather->rng);
    for (size_t i = 0; i < BURST_CALLS; i++) {
        const double slow = rng_unit(weather->rng) < 0.05 ? 1.2 + rng_unit(weather->rng) : 1;
        const double own = weather->noise->call_noise * world_normal(weather->rng);
        ns[i * stride] = base_ns * disturbed * slow * exp(weather->drift + weather->wander + own);
    }
}

static double replay_call(Weather *weather, double base_ns)
{
    const RecordedStream *stream = weather->noise->stream;
    return base_ns * stream->factors[weather->call++ % stream->count];
}

/* The calls that the agent does not time use up the recording too. */
static void replay_warm_up(Weather *weather, const double base_ns[2])
{
    double elapsed_ns = 0;

    for (size_t arm = 0; elapsed_ns < WARM_UP_NS; arm = !arm)
        elapsed_ns += replay_call(weather, base_ns[arm]);
}

static void replay_burst(Weather *weather, double base_ns, double *ns)
{
    weather->call += UNTIMED_CALLS;
    for (size_t i = 0; i < BURST_CALLS; i++)
        ns[i] = replay_call(weather, base_ns);
}

static double loaded_ns(Rng *rng, double ratio)
{
    return CONTROL_NS * ratio * exp(0.01 * world_normal(rng));
}

static void fill_round(Weather *weather, double ratio, Samples *samples, size_t round)
{
    Rng *rng = weather->rng;
    const double control_ns = loaded_ns(rng, 1), base_ns[] = {control_ns, loaded_ns(rng, ratio)};
    const size_t first = rng_below(rng, 2), order[BURSTS] = {first, !first, !first, first};

    if (weather->noise->stream)
        replay_warm_up(weather, base_ns);
    for (size_t burst = 0; burst < BURSTS; burst++) {
        double *ns = &samples->ns[order[burst]][round][burst / 2 * BURST_CALLS];
        if (weather->noise->stream)
            replay_burst(weather, base_ns[order[burst]], ns);
        else
            invent_burst(weather, base_ns[order[burst]], ns, 1);
    }
}

static void scale_arm(Samples *samples, size_t arm, double factor)
{
    for (size_t round = 0; round < samples->rounds; round++) {
        for (size_t call = 0; call < samples->calls; call++)
            samples->ns[arm][round][call] *= factor;
    }
}

static void add_slow_state(Rng *rng, const Noise *noise, Samples *samples)
{
    if (noise->slow_chance > 0 && rng_unit(rng) < noise->slow_chance) {
        const uint32_t states = (uint32_t)COUNT_OF(SLOW_FACTORS) - noise->only_mildly_slow;
        const double factor = SLOW_FACTORS[rng_below(rng, states)];
        scale_arm(samples, 0, factor);
        scale_arm(samples, 1, factor);
    }
}

Samples noise_mirrored_rounds(Rng *rng, const Noise *noise, double ratio)
{
    Weather weather = weather_new(rng, noise, 0.10 / (BURSTS * MOST_ROUNDS));
    Samples samples = {.rounds = MOST_ROUNDS, .calls = MOST_CALLS};

    for (size_t round = 0; round < MOST_ROUNDS; round++)
        fill_round(&weather, ratio, &samples, round);
    add_slow_state(rng, noise, &samples);
    return samples;
}

Samples noise_one_after_the_other(Rng *rng, const Noise *noise, double ratio)
{
    Weather weather = weather_new(rng, noise, 0.02 / BURSTS);
    Samples samples = {.rounds = MOST_ROUNDS, .calls = 1};

    for (size_t arm = 0; arm < 2; arm++) {
        const double base_ns = loaded_ns(rng, arm ? ratio : 1);
        for (size_t round = 0; round < MOST_ROUNDS; round += BURST_CALLS)
            invent_burst(&weather, base_ns, samples.ns[arm][round], MOST_CALLS);
    }
    add_slow_state(rng, noise, &samples);
    return samples;
}

/* Student's t with five degrees of freedom, scaled to a standard deviation of 1.5%. */
static double rerun_factor(Rng *rng)
{
    double squares = 0;

    for (int i = 0; i < 5; i++)
        squares += pow(world_normal(rng), 2);
    return exp(0.015 * sqrt(0.6) * world_normal(rng) / sqrt(squares / 5));
}

static void add_rerun_noise(Rng *rng, Samples *samples)
{
    const double far_off = rng_unit(rng) < 0.01 ? 1.1 + 0.3 * rng_unit(rng) : 1;
    const double speed = rerun_factor(rng);
    const double off = rng_below(rng, 2) ? far_off : 1 / far_off;

    scale_arm(samples, 0, speed);
    scale_arm(samples, 1, speed * off * rerun_factor(rng));
}

Samples noise_rerun(Rng *rng, const Noise *noise, double ratio)
{
    Samples samples = noise_mirrored_rounds(rng, noise, ratio);

    add_rerun_noise(rng, &samples);
    return samples;
}

Samples noise_brief_rerun(Rng *rng, const Noise *noise, double ratio)
{
    Samples samples = {.rounds = 1, .calls = 1, .ns = {{{CONTROL_NS}}, {{CONTROL_NS * ratio}}}};

    add_rerun_noise(rng, &samples);
    add_slow_state(rng, noise, &samples);
    return samples;
}
