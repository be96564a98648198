/* A run, decoded: what one sitting on one Mac recorded. It comes from a bundle
 * (schemas/result.schema.json) or from the aggregator's record of a profiler file
 * (schemas/profiler-record.schema.json).
 *
 * Strings and `json` members point into the document, which must outlive the run. They are the
 * submitter's text: escape them for wherever they go. A string that is not known is NULL. */
#ifndef ANEFLEET_COMMON_BUNDLE_RUN_H
#define ANEFLEET_COMMON_BUNDLE_RUN_H

#include "common/base/json.h"
#include "common/hardware/chip.h"
#include "common/hardware/lattice.h"
#include "common/hardware/macos.h"

#define RUN_SCHEMA "anefleet.result/1"
#define RUN_PROFILER_SCHEMA "anefleet.profiler-record/1"

enum {
    RUN_MAX_SCANS = 64,
    RUN_MAX_ARMS = 64,    /* in a scan */
    RUN_MAX_ROUNDS = 512, /* of an arm */
    RUN_MAX_SAMPLES = 500000,
};

#define NS_PER_US 1000.0
#define RUN_MAX_SAMPLE_NS UINT64_C(1000000000000)

/* An output fails its check above this RMS error, as a share of the expected RMS. It is not zero
 * because the ANE's rounding is not fully known. */
#define RUN_MAX_RMS_ERROR 0.1

typedef struct {
    uint8_t bytes[16];
} RunId;

typedef struct {
    char text[33];
} RunIdText;

typedef struct {
    const cJSON *json;
    const char *role; /* "control", "probe", "fix", "point" or "floor": a label, not evidence */
    Shape shape;
    bool wrong_output;

    size_t round_count;      /* 0 where only a median was kept */
    const cJSON *ns;         /* the samples: an array of numbers for each round */
    double *round_median_ns; /* one for each round */
    double median_ns;        /* over all samples */
    double spread;           /* interquartile range over median; NAN from 6 rounds or no samples */
    uint64_t fingerprint;    /* equal for equal samples, in any order */
} Arm;

/* A step that failed. `step` is NULL if none did. */
typedef struct {
    const char *step;
    const char *domain;
    double code; /* NAN if there is none */
    const char *text;
} Failure;

typedef struct {
    const cJSON *json; /* for "conditions" and "refused" */
    const char *name;
    bool ok;
    Failure failure;
    const char *route;
    const char *dialect;
    bool slept;
    Arm *arms; /* none unless the scan is ok */
    size_t arm_count;
} Scan;

typedef struct {
    const cJSON *json; /* for "anec" and "energy" */
    bool from_profiler;
    RunId run_id;      /* zero in a profiler record, unless this agent wrote the file */
    int64_t started_s; /* since 1970; 0 in a profiler record */
    bool simulated;
    const char *agent_version;

    const char *brand;
    const char *hw_model;
    Chip chip;
    uint32_t ane_cores; /* to judge by: see chip_cores */
    MacOS os;
    bool translated; /* it ran under Rosetta */

    uint32_t protocol; /* 0 for the profiler */
    const char *preset;
    bool scheduled;

    Failure failure; /* of the run as a whole, before any scan */
    Scan *scans;
    size_t scan_count;
} Run;

/* Each takes only its own schema, and fails with `unknown_schema`, `bad_field` or `too_large`.
 * Call run_free either way. */
MUST_CHECK bool run_decode(const cJSON *document, Run *run, Error *err);
MUST_CHECK bool run_decode_profiler(const cJSON *document, Run *run, Error *err);
void run_free(Run *run);

/* For timings that are in no bundle: one element of "scans", or an object's "ns" alone. Either way,
 * call scan_free, or free arm->round_median_ns. */
MUST_CHECK bool scan_decode(const cJSON *json, Scan *scan, Error *err);
void scan_free(Scan *scan);
MUST_CHECK bool arm_decode_samples(const cJSON *json, Arm *arm, Error *err);

/* The dispatch cost: the median of the `floor` scan, or NAN. */
double run_floor_ns(const Run *run);
bool scan_is_floor(const Scan *scan);

/* Of an arm's JSON. The agent's own word is not the last: its readings are judged again. */
bool arm_output_is_wrong(const cJSON *arm);
MUST_CHECK bool arm_decode_shape(const cJSON *arm, Shape *shape, Error *err);

/* Reads an "error" object, which may be NULL. */
Failure failure_decode(const cJSON *error);

RunIdText run_id_format(const RunId *id);
MUST_CHECK bool run_id_parse(const char *text, RunId *id);

#endif
