#include "agent/net/libcurl.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "common/base/text.h"

#ifdef __APPLE__
#define LIBRARY "/usr/lib/libcurl.4.dylib"
#else
#define LIBRARY "libcurl.so.4"
#endif

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    {"curl_easy_init", offsetof(Libcurl, easy_init)},
    {"curl_easy_setopt", offsetof(Libcurl, easy_setopt)},
    {"curl_easy_perform", offsetof(Libcurl, easy_perform)},
    {"curl_easy_getinfo", offsetof(Libcurl, easy_getinfo)},
    {"curl_easy_cleanup", offsetof(Libcurl, easy_cleanup)},
    {"curl_easy_strerror", offsetof(Libcurl, easy_strerror)},
    {"curl_slist_append", offsetof(Libcurl, slist_append)},
    {"curl_slist_free_all", offsetof(Libcurl, slist_free_all)},
};

bool libcurl_open(Libcurl *curl, Error *err)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

    if (!library)
        return error_set(err, "no_libcurl", "the network needs " LIBRARY ", which did not load: %s",
                         text_or(dlerror(), "no reason given"));
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return error_set(err, "no_libcurl", LIBRARY " lacks %s", functions[i].name);
        memcpy((char *)curl + functions[i].offset, &address, sizeof address);
    }
    return true;
}
