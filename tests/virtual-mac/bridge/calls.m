/* What the two frameworks that run models do around a call: check its arguments, and report. */
#include "tests/virtual-mac/bridge/bridge.h"

/* GNUstep's own description would lack the domain, the code and the user info. */
@interface VirtualError : NSError
@end

@implementation VirtualError

- (NSString *)description
{
    NSString *text = [self localizedDescription];
    if ([text hasPrefix:@"Error Domain="]) /* a whole description, from a volunteer's report */
        return text;
    return [NSString
        stringWithFormat:@"Error Domain=%@ Code=%ld \"%@\" UserInfo={NSLocalizedDescription=%@}",
                         [self domain], (long)[self code], text, text];
}

@end

void bridge_require_pool(const char *framework)
{
    if (![NSAutoreleasePool currentPool])
        SESSION_CRASH("%s was called outside an autorelease pool", framework);
}

id bridge_argument(id object, Class kind, const char *name)
{
    bridge_require_alive(object, name);
    if ([object isKindOfClass:kind])
        return object;
    const char *given = object ? object_getClassName(object) : "nil";
    session_finding("the argument `%s` must be %s, not %s", name, class_getName(kind), given);
    [NSException raise:NSInvalidArgumentException format:@"`%s` cannot be %s", name, given];
    return nil;
}

static void raise_for_profile(void)
{
    [NSException raise:NSInternalInconsistencyException format:@"raised by the profile"];
}

bool bridge_step_fails(const char *step, const FailureSubject *subject)
{
    Effect effect = failure_at(step, subject).effect;
    if (effect == EFFECT_EXCEPTION)
        raise_for_profile();
    return effect != EFFECT_NONE;
}

bool bridge_report(const EngineError *failure, NSError **error)
{
    if (failure->effect == EFFECT_EXCEPTION)
        raise_for_profile();
    if (!error || failure->effect == EFFECT_SILENT)
        return false;
    /* The text may have been cut inside a character. */
    NSString *text = [NSString stringWithUTF8String:failure->text];
    NSMutableDictionary *info = [NSMutableDictionary dictionary];
    [info setObject:text ? text : @"" forKey:NSLocalizedDescriptionKey];
    if (failure->status)
        [info setObject:[NSNumber numberWithUnsignedInt:failure->status]
                 forKey:@"_ANEErrorUnderlyingStatus"];
    *error = [VirtualError errorWithDomain:[NSString stringWithUTF8String:failure->domain]
                                      code:failure->code
                                  userInfo:info];
    return false;
}
