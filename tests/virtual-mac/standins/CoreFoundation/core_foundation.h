/* CoreFoundation's types, as far as the stand-in needs them. Where the real functions crash on
 * NULL or misread another type, these crash and say why. */
#ifndef VIRTUAL_MAC_CORE_FOUNDATION_H
#define VIRTUAL_MAC_CORE_FOUNDATION_H

#include "tests/virtual-mac/bridge/bridge.h"

typedef long CFIndex;
typedef unsigned long CFTypeID;
typedef const void *CFAllocatorRef;

#endif
