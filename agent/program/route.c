#include "agent/program/route.h"

#include "common/bundle/scan.h"

const char *const route_names[ROUTE_COUNT] = {"client", "in_memory", "package", SCAN_ROUTE_CORE_ML};

Shape route_shape(Route route, Shape shape)
{
    if (route == ROUTE_CORE_ML)
        shape.width = MAX_OF(shape.width, (uint32_t)SCAN_CORE_ML_WIDTH);
    return shape;
}

bool route_open(Frameworks *frameworks, Route route, Fault *fault)
{
    Error err;

    frameworks->route = route;
    return (system_open(&frameworks->system, &err) || fault_from_error(fault, "libraries", &err)) &&
           (route == ROUTE_CORE_ML || ane_open(&frameworks->ane, route_interface(route), fault)) &&
           (!route_takes_packages(route) ||
            core_ml_open(&frameworks->core_ml, route == ROUTE_CORE_ML, fault));
}

void route_close(const Frameworks *frameworks)
{
    if (frameworks->route == ROUTE_CORE_ML)
        core_ml_clear_cache(&frameworks->core_ml);
}
