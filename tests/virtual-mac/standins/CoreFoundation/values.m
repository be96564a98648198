/* Strings, numbers, data and URLs. */
#include "tests/virtual-mac/standins/CoreFoundation/core_foundation.h"

enum { ENCODING_ASCII = 0x0600, ENCODING_UTF8 = 0x08000100, UTF8_BYTES_PER_UNIT = 3 };

/* The C type of each CFNumberType, as a type encoding; its number is its place here. */
static const char NUMBER_TYPES[] = "?csiqfdcsiqqfdqqd";

const CFAllocatorRef kCFAllocatorDefault = NULL;
const CFAllocatorRef kCFAllocatorNull = &kCFAllocatorNull;
id kCFBooleanTrue, kCFBooleanFalse;

/* A C constructor would run before this file's selectors are registered. */
@interface VirtualCFBooleans : NSObject
@end

@implementation VirtualCFBooleans

+ (void)load
{
    WITH_POOL();
    kCFBooleanTrue = [NSNumber numberWithBool:YES];
    kCFBooleanFalse = [NSNumber numberWithBool:NO];
}

@end

static NSStringEncoding encoding_of(uint32_t encoding)
{
    if (encoding != ENCODING_UTF8 && encoding != ENCODING_ASCII)
        SESSION_CRASH("0x%x is not CoreFoundation's UTF-8 or ASCII", encoding);
    return encoding == ENCODING_UTF8 ? NSUTF8StringEncoding : NSASCIIStringEncoding;
}

static NSString *string_of(const void *bytes, size_t length, NSStringEncoding encoding)
{
    return [[[NSString alloc] initWithBytes:bytes length:length encoding:encoding] autorelease];
}

id CFStringCreateWithBytes(CFAllocatorRef allocator, const void *bytes, CFIndex length,
                           uint32_t encoding, bool is_external)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over(string_of(bytes, (size_t)length, encoding_of(encoding)));
}

id CFStringCreateWithCString(CFAllocatorRef allocator, const char *text, uint32_t encoding)
{
    ACCOUNT();
    WITH_POOL();
    if (!text)
        SESSION_CRASH("%s was given NULL", __func__);
    return bridge_hand_over(string_of(text, strlen(text), encoding_of(encoding)));
}

/* Text that does not fit is not cut short: the call fails. */
static bool copy_out(NSString *string, NSStringEncoding encoding, char *buffer, CFIndex size)
{
    NSData *bytes = [string dataUsingEncoding:encoding];
    if (!bytes || (CFIndex)[bytes length] >= size)
        return false;
    [bytes getBytes:buffer length:[bytes length]];
    buffer[[bytes length]] = '\0';
    return true;
}

bool CFStringGetCString(id string, char *buffer, CFIndex size, uint32_t encoding)
{
    ACCOUNT();
    WITH_POOL();
    return copy_out(REQUIRE(string, NSString), encoding_of(encoding), buffer, size);
}

/* It may answer NULL for any string, so it does. */
const char *CFStringGetCStringPtr(id string, uint32_t encoding)
{
    ACCOUNT();
    WITH_POOL();
    (void)REQUIRE(string, NSString);
    return NULL;
}

CFIndex CFStringGetLength(id string)
{
    ACCOUNT();
    WITH_POOL();
    return (CFIndex)[REQUIRE(string, NSString) length];
}

CFIndex CFStringGetMaximumSizeForEncoding(CFIndex length, uint32_t encoding)
{
    return encoding_of(encoding) == NSUTF8StringEncoding ? length * UTF8_BYTES_PER_UNIT : length;
}

static char number_type(CFIndex type)
{
    if (type < 1 || type >= (CFIndex)strlen(NUMBER_TYPES))
        SESSION_CRASH("%ld is not a CFNumberType", type);
    return NUMBER_TYPES[type];
}

static NSNumber *number_at(const void *value, char type)
{
    switch (type) {
    case 'c':
        return [NSNumber numberWithInt:*(const int8_t *)value];
    case 's':
        return [NSNumber numberWithInt:*(const int16_t *)value];
    case 'i':
        return [NSNumber numberWithInt:*(const int32_t *)value];
    case 'q':
        return [NSNumber numberWithLongLong:*(const int64_t *)value];
    case 'f':
        return [NSNumber numberWithFloat:*(const float *)value];
    default:
        return [NSNumber numberWithDouble:*(const double *)value];
    }
}

id CFNumberCreate(CFAllocatorRef allocator, CFIndex type, const void *value)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over(number_at(value, number_type(type)));
}

/* False if the conversion lost something. */
bool CFNumberGetValue(id object, CFIndex type, void *value)
{
    ACCOUNT();
    WITH_POOL();
    NSNumber *number = REQUIRE(object, NSNumber);
    switch (number_type(type)) {
    case 'c':
        *(int8_t *)value = (int8_t)[number longLongValue];
        break;
    case 's':
        *(int16_t *)value = (int16_t)[number longLongValue];
        break;
    case 'i':
        *(int32_t *)value = (int32_t)[number longLongValue];
        break;
    case 'q':
        *(int64_t *)value = [number longLongValue];
        break;
    case 'f':
        *(float *)value = [number floatValue];
        break;
    default:
        *(double *)value = [number doubleValue];
    }
    return [number_at(value, number_type(type)) isEqualToNumber:number];
}

bool CFNumberIsFloatType(id number)
{
    ACCOUNT();
    WITH_POOL();
    return strchr("fd", *[REQUIRE(number, NSNumber) objCType]) != NULL;
}

bool CFBooleanGetValue(id boolean)
{
    if (!bridge_is_boolean(boolean))
        SESSION_CRASH("%s was not given a CFBoolean", __func__);
    return boolean == kCFBooleanTrue;
}

id CFDataCreate(CFAllocatorRef allocator, const void *bytes, CFIndex length)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([NSData dataWithBytes:bytes length:(NSUInteger)length]);
}

id CFDataCreateWithBytesNoCopy(CFAllocatorRef allocator, void *bytes, CFIndex length,
                               CFAllocatorRef deallocator)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([NSData dataWithBytesNoCopy:bytes
                                                 length:(NSUInteger)length
                                           freeWhenDone:deallocator != kCFAllocatorNull]);
}

CFIndex CFDataGetLength(id data)
{
    ACCOUNT();
    WITH_POOL();
    return (CFIndex)[REQUIRE(data, NSData) length];
}

const void *CFDataGetBytePtr(id data)
{
    ACCOUNT();
    WITH_POOL();
    return [REQUIRE(data, NSData) bytes];
}

id CFURLCreateFromFileSystemRepresentation(CFAllocatorRef allocator, const void *bytes,
                                           CFIndex length, bool is_folder)
{
    ACCOUNT();
    WITH_POOL();
    if (memchr(bytes, '\0', (size_t)length))
        SESSION_CRASH("%s was given a length that takes in a NUL", __func__);
    NSString *path = string_of(bytes, (size_t)length, NSUTF8StringEncoding);
    return path ? bridge_hand_over([NSURL fileURLWithPath:path isDirectory:is_folder]) : nil;
}

bool CFURLGetFileSystemRepresentation(id url, bool resolve, char *buffer, CFIndex size)
{
    ACCOUNT();
    WITH_POOL();
    return copy_out([REQUIRE(url, NSURL) path], NSUTF8StringEncoding, buffer, size);
}
