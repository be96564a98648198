#include "agent/publish/desktop.h"

#include <stdlib.h>

#include "agent/process/system_program.h"
#include "common/base/text.h"

static bool works(const char *const words[], const Buf *input)
{
    Error ignored;
    int status = 0;

    return system_program_run(words, input, &status, &ignored) && status == 0;
}

bool desktop_is_remote(void)
{
    return text_or(getenv("SSH_CONNECTION"), text_or(getenv("SSH_TTY"), NULL)) != NULL;
}

bool desktop_copy(const Buf *text)
{
    return works((const char *const[]){"/usr/bin/pbcopy", NULL}, text);
}

bool desktop_open(const char *address)
{
    return works((const char *const[]){"/usr/bin/open", address, NULL}, NULL);
}

/* The message is the script's argument, so it is never read as AppleScript. */
bool desktop_notify(const char *message)
{
    return works(
        (const char *const[]){"/usr/bin/osascript", "-e", "on run argv", "-e",
                              "display notification (item 1 of argv) with title \"anefleet\"", "-e",
                              "end run", "--", message, NULL},
        NULL);
}
