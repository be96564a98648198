#include "tests/virtual-mac/coreml/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(EngineError *error, ErrorCode code, const char *format, ...)
{
    *error = (EngineError){EFFECT_ERROR, "com.apple.CoreML", code, 0, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool error_spares(const char *step, const FailureSubject *subject, EngineError *error)
{
    Failure failure = failure_at(step, subject);
    if (failure.effect == EFFECT_NONE)
        return true;
    error_set(error, ERROR_GENERAL, "The %s step was refused by the profile.", step);
    return engine_fail_as(error, failure);
}
