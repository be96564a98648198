/* The worker's side of an attempt at a scan. */
#ifndef ANEFLEET_AGENT_ENGINE_SCAN_JOB_H
#define ANEFLEET_AGENT_ENGINE_SCAN_JOB_H

#include "agent/model/model.h"
#include "agent/process/job.h"
#include "agent/program/route.h"

typedef struct {
    Route route;
    Dialect dialect;
} RouteAndDialect;

/* The units on which ROUTE_CORE_ML runs each model, as an arm each. None means DEVICE_ANE. */
typedef struct {
    Device items[DEVICE_COUNT];
    size_t count;
} UnitsList;

/* Arm i is model i / copies, on these units. */
static inline size_t scan_job_copies(const UnitsList *units)
{
    return units->count > 0 ? units->count : 1;
}

static inline Device scan_job_units(const UnitsList *units, size_t arm)
{
    return units->count > 0 ? units->items[arm % units->count] : DEVICE_ANE;
}

extern const JobKind scan_job;

#endif
