#include "aggregator/site/common/invitation.h"

#include <string.h>

#include "aggregator/render/words.h"
#include "common/bundle/forms.h"

static bool has_installer(const Site *site)
{
    return site->settings.public_url && site->settings.has_installer;
}

bool invitation_is_by_form(const Site *site)
{
    return site->settings.repository && !(site->settings.live && site->settings.public_url);
}

static void add_address(Page *page, const char *option, const char *url)
{
    const char *quote = strchr(url, '[') ? "'" : ""; /* IPv6, which zsh takes for a glob */

    html(page->out, " %s %s%s%s", option, quote, url, quote);
}

void invitation_command(Page *page, const char *arguments)
{
    const SiteSettings *settings = &page->site->settings;
    const bool installs = has_installer(page->site);

    html(page->out, "<div class='command'><pre><code>%s",
         installs ? words_command(settings->public_url, NULL).text
                  : "make && build/bin/anefleet-agent");
    if (arguments)
        html(page->out, "%s %s", installs ? " -s --" : "", arguments);
    if (!installs && invitation_is_by_form(page->site))
        add_address(page, "--repository", settings->repository);
    else if (!installs && settings->public_url)
        add_address(page, "--server", settings->public_url);
    html(page->out, "</code></pre></div>\n");
}

static void add_where(Page *page)
{
    const char *repository = page->site->settings.repository;

    if (has_installer(page->site))
        html(page->out, "in Terminal");
    else if (repository)
        html(page->out, "in a copy of <a href='%s'>the source</a>", repository);
    else
        html(page->out, "in a copy of the source");
}

void invitation_to_run(Page *page)
{
    const SiteSettings *settings = &page->site->settings;

    invitation_command(page, NULL);
    html(page->out, "<p class='note'>Run this ");
    add_where(page);
    html(page->out, ", on any Apple Silicon Mac. It shows you the result, and ");
    if (invitation_is_by_form(page->site))
        html(page->out,
             "uploads nothing. If you agree, it copies the result and opens "
             "<a href='%s%s'>the result form</a> on GitHub, for you to paste it in. "
             "That issue is public and shows your GitHub name, and git history keeps a run even "
             "if you withdraw it.",
             settings->repository, REPOSITORY_RESULT_FORM);
    else if (settings->public_url)
        html(page->out, "asks before it sends anything.");
    else
        html(page->out, "saves a file that you can give to this site's maintainer.");
    if (settings->repository)
        html(page->out, " If it fails, please <a href='%s%s'>report that</a>.",
             settings->repository, REPOSITORY_FAILURE_FORM);
    html(page->out, "</p>\n");
}

void invitation_to_report(Page *page)
{
    const char *repository = page->site->settings.repository;

    html(page->out, "<p><b>Next:</b> if this is your Mac, run this, which tries each step and "
                    "sends nothing. Then ");
    if (repository)
        html(page->out, "paste what it prints into <a href='%s%s'>the failure form</a>.",
             repository, REPOSITORY_FAILURE_FORM);
    else
        html(page->out, "give what it prints to this site's maintainer.");
    html(page->out, "</p>\n<div class='command'><pre><code>%s doctor --json</code></pre></div>\n",
         has_installer(page->site) ? WORDS_INSTALLED_AGENT : "build/bin/anefleet-agent");
}

void invitation_to_add(Page *page, const char *missing, const char *arguments)
{
    html(page->out, "<div class='invitation'><p>%s To add it, run this ", missing);
    add_where(page);
    html(page->out, ":</p>");
    invitation_command(page, arguments);
    html(page->out, "</div>\n");
}
