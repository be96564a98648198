/* Arrays and dictionaries. */
#include "tests/virtual-mac/standins/CoreFoundation/core_foundation.h"

/* Only their addresses matter. */
typedef struct {
    CFIndex version;
} CallBacks;

const CallBacks kCFTypeArrayCallBacks = {0};
const CallBacks kCFTypeDictionaryKeyCallBacks = {0};
const CallBacks kCFTypeDictionaryValueCallBacks = {0};

/* With any others a collection would neither keep its contents alive nor find equal strings. */
static void require_callbacks(const CallBacks *given, const CallBacks *wanted, const char *caller)
{
    if (given != wanted)
        SESSION_CRASH("%s was not given the address of its kCFType callbacks", caller);
}

id CFArrayCreate(CFAllocatorRef allocator, const id *values, CFIndex count,
                 const CallBacks *callbacks)
{
    ACCOUNT();
    WITH_POOL();
    if (count > 0)
        require_callbacks(callbacks, &kCFTypeArrayCallBacks, __func__);
    for (CFIndex i = 0; i < count; i++)
        (void)REQUIRE(values[i], NSObject);
    return bridge_hand_over([NSArray arrayWithObjects:values count:(NSUInteger)count]);
}

id CFArrayCreateMutable(CFAllocatorRef allocator, CFIndex capacity, const CallBacks *callbacks)
{
    ACCOUNT();
    WITH_POOL();
    require_callbacks(callbacks, &kCFTypeArrayCallBacks, __func__);
    return bridge_hand_over([NSMutableArray array]);
}

void CFArrayAppendValue(id array, id value)
{
    ACCOUNT();
    WITH_POOL();
    [REQUIRE(array, NSMutableArray) addObject:REQUIRE(value, NSObject)];
}

CFIndex CFArrayGetCount(id array)
{
    ACCOUNT();
    WITH_POOL();
    return (CFIndex)[REQUIRE(array, NSArray) count];
}

id CFArrayGetValueAtIndex(id array, CFIndex index)
{
    ACCOUNT();
    WITH_POOL();
    if ((NSUInteger)index >= [REQUIRE(array, NSArray) count])
        SESSION_CRASH("%s was given index %ld, which is out of range", __func__, index);
    return [array objectAtIndex:(NSUInteger)index];
}

static VirtualCFDictionary *empty_dictionary(const CallBacks *keys, const CallBacks *values,
                                             const char *caller)
{
    require_callbacks(keys, &kCFTypeDictionaryKeyCallBacks, caller);
    require_callbacks(values, &kCFTypeDictionaryValueCallBacks, caller);
    return [VirtualCFDictionary dictionaryWithCapacity:0];
}

id CFDictionaryCreate(CFAllocatorRef allocator, const id *keys, const id *values, CFIndex count,
                      const CallBacks *key_callbacks, const CallBacks *value_callbacks)
{
    ACCOUNT();
    WITH_POOL();
    VirtualCFDictionary *dictionary = empty_dictionary(key_callbacks, value_callbacks, __func__);
    for (CFIndex i = 0; i < count; i++)
        [dictionary setObject:REQUIRE(values[i], NSObject) forKey:REQUIRE(keys[i], NSObject)];
    dictionary->isFrozen = true;
    return bridge_hand_over(dictionary);
}

id CFDictionaryCreateMutable(CFAllocatorRef allocator, CFIndex capacity,
                             const CallBacks *key_callbacks, const CallBacks *value_callbacks)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over(empty_dictionary(key_callbacks, value_callbacks, __func__));
}

void CFDictionarySetValue(id dictionary, id key, id value)
{
    ACCOUNT();
    WITH_POOL();
    [REQUIRE(dictionary, NSMutableDictionary) setObject:REQUIRE(value, NSObject)
                                                 forKey:REQUIRE(key, NSObject)];
}

id CFDictionaryGetValue(id dictionary, id key)
{
    ACCOUNT();
    WITH_POOL();
    return [REQUIRE(dictionary, NSDictionary) objectForKey:REQUIRE(key, NSObject)];
}

CFIndex CFDictionaryGetCount(id dictionary)
{
    ACCOUNT();
    WITH_POOL();
    return (CFIndex)[REQUIRE(dictionary, NSDictionary) count];
}

void CFDictionaryGetKeysAndValues(id dictionary, id *keys, id *values)
{
    ACCOUNT();
    WITH_POOL();
    for (id key in [REQUIRE(dictionary, NSDictionary) allKeys]) {
        if (keys)
            *keys++ = key;
        if (values)
            *values++ = [dictionary objectForKey:key];
    }
}
