/* The Objective-C runtime and Foundation, from plain C.
 *
 * A selector that its receiver lacks raises an exception, which C cannot catch. So every method
 * that we call is listed in one table, and is sent only once runtime_has says that it is there.
 *
 * Send messages between runtime_push_pool and runtime_pop_pool. What a method returns dies with
 * the pool, unless it is retained. */
#ifndef ANEFLEET_AGENT_DARWIN_RUNTIME_H
#define ANEFLEET_AGENT_DARWIN_RUNTIME_H

#include "agent/darwin/cf.h"
#include "agent/darwin/fault.h"

typedef void *ObjcId;  /* an object or a class; any CfRef is one */
typedef void *ObjcSel; /* a selector */

typedef enum {
    METHOD_CLIENT_SHARED,
    METHOD_CLIENT_COMPILE,
    METHOD_CLIENT_LOAD,
    METHOD_CLIENT_EVALUATE,
    METHOD_CLIENT_UNLOAD,
    METHOD_CLIENT_PURGE,
    METHOD_MODEL_NEW,
    METHOD_MODEL_ATTRIBUTES,

    METHOD_DESCRIPTOR_NEW,
    METHOD_IN_MEMORY_NEW,
    METHOD_IN_MEMORY_IDENTIFIER,
    METHOD_IN_MEMORY_PATH,
    METHOD_IN_MEMORY_COMPILE,
    METHOD_IN_MEMORY_LOAD,
    METHOD_IN_MEMORY_EVALUATE,
    METHOD_IN_MEMORY_UNLOAD,
    METHOD_IN_MEMORY_PURGE,
    METHOD_IN_MEMORY_ATTRIBUTES,

    METHOD_REQUEST_NEW,
    METHOD_REQUEST_NEW_WITH_WEIGHTS,
    METHOD_SURFACE_OBJECT_NEW,

    METHOD_DEVICE_HAS_ANE,
    METHOD_DEVICE_IS_VIRTUAL,
    METHOD_DEVICE_ENGINES,
    METHOD_DEVICE_CORES,
    METHOD_DEVICE_BOARD,
    METHOD_DEVICE_ARCHITECTURE,
    METHOD_DEVICE_SUBTYPE,
    METHOD_DEVICE_VARIANT,

    METHOD_DATA_FROM_FILE,
    METHOD_DICTIONARY_NEW,
    METHOD_DICTIONARY_KEYS,
    METHOD_ERROR_DOMAIN,
    METHOD_ERROR_CODE,
    METHOD_ERROR_DESCRIPTION,
    METHOD_PROCESS_INFO,
    METHOD_PROCESS_LOW_POWER,

    METHOD_COUNT,
} Method;

typedef struct {
    const char *class_name;
    const char *selector; /* after "+" for a class method or "-" for an instance method */
    const char *types;    /* as we call it: the result, then the arguments after self and _cmd */
} MethodInfo;

/* By Method. The methods of a class are neighbours. */
extern const MethodInfo runtime_methods[METHOD_COUNT];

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

/* Send a method that returns an object, with no argument or one. */
ObjcId runtime_get(const Runtime *runtime, ObjcId receiver, Method method);
ObjcId runtime_get_with(const Runtime *runtime, ObjcId receiver, Method method, ObjcId argument);

/* Sends a method that takes nothing and returns a BOOL or an integer, as its `types` say. */
int64_t runtime_get_number(const Runtime *runtime, ObjcId receiver, Method method);

/* Records that `step` failed with an NSError, which may be NULL. Returns false. */
bool runtime_fault(const Runtime *runtime, ObjcId error, const char *step, Fault *fault);

/* Writes one member for each class: its methods' type encodings, or null where one is missing. */
void runtime_describe(const Runtime *runtime, JsonWriter *json);

#endif
