/* What all of Core ML's objects share, and the configuration. */
#include "tests/virtual-mac/standins/CoreML/classes.h"

@implementation VirtualMLObject

+ (id)allocWithZone:(NSZone *)zone
{
    VirtualMLObject *made = [super allocWithZone:zone];
    made->fields = [NSMutableDictionary new];
    session_hold(HELD_CORE_ML_OBJECT);
    return made;
}

- (id)init
{
    return ml_fail_init(self, NULL, NULL);
}

- (void)dealloc
{
    [fields release];
    session_give_back(HELD_CORE_ML_OBJECT);
    [super dealloc];
}

@end

id ml_make(Class kind, ...)
{
    bridge_require_pool("Core ML");
    VirtualMLObject *made = [[kind alloc] autorelease];
    va_list pairs;
    va_start(pairs, kind);
    for (NSString *key; (key = va_arg(pairs, id));) {
        id value = va_arg(pairs, id);
        if (value)
            [made->fields setObject:value forKey:key];
    }
    va_end(pairs);
    return made;
}

id ml_fail_init(id receiver, const EngineError *failure, NSError **error)
{
    bridge_take_back(receiver, "init");
    [receiver release];
    if (failure)
        bridge_report(failure, error);
    return nil;
}

NSNumber *ml_number(double number)
{
    return [NSNumber numberWithDouble:number];
}

NSString *ml_string(const char *text)
{
    return [NSString stringWithUTF8String:text];
}

NSArray *ml_shape(const ArrayShape *shape)
{
    NSMutableArray *dims = [NSMutableArray array];
    for (size_t axis = 0; axis < shape->rank; axis++)
        [dims addObject:[NSNumber numberWithLongLong:(long long)shape->dims[axis]]];
    return dims;
}

const char *ml_path(id url, EngineError *failure)
{
    bridge_require_pool("Core ML");
    if (url && [ARGUMENT(url, NSURL) isFileURL])
        return [[url path] UTF8String];
    error_set(failure, ERROR_IO, "The model's URL is nil, or is not that of a file.");
    return NULL;
}

@interface MLModelConfiguration : VirtualMLObject {
  @public
    ComputeUnits units;
}
@end

@implementation MLModelConfiguration

FOLLOWS_PROFILE()
OBJECT_GETTER(functionName)

- (id)init
{
    units = UNITS_ALL;
    return self;
}

- (int64_t)computeUnits
{
    return units;
}

- (void)setComputeUnits:(int64_t)given
{
    if (given < UNITS_CPU || given > UNITS_CPU_AND_ENGINE)
        SESSION_CRASH("%lld is not one of the MLComputeUnits", (long long)given);
    units = (ComputeUnits)given;
}

- (void)setFunctionName:(id)name
{
    WITH_POOL();
    [fields setValue:name ? [[ARGUMENT(name, NSString) copy] autorelease] : nil
              forKey:@"functionName"];
}

@end

Configuration ml_configuration(id configuration)
{
    MLModelConfiguration *given = ARGUMENT(configuration, MLModelConfiguration);
    return (Configuration){given->units, [[given->fields objectForKey:@"functionName"] UTF8String]};
}
