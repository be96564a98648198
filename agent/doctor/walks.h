/* The part of `doctor` that compiles and runs models. */
#ifndef ANEFLEET_AGENT_DOCTOR_WALKS_H
#define ANEFLEET_AGENT_DOCTOR_WALKS_H

#include "agent/host/host.h"
#include "agent/program/route.h"

/* Writes the report's members from "routes" to "busy". A virtual machine gets only "packages",
 * which need no Neural Engine, and an Intel Mac none. */
void walks_write(const Host *host, RouteChoice routes, JsonWriter *json);

/* Writes a step of a walk. `fault` is NULL if it went well, and `manner` if the fault tells it. */
void walks_write_step(JsonWriter *json, const char *name, const char *step, const Fault *fault,
                      const char *manner);

#endif
