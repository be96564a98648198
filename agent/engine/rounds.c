#include "agent/engine/rounds.h"

/* A report wakes the parent, so while evaluating we send only enough to satisfy the watchdog. */
#define HEARTBEAT_NS NS_PER_SECOND

/* Ends the warm-up should the clock stand still. A call takes 50 us at the very least. */
enum { MAX_WARM_UP_PASSES = 5000 };

typedef struct {
    Job *job;
    const System *system;
    LiveArm *arms;
    uint32_t count;
    Protocol protocol;
    uint64_t reported_ns;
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

static bool call_timed(LiveArm *arm)
{
    uint64_t *sample = vec_push(&arm->samples_ns);

    return sample ? program_evaluate(&arm->program, sample, &arm->fault)
                  : fault_no_memory(&arm->fault, "evaluate");
}

static bool warm_up(Rounds *rounds)
{
    heartbeat(rounds);

    const uint64_t end_ns = now_ns(rounds) + PROTOCOL_WARM_UP_MS * NS_PER_MS;
    for (int pass = 0; pass < MAX_WARM_UP_PASSES && now_ns(rounds) < end_ns; pass++)
        if (!each_arm(rounds, call_untimed))
            return false;
    return true;
}

static bool burst(Rounds *rounds, LiveArm *arm, uint32_t timed)
{
    const uint32_t warm = rounds->protocol.warm;

    for (uint32_t call = 0; timed > 0 && call < warm + timed && live_arm_is_running(arm); call++) {
        if (now_ns(rounds) - rounds->reported_ns >= HEARTBEAT_NS)
            heartbeat(rounds);
        const bool called = call < warm ? call_untimed(arm) : call_timed(arm);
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

    rounds_shuffle_and_mirror(rng, rounds->count, order);
    for (uint32_t i = 0; i < 2 * rounds->count; i++)
        if (!burst(rounds, &rounds->arms[order[i]], i < rounds->count ? first : second))
            return false;
    return true;
}

bool rounds_run(Job *job, const System *system, LiveArm *arms, size_t count, Protocol protocol,
                Rng *rng, Fault *fault)
{
    Rounds rounds = {job, system, arms, (uint32_t)count, protocol, 0, fault};

    for (uint32_t round = 0; round < protocol.rounds; round++) {
        if (!each_arm(&rounds, live_arm_load) || !warm_up(&rounds) || !time_arms(&rounds, rng) ||
            !each_arm(&rounds, live_arm_unload))
            return false;
        job_progress(job, (round + 1.0) / protocol.rounds);
    }
    return true;
}

void rounds_write_samples(const LiveArm *arm, Protocol protocol, JsonWriter *json)
{
    json_open_array(json, "ns");
    for (size_t first = 0; first + protocol.timed <= arm->samples_ns.count;
         first += protocol.timed) {
        json_open_array(json, NULL);
        for (size_t i = first; i < first + protocol.timed; i++)
            json_put_uint(json, NULL, arm->samples_ns.items[i]);
        json_close(json);
    }
    json_close(json);
}
