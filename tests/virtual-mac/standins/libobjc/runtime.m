/* What Apple's runtime has and the GNU one lacks, or must answer differently. dlsym finds the rest
 * (selectors, methods, encodings) in the GNU runtime itself. */
#include <dlfcn.h>
#include <objc/message.h>

#include "tests/virtual-mac/bridge/bridge.h"

IMP runtime_look_up(id receiver, SEL selector);
id objc_retain(id object);
void objc_release(id object);
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *pool);

static bool is_in_runtime(const void *address)
{
    Dl_info place;

    return dladdr(address, &place) && strstr(place.dli_fname, "/libobjc.so");
}

/* The GNU runtime itself comes here to link a class to its superclass, and must find it. */
Class objc_getClass(const char *name)
{
    if (cJSON_IsNull(support_member(session_part("classes"), name)) &&
        !is_in_runtime(__builtin_return_address(0)))
        return Nil;
    return objc_lookUpClass(name);
}

id objc_retain(id object)
{
    ACCOUNT();
    bridge_require_alive(object, __func__);
    return bridge_hand_over(object);
}

void objc_release(id object)
{
    ACCOUNT();
    if (object)
        bridge_take_back(object, __func__);
    [object release];
}

void *objc_autoreleasePoolPush(void)
{
    ACCOUNT();
    return [NSAutoreleasePool new];
}

void objc_autoreleasePoolPop(void *pool)
{
    ACCOUNT();
    [REQUIRE(pool, NSAutoreleasePool) release];
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Cocoa's naming rule says which messages give or take a reference. */
static void account_for_ownership(id receiver, const char *message)
{
    if (support_equal(message, "retain"))
        [bridge_hand_over(receiver) release];
    else if (support_equal(message, "release") || support_equal(message, "autorelease") ||
             support_equal(message, "drain"))
        bridge_take_back(receiver, message);
    else if (starts_with(message, "alloc") || starts_with(message, "new") ||
             starts_with(message, "copy") || starts_with(message, "mutableCopy"))
        bridge_expect_unseen();
}

/* The exception that follows ends only the worker, and its parent may carry on. */
static void note_if_unknown_to_core_ml(id receiver, SEL selector)
{
    Class kind = object_getClass(receiver);
    const char *name = class_getName(kind);
    if ((starts_with(name, "ML") || starts_with(name, "VirtualML")) &&
        !class_respondsToSelector(kind, selector))
        session_finding("%s has no method %s on this Mac", name, sel_getName(selector));
}

IMP runtime_look_up(id receiver, SEL selector)
{
    if (receiver) {
        const char *message = sel_getName(selector);
        bridge_require_alive(receiver, message);
        account_for_ownership(receiver, message);
        note_if_unknown_to_core_ml(receiver, selector);
    }
    return objc_msg_lookup(receiver, selector);
}
