/* What differs between the two routes. Only agent/ane/ane*.c include this.
 *
 * Every operation runs inside an autorelease pool. One that takes `error` may leave an NSError
 * there when it fails. */
#ifndef ANEFLEET_AGENT_ANE_ANE_ROUTE_H
#define ANEFLEET_AGENT_ANE_ANE_ROUTE_H

#include "agent/ane/ane.h"

/* Darwin's qos_class_t. We use them as Anemll's profiler does, so that our times compare. */
enum { ANE_QOS_DEFAULT = 21, ANE_QOS_USER_INTERACTIVE = 33 };

struct AneRouteOps {
    const Method *methods; /* all that the operations send */
    size_t method_count;
    Method compile, load, unload, attributes;

    /* Sets the model's object, retained, and its options. */
    bool (*open)(AneModel *model, Fault *fault);

    /* Puts the files where a compile or load looks for them. NULL if they are there already. */
    bool (*stage)(const AneModel *model, Error *err);

    /* Sends `compile`, `load` or `unload`. */
    bool (*step)(const AneModel *model, Method method, ObjcId *error);

    bool (*evaluate)(const AneModel *model, ObjcId request, ObjcId *error);
    void (*purge)(const AneModel *model);
};

extern const AneRouteOps ane_client_ops;
extern const AneRouteOps ane_in_memory_ops;

#endif
