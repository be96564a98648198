/* GNUstep is Foundation, but for these. */
#include "tests/virtual-mac/bridge/bridge.h"
#include "tests/virtual-mac/coreml/bundle_cache.h"

NSString *NSTemporaryDirectory(void)
{
    char *path = session_path(TEMPORARY_PATH "/");
    NSString *folder = [NSString stringWithUTF8String:path];
    free(path);
    return folder;
}

NSString *NSHomeDirectory(void)
{
    return [NSString stringWithUTF8String:bundle_cache_home() ? bundle_cache_home() : "/var/empty"];
}

@interface NSProcessInfo (VirtualMac)
- (bool)isLowPowerModeEnabled;
- (long)thermalState;
@end

@implementation NSProcessInfo (VirtualMac)

- (NSString *)processName
{
    char *name = bundle_cache_process_name();
    NSString *text = [NSString stringWithUTF8String:name];
    free(name);
    return text;
}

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
