#include "aggregator/analysis/groups.h"

#include "common/base/text.h"

static int compare_places(const GroupMember *a, const GroupMember *b)
{
    int order = chip_compare_names(a->like.text, b->like.text);

    return THEN_BY(order, macos_compare(&a->step->os, &b->step->os));
}

/* Steps are in the chips' order already. */
static int compare_members(const void *a, const void *b)
{
    const GroupMember *left = a, *right = b;
    int order = compare_places(left, right);

    return THEN_BY(order, ORDER_OF(left->step, right->step));
}

static GroupMember member_of(const Step *step, GroupBy by)
{
    const Label group = (by == GROUP_BY_TIER ? chip_tier : chip_generation)(step->headline.chip);

    if (by == GROUP_BY_GENERATION || text_equal(group.text, "other"))
        return (GroupMember){group, group, step};
    return (GroupMember){
        group, text_equal(group.text, "base") ? (Label){"M1"} : label_format("M1 %s", group.text),
        step};
}

static bool list_members(Groups *groups, const Table *table, GroupBy by, const Filter *only)
{
    for (size_t i = 0; i < table->steps.count; i++) {
        const Step *step = &table->steps.items[i];

        if (step->headline.verdict.source != SOURCE_NONE && filter_admits_any(only, step->builds) &&
            !vec_append(&groups->members, member_of(step, by)))
            return false;
    }
    vec_sort(&groups->members, compare_members);
    return true;
}

static void widen(Middle *range, double figure)
{
    *range = (Middle){fmin(range->low, figure), fmax(range->high, figure)};
}

static void take_in(Group *group, const Verdict *verdict)
{
    group->count++;
    group->machines += verdict->machines;
    group->classes[verdict_class(verdict->ratio)]++;
    widen(&group->ratio, verdict->ratio);
    widen(&group->off_gbps, verdict->off_gbps);
    widen(&group->on_gbps, verdict->on_gbps);
}

bool groups_build(Groups *groups, const Table *table, GroupBy by, const Filter *only, Error *err)
{
    *groups = (Groups){0};
    if (!list_members(groups, table, by, only))
        return error_no_memory(err);
    for (size_t i = 0; i < groups->members.count; i++) {
        const GroupMember *member = &groups->members.items[i];
        const Group empty = {member, .ratio = NO_SPLIT, .off_gbps = NO_SPLIT, .on_gbps = NO_SPLIT};

        if ((i == 0 || compare_places(member - 1, member) != 0) &&
            !vec_append(&groups->groups, empty))
            return error_no_memory(err);
        take_in(&groups->groups.items[groups->groups.count - 1], &member->step->headline.verdict);
    }
    return true;
}

void groups_free(Groups *groups)
{
    vec_free(&groups->groups);
    vec_free(&groups->members);
}
