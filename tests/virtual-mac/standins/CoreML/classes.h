/* The classes of CoreML.framework, and what their files share. docs/core-ml.md is the source.
 *
 * The profile can take any method away, so the stand-in never sends itself one. */
#ifndef VIRTUAL_MAC_CORE_ML_CLASSES_H
#define VIRTUAL_MAC_CORE_ML_CLASSES_H

#include "tests/virtual-mac/bridge/bridge.h"
#include "tests/virtual-mac/coreml/loaded.h"

/* MLFeatureType. */
enum { TYPE_INT64 = 1, TYPE_DOUBLE, TYPE_STRING, TYPE_IMAGE, TYPE_ARRAY, TYPE_STATE = 8 };

/* Each instance must be gone by the time the process exits. Its getters answer from `fields`.
 * -init answers nil, except where Apple's class is made that way. */
@interface VirtualMLObject : NSObject {
  @public
    NSMutableDictionary *fields;
}
@end

#define FOLLOWS_PROFILE()                                                                          \
    +(void)load                                                                                    \
    {                                                                                              \
        bridge_apply_profile(self);                                                                \
    }
#define OBJECT_GETTER(name)                                                                        \
    -(id)name                                                                                      \
    {                                                                                              \
        return [fields objectForKey:@ #name];                                                      \
    }
#define NUMBER_GETTER(Type, name)                                                                  \
    -(Type)name                                                                                    \
    {                                                                                              \
        return (Type)[[fields objectForKey:@ #name] doubleValue];                                  \
    }

/* Declares a class that has nothing but fields, and opens its implementation. */
#define RECORD(Name) interface Name : VirtualMLObject @end @implementation Name FOLLOWS_PROFILE()

/* An autoreleased instance. Its fields follow in pairs, key first, and end with nil. A value may
 * be nil. */
id ml_make(Class kind, ...) __attribute__((sentinel));

/* Ends an `init` that has failed: frees the receiver, reports the failure if there is one, and
 * returns nil. */
id ml_fail_init(id receiver, const EngineError *failure, NSError **error);

NSNumber *ml_number(double number);
NSString *ml_string(const char *text);
NSArray *ml_shape(const ArrayShape *shape);

/* The path of a file URL. NULL, with the failure filled in, for nil or any other URL. */
const char *ml_path(id url, EngineError *failure);

/* Its text lasts as long as the autorelease pool. */
Configuration ml_configuration(id configuration);

@interface MLMultiArray : VirtualMLObject {
  @public
    Array array;
    CVPixelBuffer *pixels; /* which owns the bytes, if there is one */
}
@end

@interface MLFeatureValue : VirtualMLObject
@end

/* What a prediction returns. */
@interface VirtualMLFeatureProvider : VirtualMLObject
@end

@interface MLPredictionOptions : VirtualMLObject
@end

/* Autoreleased. */
MLMultiArray *ml_array(const ArrayShape *shape, size_t alignment);
MLFeatureValue *ml_array_value(MLMultiArray *array);
id ml_description(const Loaded *loaded);

/* The caller's completion block, checked, and copied if it is on the stack. */
typedef struct Handler Handler;
Handler *handler_take(void *block);

/* Each of these uses the handler up. The first calls it before returning, the second from another
 * thread once the caller waits, and the third never. Make the result in a pool of its own, so that
 * it is only lent to the handler. */
void handler_call_now(Handler *handler, id result, NSError *error);
void handler_call_later(Handler *handler, id result, NSError *error);
void handler_abandon(Handler *handler);

#endif
