/* The release number of both programs. The Makefile reads it from here. */
#ifndef ANEFLEET_COMMON_BASE_VERSION_H
#define ANEFLEET_COMMON_BASE_VERSION_H

#define ANEFLEET_VERSION "0.2.0"

#endif
