#include "agent/darwin/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/scrub_paths.h"
#include "common/base/text.h"

#ifdef __APPLE__
enum { ON_MACOS = true };
#else
enum { ON_MACOS = false };
#endif

bool library_locate(const char *path, Path *local, Error *err)
{
    const char *prefix = ON_MACOS ? "" : text_or(getenv("ANEFLEET_SYSROOT"), NULL);

    if (!prefix)
        return error_set(err, "not_a_mac",
                         "this is not an Apple Silicon Mac, so it has no Neural Engine to measure");
    return path_format(local, err, "%s%s", prefix, path);
}

/* A Mac keeps its libraries in the dyld cache, so dlopen is the only test that one exists. */
static void *load(const Library *library, Error *err)
{
    Path path;

    if (!library_locate(library->path, &path, err))
        return NULL;
    void *handle = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        error_format(err, "missing_library", "cannot load %s: %s", library->name,
                     text_or(dlerror(), "no reason given"));
    return handle;
}

bool library_open(const Library *library, void *functions, Error *err)
{
    void *handle = load(library, err);

    if (!handle)
        return false;
    for (const LibrarySymbol *symbol = library->symbols; symbol && symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address && !symbol->optional)
            return error_set(err, "missing_symbol", "%s has no %s", library->name, symbol->name);
        memcpy((char *)functions + symbol->offset, &address, sizeof address);
    }
    return true;
}

bool library_is_simulated(const Library *library)
{
    Error ignored;
    void *handle = load(library, &ignored);

    return (handle && dlsym(handle, "anefleet_simulated")) || !ON_MACOS;
}

void library_describe(const Library *library, JsonWriter *json)
{
    Error err;
    void *handle = load(library, &err);

    json_open_object(json, library->name);
    json_put_bool(json, "loaded", handle);
    if (handle) {
        json_open_object(json, "symbols");
        for (const LibrarySymbol *symbol = library->symbols; symbol && symbol->name; symbol++)
            json_put_bool(json, symbol->name, dlsym(handle, symbol->name));
        json_close(json);
    } else {
        Buf text = buf_new(4 * KIB);
        scrub_paths(&text, err.message);
        json_put_text(json, "error", buf_text(&text));
        buf_free(&text);
    }
    json_close(json);
}
