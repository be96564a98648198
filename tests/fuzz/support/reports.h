/* Takes an input the rest of the way through the aggregator. */
#ifndef ANEFLEET_TESTS_FUZZ_SUPPORT_REPORTS_H
#define ANEFLEET_TESTS_FUZZ_SUPPORT_REPORTS_H

#include "aggregator/digest/entry.h"

/* Stores the entries in memory, makes the table, the comparison and the wanted runs, and prints
 * each in every format. Requires that all of that works, that the JSON parses, and that no output
 * holds a character that could drive a terminal. */
void fuzz_report(const Entry *entries, size_t count);

#endif
