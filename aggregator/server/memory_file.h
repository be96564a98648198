/* A file that has no name and lives in memory. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_MEMORY_FILE_H
#define ANEFLEET_AGGREGATOR_SERVER_MEMORY_FILE_H

#include <stddef.h>

/* The descriptor of a new one that holds these bytes. It is -1 on any failure, and always on a
 * system that has no such files, so the caller needs another way. */
int memory_file_new(const void *bytes, size_t size);

#endif
