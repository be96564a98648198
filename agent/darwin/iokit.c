#include "agent/darwin/iokit.h"

enum { MAIN_PORT = 0, ASSERTION_LEVEL_ON = 255 };

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(IoKit, IOServiceMatching)},
    {LIBRARY_NEEDS(IoKit, IOServiceGetMatchingServices)},
    {LIBRARY_NEEDS(IoKit, IOIteratorNext)},
    {LIBRARY_NEEDS(IoKit, IORegistryEntryGetName)},
    {LIBRARY_NEEDS(IoKit, IORegistryEntryCreateCFProperty)},
    {LIBRARY_NEEDS(IoKit, IOObjectRelease)},
    {LIBRARY_WANTS(IoKit, IOPSCopyPowerSourcesInfo)},
    {LIBRARY_WANTS(IoKit, IOPSGetProvidingPowerSourceType)},
    {LIBRARY_WANTS(IoKit, IOPMAssertionCreateWithName)},
    {LIBRARY_WANTS(IoKit, IOPMAssertionRelease)},
    {0},
};

const Library iokit_library = {"IOKit", "/System/Library/Frameworks/IOKit.framework/IOKit",
                               symbols};

bool iokit_open(IoKit *iokit, Error *err)
{
    return cf_open(&iokit->cf, err) && library_open(&iokit_library, iokit, err);
}

void iokit_visit(const IoKit *iokit, const char *class_name, IoKitVisitor *visit, void *context)
{
    CfRef matching = iokit->IOServiceMatching(class_name);
    IoObject iterator = 0, service;

    if (!matching || iokit->IOServiceGetMatchingServices(MAIN_PORT, matching, &iterator) != 0 ||
        !iterator)
        return;
    while ((service = iokit->IOIteratorNext(iterator))) {
        char name[IOKIT_NAME_CAPACITY] = "";
        const bool named = iokit->IORegistryEntryGetName(service, name) == 0;
        visit(iokit, service, named ? name : NULL, context);
        iokit->IOObjectRelease(service);
    }
    iokit->IOObjectRelease(iterator);
}

cJSON *iokit_property(const IoKit *iokit, IoObject service, const char *key)
{
    CfRef name = cf_new_string(&iokit->cf, key);
    CfRef property = name ? iokit->IORegistryEntryCreateCFProperty(service, name, NULL, 0) : NULL;
    cJSON *tree = cf_to_json(&iokit->cf, property);

    cf_release(&iokit->cf, property);
    cf_release(&iokit->cf, name);
    return tree;
}

bool iokit_power_source(const IoKit *iokit, Buf *out)
{
    if (!iokit->IOPSCopyPowerSourcesInfo || !iokit->IOPSGetProvidingPowerSourceType)
        return false;

    CfRef info = iokit->IOPSCopyPowerSourcesInfo();
    const bool known =
        info && cf_add_text(&iokit->cf, iokit->IOPSGetProvidingPowerSourceType(info), out);
    cf_release(&iokit->cf, info);
    return known;
}

Wakefulness iokit_keep_awake(void)
{
    Wakefulness awake = {0};
    IoKit *iokit = &awake.iokit;
    Error ignored;

    if (!iokit_open(iokit, &ignored) || !iokit->IOPMAssertionCreateWithName ||
        !iokit->IOPMAssertionRelease)
        return awake;

    CfRef type = cf_new_string(&iokit->cf, "PreventUserIdleSystemSleep");
    CfRef name = cf_new_string(&iokit->cf, "anefleet is timing the Neural Engine");
    awake.held =
        type && name &&
        iokit->IOPMAssertionCreateWithName(type, ASSERTION_LEVEL_ON, name, &awake.assertion) == 0;
    cf_release(&iokit->cf, type);
    cf_release(&iokit->cf, name);
    return awake;
}

void iokit_let_sleep(const Wakefulness *awake)
{
    if (awake->held)
        awake->iokit.IOPMAssertionRelease(awake->assertion);
}
