/* The fleet: every input in a store, and where each stands after withdrawals, moderation and the
 * removal of duplicates. Inputs and findings are in no particular order. */
#ifndef ANEFLEET_AGGREGATOR_FLEET_FLEET_H
#define ANEFLEET_AGGREGATOR_FLEET_FLEET_H

#include "aggregator/store/moderation.h"
#include "common/base/interner.h"

/* In the order in which a headline trusts them. */
typedef enum { SOURCE_REVIEWED, SOURCE_OPEN, SOURCE_LEGACY, SOURCE_PUBLISHED, SOURCE_NONE } Source;

typedef enum {
    STATUS_USED,
    STATUS_SET_ASIDE, /* for a reason that the table lists */
    STATUS_DUPLICATE, /* it says what another input says */
    STATUS_WITHDRAWN, /* it must not be shown anywhere */
} InputStatus;

/* A number for fleet_text; 0 is no text. */
typedef uint32_t TextId;

typedef struct {
    Id id;
    RunId run_id;      /* zero unless our agent made it */
    int64_t started_s; /* 0 unless it is a bundle */
    float floor_ns;
    uint32_t host;    /* in Fleet.hosts */
    uint32_t machine; /* for fleet_key. A key on one chip; any other run is a machine of its own */
    uint32_t run;     /* in Fleet.inputs: itself, or the file that stands for its profiler run */
    uint32_t first_finding, finding_count;
    TextId reason, detail; /* if the whole input is set aside */
    TextId anec_text, credit, agent, hw_model;
    uint8_t type;   /* an InputType, never INPUT_WITHDRAWAL */
    uint8_t source; /* a Source */
    uint8_t status; /* an InputStatus. A used input may still have findings that are set aside */
    uint8_t form;   /* a ProfilerForm */
    uint8_t anec;   /* a CompilerFlag, if `probed` */
    bool probed, simulated, failed, translated;
    bool trimmed; /* its key is excluded or it is past an allowance, so its findings were not taken,
                   * or only its votes
                   */
    bool redacted; /* it is published under an id that is not its hash, so it wins no tie by that */
} Input;

typedef struct {
    Figures figures;
    uint64_t fingerprint, scan_hash;
    uint32_t input;   /* in Fleet.inputs */
    uint32_t row_key; /* in Fleet.row_keys */
    TextId reason, detail;
    uint8_t status; /* an InputStatus. It counts only if it and its input are STATUS_USED */
    uint8_t say;    /* a Say */
    uint8_t scan;
    bool only_if_alone, sampled;
} Finding;

/* A step that failed in a run, or an output that was wrong. */
typedef struct {
    uint32_t finding; /* in Fleet.findings */
    TextId step, error;
} Breakage;

/* Findings may be pooled only if they have the same key. */
typedef struct {
    uint32_t host;
    Source source;
    Experiment experiment;
    double off_gbps, on_gbps; /* as printed, for published figures */
} RowKey;

/* See redacted.h. */
typedef struct {
    Id first_id, stored_id;
    uint32_t input; /* in Fleet.inputs */
    bool contested;
} RedactedCopy;

typedef struct {
    VEC(Input) inputs;
    VEC(Finding) findings;
    VEC(Breakage) breakages;
    VEC(Platform) hosts;
    VEC(RowKey) row_keys;
    VEC(Id) withdrawals;
    VEC(RedactedCopy) copies;
    Moderation moderation;
    Interner machines, texts;
    size_t over_allowance; /* runs that were set aside for that, or cut to their votes */
    bool simulated;        /* a simulated input is in use */
} Fleet;

void fleet_free(Fleet *fleet);

/* NULL for no text. */
const char *fleet_text(const Fleet *fleet, TextId text);

/* Adds a text while the fleet is being loaded. */
MUST_CHECK bool fleet_add_text(Fleet *fleet, const char *text, TextId *id, Error *err);

/* A bundle's signer. For any other machine the bytes are those of an input's id. */
const PublicKey *fleet_key(const Fleet *fleet, uint32_t machine);

const Platform *fleet_host(const Fleet *fleet, const Input *input);
bool fleet_counts(const Fleet *fleet, const Finding *finding);

/* The input whose id or run id is, or starts with, what id_pasted finds in `text`. Fails with
 * `not_found`, `ambiguous` or `withdrawn`. */
MUST_CHECK bool fleet_find(const Fleet *fleet, const char *text, const Input **found, Error *err);

bool input_has_run_id(const Input *input);

/* The public names. SOURCE_NONE gives NULL. */
const char *source_name(Source source);
const char *status_name(InputStatus status);

/* For qsort and bsearch, on pointers to inputs. */
int fleet_compare_ids(const void *a, const void *b);

#endif
