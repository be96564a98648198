/* What `doctor` finds: the readings, the libraries and methods, and a walk of the native path on
 * each route and dialect. It holds nothing personal, and loads as a virtual Mac's profile. */
#ifndef ANEFLEET_AGENT_DOCTOR_REPORT_H
#define ANEFLEET_AGENT_DOCTOR_REPORT_H

#include "agent/host/host.h"
#include "agent/process/job.h"
#include "agent/program/route.h"

/* Writes the report of schemas/doctor.schema.json. Where host_check fails it has no
 * "routes". Call interrupt_catch first. */
void doctor_report_write(const Host *host, RouteChoice routes, JsonWriter *json);

/* Whether a method's type encoding is passed as our `types` (methods.h) are. */
bool doctor_report_types_match(const char *encoding, const char *types);

/* Looks for the libraries and classes, and tries a surface. */
extern const JobKind doctor_report_survey_job;

#endif
