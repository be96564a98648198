#include "agent/measure/ways.h"

enum { FIRST_MACOS_WITH_IOS18 = 15 };

bool ways_has_dialect(const MacOS *os, Dialect dialect)
{
    const uint32_t major = macos_major(os->version);

    return dialect == DIALECT_IOS16 || major == 0 || major >= FIRST_MACOS_WITH_IOS18;
}

static void add(Ways *ways, RouteChoice choice, Route route, Dialect dialect)
{
    if (choice == ROUTE_AUTO || choice == route_choose(route))
        ways->items[ways->count++] = (RouteAndDialect){route, dialect};
}

/* The older dialect guards against a fault in our text, which a package does not need. */
Ways ways_for(const MacOS *os, RouteChoice choice)
{
    const Dialect newest = ways_has_dialect(os, DIALECT_IOS18) ? DIALECT_IOS18 : DIALECT_IOS16;
    Ways ways = {0};

    for (Dialect dialect = newest; dialect < DIALECT_COUNT; dialect++)
        for (Route route = 0; !route_takes_packages(route); route++)
            add(&ways, choice, route, dialect);
    for (Route route = ROUTE_PACKAGE; route < ROUTE_COUNT; route++)
        add(&ways, choice, route, newest);
    return ways;
}

void ways_write(RouteAndDialect way, JsonWriter *json)
{
    json_put_text(json, "route", route_names[way.route]);
    json_put_text(json, "dialect", model_dialect_names[way.dialect]);
}
