/* Undoes what terminals, editors, mail and chat do to a text on its way to the maintainer. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_PROFILER_PASTE_H
#define ANEFLEET_AGGREGATOR_INTAKE_PROFILER_PASTE_H

#include "common/base/buf.h"

#define PROFILER_LOG_MARK "DMA_NOTCH_"

/* Makes `text`, which the caller frees, from a file's bytes: UTF-8 with LF line ends, plain blanks
 * and straight quotes, and without colour codes, other controls or Markdown's escapes. */
MUST_CHECK bool paste_clean(const void *bytes, size_t size, Buf *text, Error *err);

/* Copies into `json` the array or object that opens at `at` in the cleaned `text`, without what
 * stands before each of its lines: quote marks, line numbers or time stamps. `lead` is where the
 * first line's own content starts, at or before `at`.
 *
 * Returns where the value ended or, if it is damaged, where it stopped looking like JSON. That is
 * always past `at`. */
const char *paste_take_json(const char *text, const char *lead, const char *at, Buf *json);

/* Whether an object with a member opens at `at`, so that it is worth taking. */
bool paste_opens_object(const char *text, const char *at);

#endif
