/* The Objective-C runtime and Foundation, from plain C.
 *
 * A selector that its receiver lacks raises an exception, which C cannot catch. So every method
 * that we call is listed in methods.h, and is sent only once runtime_has says that it is there.
 *
 * Send messages between runtime_push_pool and runtime_pop_pool. What a method returns dies with
 * the pool, unless it is retained. */
#ifndef ANEFLEET_AGENT_DARWIN_RUNTIME_H
#define ANEFLEET_AGENT_DARWIN_RUNTIME_H

#include "agent/darwin/cf.h"
#include "agent/darwin/fault.h"
#include "agent/darwin/methods.h"

typedef void *ObjcId;  /* an object or a class; any CfRef is one */
typedef void *ObjcSel; /* a selector */

typedef struct {
    /* Cast it to the method's exact type, never a variadic one: Apple's arm64 passes variadic
     * arguments on the stack, where the method does not look. */
    void (*objc_msgSend)(void);

    ObjcId (*objc_getClass)(const char *name);
    ObjcSel (*sel_registerName)(const char *name);
    void *(*class_getInstanceMethod)(ObjcId class, ObjcSel selector);
    void *(*class_getClassMethod)(ObjcId class, ObjcSel selector);
    const char *(*method_getTypeEncoding)(void *method);
    ObjcId (*objc_retain)(ObjcId object);
    void (*objc_release)(ObjcId object);
    void *(*objc_autoreleasePoolPush)(void);
    void (*objc_autoreleasePoolPop)(void *pool);

    ObjcId (*NSHomeDirectory)(void); /* may be NULL */

    Cf cf;
    ObjcSel selectors[METHOD_COUNT];
} Runtime;

extern const Library runtime_library;
extern const Library runtime_foundation_library;

/* Also loads Foundation and CoreFoundation. There is nothing to close. */
MUST_CHECK bool runtime_open(Runtime *runtime, Error *err);

/* The method's class, or NULL. A class exists once its framework is loaded. */
ObjcId runtime_class(const Runtime *runtime, Method method);

bool runtime_has(const Runtime *runtime, Method method);

/* Fails with `missing_class` or `missing_selector`, naming the first that is not there. */
MUST_CHECK bool runtime_need(const Runtime *runtime, const Method *methods, size_t count,
                             Error *err);

void *runtime_push_pool(const Runtime *runtime);
void runtime_pop_pool(const Runtime *runtime, void *pool);

/* Both take NULL. */
ObjcId runtime_retain(const Runtime *runtime, ObjcId object);
void runtime_release(const Runtime *runtime, ObjcId object);

/* A new object of the method's class, for the caller to release. The first still needs its init. */
ObjcId runtime_alloc(const Runtime *runtime, Method method);
ObjcId runtime_new(const Runtime *runtime, Method method);

/* Send a method that returns an object or another pointer, with no argument, one, or a string. A
 * NULL receiver gives NULL. */
ObjcId runtime_get(const Runtime *runtime, ObjcId receiver, Method method);
ObjcId runtime_get_with(const Runtime *runtime, ObjcId receiver, Method method, ObjcId argument);
ObjcId runtime_get_named(const Runtime *runtime, ObjcId receiver, Method method, const char *name);

/* Sends a method that takes one pointer and returns nothing. */
void runtime_set(const Runtime *runtime, ObjcId receiver, Method method, void *argument);

/* Sends a method that takes nothing and returns a BOOL or an integer, as its `types` say. */
int64_t runtime_get_number(const Runtime *runtime, ObjcId receiver, Method method);

/* Records that `step` failed with an NSError, which may be NULL. Returns false. */
bool runtime_fault(const Runtime *runtime, ObjcId error, const char *step, Fault *fault);

/* Writes one member for each class: its methods' type encodings, or null where one is missing. */
void runtime_describe(const Runtime *runtime, JsonWriter *json);

#endif
