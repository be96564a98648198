/* Sampling the Mac's power while arms run in mirrored cycles of blocks. It records, and
 * common/verdict/energy.h judges. energy_blocks_run is for use in a worker. */
#ifndef ANEFLEET_AGENT_ENGINE_ENERGY_BLOCKS_H
#define ANEFLEET_AGENT_ENGINE_ENERGY_BLOCKS_H

#include "agent/darwin/smc.h"
#include "agent/engine/live_arm.h"
#include "common/base/rng.h"
#include "common/bundle/energy_record.h"

enum {
    ENERGY_PLAN_SAMPLES_PER_S = 4,
    ENERGY_PLAN_MAX_PERIOD_S = 600,
    ENERGY_PLAN_MAX_TOTAL_S = 3 * 3600, /* within ENERGY_MAX_SAMPLES */
};

typedef struct {
    uint32_t cycles;
    uint32_t block_s, idle_s;
} EnergyPlan;

/* That of the energy study in mizorewww/laya-coreml. */
#define ENERGY_PLAN_DEFAULT ((EnergyPlan){.cycles = 3, .block_s = 20, .idle_s = 10})

uint32_t energy_plan_s(EnergyPlan schedule, size_t arm_count);

typedef struct {
    Job *job;
    const System *system;
    Smc smc;
    EnergyRecord record;
    uint64_t zero_ns;
    double total_s, reported_s;
    bool spoilt; /* the last sample is one that rejects the record */
} EnergyBlocks;

/* Opens the sensor. Call energy_blocks_close either way. */
MUST_CHECK bool energy_blocks_open(EnergyBlocks *meter, Job *job, const System *system,
                                   Fault *fault);
void energy_blocks_close(EnergyBlocks *meter);

/* Loads at most ENERGY_MAX_ARMS compiled arms, runs the schedule, then checks and unloads them. A
 * sample that rejects the record ends the schedule early, and is no failure here. */
MUST_CHECK bool energy_blocks_run(EnergyBlocks *meter, LiveArm *arms, size_t count,
                                  EnergyPlan schedule, Rng *rng, Fault *fault);

/* Writes the members "blocks" and "samples". */
void energy_blocks_write(const EnergyBlocks *meter, JsonWriter *json);

#endif
