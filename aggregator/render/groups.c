#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"
#include "aggregator/render/words.h"

static void range_columns(Record *record, const char *const keys[2], const char *title,
                          Middle range, int decimals)
{
    const int shown = MIN_OF(decimals, 2);

    record_number(record, keys[0], NULL, range.low, decimals);
    record_number(record, keys[1], NULL, range.high, decimals);
    if (range.low < range.high)
        record_printf(record, NULL, title, "%s", label_interval(range.low, range.high, shown).text);
    else
        record_number(record, NULL, title, range.low, shown);
}

static void class_columns(Record *record, const Group *group)
{
    static const struct {
        NotchClass class;
        const char *key;
    } classes[] = {{CLASS_NOTCH, "notch"},
                   {CLASS_MILDER, "milder"},
                   {CLASS_NO_NOTCH, "flat"},
                   {CLASS_UNKNOWN, "split"}};

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        record_number(record, classes[i].key, NULL, group->classes[classes[i].class], 0);
}

static void group_columns(Record *record, const void *item)
{
    const Group *group = item;
    Words chips = {""};

    for (size_t i = 0; i < group->count; i++) {
        const Headline *headline = &group->members[i].step->headline;
        words_add(&chips, "%s%s %s", i > 0 ? ", " : "", headline->chip, words_headline(headline));
    }
    record_text(record, "group", "Group", group->members->group.text);
    columns_os(record, &group->members->step->os);
    record->os = NULL; /* its members have passed the filter */
    range_columns(record, (const char *[]){"ratio_min", "ratio_max"}, ">Ratio", group->ratio,
                  RATIO_DECIMALS);
    range_columns(record, (const char *[]){"off_gbps_min", "off_gbps_max"}, ">Control GB/s",
                  group->off_gbps, GBPS_DECIMALS);
    range_columns(record, (const char *[]){"on_gbps_min", "on_gbps_max"}, ">Probe GB/s",
                  group->on_gbps, GBPS_DECIMALS);
    record_number(record, "machines", ">Machines", group->machines, 0);
    class_columns(record, group);
    record_text(record, "chips", "Chips", record_keep(record, chips.text));
}

bool report_groups(const Report *report, GroupBy by, Error *err)
{
    const ListDocument document = {by == GROUP_BY_TIER ? "The ANE notch, by tier and macOS"
                                                       : "The ANE notch, by generation and macOS",
                                   "There are no results to show.",
                                   "anefleet.groups/1",
                                   "groups",
                                   &(Group){.members = &(GroupMember){.step = &(Step){.runs = 0}}},
                                   ""};
    Groups groups;
    const bool ok = groups_build(&groups, report->table, by, report->only, err);

    if (ok)
        document_whole(report, &document, &(RecordList){RECORD_LIST(groups.groups, group_columns)});
    groups_free(&groups);
    return ok;
}
