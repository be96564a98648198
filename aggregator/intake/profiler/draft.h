/* What has been read so far of the runs in one profiler file, and its writing as records. The
 * readers of documents and of log lines both fill these. Each failure is `bad_profiler_file` or
 * `out_of_memory`. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_PROFILER_DRAFT_H
#define ANEFLEET_AGGREGATOR_INTAKE_PROFILER_DRAFT_H

#include "aggregator/digest/digest.h"
#include "aggregator/intake/profiler/profiler.h"
#include "common/verdict/compiler_flag.h"
#include "common/verdict/pair.h"

#define ERROR_BAD_PROFILER_FILE "bad_profiler_file"
#define PROFILER_STATUS_PASSED "passed_kernel_dma_profile"

enum { DRAFT_MAX_RUNS = 256, DRAFT_ERROR_CAPACITY = 400 };

typedef struct {
    uint32_t cout, cin;
    double median_ns;                  /* as stated; NAN if it is not */
    size_t first_sample, sample_count; /* in the draft's samples */
} DraftArm;

typedef struct {
    DraftArm arms[RUN_MAX_ARMS]; /* in the order of measuring */
    size_t arm_count;
    bool failed;
    char error[DRAFT_ERROR_CAPACITY]; /* scrubbed; "" if it stopped without a word */
    NotchClass stored_class;
} DraftScan;

typedef struct {
    ProfilerForm form;
    bool simulated;
    bool has_run_id;
    RunId run_id;

    char brand[CHIP_NAME_CAPACITY + sizeof "Apple "]; /* "" if unknown, as is the model */
    char hw_model[CHIP_NAME_CAPACITY];
    MacOS os;
    bool x86;

    VEC(DraftScan) scans;
    VEC(uint64_t) samples_ns;

    bool probed;
    char anec[COMPILER_FLAG_MAX_TEXT]; /* "" if the probe failed */
} Draft;

typedef VEC(Draft) Drafts;

/* Each appends an empty item, which may move the others, or returns NULL. */
Draft *drafts_add(Drafts *drafts, ProfilerForm form, Error *err);
DraftScan *draft_add_scan(Draft *draft, Error *err);
DraftArm *draft_add_arm(DraftScan *scan, uint32_t cout, uint32_t cin, Error *err);

void draft_free(Draft *draft);
void drafts_free(Drafts *drafts);

/* Sets the brand from a chip's name, which may be NULL. */
void draft_name_chip(Draft *draft, const char *name);

/* A time in microseconds as nanoseconds, to the nearest `step_ns`. NAN if no call takes that. */
double draft_ns(double us, double step_ns);

/* The lattice whose shapes these are, or -1. A failed scan may have stopped at the first. */
int draft_lattice_index(const DraftScan *scan);

/* Appends the record. It sorts the arms, and takes from the hints what the draft lacks. */
void draft_write(Draft *draft, const ProfilerHints *hints, Buf *record);

#endif
