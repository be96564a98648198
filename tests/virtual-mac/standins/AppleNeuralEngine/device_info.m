/* Each class method answers with the entry of its own name in the profile's `device_info`. */
#include "tests/virtual-mac/standins/AppleNeuralEngine/classes.h"

static id answer(SEL selector)
{
    ACCOUNT_AS("device_info");
    return bridge_from_json(support_member(session_part("device_info"), sel_getName(selector)));
}

static int64_t number(SEL selector)
{
    WITH_POOL();
    return [answer(selector) longLongValue];
}

@interface _ANEDeviceInfo : VirtualANEObject
@end

@implementation _ANEDeviceInfo

+ (void)load
{
    bridge_apply_profile(self);
}

+ (bool)hasANE
{
    return number(_cmd) != 0;
}

+ (bool)isVirtualMachine
{
    return number(_cmd) != 0;
}

+ (unsigned)numANEs
{
    return (unsigned)number(_cmd);
}

+ (unsigned)numANECores
{
    return (unsigned)number(_cmd);
}

+ (int64_t)aneBoardType
{
    return number(_cmd);
}

+ (id)aneArchitectureType
{
    return answer(_cmd);
}

+ (id)aneSubType
{
    return answer(_cmd);
}

+ (id)aneSubTypeVariant
{
    return answer(_cmd);
}

+ (id)buildVersion
{
    return answer(_cmd);
}

+ (id)productName
{
    return answer(_cmd);
}

@end
