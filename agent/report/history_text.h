/* The saved runs, as `show --list` and `watch status` list them. */
#ifndef ANEFLEET_AGENT_REPORT_HISTORY_TEXT_H
#define ANEFLEET_AGENT_REPORT_HISTORY_TEXT_H

#include "agent/home/history.h"

/* For people: a table with titles, of the newest `most`. */
void history_text_table(const History *history, size_t most, Buf *out);

/* For programs: a line for each run. */
void history_text_lines(const History *history, Buf *out);

#endif
