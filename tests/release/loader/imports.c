#include <dlfcn.h>
#include <string.h>

#include "tests/release/loader/loader.h"

static const Import *const adapters[] = {
    dynamic_imports, error_imports,   file_imports,   format_imports,
    process_imports, runtime_imports, signal_imports, NULL,
};

/* Darwin's headers pick a variant by suffix, as in realpath$DARWIN_EXTSN. */
static bool matches(const char *allowed, const char *name)
{
    size_t length = strlen(allowed);
    return strncmp(allowed, name, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "$DARWIN_EXTSN") == 0);
}

void *imports_find(const char *name)
{
    for (const Import *const *table = adapters; *table; table++)
        for (const Import *import = *table; import->name; import++)
            if (matches(import->name, name))
                return import->address;
    for (const char *const *same = same_abi_names; *same; same++)
        if (matches(*same, name))
            return dlsym(RTLD_DEFAULT, *same);
    return NULL;
}
