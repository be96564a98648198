/* The weights of a Core ML model: one layer for each weight of each function. No weight file is
 * opened. Each of these fails with `bad_model` or `too_large`, or with READER_OTHER_KIND if the
 * model has no ML program. */
#ifndef ANEFLEET_AGENT_READERS_CORE_ML_H
#define ANEFLEET_AGENT_READERS_CORE_ML_H

#include "agent/mil/function.h"
#include "agent/network/network.h"

/* Of a model.mil, as UTF-8. */
MUST_CHECK bool core_ml_read_text(Network *network, const Buf *text, Error *err);

/* Of an .mlmodel. */
MUST_CHECK bool core_ml_read_protobuf(Network *network, Span bytes, Error *err);
MUST_CHECK bool core_ml_read_mapped(Network *network, int fd, Error *err);

bool core_ml_is_folder(const char *path);

/* Of an .mlpackage, or of an .mlmodelc, which may be a pipeline. It may also fail as file_read
 * does. */
MUST_CHECK bool core_ml_read_folder(Network *network, const char *path, Error *err);

#endif
