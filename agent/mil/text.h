/* Reading model.mil, in either spelling. docs/model-files.md has the grammar. */
#ifndef ANEFLEET_AGENT_MIL_TEXT_H
#define ANEFLEET_AGENT_MIL_TEXT_H

#include "agent/mil/function.h"

/* Whether it starts as a program does. */
bool mil_is_text(const Buf *text);

/* Visits each function. Fails as the visitor does, or with `bad_model` or `too_large` and the
 * number of the line. */
MUST_CHECK bool mil_read_text(const Buf *text, MilVisitor visitor, Error *err);

#endif
