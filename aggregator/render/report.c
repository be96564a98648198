#include "aggregator/render/report.h"

bool report_write(const Table *table, const ReportRequest *request, Buf *out, Error *err)
{
    const ReportKind kind = request->kind;
    Comparison comparison = {0};
    Wanted wanted = {0};
    const bool ok =
        (kind < REPORT_COMPARISON || compare_build(&comparison, table, &request->compare, err)) &&
        (kind != REPORT_WANTED || wanted_build(&wanted, table, &comparison, err));

    if (ok && kind == REPORT_WANTED)
        report_wanted(table, &wanted, request->format, out);
    else if (ok && kind == REPORT_COMPARISON)
        report_comparison(table, &comparison, request->format, out);
    else if (ok)
        (kind == REPORT_TABLE ? report_table : report_table_by_os)(table, request->format, out);
    vec_free(&wanted);
    compare_free(&comparison);
    return ok;
}

const char *report_media_type(Format format)
{
    static const char *const types[] = {"text/plain; charset=utf-8", "text/markdown; charset=utf-8",
                                        "text/csv; charset=utf-8", "application/json"};

    return types[format];
}
