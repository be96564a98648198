/* The table, a comparison and the wanted runs, as the commands print them and the server serves
 * them. Each appends to `out`, where failure shows in buf_check. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_REPORT_H
#define ANEFLEET_AGGREGATOR_RENDER_REPORT_H

#include "aggregator/analysis/wanted.h"

#define REPORT_FORMATS "text|md|csv|json"
#define REPORT_MAX_BYTES (1024 * MIB)
#define REPORT_SIMULATED                                                                           \
    "SIMULATED: these figures come from a virtual Mac. They are no measurement."

/* In the order of REPORT_FORMATS. */
typedef enum { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON } Format;

typedef enum { REPORT_TABLE, REPORT_TABLE_BY_OS, REPORT_COMPARISON, REPORT_WANTED } ReportKind;

typedef struct {
    ReportKind kind;
    Format format;
    CompareRequest compare;
} ReportRequest;

/* Does whatever analysis the report needs beyond the table, and then calls one of those below. */
MUST_CHECK bool report_write(const Table *table, const ReportRequest *request, Buf *out,
                             Error *err);

const char *report_media_type(Format format);

void report_table(const Table *table, Format format, Buf *out);

/* Chip against macOS version, and each build's failures and compiler probe. The JSON is that of
 * report_table, which holds all of this. */
void report_table_by_os(const Table *table, Format format, Buf *out);

void report_comparison(const Table *table, const Comparison *comparison, Format format, Buf *out);
void report_wanted(const Table *table, const Wanted *wanted, Format format, Buf *out);

#endif
