#include "aggregator/digest/experiment.h"

#include <string.h>

_Static_assert(sizeof(Platform) == CHIP_NAME_CAPACITY + sizeof(MacOS) + 4, "Platform has padding");
_Static_assert(sizeof(Experiment) == 76, "Experiment has padding");

Shape experiment_subject(const Experiment *experiment)
{
    return experiment->topic == TOPIC_FIX ? experiment->off : experiment->on;
}

int experiment_lattice_index(const Experiment *experiment, uint32_t cores)
{
    return experiment->topic == TOPIC_PAIR ? lattice_index(experiment->on, cores) : -1;
}

bool experiment_is_core_ml(const Experiment *experiment)
{
    return strcmp(experiment->route, SCAN_ROUTE_CORE_ML) == 0;
}

bool experiment_same_arms(const Experiment *a, const Experiment *b)
{
    return a->topic == b->topic && shape_equal(a->on, b->on) && shape_equal(a->off, b->off);
}

static int compare_shapes(const Shape *a, const Shape *b)
{
    int order = ORDER_OF(a->kind, b->kind);

    THEN_BY(order, ORDER_OF(a->cout, b->cout));
    THEN_BY(order, ORDER_OF(a->cin, b->cin));
    THEN_BY(order, ORDER_OF(a->width, b->width));
    return THEN_BY(order, ORDER_OF(a->parts, b->parts));
}

int experiment_compare(const Experiment *a, const Experiment *b)
{
    int order = ORDER_OF(a->topic, b->topic);

    THEN_BY(order, compare_shapes(&a->on, &b->on));
    THEN_BY(order, compare_shapes(&a->off, &b->off));
    THEN_BY(order, ORDER_OF(b->protocol, a->protocol));
    THEN_BY(order, strcmp(a->route, b->route));
    THEN_BY(order, strcmp(b->dialect, a->dialect));
    THEN_BY(order, ORDER_OF(a->scheduled, b->scheduled));
    return order;
}

int platform_compare(const Platform *a, const Platform *b)
{
    if (a == b)
        return 0;
    int order = chip_compare_names(a->chip, b->chip);
    THEN_BY(order, macos_compare(&a->os, &b->os));
    THEN_BY(order, ORDER_OF(a->ane_cores, b->ane_cores));
    return order;
}
