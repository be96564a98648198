#include "agent/net/built_in.h"

#ifndef ANEFLEET_SERVER
#define ANEFLEET_SERVER ""
#define ANEFLEET_REPOSITORY ""
#define ANEFLEET_SITE ""
#endif

const char built_in_server[] = ANEFLEET_SERVER;
const char built_in_repository[] = ANEFLEET_REPOSITORY;
const char built_in_site[] = ANEFLEET_SITE;
