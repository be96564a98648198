#include "agent/engine/rounds.h"

/* A report wakes the parent, so while evaluating we send only enough to satisfy the watchdog. */
#define HEARTBEAT_NS NS_PER_SECOND

/* Ends the warm-up should the clock stand still. A call takes 50 us at the very least. */
enum { MAX_PASSES_PER_MS = 20 };

/* Long enough for the clock to fall all the way. */
#define COOLING_NS NS_PER_SECOND

typedef struct {
    Job *job;
    const System *system;
    LiveArm *arms;
    uint32_t count;
    Protocol protocol;
    uint64_t reported_ns;
    uint64_t idle_since_ns[DEVICE_COUNT]; /* the end of its last burst; 0 before the first */
    Fault *fault;
} Rounds;

static uint64_t now_ns(const Rounds *rounds)
{
    return system_clock_ns(rounds->system, SYSTEM_CLOCK_AWAKE);
}

static void heartbeat(Rounds *rounds)
{
    job_step(rounds->job, "evaluate", JOB_NO_ARM);
    rounds->reported_ns = now_ns(rounds);
}

static bool each_arm(const Rounds *rounds, bool (*step)(LiveArm *))
{
    for (LiveArm *arm = rounds->arms; arm < rounds->arms + rounds->count; arm++)
        if (live_arm_is_running(arm) && !live_arm_go_on(arm, step(arm), rounds->job, rounds->fault))
            return false;
    return true;
}

static bool call_untimed(LiveArm *arm)
{
    uint64_t elapsed_ns;

    return program_evaluate(&arm->program, &elapsed_ns, &arm->fault);
}

/* Loading, checking and unloading all count as a gap: their few calls do not hold the clock up. So
 * does the time that arms take on other units. */
static bool is_cold(const Rounds *rounds, Device units)
{
    const uint64_t since_ns = rounds->idle_since_ns[units];

    return since_ns == 0 || now_ns(rounds) - since_ns >= PROTOCOL_GAP_MS * NS_PER_MS;
}

static bool warm_up(Rounds *rounds, Device units)
{
    heartbeat(rounds);

    const uint32_t duration_ms =
        is_cold(rounds, units) ? PROTOCOL_COLD_WARM_UP_MS : PROTOCOL_WARM_UP_MS;
    const uint64_t end_ns = now_ns(rounds) + duration_ms * NS_PER_MS;
    for (uint32_t pass = 0; pass < duration_ms * MAX_PASSES_PER_MS && now_ns(rounds) < end_ns;
         pass++)
        for (LiveArm *arm = rounds->arms; arm < rounds->arms + rounds->count; arm++)
            if (live_arm_is_running(arm) && arm->program.setup.units == units &&
                !live_arm_go_on(arm, call_untimed(arm), rounds->job, rounds->fault))
                return false;
    return true;
}

static bool burst(Rounds *rounds, LiveArm *arm, uint32_t timed)
{
    const uint32_t warm = rounds->protocol.warm;

    for (uint32_t call = 0; timed > 0 && call < warm + timed && live_arm_is_running(arm); call++) {
        if (now_ns(rounds) - rounds->reported_ns >= HEARTBEAT_NS)
            heartbeat(rounds);
        const bool called = call < warm ? call_untimed(arm) : live_arm_time(arm);
        if (!live_arm_go_on(arm, called, rounds->job, rounds->fault))
            return false;
    }
    return true;
}

void rounds_shuffle_and_mirror(Rng *rng, uint32_t count, uint32_t *order)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = rng_below(rng, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        order[2 * count - 1 - i] = order[i];
}

/* In a mirrored order every arm is equally late on average, so a steady drift cancels. */
static bool time_arms(Rounds *rounds, Rng *rng)
{
    const uint32_t second = rounds->protocol.timed / 2, first = rounds->protocol.timed - second;
    uint32_t order[2 * PROTOCOL_MAX_ARMS] = {0};
    bool warmed[DEVICE_COUNT] = {false};

    rounds_shuffle_and_mirror(rng, rounds->count, order);
    for (uint32_t i = 0; i < 2 * rounds->count; i++) {
        LiveArm *arm = &rounds->arms[order[i]];
        const Device units = arm->program.setup.units;

        if (!live_arm_is_running(arm))
            continue;
        if (((!warmed[units] || is_cold(rounds, units)) && !warm_up(rounds, units)) ||
            !burst(rounds, arm, i < rounds->count ? first : second))
            return false;
        warmed[units] = true;
        rounds->idle_since_ns[units] = now_ns(rounds);
    }
    return true;
}

bool rounds_run(Job *job, const System *system, LiveArm *arms, size_t count, Protocol protocol,
                Rng *rng, Fault *fault)
{
    Rounds rounds = {job, system, arms, (uint32_t)count, protocol, 0, {0}, fault};

    for (uint32_t round = 0; round < protocol.rounds; round++) {
        if (!each_arm(&rounds, live_arm_load) || !time_arms(&rounds, rng) ||
            !each_arm(&rounds, live_arm_unload))
            return false;
        job_progress(job, (round + 1.0) / protocol.rounds);
    }
    return true;
}

static bool time_from_cold(LiveArm *arm, uint32_t calls)
{
    bool ok = live_arm_load(arm) && (vec_append(&arm->samples_ns, arm->first_call_ns) ||
                                     fault_no_memory(&arm->fault, "evaluate"));

    for (uint32_t call = 1; ok && call < calls; call++)
        ok = live_arm_time(arm);
    return ok && live_arm_unload(arm);
}

bool rounds_run_cold(Job *job, const System *system, LiveArm *arms, size_t count, uint32_t calls,
                     Fault *fault)
{
    for (LiveArm *arm = arms; arm < arms + count; arm++)
        if (live_arm_is_running(arm) &&
            !(job_pause(job, system, "pause", COOLING_NS, fault) &&
              live_arm_go_on(arm, time_from_cold(arm, calls), job, fault)))
            return false;
    return true;
}

void rounds_write_samples(const LiveArm *arm, uint32_t per_round, JsonWriter *json)
{
    json_open_array(json, "ns");
    for (size_t first = 0; first + per_round <= arm->samples_ns.count; first += per_round) {
        json_open_array(json, NULL);
        for (size_t i = first; i < first + per_round; i++)
            json_put_uint(json, NULL, arm->samples_ns.items[i]);
        json_close(json);
    }
    json_close(json);
}
