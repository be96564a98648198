/* A model as an .mlpackage, for Core ML to compile. docs/core-ml.md describes the format. */
#ifndef ANEFLEET_AGENT_GRAPH_PACKAGE_H
#define ANEFLEET_AGENT_GRAPH_PACKAGE_H

#include "agent/model/folder.h"
#include "agent/model/model.h"

/* Appends the bytes of model.mlmodel. For a plain convolution they are those that coremltools
 * gives the profiler, before it adds its version. */
MUST_CHECK bool package_add_specification(const Model *model, Buf *out, Error *err);

/* Writes the whole package as the folder `path`. */
MUST_CHECK bool package_write(const Model *model, const char *path, Error *err);

#endif
