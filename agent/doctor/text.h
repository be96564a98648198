/* The report of `doctor` for people. Each line begins with a name that docs/first-mac.md explains.
 */
#ifndef ANEFLEET_AGENT_DOCTOR_TEXT_H
#define ANEFLEET_AGENT_DOCTOR_TEXT_H

#include "agent/host/host.h"

void doctor_text_add(const Host *host, const cJSON *report, Buf *out);

#endif
