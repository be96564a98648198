/* What all CF types share, and errors. */
#include "tests/virtual-mac/standins/CoreFoundation/core_foundation.h"

/* Arbitrary, as a caller must ask for them. */
enum {
    TYPE_OTHER = 101,
    TYPE_STRING,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_DATA,
    TYPE_ARRAY,
    TYPE_DICTIONARY,
    TYPE_URL,
    TYPE_ERROR,
};

#define DEFINE_TYPE_ID(Name, value)                                                                \
    CFTypeID CF##Name##GetTypeID(void)                                                             \
    {                                                                                              \
        return value;                                                                              \
    }

DEFINE_TYPE_ID(String, TYPE_STRING)
DEFINE_TYPE_ID(Number, TYPE_NUMBER)
DEFINE_TYPE_ID(Boolean, TYPE_BOOLEAN)
DEFINE_TYPE_ID(Data, TYPE_DATA)
DEFINE_TYPE_ID(Array, TYPE_ARRAY)
DEFINE_TYPE_ID(Dictionary, TYPE_DICTIONARY)
DEFINE_TYPE_ID(URL, TYPE_URL)
DEFINE_TYPE_ID(Error, TYPE_ERROR)

CFTypeID CFGetTypeID(id object)
{
    ACCOUNT();
    WITH_POOL();
    if (bridge_is_boolean(REQUIRE(object, NSObject)))
        return TYPE_BOOLEAN;
    const struct {
        Class kind;
        CFTypeID type;
    } types[] = {
        {[NSString class], TYPE_STRING}, {[NSNumber class], TYPE_NUMBER},
        {[NSData class], TYPE_DATA},     {[NSArray class], TYPE_ARRAY},
        {[NSURL class], TYPE_URL},       {[NSDictionary class], TYPE_DICTIONARY},
        {[NSError class], TYPE_ERROR},
    };
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        if ([object isKindOfClass:types[i].kind])
            return types[i].type;
    }
    return TYPE_OTHER;
}

id CFRetain(id object)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over(REQUIRE(object, NSObject));
}

void CFRelease(id object)
{
    ACCOUNT();
    WITH_POOL();
    /* The two booleans are constants, which may be released any number of times. */
    if (bridge_is_boolean(REQUIRE(object, NSObject)))
        return;
    bridge_take_back(object, __func__);
    [object release];
}

bool CFEqual(id a, id b)
{
    ACCOUNT();
    WITH_POOL();
    return [REQUIRE(a, NSObject) isEqual:REQUIRE(b, NSObject)];
}

id CFCopyDescription(id object)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([REQUIRE(object, NSObject) description]);
}

id CFErrorGetDomain(id error)
{
    ACCOUNT();
    WITH_POOL();
    return [REQUIRE(error, NSError) domain];
}

CFIndex CFErrorGetCode(id error)
{
    ACCOUNT();
    WITH_POOL();
    return [REQUIRE(error, NSError) code];
}

id CFErrorCopyDescription(id error)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([REQUIRE(error, NSError) localizedDescription]);
}

id CFErrorCopyUserInfo(id error)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([REQUIRE(error, NSError) userInfo]);
}

id CFPropertyListCreateWithData(CFAllocatorRef allocator, id data, unsigned long options,
                                CFIndex *format, id *error)
{
    ACCOUNT();
    WITH_POOL();
    NSPropertyListFormat found = 0;
    NSError *cause = nil;
    id list = [NSPropertyListSerialization propertyListWithData:REQUIRE(data, NSData)
                                                        options:options
                                                         format:&found
                                                          error:&cause];
    if (format)
        *format = (CFIndex)found;
    if (error && !list)
        *error = bridge_hand_over(cause);
    return bridge_hand_over(list);
}
