/* A repository's results/: taking submissions into it, and bringing all that is generated there up
 * to date. What people write there (published.json, the moderation log, requests and the
 * profiler's files) is read and never written. */
#ifndef ANEFLEET_AGGREGATOR_REPOSITORY_RESULTS_FOLDER_H
#define ANEFLEET_AGGREGATOR_REPOSITORY_RESULTS_FOLDER_H

#include "aggregator/analysis/table.h"
#include "aggregator/repository/arrivals.h"

typedef struct {
    char *path;
    Store *store; /* in memory */
    Table table;  /* as the folder will give it once it is written */
    Arrivals own, submitted;
    IntakeCounts counts; /* of what was submitted */
} ResultsFolder;

/* Reads the folder, and the bundles and withdrawals under `submissions`. It changes nothing. Fails
 * as intake_paths does. Call results_folder_close either way. */
MUST_CHECK bool results_folder_open(ResultsFolder *results, char *path, char *const *submissions,
                                    size_t count, bool allow_simulated, Error *err);
void results_folder_close(ResultsFolder *results);

/* Files each bundle and withdrawal under its id, wherever a pull request put it, removes withdrawn
 * runs, and writes TABLE.md, table.json and chart.svg. */
MUST_CHECK bool results_folder_write(const ResultsFolder *results, Error *err);

#endif
