/* The clipboard, the browser and notifications. Each call says whether it worked: nothing depends
 * on any of them. */
#ifndef ANEFLEET_AGENT_PUBLISH_DESKTOP_H
#define ANEFLEET_AGENT_PUBLISH_DESKTOP_H

#include "common/base/buf.h"

/* Over ssh, the Mac's clipboard and browser are not the ones in front of the volunteer. */
bool desktop_is_remote(void);

bool desktop_copy(const Buf *text);
bool desktop_open(const char *address);
bool desktop_notify(const char *message);

#endif
