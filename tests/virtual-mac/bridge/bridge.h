/* What the Objective-C stand-ins share. CF types and Foundation objects are the same objects. */
#ifndef VIRTUAL_MAC_BRIDGE_H
#define VIRTUAL_MAC_BRIDGE_H

#import <Foundation/Foundation.h>

#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/coreml/image.h"
#include "tests/virtual-mac/engine/engine.h"

/* Ownership. The bridge counts the references that the command owns, so that releasing one that is
 * only borrowed fails at once, not when the owner next uses it. `caller` names the function. */

/* Retains the object on the command's behalf and returns it. Nil passes through. */
id bridge_hand_over(id object);

/* Takes one of the command's references back, without releasing it. */
void bridge_take_back(id object, const char *caller);

/* The command is about to own whatever alloc, new or copy returns, which is not seen here. */
void bridge_expect_unseen(void);

/* Crashes unless the object is alive and of that class. Returns it. */
id bridge_require(id object, Class kind, const char *caller);
#define REQUIRE(object, Kind) ((Kind *)bridge_require(object, [Kind class], __func__))

/* Crashes if the object, which may be nil, has been deallocated. */
void bridge_require_alive(id object, const char *caller);

/* C functions are called without an autorelease pool: this gives the enclosing block its own. */
#define WITH_POOL()                                                                                \
    NSAutoreleasePool *pool __attribute__((cleanup(bridge_drain))) = [NSAutoreleasePool new]
void bridge_drain(NSAutoreleasePool **pool);

/* Crashes if the calling thread has no autorelease pool. */
void bridge_require_pool(const char *framework);

/* Returns the argument. If it is not of that class, records a finding and raises. */
id bridge_argument(id object, Class kind, const char *name);
#define ARGUMENT(object, Kind) ((Kind *)bridge_argument(object, [Kind class], #object))

/* Raises if the profile makes this step raise, and returns whether it makes it fail. */
bool bridge_step_fails(const char *step, const FailureSubject *subject);

/* Raises, stays silent or sets `*error`, as the failure says. `error` may be NULL. Returns false.
 */
bool bridge_report(const EngineError *failure, NSError **error);

/* Autoreleased. Null members are left out, and null itself is nil. */
id bridge_from_json(const cJSON *json);

/* Whether a number is one of the two CFBooleans. */
bool bridge_is_boolean(id object);

/* Makes a class lack the selectors, and have the type encodings, that the profile gives. */
void bridge_apply_profile(Class kind);

@interface IOSurface : NSObject {
  @public
    Surface surface;
}
@end

@interface CVPixelBuffer : NSObject {
  @public
    Image image;
}
@end

/* A dictionary made through CoreFoundation. It promises no order, so it lists its keys in the one
 * that is least convenient: backwards, which puts "offset" before "data". */
@interface VirtualCFDictionary : NSMutableDictionary {
    NSMutableDictionary *contents;
  @public
    bool isFrozen;
}
@end

#endif
