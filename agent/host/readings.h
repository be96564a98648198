/* The raw readings that say which Mac this is. Only what is listed here is ever read, and none of
 * it tells one Mac from another of the same model. */
#ifndef ANEFLEET_AGENT_HOST_READINGS_H
#define ANEFLEET_AGENT_HOST_READINGS_H

#include "agent/process/job.h"

#define READINGS_ENGINE_CLASS "H11ANEIn"
#define READINGS_ENGINE_CORES "ANEDevicePropertyNumANECores"

/* An object with "sysctl", "platform", "registry" and "device_info", as schemas/doctor.schema.json
 * has them, for the caller to free with cJSON_Delete. A reading that fails is null. NULL only if
 * memory runs out. */
cJSON *readings_take(const System *system, Error *err);

/* Asks _ANEDeviceInfo, which is private and so may raise an exception. */
extern const JobKind readings_device_job;

#endif
