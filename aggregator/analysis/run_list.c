#include "aggregator/analysis/run_list.h"

#include <string.h>

#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/verdict/verdict.h"

static const int64_t MOST_LEAD_S = 90 * TIMESTAMP_DAY_S;

static int compare_newest_first(const void *a, const void *b)
{
    const Input *first = *(const Input *const *)a, *second = *(const Input *const *)b;
    int order = ORDER_OF(second->started_s, first->started_s);

    return THEN_BY(order, fleet_compare_ids(a, b));
}

/* How many runs at the head of a sorted list are too far ahead of the third machine in it. */
static size_t count_too_late(const InputList *list)
{
    uint32_t machines[VERDICT_QUORUM];
    size_t seen = 0, late = 0;

    for (size_t i = 0; i < list->count && list->items[i]->started_s > 0; i++) {
        size_t known = 0;

        while (known < seen && machines[known] != list->items[i]->machine)
            known++;
        if (known == seen)
            machines[seen++] = list->items[i]->machine;
        if (seen < VERDICT_QUORUM)
            continue;
        while (list->items[late]->started_s - list->items[i]->started_s > MOST_LEAD_S)
            late++;
        break;
    }
    return late;
}

static void reverse(const Input **items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const Input *swapped = items[i];

        items[i] = items[count - 1 - i];
        items[count - 1 - i] = swapped;
    }
}

void run_list_sort(InputList *list)
{
    vec_sort(list, compare_newest_first);

    const size_t late = count_too_late(list);
    if (late == 0)
        return;
    reverse(list->items, late);
    reverse(list->items + late, list->count - late);
    reverse(list->items, list->count);
}

static bool passes(const Fleet *fleet, const Input *input, const RunFilter *filter)
{
    const Platform *host = fleet_host(fleet, input);

    return filter_admits(filter->only, host->chip, &host->os) &&
           (!filter->key ||
            (input->type == INPUT_BUNDLE &&
             memcmp(fleet_key(fleet, input->machine), filter->key, sizeof *filter->key) == 0)) &&
           (!filter->agent || text_equal(fleet_text(fleet, input->agent), filter->agent)) &&
           (!filter->source || input->source == *filter->source) &&
           (!filter->standing || run_status(fleet, input).standing == *filter->standing);
}

bool run_list_build(InputList *list, const Fleet *fleet, const RunFilter *filter, Error *err)
{
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const Input *input = &fleet->inputs.items[i];

        if ((input->type == INPUT_BUNDLE || input->type == INPUT_PROFILER) &&
            input->status != STATUS_WITHDRAWN && passes(fleet, input, filter) &&
            !vec_append(list, input))
            return error_no_memory(err);
    }
    run_list_sort(list);
    return true;
}
