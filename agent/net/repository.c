#include "agent/net/repository.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/net/built_in.h"
#include "agent/net/http.h"
#include "common/base/text.h"

#define GITHUB "https://github.com/"

static void cut_ending(char *text, const char *ending)
{
    while (text_ends_with(text, ending))
        text[strlen(text) - strlen(ending)] = '\0';
}

/* OWNER/NAME is served at owner.github.io/NAME, unless NAME is that host's own. With a custom
 * domain, that address redirects. */
static void find_pages(const char *repository, Url *site)
{
    const char *owner = text_starts_with(repository, GITHUB) ? repository + strlen(GITHUB) : "";
    const char *name = strchr(owner, '/');
    char host[128], address[URL_CAPACITY + sizeof host];
    Error ignored;

    if (!name)
        return;
    snprintf(host, sizeof host, "%.*s.github.io", (int)MIN_OF(name - owner, 100), owner);
    for (char *at = host; *at; at++)
        *at = (char)tolower((uint8_t)*at);
    snprintf(address, sizeof address, "https://%s%s", host,
             strcasecmp(name + 1, host) == 0 ? "" : name);
    if (!url_parse(site, address, &ignored))
        *site = (Url){0};
}

bool repository_choose(Repository *repository, const char *option, Error *err)
{
    const char *text =
        option ? option
               : text_or(getenv("ANEFLEET_REPOSITORY"), text_or(built_in_repository, NULL));

    *repository = (Repository){.known = text != NULL};
    if (!text)
        return true;
    if (!url_parse(&repository->url, text, err))
        return error_set(err, ERROR_USAGE, "%s; a repository is " GITHUB "OWNER/NAME",
                         err->message);
    if (strpbrk(text, "?#"))
        return error_set(err, ERROR_USAGE, "a repository's address has no ? or #, but %s has",
                         text);
    cut_ending(repository->url.text, "/");
    cut_ending(repository->url.text, ".git");

    repository->built_in = text_equal(repository->url.text, built_in_repository);
    if (repository->built_in && *built_in_site)
        return url_parse(&repository->site, built_in_site, err);
    find_pages(repository->url.text, &repository->site);
    return true;
}

bool repository_holds(const Repository *repository, const Bundle *bundle, const Buf *file,
                      bool *held, Error *err)
{
    const IdText name = id_format(&bundle->id);
    Buf body = buf_new(BUNDLE_MAX_PACKED);
    char path[URL_CAPACITY];
    HttpReply reply;
    Url url;

    snprintf(path, sizeof path, "/raw/HEAD/results/%s/%.2s/%s" BUNDLE_SUFFIX,
             bundle->type == BUNDLE_WITHDRAWAL ? "withdrawals" : "bundles", name.text, name.text);
    const bool ok =
        url_join(&url, &repository->url, path, err) && http_request(&url, NULL, &reply, &body, err);
    *held = ok && reply.status == HTTP_OK && buf_equal(&body, file);
    buf_free(&body);
    return ok;
}
