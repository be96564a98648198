/* Text files, however they were saved. */
#ifndef ANEFLEET_COMMON_BASE_ENCODING_H
#define ANEFLEET_COMMON_BASE_ENCODING_H

#include "common/base/buf.h"

/* Rewrites a text file, however it was saved, as UTF-8 with LF line ends and no byte-order mark.
 * It reads UTF-8, and UTF-16 with or without a mark; a stray byte is taken as Latin-1. */
MUST_CHECK bool encoding_normalise(Buf *text, Error *err);

#endif
