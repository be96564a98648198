/* Imports two functions that glibc has too, with other structs, and that the agent will never need.
 * The loader must name both. */
#include <stddef.h>
#include <sys/msg.h>
#include <utmpx.h>

int main(void)
{
    return getutxent() || msgctl(-1, IPC_STAT, NULL);
}
