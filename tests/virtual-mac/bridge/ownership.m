#include <pthread.h>

#include "tests/virtual-mac/bridge/bridge.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static NSMapTable *owned; /* a count for each address */
static size_t unseen;

/* GNUstep would exit with status 1, where a Mac aborts. */
static void abort_on_exception(NSException *exception)
{
    fprintf(stderr, "*** Terminating app due to uncaught exception '%s', reason: '%s'\n",
            [[exception name] UTF8String], [[exception reason] UTF8String]);
    abort();
}

/* A C constructor would run before this file's selectors are registered. */
@interface VirtualBridge : NSObject
@end

@implementation VirtualBridge

+ (void)load
{
    WITH_POOL();
    NSSetUncaughtExceptionHandler(abort_on_exception);
    NSZombieEnabled = YES;
    owned = NSCreateMapTable(NSNonOwnedPointerMapKeyCallBacks, NSIntegerMapValueCallBacks, 0);
}

@end

id bridge_hand_over(id object)
{
    if (!object)
        return nil;
    pthread_mutex_lock(&lock);
    NSMapInsert(owned, object, (void *)((uintptr_t)NSMapGet(owned, object) + 1));
    pthread_mutex_unlock(&lock);
    session_hold(HELD_OBJECT);
    return [object retain];
}

void bridge_expect_unseen(void)
{
    pthread_mutex_lock(&lock);
    unseen++;
    pthread_mutex_unlock(&lock);
    session_hold(HELD_OBJECT);
}

void bridge_take_back(id object, const char *caller)
{
    bridge_require_alive(object, caller);
    pthread_mutex_lock(&lock);
    uintptr_t count = (uintptr_t)NSMapGet(owned, object);
    if (count > 1)
        NSMapInsert(owned, object, (void *)(count - 1));
    else if (count == 1)
        NSMapRemove(owned, object);
    else if (unseen > 0)
        unseen--;
    else
        SESSION_CRASH("%s was given a %s that the caller does not own", caller,
                      object_getClassName(object));
    pthread_mutex_unlock(&lock);
    session_give_back(HELD_OBJECT);
}

void bridge_require_alive(id object, const char *caller)
{
    static Class zombie;
    if (!zombie)
        zombie = objc_lookUpClass("NSZombie");
    if (object && object_getClass(object) == zombie)
        SESSION_CRASH("%s was given an object that has been deallocated", caller);
}

id bridge_require(id object, Class kind, const char *caller)
{
    bridge_require_alive(object, caller);
    if (![object isKindOfClass:kind])
        SESSION_CRASH("%s needs %s, and was given %s", caller, class_getName(kind),
                      object ? object_getClassName(object) : "NULL");
    return object;
}

void bridge_drain(NSAutoreleasePool **pool)
{
    [*pool release];
}
