#include "tests/virtual-mac/coreml/bundle_cache.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/core/session.h"

/* A Mac names a process after its executable. A Mach-O is the second argument of its loader. */
char *bundle_cache_process_name(void)
{
    char *executable = realpath("/proc/self/exe", NULL);
    size_t size = 0;
    char *words = support_read("/proc/self/cmdline", &size);
    if (!executable || !words)
        support_die("cannot read /proc/self");
    const char *path = executable;
    if (support_equal(basename(executable), "loader")) {
        path = words;
        for (int skipped = 0; skipped < 2 && path < words + size; skipped++)
            path += strlen(path) + 1;
    }
    char *name = support_format("%s", basename(path));
    free(words);
    free(executable);
    return name;
}

const char *bundle_cache_home(void)
{
    const char *fixed = getenv("CFFIXED_USER_HOME");
    const char *home = getenv("HOME");
    if (fixed && *fixed)
        return fixed;
    return home && access(home, W_OK) == 0 ? home : NULL;
}

static char *entry_path(const char *home, const char *folder, const Placement *placement)
{
    char *key = support_format("%s %s %d", folder, placement->function->name, placement->unit);
    uint8_t digest[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof digest + 1];
    crypto_hash_sha256(digest, (const uint8_t *)key, strlen(key));
    sodium_bin2hex(hex, sizeof hex, digest, sizeof digest);
    const char *build = support_text(session_part("sysctl"), "kern.osversion");
    char *process = bundle_cache_process_name();
    char *path = support_format("%s/Library/Caches/%s/com.apple.e5rt.e5bundlecache/%s/%s", home,
                                process, build ? build : "unknown", hex);
    free(process);
    free(key);
    return path;
}

bool bundle_cache_add(const char *folder, const Placement *placement)
{
    const char *home = bundle_cache_home();
    if (!home)
        return true;
    char *entry = entry_path(home, folder, placement);
    bool is_new = access(entry, F_OK) != 0;
    if (is_new) {
        session_note_file(entry);
        char *path = support_format("%s/analytics.mil", entry);
        const char *unit = UNIT_NAMES[placement->unit];
        support_write(path, unit, strlen(unit));
        free(path);
    }
    free(entry);
    return is_new;
}
