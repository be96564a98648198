#include "aggregator/site/common/paths.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static SitePath PRINTF_LIKE(1) format_path(const char *format, ...)
{
    SitePath path;
    va_list values;

    va_start(values, format);
    vsnprintf(path.text, sizeof path.text, format, values);
    va_end(values);
    return path;
}

SitePath paths_chip(const SiteChip *chip)
{
    return format_path("chips/%s.html", chip->slug);
}

/* Some hosts take no notice of case, so a path has no capitals. */
static Label system_slug(const MacOS *os)
{
    Label slug = label_format("%s%s%s", os->version, os->build[0] ? "-" : "", os->build);

    for (char *at = slug.text; *at; at++)
        *at = (char)tolower((uint8_t)*at);
    return slug;
}

SitePath paths_comparison(const MacOS *from, const MacOS *to)
{
    return format_path("compare/%s-to-%s.html", system_slug(from).text, system_slug(to).text);
}

/* A build's one capital follows its first digits. */
static bool read_system(const char *start, const char *end, MacOS *os)
{
    Label text = label_format("%.*s", (int)MIN_OF((size_t)(end - start), sizeof text), start);
    char *build = strchr(text.text, '-');

    if (build) {
        *build++ = '/';
        build += strspn(build, "0123456789");
        *build = (char)toupper((uint8_t)*build);
    }
    return macos_parse(text.text, os);
}

bool paths_read_comparison(const char *path, MacOS *from, MacOS *to)
{
    const char *between = strstr(path, "-to-"), *end = strrchr(path, '.');

    return text_starts_with(path, "compare/") && between && end && end > between &&
           read_system(path + strlen("compare/"), between, from) &&
           read_system(between + strlen("-to-"), end, to) &&
           text_equal(paths_comparison(from, to).text, path);
}

SitePath paths_run(const Id *id)
{
    return format_path(PATHS_RUNS "%s.html", id_format(id).text);
}

SitePath paths_short_run(const char *digits)
{
    return format_path(PATHS_RUNS "%.*s.html", ID_SHORT_DIGITS, digits);
}

const char *paths_download_ending(InputType type)
{
    return type == INPUT_BUNDLE ? BUNDLE_SUFFIX : ".json";
}

SitePath paths_download(const Id *id, InputType type)
{
    return format_path(PATHS_RUNS "%s%s", id_format(id).text, paths_download_ending(type));
}

size_t list_length(const Site *site, List list)
{
    if (list.of == LIST_SET_ASIDE)
        return site->table->set_aside.count;
    if (list.of == LIST_RULINGS)
        return site->table->fleet.moderation.rulings.count;
    return list.chip ? list.chip->runs.count : site->runs.count;
}

SitePath paths_list(List list, size_t page_number)
{
    static const char *const names[] = {"runs", "set-aside", "moderation"};

    if (list.chip)
        return format_path("lists/%s-runs-%zu.html", list.chip->slug, page_number);
    return format_path("lists/%s-%zu.html", names[list.of], page_number);
}
