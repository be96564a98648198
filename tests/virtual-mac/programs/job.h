/* A launchd job's property list, read strictly. */
#ifndef VIRTUAL_MAC_JOB_H
#define VIRTUAL_MAC_JOB_H

#include "tests/virtual-mac/base/support.h"

/* The job as JSON, for the caller to delete. If launchd would refuse the file, or would not do what
 * it seems to ask, NULL with the reason on standard error. */
cJSON *job_read(const char *path);

#endif
