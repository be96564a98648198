/* Imports two functions that glibc has too, with other structs. The loader must name both. */
#include <sys/statvfs.h>
#include <sys/utsname.h>

int main(void)
{
    struct statvfs disk;
    struct utsname system;
    return statvfs(".", &disk) || uname(&system);
}
