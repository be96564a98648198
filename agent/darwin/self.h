/* The program that is running. */
#ifndef ANEFLEET_AGENT_DARWIN_SELF_H
#define ANEFLEET_AGENT_DARWIN_SELF_H

#include "common/base/file.h"

/* A path by which to start it again, however it was started. */
MUST_CHECK bool self_executable(Path *path, Error *err);

/* Whether `path` leads to this very program, through any links. */
bool self_is(const char *path);

/* Whether a shell would find this program under `name`. If so, `path` is where. */
bool self_on_path(const char *name, Path *path);

/* The absolute path by which it was started as `argv0`, with no link followed: a package manager
 * keeps its link through an upgrade, and moves the file. Else as self_executable. */
MUST_CHECK bool self_lasting_path(const char *argv0, Path *path, Error *err);

#endif
