/* A model as MIL text, in a folder that the private routes compile. */
#ifndef ANEFLEET_AGENT_GRAPH_MIL_H
#define ANEFLEET_AGENT_GRAPH_MIL_H

#include "agent/model/model.h"

/* Appends the text of model.mil. */
MUST_CHECK bool mil_add_text(const Model *model, Buf *out, Error *err);

/* Writes that and the weights into `folder`. */
MUST_CHECK bool mil_write(const Model *model, const char *folder, Error *err);

#endif
