#include <stdlib.h>
#include <unistd.h>

#include "agent/commands/all.h"
#include "agent/darwin/self.h"
#include "agent/net/api_client.h"
#include "agent/publish/terminal.h"
#include "agent/report/run_text.h"
#include "agent/watch/launchd.h"
#include "agent/watch/schedule.h"
#include "agent/watch/watch.h"
#include "common/base/text.h"

enum { OPTION_UPLOAD, OPTION_NO_UPLOAD, OPTION_SERVER };

static const CliOption options[] = {
    [OPTION_UPLOAD] = {"upload", NULL, "with on: publish each run (CC0), and do not ask"},
    [OPTION_NO_UPLOAD] = {"no-upload", NULL, "with on: only save the runs, and do not ask"},
    [OPTION_SERVER] = {"server", "URL", "with on: the aggregator to send them to"},
    {0},
};

static void add_progress(const Schedule *schedule, Buf *out)
{
    buf_printf(out, "macOS %s (%s) ", text_or(schedule->os.version, "unknown"),
               text_or(schedule->os.build, "unknown build"));
    if (schedule->measured)
        buf_add_text(out, "has had its run; `show --list` lists it.\n");
    else if (schedule->waiting)
        buf_printf(out, "is due a run, which waits because %s.\n", schedule->waiting);
    else
        buf_add_text(out, "is due a run, which is under way or starts within the hour.\n");
}

static bool add_status(const Home *home, Buf *out, Error *err)
{
    Schedule schedule;
    Watch watch;
    Path log;

    if (!watch_read(home, &watch, err))
        return false;
    if (!watch.on) {
        buf_add_text(out, "The watch is off.\n");
        return true;
    }
    if (!schedule_read(home, &schedule, err) || !home_path(home, WATCH_LOG, &log, err))
        return false;

    if (watch.upload)
        buf_printf(out, "The watch is on, and publishes its runs at %s.\n", watch.server.text);
    else
        buf_add_text(out, "The watch is on, and sends nothing.\n");
    if (!launchd_is_loaded())
        buf_add_text(out, "But launchd is not running the job. See Login Items in System Settings, "
                          "or run `watch on` again.\n");
    else if (access(watch.program.text, X_OK) != 0)
        buf_add_text(out, "But the agent that it starts is gone. Run `watch on` again.\n");
    else
        add_progress(&schedule, out);
    buf_add_text(out, "Its log is ");
    terminal_add_path(out, log.text);
    buf_add_char(out, '\n');
    return true;
}

static bool ask(const ApiClient *server)
{
    Buf question = buf_new(RUN_TEXT_MAX_BYTES);

    buf_printf(&question, "%sUpload each of these runs to %s, without asking again? [y/N] ",
               run_text_terms, server->url.text);
    const bool agreed = terminal_ask(&question) == TERMINAL_YES;
    buf_free(&question);
    return agreed;
}

static bool agree(const CliArgs *args, Watch *watch, Error *err)
{
    const bool yes = args->values[OPTION_UPLOAD], no = args->values[OPTION_NO_UPLOAD];
    ApiClient server;

    if (yes && no)
        return error_set(err, ERROR_USAGE, "give --upload or --no-upload, not both");
    if (!api_client_choose(&server, args->values[OPTION_SERVER], err) ||
        (yes && !api_client_require(&server, err)))
        return false;

    fputs("This adds a background job that measures now and after each macOS update, on mains\n"
          "power. macOS will announce it as a background item named anefleet-agent.\n",
          stderr);
    watch->upload = yes || (!no && server.known && ask(&server));
    watch->server = server.url;
    return true;
}

/* launchd starts the job in the root folder. */
static bool make_absolute(Path *path, Error *err)
{
    const Path given = *path;

    return realpath(given.text, path->text) ||
           error_errno(err, "not_found", "cannot find %s", given.text);
}

static bool install(const Home *home, const Watch *watch, Error *err)
{
    Path log;
    Error ignored;

    if (home_path(home, WATCH_LOG, &log, err) && watch_write(home, watch, err) &&
        launchd_install(watch->program.text, home->folder.text, log.text, err))
        return true;
    if (!watch_forget(home, &ignored))
        error_format(err, err->code, "%s; run `watch off` to tidy up", err->message);
    return false;
}

static bool turn_on(Home *home, const CliArgs *args, Buf *out, Error *err)
{
    Watch watch = {.on = true};
    Schedule schedule;

    return schedule_read(home, &schedule, err) && agree(args, &watch, err) &&
           self_executable(&watch.program, err) && make_absolute(&watch.program, err) &&
           file_make_folders(home->folder.text, HOME_FOLDER_MODE, err) &&
           make_absolute(&home->folder, err) && install(home, &watch, err) &&
           add_status(home, out, err);
}

/* The agreement goes first, so that a job that will not unload at least does nothing. */
static bool turn_off(const Home *home, Buf *out, Error *err)
{
    buf_add_text(out, "The watch is off. The runs that it saved are still here.\n");
    return watch_forget(home, err) && launchd_remove(err);
}

static bool act(const CliArgs *args, Home *home, Buf *out, Error *err)
{
    const char *action = args->operand_count == 1 ? args->operands[0] : NULL;

    if (text_equal(action, "on"))
        return turn_on(home, args, out, err);
    if (!text_equal(action, "off") && !text_equal(action, "status"))
        return error_set(err, ERROR_USAGE, "give one of on, off and status");
    for (int i = 0; options[i].name; i++)
        if (args->values[i])
            return error_set(err, ERROR_USAGE, "--%s goes with `watch on`", options[i].name);
    return text_equal(action, "off") ? turn_off(home, out, err) : add_status(home, out, err);
}

static CliStatus run_watch(const CliArgs *args, Error *err)
{
    Buf out = buf_new(RUN_TEXT_MAX_BYTES);
    Home home;

    const bool ok =
        home_find(&home, err) && act(args, &home, &out, err) && file_print(stdout, &out, err);
    buf_free(&out);
    return cli_status(ok);
}

const CliCommand command_watch = {
    .name = "watch",
    .operands = "on|off|status",
    .summary = "measure again after each macOS update",
    .description =
        "`on` installs a launchd job for this user. It measures once on the present build "
        "and once on each later one, on mains power, when the Mac has been up a while and "
        "is not busy. It uploads only if you agree. `off` removes the job, its settings "
        "and its log.",
    .options = options,
    .run = run_watch,
};
