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

/* Core ML's width stands in for width 1, and is then part of the method. */
static Shape asked_for(const Experiment *experiment, Shape shape)
{
    if (shape.width == SCAN_CORE_ML_WIDTH && experiment_is_core_ml(experiment))
        shape.width = 1;
    return shape;
}

bool experiment_same_arms(const Experiment *a, const Experiment *b)
{
    return a->topic == b->topic && shape_equal(asked_for(a, a->on), asked_for(b, b->on)) &&
           shape_equal(asked_for(a, a->off), asked_for(b, b->off));
}

static int compare_shapes(Shape a, Shape b)
{
    int order = ORDER_OF(a.kind, b.kind);

    THEN_BY(order, ORDER_OF(a.cout, b.cout));
    THEN_BY(order, ORDER_OF(a.cin, b.cin));
    THEN_BY(order, ORDER_OF(a.width, b.width));
    return THEN_BY(order, ORDER_OF(a.parts, b.parts));
}

int experiment_compare(const Experiment *a, const Experiment *b)
{
    int order = ORDER_OF(a->topic, b->topic);

    THEN_BY(order, compare_shapes(asked_for(a, a->on), asked_for(b, b->on)));
    THEN_BY(order, compare_shapes(asked_for(a, a->off), asked_for(b, b->off)));
    THEN_BY(order, ORDER_OF(b->protocol, a->protocol));
    THEN_BY(order, strcmp(a->route, b->route));
    THEN_BY(order, strcmp(b->dialect, a->dialect));
    THEN_BY(order, ORDER_OF(a->scheduled, b->scheduled));
    THEN_BY(order, ORDER_OF(a->on.width, b->on.width));
    THEN_BY(order, ORDER_OF(a->off.width, b->off.width));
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
