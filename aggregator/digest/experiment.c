#include "aggregator/digest/experiment.h"

#include <string.h>

_Static_assert(sizeof(Platform) == CHIP_NAME_CAPACITY + sizeof(MacOS) + 4, "Host has padding");
_Static_assert(sizeof(Experiment) == 52, "Experiment has padding");

Shape experiment_off_shape(const Experiment *experiment)
{
    return (Shape){experiment->cout, experiment->cin_off, (Kind)experiment->kind};
}

Shape experiment_on_shape(const Experiment *experiment)
{
    return (Shape){experiment->cout, experiment->cin_on, (Kind)experiment->kind};
}

int experiment_compare(const Experiment *a, const Experiment *b)
{
    int order = ORDER_OF(a->topic, b->topic);

    THEN_BY(order, ORDER_OF(a->kind, b->kind));
    THEN_BY(order, ORDER_OF(a->cout, b->cout));
    THEN_BY(order, ORDER_OF(a->cin_on, b->cin_on));
    THEN_BY(order, ORDER_OF(a->cin_off, b->cin_off));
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
