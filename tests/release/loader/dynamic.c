/* dlopen and dlsym. Apple's libraries are the virtual Mac's, and libcurl is Debian's. */
#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>

#include "tests/release/loader/loader.h"

DEFINE_TABLE(dlopen_flags, DARWIN_DLOPEN_FLAGS);

static void *darwin_dlopen(const char *path, int flags)
{
    char buffer[PATH_MAX];
    if (!path || path[0] != '/')
        loader_fail("dlopen wants a whole path, not %s", path ? path : "NULL");
    bool is_curl = strcmp(path, "/usr/lib/libcurl.4.dylib") == 0;
    return dlopen(is_curl ? "libcurl.so.4" : path_in_sysroot(path, buffer),
                  flags_to_host(&dlopen_flags, flags));
}

/* libcurl's two variadic functions take one word each. A caller that lost the `...` in a cast
 * leaves that word in a register, and so gets rubbish here, as it would on a Mac. */
typedef int CurlVariadic(void *easy, int option, ...);

static CurlVariadic *host_setopt, *host_getinfo;

static int darwin_curl_easy_setopt(void *easy, int option, VARIADIC_AFTER_2)
{
    long word;
    READ_VARIADIC_WORD(word);
    return host_setopt(easy, option, word);
}

static int darwin_curl_easy_getinfo(void *easy, int option, VARIADIC_AFTER_2)
{
    long word;
    READ_VARIADIC_WORD(word);
    return host_getinfo(easy, option, word);
}

static bool is_in_glibc(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && strstr(info.dli_fname, "/libc.so.");
}

static void *darwin_dlsym(void *library, const char *name)
{
    void *address = dlsym(library, name);
    if (!address)
        return NULL;
    if (strcmp(name, "curl_easy_setopt") == 0) {
        host_setopt = (CurlVariadic *)address;
        return (void *)darwin_curl_easy_setopt;
    }
    if (strcmp(name, "curl_easy_getinfo") == 0) {
        host_getinfo = (CurlVariadic *)address;
        return (void *)darwin_curl_easy_getinfo;
    }
    /* A stand-in's handle also finds glibc's symbols, which must not get round the allow-list. */
    if (is_in_glibc(address) && !(address = imports_find(name)))
        loader_fail("dlsym found %s, which is not on the allow-list", name);
    return address;
}

const Import dynamic_imports[] = {
    ADAPTED(dlopen),
    ADAPTED(dlsym),
    {"dlclose", (void *)dlclose},
    {"dlerror", (void *)dlerror},
    {0},
};
