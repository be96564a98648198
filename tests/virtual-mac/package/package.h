/* Core ML's compiler: from a .mlpackage to a .mlmodelc. */
#ifndef VIRTUAL_MAC_PACKAGE_H
#define VIRTUAL_MAC_PACKAGE_H

#include "tests/virtual-mac/mil/mil.h"

/* Writes the folder `target` and returns its program, for the caller to free. A refusal leaves no
 * folder, returns NULL, and sets `*reason`, which the caller frees. */
MilProgram *package_compile(const char *package, const char *target, char **reason);

/* Whether package_compile wrote this very text, wherever it has been moved or copied since. */
bool package_wrote(const char *folder, const char *text_name);

#endif
