#include "agent/watch/launchd.h"

#include <poll.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "agent/process/system_program.h"
#include "common/base/asset.h"
#include "common/base/label.h"
#include "common/base/text.h"

#define JOBS_FOLDER "Library/LaunchAgents"
#define MAX_PLIST_BYTES (128 * KIB)

enum { PLIST_MODE = 0644, JOBS_FOLDER_MODE = 0755, MINUTES_PER_HOUR = 60 };
enum { UNLOAD_STEP_MS = 250, UNLOAD_LIMIT_MS = 25000 }; /* launchd kills a job after 20 s */

static bool add_xml_text(Buf *out, const char *text, Error *err)
{
    char printable[PATH_CAPACITY];

    text_copy(printable, sizeof printable, text);
    if (!text_equal(printable, text))
        return error_set(err, "bad_path", "the path %s has characters that launchd cannot take",
                         text);
    for (; *text; text++) {
        if (strchr("&<>", *text))
            buf_add_text(out, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
        else
            buf_add_char(out, *text);
    }
    return true;
}

/* Appends the job's property list. Fails with `bad_path` on a path that XML cannot hold. */
static bool render_plist(const char *program, const char *home, const char *log, Buf *out,
                         Error *err)
{
    /* A random minute of each hour spreads the load on the server. */
    const Label minute = label_format("%u", (unsigned)randombytes_uniform(MINUTES_PER_HOUR));
    const struct {
        const char *name, *value;
    } blanks[] = {
        {"{label}", LAUNCHD_LABEL}, {"{program}", program}, {"{command}", LAUNCHD_COMMAND},
        {"{home}", home},           {"{log}", log},         {"{minute}", minute.text},
    };

    for (const char *rest = asset_find(agent_assets, "agent/watch/job.plist")->data; *rest;) {
        size_t i = 0;
        while (i < COUNT_OF(blanks) && !text_starts_with(rest, blanks[i].name))
            i++;
        if (i == COUNT_OF(blanks))
            buf_add_char(out, *rest++);
        else if (add_xml_text(out, blanks[i].value, err))
            rest += strlen(blanks[i].name);
        else
            return false;
    }
    return buf_check(out, err);
}

static bool jobs_folder(Path *folder, Error *err)
{
    const char *user = text_or(getenv("HOME"), NULL);

    return user ? path_format(folder, err, "%s/" JOBS_FOLDER, user)
                : error_set(err, "no_home", "HOME is not set, so there is no ~/" JOBS_FOLDER);
}

/* ~/Library/LaunchAgents/anefleet.watch.plist */
static bool plist_path(Path *path, Error *err)
{
    return jobs_folder(path, err) &&
           path_format(path, err, "%s/" LAUNCHD_LABEL ".plist", path->text);
}

/* Runs `launchctl ACTION gui/UID PLIST`, or with no `plist`, `launchctl ACTION gui/UID/LABEL`. So
 * there is no way to name the bare domain, whose bootout would log the user out. */
static bool launchctl(const char *action, const Path *plist, Error *err)
{
    const Label target =
        label_format("gui/%lu%s", (unsigned long)getuid(), plist ? "" : "/" LAUNCHD_LABEL);
    const char *const words[] = {"/bin/launchctl", action, target.text, plist ? plist->text : NULL,
                                 NULL};
    int status = 0;

    if (!system_program_run(words, NULL, &status, err))
        return error_set(err, error_is(err, "not_a_mac") ? err->code : "launchctl_failed", "%s",
                         err->message);
    return status == 0 || error_set(err, "launchctl_failed", "`launchctl %s %s` gave error %d",
                                    action, target.text, status);
}

bool launchd_is_loaded(void)
{
    Error ignored;

    return launchctl("print", NULL, &ignored);
}

/* A job that is measuring stays loaded while it cleans up, and until then bootstrap would fail. */
static bool unload(Error *err)
{
    if (!launchd_is_loaded())
        return true;
    if (launchctl("bootout", NULL, err))
        error_format(err, "launchctl_failed", "launchd has not let go of the job; try again");
    for (int waited_ms = 0; launchd_is_loaded(); waited_ms += UNLOAD_STEP_MS)
        if (waited_ms >= UNLOAD_LIMIT_MS || poll(NULL, 0, UNLOAD_STEP_MS) != 0)
            return false;
    return true;
}

bool launchd_remove(Error *err)
{
    Path plist;

    return plist_path(&plist, err) && file_remove_tree(plist.text, err) && unload(err);
}

static bool load(const Path *plist, Error *err)
{
    Error ignored;

    if (launchctl("bootstrap", plist, err)) {
        /* launchd may put off a job that merely asks to run at load. If this fails, the job still
         * starts within the hour. */
        launchctl("kickstart", NULL, &ignored);
        return true;
    }
    unlink(plist->text);
    if (!error_is(err, "launchctl_failed"))
        return false;
    return error_set(
        err, err->code,
        "%s; the job needs you to be logged in at the Mac's screen, not only over ssh, "
        "and must not be switched off under Login Items in System Settings",
        err->message);
}

bool launchd_install(const char *program, const char *home, const char *log, Error *err)
{
    Buf text = buf_new(MAX_PLIST_BYTES);
    Path folder, plist;

    const bool ok = launchd_remove(err) && render_plist(program, home, log, &text, err) &&
                    jobs_folder(&folder, err) &&
                    file_make_folders(folder.text, JOBS_FOLDER_MODE, err) &&
                    plist_path(&plist, err) && file_replace(plist.text, &text, PLIST_MODE, err) &&
                    load(&plist, err);
    buf_free(&text);
    return ok;
}
