/* Readings of the whole Mac's power, and the energy under them. */
#ifndef ANEFLEET_COMMON_VERDICT_POWER_H
#define ANEFLEET_COMMON_VERDICT_POWER_H

#include "common/base/error.h"
#include "common/base/vec.h"
#include "common/bundle/energy_record.h"

/* The limits of the energy study in mizorewww/laya-coreml, which once read 40,089 W. */
#define POWER_MAX_W 500.0
#define POWER_MAX_GAP_S 2.0

/* Whether `sample` may follow `previous`, which is NULL for the first. Fails with
 * `power_missing`, `power_implausible` or `power_gap`. */
MUST_CHECK bool power_check_sample(const PowerSample *previous, PowerSample sample, Error *err);

/* The trapezoid rule over samples in rising order of time, with a value interpolated at each end.
 * NAN unless the samples cover the span. */
double power_joules(const PowerTrace *trace, double from_s, double to_s);

#endif
