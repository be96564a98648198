/* macOS's open, for addresses and files, each in its default application. */
#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/programs/desktop/desktop.h"

#define USAGE "Usage: open [-F] [-n] [-g] [-j] [-u URL] [filenames]"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define NEVER_ESCAPED ALPHANUMERIC "-._~!$&'()*+,;=:@/?"
#define FILE_SCHEME "file://"

static const char *const SCHEMES_WITH_AN_APPLICATION[] = {"http:", "https:", "mailto:", "file:"};
static const struct option LONG_OPTIONS[] = {
    {"fresh", no_argument, NULL, 'F'},      {"new", no_argument, NULL, 'n'},
    {"background", no_argument, NULL, 'g'}, {"hide", no_argument, NULL, 'j'},
    {"url", required_argument, NULL, 'u'},  {0}};

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool has_scheme(const char *text)
{
    return isalpha((unsigned char)*text) && text[strspn(text, ALPHANUMERIC "+-.")] == ':';
}

static bool has_application(const char *address)
{
    for (size_t i = 0; i < LENGTH_OF(SCHEMES_WITH_AN_APPLICATION); i++) {
        if (starts_with(address, SCHEMES_WITH_AN_APPLICATION[i]))
            return true;
    }
    return false;
}

static bool is_well_formed(const char *address)
{
    for (const char *at = strchr(address, '%'); at; at = strchr(at + 1, '%')) {
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
            return false;
    }
    return !address[strspn(address, NEVER_ESCAPED "%#[]")];
}

/* Escapes `%` and `#` too. For the caller to free. */
static char *escaped(const char *prefix, const char *text)
{
    char *result = support_allocate(strlen(prefix) + strlen(text) * strlen("%00") + 1, 1);
    char *end = stpcpy(result, prefix);
    for (; *text; text++)
        end += sprintf(end, strchr(NEVER_ESCAPED, *text) ? "%c" : "%%%02X", (unsigned char)*text);
    return result;
}

/* For the caller to free. */
static char *address_of(const char *word, bool may_be_file)
{
    char *path = may_be_file ? realpath(word, NULL) : NULL;
    if (path) {
        char *address = escaped(FILE_SCHEME, path);
        free(path);
        return address;
    }
    if (!has_scheme(word))
        desktop_fail(EXIT_FAILURE, "The file %s does not exist.", word);
    return is_well_formed(word) ? support_format("%s", word) : escaped("", word);
}

static bool names_missing_file(const char *address)
{
    if (!starts_with(address, FILE_SCHEME))
        return false;
    const char *at = address + strlen(FILE_SCHEME);
    at += strcspn(at, "/");
    char *path = support_allocate(strlen(at) + 1, 1);
    for (char *end = path; *at && !strchr("?#", *at); end++) {
        *end = *at++;
        if (*end == '%') {
            enum { HEXADECIMAL = 16 };
            *end = (char)strtol((char[]){at[0], at[1], '\0'}, NULL, HEXADECIMAL);
            at += 2;
        }
    }
    bool is_missing = access(path, F_OK) != 0;
    free(path);
    return is_missing;
}

int main(int argc, char **argv)
{
    char **addresses = support_allocate((size_t)argc, sizeof *addresses);
    size_t count = 0;
    for (int option; (option = getopt_long(argc, argv, "Fngju:", LONG_OPTIONS, NULL)) != -1;) {
        if (option == '?')
            desktop_fail(EXIT_FAILURE, USAGE);
        if (option == 'u')
            addresses[count++] = address_of(optarg, false);
    }
    for (int i = optind; i < argc; i++)
        addresses[count++] = address_of(argv[i], true);
    if (count == 0)
        desktop_fail(EXIT_FAILURE, USAGE);

    for (size_t i = 0; i < count; i++) {
        if (names_missing_file(addresses[i]))
            desktop_fail(EXIT_FAILURE, "The file %s does not exist.", addresses[i]);
        if (!has_application(addresses[i]) || !desktop_has("opens"))
            desktop_fail(EXIT_FAILURE, "No application knows how to open URL %s", addresses[i]);
        desktop_add_line("opened", addresses[i]);
        free(addresses[i]);
    }
    free(addresses);
    return EXIT_SUCCESS;
}
