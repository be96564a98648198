/* GNUstep is Foundation, but for these. */
#include "tests/virtual-mac/bridge/bridge.h"

NSString *NSTemporaryDirectory(void)
{
    char *path = session_path(TEMPORARY_PATH "/");
    NSString *folder = [NSString stringWithUTF8String:path];
    free(path);
    return folder;
}

@interface NSProcessInfo (VirtualMac)
- (bool)isLowPowerModeEnabled;
- (long)thermalState;
@end

@implementation NSProcessInfo (VirtualMac)

- (bool)isLowPowerModeEnabled
{
    return cJSON_IsTrue(support_member(session_part("conditions"), "low_power"));
}

/* This scale folds the pressure levels "moderate" and "heavy" into one. */
- (long)thermalState
{
    long level = (long)support_number(session_part("conditions"), "thermal_level");
    return level > 1 ? level - 1 : level;
}

@end
