/* What a person at the Mac would see, kept as files in $HOME/Library/VirtualDesktop. */
#ifndef VIRTUAL_MAC_DESKTOP_H
#define VIRTUAL_MAC_DESKTOP_H

#include "tests/virtual-mac/base/support.h"

/* Whether one of the profile's conditions is true. */
bool desktop_has(const char *condition);

void desktop_replace(const char *name, const void *bytes, size_t size);
void desktop_add_line(const char *name, const char *line);

/* Prints a line on standard error and exits. */
__attribute__((noreturn)) PRINTF_LIKE(2) void desktop_fail(int code, const char *format, ...);

#endif
