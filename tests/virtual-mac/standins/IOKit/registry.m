/* The IORegistry. A service is a dictionary, as in the profile's `registry`. */
#include "tests/virtual-mac/standins/IOKit/handles.h"

#define CLASS_KEY @"IOProviderClass"

enum { IO_NAME_SIZE = 128 };

const uint32_t kIOMainPortDefault = 0;
const uint32_t kIOMasterPortDefault = 0;

static NSMutableArray *all_services(void)
{
    NSMutableArray *services = [NSMutableArray array];
    if (cJSON_IsArray(session_part("registry")))
        [services addObjectsFromArray:bridge_from_json(session_part("registry"))];
    if (!support_equal(support_text(session_part("power"), "sensor"), "absent"))
        [services addObject:[NSDictionary dictionaryWithObjectsAndKeys:@"AppleSMC", @"class",
                                                                       @"AppleSMCKeysEndpoint",
                                                                       @"name", nil]];
    return services;
}

/* Consumes `matching`. */
static NSArray *services_matching(uint32_t main_port, id matching, const char *caller)
{
    if (main_port != kIOMainPortDefault)
        SESSION_CRASH("%s was given 0x%x as the main port", caller, main_port);
    NSString *kind =
        [bridge_require(matching, [NSDictionary class], caller) objectForKey:CLASS_KEY];
    bridge_take_back([matching autorelease], caller);
    NSMutableArray *found = [NSMutableArray array];
    for (NSDictionary *service in all_services()) {
        if ([[service objectForKey:@"class"] isEqual:kind])
            [found addObject:service];
    }
    return found;
}

id IOServiceMatching(const char *class_name)
{
    ACCOUNT();
    WITH_POOL();
    NSString *kind = [NSString stringWithUTF8String:class_name];
    return bridge_hand_over([NSMutableDictionary dictionaryWithObject:kind forKey:CLASS_KEY]);
}

int IOServiceGetMatchingServices(uint32_t main_port, id matching, uint32_t *iterator)
{
    ACCOUNT();
    WITH_POOL();
    NSArray *found = services_matching(main_port, matching, __func__);
    *iterator = [found count] > 0 ? handle_open(HANDLE_ITERATOR, [found objectEnumerator]) : 0;
    return 0;
}

uint32_t IOServiceGetMatchingService(uint32_t main_port, id matching)
{
    ACCOUNT();
    WITH_POOL();
    id service = [services_matching(main_port, matching, __func__) firstObject];
    return service ? handle_open(HANDLE_SERVICE, service) : 0;
}

uint32_t IOIteratorNext(uint32_t iterator)
{
    ACCOUNT();
    WITH_POOL();
    id service = iterator ? [handle_object(iterator, HANDLE_ITERATOR, __func__) nextObject] : nil;
    return service ? handle_open(HANDLE_SERVICE, service) : 0;
}

int IOObjectRelease(uint32_t object)
{
    ACCOUNT();
    WITH_POOL();
    if (!object)
        return IO_BAD_ARGUMENT;
    handle_close(object, HANDLE_ITERATOR | HANDLE_SERVICE, __func__);
    return 0;
}

id IORegistryEntryCreateCFProperty(uint32_t entry, id key, const void *allocator, uint32_t options)
{
    ACCOUNT();
    WITH_POOL();
    NSDictionary *service = handle_object(entry, HANDLE_SERVICE, __func__);
    if (![REQUIRE(key, NSString) isEqual:@"DeviceProperties"])
        return nil;
    return bridge_hand_over([service objectForKey:@"properties"]);
}

/* All of the buffer is written, so that a short one is found out. */
static int copy_name(NSString *name, char *buffer)
{
    if (!name)
        return IO_UNSUPPORTED;
    memset(buffer, 0, IO_NAME_SIZE);
    snprintf(buffer, IO_NAME_SIZE, "%s", [name UTF8String]);
    return 0;
}

int IORegistryEntryGetName(uint32_t entry, char *name)
{
    ACCOUNT();
    WITH_POOL();
    return copy_name([handle_object(entry, HANDLE_SERVICE, __func__) objectForKey:@"name"], name);
}

int IOObjectGetClass(uint32_t entry, char *name)
{
    ACCOUNT();
    WITH_POOL();
    return copy_name([handle_object(entry, HANDLE_SERVICE, __func__) objectForKey:@"class"], name);
}
