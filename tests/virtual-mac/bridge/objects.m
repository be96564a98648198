#include <objc/runtime.h>

#include "tests/virtual-mac/bridge/bridge.h"

/* The GNU runtime's method. It has no call that removes one or changes its encoding. */
typedef struct {
    SEL name;
    const char *encoding;
    IMP implementation;
} MethodRecord;

static id collection_from_json(const cJSON *json)
{
    NSMutableArray *keys = [NSMutableArray array];
    NSMutableArray *values = [NSMutableArray array];
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, json) {
        id value = bridge_from_json(member);
        if (value)
            [values addObject:value];
        if (value && member->string)
            [keys addObject:[NSString stringWithUTF8String:member->string]];
    }
    if (cJSON_IsArray(json))
        return [NSArray arrayWithArray:values];
    return [NSDictionary dictionaryWithObjects:values forKeys:keys];
}

id bridge_from_json(const cJSON *json)
{
    if (cJSON_IsString(json))
        return [NSString stringWithUTF8String:json->valuestring];
    if (cJSON_IsBool(json))
        return [NSNumber numberWithBool:cJSON_IsTrue(json) ? YES : NO];
    if (cJSON_IsNumber(json))
        return [NSNumber numberWithLongLong:(long long)json->valuedouble];
    if (cJSON_IsArray(json) || cJSON_IsObject(json))
        return collection_from_json(json);
    return nil;
}

bool bridge_is_boolean(id object)
{
    return object == [NSNumber numberWithBool:YES] || object == [NSNumber numberWithBool:NO];
}

static void apply_to_methods(Class kind, char sign, const cJSON *encodings)
{
    unsigned count = 0;
    Method *methods = class_copyMethodList(kind, &count);
    for (unsigned i = 0; i < count; i++) {
        MethodRecord *method = (MethodRecord *)methods[i];
        char *key = support_format("%c%s", sign, sel_getName(method->name));
        const cJSON *encoding = support_member(encodings, key);
        if (cJSON_IsString(encoding))
            method->encoding = encoding->valuestring;
        else if (encoding)
            method->name = sel_registerName("withheld");
        free(key);
    }
    free(methods);
}

void bridge_apply_profile(Class kind)
{
    const cJSON *encodings = support_member(session_part("classes"), class_getName(kind));
    apply_to_methods(kind, '-', encodings);
    apply_to_methods(object_getClass((id)kind), '+', encodings);
}

@implementation IOSurface

- (void)dealloc
{
    free(surface.bytes);
    session_give_back(HELD_SURFACE);
    [super dealloc];
}

@end

@implementation CVPixelBuffer

- (void)dealloc
{
    free(image.surface.bytes);
    session_give_back(HELD_PIXEL_BUFFER);
    [super dealloc];
}

@end

@implementation VirtualCFDictionary

- (id)initWithCapacity:(NSUInteger)capacity
{
    contents = [[NSMutableDictionary alloc] initWithCapacity:capacity];
    return self;
}

- (void)dealloc
{
    [contents release];
    [super dealloc];
}

- (NSUInteger)count
{
    return [contents count];
}

- (id)objectForKey:(id)key
{
    return [contents objectForKey:key];
}

- (NSArray *)allKeys
{
    NSArray *sorted = [[contents allKeys] sortedArrayUsingSelector:@selector(compare:)];
    return [[sorted reverseObjectEnumerator] allObjects];
}

- (NSEnumerator *)keyEnumerator
{
    return [[self allKeys] objectEnumerator];
}

- (NSEnumerator *)objectEnumerator
{
    return [[contents objectsForKeys:[self allKeys] notFoundMarker:self] objectEnumerator];
}

- (void)setObject:(id)object forKey:(id)key
{
    if (isFrozen)
        SESSION_CRASH("a dictionary from CFDictionaryCreate was changed");
    [contents setObject:object forKey:key];
}

- (void)removeObjectForKey:(id)key
{
    [contents removeObjectForKey:key];
}

@end
