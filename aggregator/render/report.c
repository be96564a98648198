#include "aggregator/render/report.h"

static bool compare(const Report *report, const CompareRequest *request, Error *err)
{
    Comparison comparison;
    const bool ok = comparison_build(&comparison, report->table, request, report->only, err) &&
                    report_comparison(report, &comparison, err);

    comparison_free(&comparison);
    return ok;
}

bool report_write(const Table *table, const ReportRequest *request, Buf *out, Error *err)
{
    const Report report = {table, request->format, request->only, out};

    switch (request->kind) {
    case REPORT_TABLE:
        report_table(&report);
        break;
    case REPORT_TABLE_BY_OS:
        report_table_by_os(&report);
        break;
    case REPORT_BRIEF:
        report_brief(&report);
        break;
    case REPORT_MODERATION:
        report_moderation(&report);
        break;
    case REPORT_GROUPS:
        return report_groups(&report, request->group_by, err);
    case REPORT_COMPARISON:
        return compare(&report, &request->compare, err);
    case REPORT_WANTED:
        return report_wanted(&report, err);
    case REPORT_FAILURES:
        return report_failures(&report, err);
    case REPORT_RUNS:
        return report_runs(&report, &request->runs, err);
    }
    return true;
}

const char *report_media_type(Format format)
{
    static const char *const types[] = {"text/plain; charset=utf-8", "text/markdown; charset=utf-8",
                                        "text/csv; charset=utf-8", "application/json"};

    return types[format];
}
