/* IOKit: the IORegistry, the power source and the sleep assertion. */
#ifndef ANEFLEET_AGENT_DARWIN_IOKIT_H
#define ANEFLEET_AGENT_DARWIN_IOKIT_H

#include "agent/darwin/cf.h"

/* A Mach port's name: 32 bits, not a pointer. 0 is none. */
typedef uint32_t IoObject;

enum { IOKIT_NAME_CAPACITY = 128 };

typedef struct {
    CfRef (*IOServiceMatching)(const char *class_name);
    int (*IOServiceGetMatchingServices)(IoObject main_port, CfRef consumed, IoObject *iterator);
    IoObject (*IOIteratorNext)(IoObject iterator);
    int (*IORegistryEntryGetName)(IoObject entry, char name[IOKIT_NAME_CAPACITY]);
    CfRef (*IORegistryEntryCreateCFProperty)(IoObject entry, CfRef key, CfRef allocator,
                                             uint32_t options);
    int (*IOObjectRelease)(IoObject object);
    CfRef (*IOPSCopyPowerSourcesInfo)(void);
    CfRef (*IOPSGetProvidingPowerSourceType)(CfRef info);
    int (*IOPMAssertionCreateWithName)(CfRef type, uint32_t level, CfRef reason, uint32_t *id);
    int (*IOPMAssertionRelease)(uint32_t id);

    Cf cf;
} IoKit;

extern const Library iokit_library;

/* There is nothing to close. Fails as library_open does. */
MUST_CHECK bool iokit_open(IoKit *iokit, Error *err);

/* The service is released after the call. `name` may be NULL. */
typedef void IoKitVisitor(const IoKit *iokit, IoObject service, const char *name, void *context);

/* Visits each service of a class, or of its subclasses. */
void iokit_visit(const IoKit *iokit, const char *class_name, IoKitVisitor *visit, void *context);

/* cf_to_json of one property of a service. */
cJSON *iokit_property(const IoKit *iokit, IoObject service, const char *key);

/* Appends "AC Power", "Battery Power" or "UPS Power". False if it is not known. */
MUST_CHECK bool iokit_power_source(const IoKit *iokit, Buf *out);

typedef struct {
    IoKit iokit;
    uint32_t assertion;
    bool held;
} Wakefulness;

/* Keeps an idle Mac awake, if macOS agrees, until iokit_let_sleep. Closing the lid still puts it to
 * sleep. */
Wakefulness iokit_keep_awake(void);
void iokit_let_sleep(const Wakefulness *awake);

#endif
