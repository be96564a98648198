#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"

bool report_runs(const Report *report, const RunFilter *filter, Error *err)
{
    const ListDocument document = {"Runs, the newest first", "There is no such run.",
                                   "anefleet.runs/1",        "runs",
                                   &(const Input *){NULL},   ""};
    InputList runs = {0};
    const bool ok = run_list_build(&runs, &report->table->fleet, filter, err);

    if (ok)
        document_whole(report, &document, &(RecordList){RECORD_LIST(runs, columns_of_run)});
    vec_free(&runs);
    return ok;
}
