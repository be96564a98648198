/* One model.mil with its layers split, and its weight files to match. */
#ifndef ANEFLEET_AGENT_FIX_REWRITE_H
#define ANEFLEET_AGENT_FIX_REWRITE_H

#include "agent/mil/function.h"

/* `text` is that of model.mil in `old_folder`, and `forced` is as for plan_layer. Writes model.mil
 * and the weight files that it names into `new_folder`. Fails as mil_read_text and
 * weight_files_place do. */
MUST_CHECK bool rewrite_program(const Buf *text, const char *old_folder, const char *new_folder,
                                uint32_t forced, Error *err);

#endif
