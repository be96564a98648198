#include "aggregator/site/common/paths.h"

#include <stdarg.h>
#include <stdio.h>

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

SitePath paths_comparison(const Site *site, size_t from, size_t to)
{
    return format_path("compare/%s-to-%s.html", site->versions[from], site->versions[to]);
}

SitePath paths_run(const Id *id)
{
    return format_path(PATHS_RUNS "%s.html", id_format(id).text);
}

SitePath paths_short_run(const Id *id)
{
    return format_path(PATHS_RUNS "%s.html", id_short(id).text);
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
    return list.chip ? list.chip->runs.count : site->runs.count;
}

SitePath paths_list(List list, size_t page_number)
{
    if (list.chip)
        return format_path("lists/%s-runs-%zu.html", list.chip->slug, page_number);
    return format_path("lists/%s-%zu.html", list.of == LIST_RUNS ? "runs" : "set-aside",
                       page_number);
}
