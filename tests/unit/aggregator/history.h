/* A fleet's history in a few words, and what the analysis makes of it in a few more.
 *
 *     "1-3 26.1 3.2; r4 27.0.1/26A434 200/204 floor=90; published - 3.1"
 *
 * Each clause is WHO MACOS FIGURE [OPTION..], and gives one run for each machine:
 *
 *     WHO     a key or a range of keys, reviewed if "r" comes first; "legacy"; or "published"
 *     MACOS   as payload_on_macos takes it, or "-" for none
 *     FIGURE  a ratio over a control of 200 µs; both times, as "200/640"; or "failed"
 *     OPTION  chip=M5_Max, floor=µs, day=2026-12-25, agent=0.2.0, model=Mac16,11, or one of
 *             in_memory, coreml, ios16, protocol2, scheduled: another method
 *             large: the pair 2048x8192, outside the lattice
 *             dual1, dual2: the decisive pairs of 32 cores
 *
 * The chip is an M4 Pro unless one is named. Results are scratch, and a failure fails the test. */
#ifndef ANEFLEET_TESTS_UNIT_AGGREGATOR_HISTORY_H
#define ANEFLEET_TESTS_UNIT_AGGREGATOR_HISTORY_H

#include "tests/unit/aggregator/pile.h"

typedef struct {
    const Entry *items[256];
    uint32_t count;
} HistoryEntries;

/* Without storing them, or reviewing anything. */
HistoryEntries history_entries(const char *history);

/* Returns the last entry. */
const Entry *history_add(Store *store, const char *history);
Store *history_store(const char *history);

/* The store's only chip. */
const Timeline *history_chip(Store *store);
const Timeline *history(const char *history);

/* A step that the chip must have. "" is that of no macOS. */
const Step *history_step(const Timeline *chip, const char *os);

/* "open 3.20 from 3", "open 1.00 or 3.20 from 2" or "no verdict" */
const char *history_verdict(const Verdict *verdict);

/* The same, and if it is disputed, why and by what: "..; machines: open 1.00 from 1" */
const char *history_headline(const Headline *headline);

/* "26.1..26.3 3.20, 26.4 1.00, pending 26.5 3.20" */
const char *history_eras(const Timeline *chip);

/* "fixed, unconfirmed", then any of ", 2 more", ", drift" and ", unlike" */
const char *history_change(const Cell *cell);

/* "26.1 to 26.2: fixed, confirmed; 26.2 to 26.3: .." */
const char *history_cells(const Cell *cells, size_t count);

#endif
