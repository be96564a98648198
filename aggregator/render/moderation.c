#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"

void report_moderation(const Report *report)
{
    const ListDocument document = {"The moderation log", "No ruling has been made.",
                                   "anefleet.rulings/1", "rulings",
                                   &(Ruling){0},         ""};

    document_whole(
        report, &document,
        &(RecordList){RECORD_LIST(report->table->fleet.moderation.rulings, columns_of_ruling)});
}
