#include "aggregator/analysis/tally/failures.h"

#include "common/base/text.h"

static int compare_errors(const FailureCount *a, const FailureCount *b)
{
    int order = a->host == b->host ? 0 : macos_compare(&b->host->os, &a->host->os);

    THEN_BY(order, text_compare(a->step, b->step));
    return THEN_BY(order, text_compare(a->error, b->error));
}

bool failures_alike(const FailureCount *a, const FailureCount *b)
{
    return compare_errors(a, b) == 0;
}

static int compare_cases(const void *a, const void *b)
{
    const FailureCount *left = a, *right = b;
    int order = compare_errors(left, right);

    THEN_BY(order, platform_compare(left->host, right->host));
    THEN_BY(order, ORDER_OF(left->example->machine, right->example->machine));
    return THEN_BY(order, ORDER_OF(left->example->run, right->example->run));
}

/* Until now each item is one case, with those of a machine together, and those of a run. */
static void merge_cases(FailureCounts *failures)
{
    const Input *previous = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < failures->count; i++) {
        const FailureCount next = failures->items[i];
        FailureCount *last = &failures->items[kept - (kept > 0)];

        if (previous && last->host == next.host && failures_alike(last, &next)) {
            last->runs += next.example->run != previous->run;
            last->machines += next.example->machine != previous->machine;
            if (id_compare(&next.example->id, &last->example->id) < 0)
                last->example = next.example;
        } else {
            failures->items[kept++] = next;
        }
        previous = next.example;
    }
    failures->count = kept;
}

bool failures_build(FailureCounts *failures, const Fleet *fleet, Error *err)
{
    for (size_t i = 0; i < fleet->breakages.count; i++) {
        const Breakage *breakage = &fleet->breakages.items[i];
        const Finding *finding = &fleet->findings.items[breakage->finding];
        const Input *input = &fleet->inputs.items[finding->input];
        const FailureCount one = {.host = fleet_host(fleet, input),
                                  .step = fleet_text(fleet, breakage->step),
                                  .error = fleet_text(fleet, breakage->error),
                                  .runs = 1,
                                  .machines = 1,
                                  .example = input};

        if (input->status == STATUS_USED && finding->status != STATUS_DUPLICATE &&
            !vec_append(failures, one))
            return error_no_memory(err);
    }
    vec_sort(failures, compare_cases);
    merge_cases(failures);
    return true;
}
