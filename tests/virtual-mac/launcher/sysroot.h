/* The folder that stands for the Mac's disk during one command. */
#ifndef VIRTUAL_MAC_SYSROOT_H
#define VIRTUAL_MAC_SYSROOT_H

#include "tests/virtual-mac/launcher/options.h"

/* Fills `root` with what the profile has of the libraries, plists and programs, and with the files
 * that the stand-ins read. `data` and `libraries` are absolute. */
void sysroot_fill(const char *root, const cJSON *profile, const char *data, const char *libraries);

/* Makes the structure that the processes share. It stays mapped. */
Shared *sysroot_share(const char *root, const cJSON *profile, const Options *options);

#endif
