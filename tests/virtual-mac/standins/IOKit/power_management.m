/* Power sources, and assertions that keep the Mac awake. */
#include "tests/virtual-mac/standins/IOKit/handles.h"

#define TIME_UNLIMITED (-2.0)
#define BATTERY_SECONDS 14400.0

enum { ASSERTION_ON = 255 };

static bool is_powered_by(const char *source)
{
    return support_equal(support_text(session_part("conditions"), "power_source"), source);
}

id IOPSCopyPowerSourcesInfo(void)
{
    ACCOUNT();
    WITH_POOL();
    return bridge_hand_over([NSArray array]);
}

id IOPSGetProvidingPowerSourceType(id snapshot)
{
    ACCOUNT();
    if (is_powered_by("Battery Power"))
        return @"Battery Power";
    return is_powered_by("UPS Power") ? @"UPS Power" : @"AC Power";
}

double IOPSGetTimeRemainingEstimate(void)
{
    ACCOUNT();
    return is_powered_by("AC Power") ? TIME_UNLIMITED : BATTERY_SECONDS;
}

int IOPMAssertionCreateWithName(id type, uint32_t level, id reason, uint32_t *assertion)
{
    ACCOUNT();
    WITH_POOL();
    if (![REQUIRE(type, NSString) isEqual:@"PreventUserIdleSystemSleep"] || level != ASSERTION_ON)
        return IO_BAD_ARGUMENT;
    *assertion = handle_open(HANDLE_ASSERTION, REQUIRE(reason, NSString));
    return 0;
}

int IOPMAssertionRelease(uint32_t assertion)
{
    ACCOUNT();
    if (!assertion)
        return IO_BAD_ARGUMENT;
    handle_close(assertion, HANDLE_ASSERTION, __func__);
    return 0;
}
