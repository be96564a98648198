/* The program that is running. */
#ifndef ANEFLEET_AGENT_DARWIN_SELF_H
#define ANEFLEET_AGENT_DARWIN_SELF_H

#include "common/base/file.h"

/* A path by which to start it again, however it was started. */
MUST_CHECK bool self_executable(Path *path, Error *err);

#endif
