/* The worker's side of an attempt at a scan. */
#ifndef ANEFLEET_AGENT_ENGINE_SCAN_JOB_H
#define ANEFLEET_AGENT_ENGINE_SCAN_JOB_H

#include "agent/darwin/ane.h"
#include "agent/model/model.h"
#include "agent/process/job.h"

typedef struct {
    AneRoute route;
    Dialect dialect;
} RouteAndDialect;

extern const JobKind scan_job;

#endif
