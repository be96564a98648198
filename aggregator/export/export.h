/* Writes everything that the table rests on into a folder, from which the same table can be made
 * again (docs/open-data.md). The same inputs give the same files. */
#ifndef ANEFLEET_AGGREGATOR_EXPORT_EXPORT_H
#define ANEFLEET_AGGREGATOR_EXPORT_EXPORT_H

#include "aggregator/analysis/table.h"

/* `table` is that of `store`. Withdrawn runs that an earlier export left in the folder are removed;
 * nothing else there is. */
MUST_CHECK bool export_folder(const Table *table, Store *store, const char *folder,
                              bool with_samples, Error *err);

#endif
