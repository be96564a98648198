/* The routes to the Neural Engine, and the frameworks that each needs. */
#ifndef ANEFLEET_AGENT_PROGRAM_ROUTE_H
#define ANEFLEET_AGENT_PROGRAM_ROUTE_H

#include "agent/ane/ane.h"
#include "agent/core_ml/core_ml.h"

/* In the order in which they are tried. */
typedef enum {
    ROUTE_CLIENT,    /* our text, through _ANEClient */
    ROUTE_IN_MEMORY, /* our text, through _ANEInMemoryModel */
    ROUTE_PACKAGE,   /* our package, compiled by Core ML, through _ANEClient */
    ROUTE_CORE_ML,   /* the same, through Core ML */
    ROUTE_COUNT,
} Route;

extern const char *const route_names[ROUTE_COUNT];

/* Which routes to try: all, or one. The values are the positions in ROUTE_CHOICES. */
typedef int RouteChoice;

#define ROUTE_CHOICES "auto|client|in_memory|package|coreml"

enum { ROUTE_AUTO = 0 };

static inline RouteChoice route_choose(Route route)
{
    return (RouteChoice)route + 1;
}

static inline bool route_takes_packages(Route route)
{
    return route >= ROUTE_PACKAGE;
}

/* For any route but ROUTE_CORE_ML. */
static inline AneRoute route_interface(Route route)
{
    return route == ROUTE_IN_MEMORY ? ANE_ROUTE_IN_MEMORY : ANE_ROUTE_CLIENT;
}

/* The shape that the route times for the one that was asked for. */
Shape route_shape(Route route, Shape shape);

/* For use in a worker. It must not move while a program uses it. */
typedef struct {
    Route route;
    System system;
    Ane ane;        /* unless the route is ROUTE_CORE_ML */
    CoreMl core_ml; /* if it takes packages */
} Frameworks;

/* On success, end with route_close, after the last program is freed. */
MUST_CHECK bool route_open(Frameworks *frameworks, Route route, Fault *fault);
void route_close(const Frameworks *frameworks);

#endif
