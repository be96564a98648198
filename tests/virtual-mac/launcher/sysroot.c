#include "tests/virtual-mac/launcher/sysroot.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FRAMEWORK(folder, name) name, "/System/Library/" folder "/" name ".framework/" name
#define CORE_SERVICES "/System/Library/CoreServices/"

/* Most Macs have slept since they booted, so their two monotonic clocks differ. */
enum { UPTIME_PER_SLEEP = 8 };

/* The first two hold what the stand-ins share; each stand-in looks for them in /usr/lib. */
static const struct {
    const char *name, *path;
} LIBRARIES[] = {
    {"libvirtual-core", "/usr/lib/libvirtual-core.so"},
    {"libvirtual-bridge", "/usr/lib/libvirtual-bridge.so"},
    {"libSystem", "/usr/lib/libSystem.B.dylib"},
    {"libobjc", "/usr/lib/libobjc.A.dylib"},
    {FRAMEWORK("Frameworks", "CoreFoundation")},
    {FRAMEWORK("Frameworks", "Foundation")},
    {FRAMEWORK("Frameworks", "CoreML")},
    {FRAMEWORK("Frameworks", "CoreVideo")},
    {FRAMEWORK("Frameworks", "IOKit")},
    {FRAMEWORK("Frameworks", "IOSurface")},
    {FRAMEWORK("PrivateFrameworks", "AppleNeuralEngine")},
    {FRAMEWORK("PrivateFrameworks", "ANECompiler")},
};

static void write_under(const char *root, const char *path, const char *text)
{
    char *whole = support_format("%s%s", root, path);
    support_write(whole, text, strlen(text));
    free(whole);
}

static void link_to(const char *target, const char *path)
{
    support_make_parents(path);
    if (access(target, R_OK) != 0 || symlink(target, path) != 0)
        support_die("cannot use %s: %s", target, strerror(errno));
}

/* Takes away the name of each symbol that `symbols` lists as false. Returns whether there is one.
 */
static bool hide_symbols(char *image, const cJSON *symbols)
{
    const Elf64_Ehdr *header = (void *)image;
    const Elf64_Shdr *sections = (void *)(image + header->e_shoff);
    bool has_hidden = false;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type != SHT_DYNSYM)
            continue;
        const char *names = image + sections[section->sh_link].sh_offset;
        Elf64_Sym *table = (void *)(image + section->sh_offset);
        for (size_t i = 0; i < section->sh_size / sizeof *table; i++) {
            if (table[i].st_shndx != SHN_UNDEF &&
                cJSON_IsFalse(support_member(symbols, names + table[i].st_name))) {
                table[i].st_name = 0;
                has_hidden = true;
            }
        }
    }
    return has_hidden;
}

static void place_library(const char *source, const char *path, const cJSON *symbols)
{
    size_t size = 0;
    char *image = symbols ? support_read(source, &size) : NULL;
    if (image && hide_symbols(image, symbols))
        support_write(path, image, size);
    else
        link_to(source, path);
    free(image);
}

static void place_libraries(const char *root, const cJSON *profile, const char *folder)
{
    for (size_t i = 0; i < LENGTH_OF(LIBRARIES); i++) {
        const cJSON *seen = support_member(support_member(profile, "libraries"), LIBRARIES[i].name);
        if (cJSON_IsFalse(support_member(seen, "loaded")))
            continue;
        char *source = support_format("%s/%s.so", folder, LIBRARIES[i].name);
        char *path = support_format("%s%s", root, LIBRARIES[i].path);
        place_library(source, path, support_member(seen, "symbols"));
        free(path);
        free(source);
    }
}

static void place_programs(const char *root, const char *data, const char *folder)
{
    char *programs = support_format("%s%s", data, folder);
    char *path = support_format("%s%s", root, folder);
    link_to(programs, path);
    free(path);
    free(programs);
}

static void put_element(FILE *file, const char *tag, const char *text)
{
    fprintf(file, "\t<%s>", tag);
    for (; *text; text++) {
        if (*text == '&' || *text == '<')
            fputs(*text == '&' ? "&amp;" : "&lt;", file);
        else
            fputc(*text, file);
    }
    fprintf(file, "</%s>\n", tag);
}

