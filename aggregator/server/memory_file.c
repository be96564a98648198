#include "aggregator/server/memory_file.h"

#ifdef __linux__
#include <linux/memfd.h>
#include <sys/syscall.h>
#endif
#include <unistd.h>

#include "common/base/file.h"

static int open_empty(void)
{
#ifdef __linux__
    /* glibc declares its wrapper only under _GNU_SOURCE. */
    return (int)syscall(SYS_memfd_create, "anefleet", MFD_CLOEXEC);
#else
    return -1;
#endif
}

int memory_file_new(const void *bytes, size_t size)
{
    const int fd = open_empty();

    if (fd < 0 || file_write_all(fd, bytes, size))
        return fd;
    close(fd);
    return -1;
}
