/* A scan, decoded: its arms with their samples, and how it went.
 *
 * Strings point into the document, which must outlive the scan. They are the submitter's text:
 * escape them for wherever they go. A string that is not known is NULL. */
#ifndef ANEFLEET_COMMON_BUNDLE_SCAN_H
#define ANEFLEET_COMMON_BUNDLE_SCAN_H

#include "common/base/json.h"
#include "common/base/vec.h"
#include "common/hardware/lattice.h"

enum {
    RUN_MAX_SCANS = 64,
    RUN_MAX_ARMS = 64,    /* in a scan */
    RUN_MAX_ROUNDS = 512, /* of an arm */
    RUN_MAX_SAMPLES = 500000,
};

#define SCAN_ROUTE_CORE_ML "coreml"

/* The least width on that route: Core ML keeps narrower inputs on the CPU. A row is then 64 bytes.
 */
enum { SCAN_CORE_ML_WIDTH = 32 };

#define NS_PER_US 1000.0
#define RUN_MAX_SAMPLE_NS UINT64_C(1000000000000)

/* An output fails its check above this RMS error, as a share of the expected RMS. It is not zero
 * because the ANE's rounding is not fully known. */
#define RUN_MAX_RMS_ERROR 0.1

typedef struct {
    const double *samples_ns; /* in the order of the calls */
    size_t sample_count;
    double median_ns;
} Round;

typedef struct {
    const char *role; /* "control", "probe", "fix", "point" or "floor": a label, not evidence */
    Shape shape;
    bool wrong_output;
    bool not_on_ane;
    const char *no_plan; /* why Core ML gave none, if that is the reason */
    double *samples_ns;  /* round after round; none where only a median was kept */
    size_t sample_count;
    Round *rounds;
    size_t round_count;
    double median_ns;     /* over all samples */
    double spread;        /* interquartile range over median; NAN from 6 rounds or no samples */
    uint64_t fingerprint; /* equal for equal samples, in any order */
} Arm;

/* A step that failed. `step` is NULL if none did. */
typedef struct {
    const char *step;
    const char *domain;
    double code; /* NAN if there is none */
    const char *text;
} Failure;

/* An arm that dropped out, mostly because the compiler would not take it. */
typedef struct {
    Shape shape;
    Failure failure;
} Refusal;

enum { CONDITION_UNKNOWN = -1, CONDITION_MAX_THERMAL = 4 };

/* The state that the Mac was in. */
typedef struct {
    int thermal; /* from 0, which is nominal; or CONDITION_UNKNOWN, as are the next two */
    int low_power, slept;
    const char *power;
    double load; /* NAN if not known */
} ScanConditions;

typedef struct {
    const char *name;
    bool ok;
    Failure failure;
    const char *route;
    const char *dialect;
    ScanConditions conditions;
    Arm *arms; /* none unless the scan is ok */
    size_t arm_count;
    VEC(Refusal) refusals;

    /* In a profiler record: the class that its file gave, and the Cout of a scan that failed. */
    const char *stored_class;
    uint32_t failed_cout;
} Scan;

/* Reads the scans of one run, which share RUN_MAX_SAMPLES. Zero it first. */
typedef struct {
    bool from_profiler;
    size_t sample_count;
} ScanDecoder;

/* One element of "scans". Fails with `bad_field` or `too_large`. Call scan_free either way. */
MUST_CHECK bool scan_decode(ScanDecoder *decoder, const cJSON *json, Scan *scan, Error *err);
void scan_free(Scan *scan);

bool scan_is_floor(const Scan *scan);

/* The parts of a scan, for the records that have them too. */

/* An object's "arms", for a scan that has its route. Call scan_free either way. */
MUST_CHECK bool scan_decode_arms(ScanDecoder *decoder, const cJSON *json, Scan *scan, Error *err);
/* An object's "ns". Call scan_free_arm either way. */
MUST_CHECK bool scan_decode_samples(ScanDecoder *decoder, const cJSON *json, Arm *arm, Error *err);
void scan_free_arm(Arm *arm);
MUST_CHECK bool scan_decode_shape(const cJSON *arm, Shape *shape, Error *err);
/* The agent's own word is not the last: its readings are judged again. */
bool scan_decode_wrong_output(const cJSON *arm);
/* Whether Core ML ran the arm, and no plan puts all its convolutions on the Neural Engine. */
bool scan_decode_not_on_ane(const cJSON *arm, const char *route);
/* An object's "error" and "conditions", which may be missing. */
Failure scan_decode_failure(const cJSON *json);
ScanConditions scan_decode_conditions(const cJSON *json);

#endif