static void write_plist(const char *root, const char *path, const cJSON *strings)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        support_die("out of memory");
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" "
          "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n"
          "<plist version=\"1.0\">\n<dict>\n",
          file);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, strings) {
        if (cJSON_IsString(entry)) {
            put_element(file, "key", entry->string);
            put_element(file, "string", entry->valuestring);
        }
    }
    fputs("</dict>\n</plist>\n", file);
    if (fclose(file) != 0)
        support_die("out of memory");
    write_under(root, path, text);
    free(text);
}

/* The compatibility shim that changes the sysctl changes SystemVersion.plist too. */
static void write_plists(const char *root, const cJSON *profile)
{
    const cJSON *platform = support_member(profile, "platform");
    if (cJSON_IsObject(platform))
        write_plist(root, CORE_SERVICES ".SystemVersionPlatform.plist", platform);

    const cJSON *sysctl = support_member(profile, "sysctl");
    cJSON *shimmed = cJSON_CreateObject();
    cJSON_AddStringToObject(shimmed, "ProductBuildVersion", support_text(sysctl, "kern.osversion"));
    cJSON_AddStringToObject(shimmed, "ProductName", "macOS");
    cJSON_AddStringToObject(shimmed, "ProductVersion",
                            support_text(sysctl, "kern.osproductversion"));
    write_plist(root, CORE_SERVICES "SystemVersion.plist", shimmed);
    cJSON_Delete(shimmed);
}

/* For the shell's tools: lines of `name: value`, of which the first with a name counts. A native
 * program started from a Rosetta shell is not translated, so only these tools see that fault. */
static void write_sysctl_list(const char *root, const cJSON *profile)
{
    bool is_rosetta =
        cJSON_IsTrue(support_member(support_member(profile, "conditions"), "rosetta_shell"));
    char *list =
        support_format("%s", is_rosetta ? "hw.machine: x86_64\nsysctl.proc_translated: 1\n" : "");
    const cJSON *sysctl = support_member(profile, "sysctl");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, sysctl) {
        if (cJSON_IsNull(entry))
            continue;
        char *longer =
            cJSON_IsString(entry)
                ? support_format("%s%s: %s\n", list, entry->string, entry->valuestring)
                : support_format("%s%s: %.0f\n", list, entry->string, entry->valuedouble);
        free(list);
        list = longer;
    }
    write_under(root, "/var/virtual-mac/sysctl", list);
    free(list);
}

void sysroot_fill(const char *root, const cJSON *profile, const char *data, const char *libraries)
{
    place_libraries(root, profile, libraries);
    write_plists(root, profile);
    write_sysctl_list(root, profile);
    place_programs(root, data, "/bin");
    place_programs(root, data, "/usr/bin");

    char *path = support_format("%s" PROFILE_PATH, root);
    support_write_json(path, profile);
    free(path);
    path = support_format("%s" TEMPORARY_PATH "/", root);
    support_make_parents(path);
    free(path);
}

Shared *sysroot_share(const char *root, const cJSON *profile, const Options *options)
{
    char *path = support_format("%s" SHARED_PATH, root);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    Shared *shared = file >= 0 && ftruncate(file, sizeof *shared) == 0
                         ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                         : MAP_FAILED;
    if (shared == MAP_FAILED)
        support_die("cannot make %s: %s", path, strerror(errno));
    close(file);
    free(path);

    shared->seed = options->seed;
    shared->real_clock = options->real_clock;
    shared->no_evaluate = options->no_evaluate;
    shared->slow_factor = options->slow_factor;
    shared->accounting = options->account != NULL;
    uint64_t uptime_ns =
        (uint64_t)support_number(support_member(profile, "conditions"), "uptime_s") * NS_PER_S;
    shared->uptime_ns = shared->started_uptime_ns = uptime_ns;
    shared->slept_ns = uptime_ns / UPTIME_PER_SLEEP;
    shared->boot_date_ns = options->date_ns - uptime_ns - shared->slept_ns;
    shared->started_real_ns = support_real_ns();
    return shared;
}
