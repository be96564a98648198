/* The DMA_NOTCH lines of a log, gathered into scans and runs.
 *
 *     DMA_NOTCH_RUN run_id=HEX simulated=BOOL os=VERSION/BUILD hw_model=MODEL chip=NAME
 *     DMA_NOTCH_COMPILE CIN cout COUT cores CORES
 *     DMA_NOTCH_TIME CIN MEDIAN_US GBPS
 *     DMA_NOTCH_RESULT STATUS RATIO CLASS
 *     DMA_NOTCH_SUMMARY [SCAN, ..]
 *
 * Only anefleet-agent prints the first. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_PROFILER_LOG_H
#define ANEFLEET_AGGREGATOR_INTAKE_PROFILER_LOG_H

#include "aggregator/intake/profiler/draft.h"

/* Starts zeroed. The caller frees `runs`. */
typedef struct {
    Drafts runs;
    bool run_is_open; /* the last of `runs` may get more scans */
    DraftScan scan;   /* the one being read */
    bool simulated;   /* once a line has said so, it holds for the rest of the file */
    bool damaged;     /* a line was one of the profiler's, but could not be used */
} ProfilerLog;

/* `line` is what follows PROFILER_LOG_MARK, up to the end of the text. */
MUST_CHECK bool profiler_log_read_line(ProfilerLog *log, const char *line, Error *err);

/* Ends a dual run with the array that follows DMA_NOTCH_SUMMARY, or NULL if that is damaged. */
MUST_CHECK bool profiler_log_read_summary(ProfilerLog *log, const cJSON *scans, Error *err);

/* Ends a scan that has no DMA_NOTCH_RESULT, as at the end of the text. Its times still count if
 * they can make a pair. */
MUST_CHECK bool profiler_log_break_off(ProfilerLog *log, Error *err);

#endif
