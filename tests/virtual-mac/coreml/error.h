/* Errors in Core ML's domain. */
#ifndef VIRTUAL_MAC_COREML_ERROR_H
#define VIRTUAL_MAC_COREML_ERROR_H

#include "tests/virtual-mac/engine/engine.h"

typedef enum { ERROR_GENERAL = 0, ERROR_FEATURE_TYPE = 1, ERROR_IO = 3 } ErrorCode;

/* Fills in the error and returns false. */
PRINTF_LIKE(3) bool error_set(EngineError *error, ErrorCode code, const char *format, ...);

/* True unless the profile makes this step fail. `subject` is as for failure_at. */
bool error_spares(const char *step, const FailureSubject *subject, EngineError *error);

#endif
