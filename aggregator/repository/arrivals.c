#include "aggregator/repository/arrivals.h"

#include <string.h>

/* NULL for lack of memory. */
static Arrival *add(Arrivals *arrivals, const char *path)
{
    Arrival *arrival = vec_push(&arrivals->list);

    if (arrival)
        *arrival = (Arrival){.path = strdup(path), .order = arrivals->list.count};
    arrivals->incomplete = arrivals->incomplete || !arrival || !arrival->path;
    return arrival;
}

static void take(const char *path, const Entry *entry, void *context)
{
    Arrival *arrival = add(context, path);

    if (arrival) {
        arrival->type = entry->type;
        arrival->id = entry->id;
    }
}

static void refuse(const char *path, const Error *why, void *context)
{
    Arrivals *arrivals = context;
    Arrival *arrival = add(arrivals, path);

    arrivals->refused++;
    if (arrival && (arrival->refusal = malloc(sizeof *why)))
        *arrival->refusal = *why;
    else
        arrivals->incomplete = true;
}

IntakeSettings arrivals_settings(Arrivals *arrivals)
{
    return (IntakeSettings){.taken = take, .refused = refuse, .context = arrivals};
}

static int compare_arrivals(const void *first, const void *second)
{
    const Arrival *a = first, *b = second;
    int order = strcmp(a->path, b->path);

    return THEN_BY(order, ORDER_OF(a->order, b->order));
}

bool arrivals_finish(Arrivals *arrivals, Error *err)
{
    if (arrivals->incomplete)
        return error_no_memory(err);
    vec_sort(&arrivals->list, compare_arrivals);
    return true;
}

void arrivals_free(Arrivals *arrivals)
{
    for (size_t i = 0; i < arrivals->list.count; i++) {
        free(arrivals->list.items[i].path);
        free(arrivals->list.items[i].refusal);
    }
    vec_free(&arrivals->list);
}
