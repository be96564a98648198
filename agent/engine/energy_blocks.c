#include "agent/engine/energy_blocks.h"

#include <math.h>

#include "agent/engine/rounds.h"
#include "common/verdict/power.h"

#define SAMPLE_INTERVAL_S (1.0 / ENERGY_PLAN_SAMPLES_PER_S)

/* A report wakes the parent and the terminal, which costs power. They come at one pace through idle
 * periods and blocks, so that cost is subtracted with the rest of idle. */
#define REPORT_INTERVAL_S 2.0

enum { WATT_DECIMALS = 4 };

uint32_t energy_plan_s(EnergyPlan schedule, size_t arm_count)
{
    const uint32_t blocks = 2 * (uint32_t)arm_count * schedule.cycles;

    return schedule.idle_s + blocks * (schedule.block_s + schedule.idle_s);
}

bool energy_blocks_open(EnergyBlocks *meter, Job *job, const System *system, Fault *fault)
{
    *meter = (EnergyBlocks){.job = job, .system = system};
    job_step(job, "sensor", JOB_NO_ARM);
    return smc_open(&meter->smc, fault);
}

void energy_blocks_close(EnergyBlocks *meter)
{
    smc_close(&meter->smc);
    vec_free(&meter->record.trace);
}

static double now_s(const EnergyBlocks *meter)
{
    const uint64_t now_ns = system_clock_ns(meter->system, SYSTEM_CLOCK_AWAKE);

    return (double)(now_ns - meter->zero_ns) / (double)NS_PER_SECOND;
}

static double last_sample_s(const EnergyBlocks *meter)
{
    return meter->record.trace.items[meter->record.trace.count - 1].at_s;
}

/* A sample's time is when its answer came, so that a stalled sensor shows as a gap. */
static bool sample(EnergyBlocks *meter, Fault *fault)
{
    PowerTrace *trace = &meter->record.trace;
    PowerSample *slot = vec_push(trace);
    Error reason;

    if (!slot)
        return fault_no_memory(fault, "sensor");
    slot->watts = smc_read_watts(&meter->smc);
    if (trace->count == 1)
        meter->zero_ns = system_clock_ns(meter->system, SYSTEM_CLOCK_AWAKE);
    else
        slot->at_s = now_s(meter);
    meter->spoilt = !power_check_sample(trace->count > 1 ? slot - 1 : NULL, *slot, &reason);

    if (slot->at_s - meter->reported_s >= REPORT_INTERVAL_S) {
        job_progress(meter->job, fmin(slot->at_s / meter->total_s, 1));
        meter->reported_s = slot->at_s;
    }
    return job_may_go_on(meter->job, fault);
}

/* It ends on a sample past the period's end, so the samples cover all of it. */
static bool idle(EnergyBlocks *meter, uint32_t seconds, Fault *fault)
{
    const double end_s = now_s(meter) + seconds;

    while (!meter->spoilt && last_sample_s(meter) <= end_s) {
        const double wait_s = last_sample_s(meter) + SAMPLE_INTERVAL_S - now_s(meter);
        if (wait_s > 0)
            system_pause(meter->system, (uint64_t)(wait_s * (double)NS_PER_SECOND));
        if (!sample(meter, fault))
            return false;
    }
    return true;
}

/* The sensor is read between two calls, so one process does both and shares no clock. */
static bool work(EnergyBlocks *meter, LiveArm *arm, uint32_t seconds, Fault *fault)
{
    EnergyBlock *block = &meter->record.blocks[meter->record.block_count++];
    uint64_t elapsed_ns;

    program_announce(&arm->program, "evaluate");
    block->arm = (uint32_t)arm->program.setup.arm;
    block->start_s = now_s(meter);
    do {
        if (!program_evaluate(&arm->program, &elapsed_ns, fault))
            return false;
        block->evaluations++;
        block->end_s = now_s(meter);
        if (block->end_s - last_sample_s(meter) >= SAMPLE_INTERVAL_S && !sample(meter, fault))
            return false;
    } while (!meter->spoilt && block->end_s - block->start_s <= seconds);
    return true;
}

static bool run_schedule(EnergyBlocks *meter, LiveArm *arms, uint32_t count, EnergyPlan schedule,
                         Rng *rng, Fault *fault)
{
    uint32_t order[2 * ENERGY_MAX_ARMS] = {0};

    meter->total_s = energy_plan_s(schedule, count);
    job_step(meter->job, "sensor", JOB_NO_ARM);
    if (!sample(meter, fault) || !idle(meter, schedule.idle_s, fault))
        return false;
    for (uint32_t cycle = 0; cycle < schedule.cycles; cycle++) {
        rounds_shuffle_and_mirror(rng, count, order);
        for (uint32_t i = 0; i < 2 * count && !meter->spoilt; i++)
            if (!work(meter, &arms[order[i]], schedule.block_s, fault) ||
                !idle(meter, schedule.idle_s, fault))
                return false;
    }
    return true;
}

static bool step_each(LiveArm *arms, size_t count, bool (*step)(LiveArm *), Fault *fault)
{
    for (LiveArm *arm = arms; arm < arms + count; arm++) {
        if (!step(arm)) {
            *fault = arm->fault;
            return false;
        }
    }
    return true;
}

bool energy_blocks_run(EnergyBlocks *meter, LiveArm *arms, size_t count, EnergyPlan schedule,
                       Rng *rng, Fault *fault)
{
    return step_each(arms, count, live_arm_load, fault) &&
           run_schedule(meter, arms, (uint32_t)count, schedule, rng, fault) &&
           step_each(arms, count, live_arm_unload, fault);
}

static void write_time(JsonWriter *json, const char *name, double at_s)
{
    json_put_int(json, name, llround(at_s * (double)NS_PER_SECOND));
}

void energy_blocks_write(const EnergyBlocks *meter, JsonWriter *json)
{
    const EnergyRecord *record = &meter->record;

    json_open_array(json, "blocks");
    for (size_t i = 0; i < record->block_count; i++) {
        json_open_object(json, NULL);
        json_put_uint(json, "arm", record->blocks[i].arm);
        write_time(json, "start_ns", record->blocks[i].start_s);
        write_time(json, "end_ns", record->blocks[i].end_s);
        json_put_uint(json, "evaluations", record->blocks[i].evaluations);
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "samples");
    for (size_t i = 0; i < record->trace.count; i++) {
        json_open_array(json, NULL);
        write_time(json, NULL, record->trace.items[i].at_s);
        json_put_fixed(json, NULL, record->trace.items[i].watts, WATT_DECIMALS);
        json_close(json);
    }
    json_close(json);
}
