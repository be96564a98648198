#include "agent/commands/all.h"
#include "agent/darwin/self.h"
#include "agent/publish/terminal.h"
#include "agent/report/run_text.h"
#include "agent/watch/launchd.h"
#include "agent/watch/schedule.h"
#include "agent/watch/status.h"
#include "common/base/console.h"
#include "common/base/text.h"

enum { OPTION_UPLOAD, OPTION_NO_UPLOAD, OPTION_SERVER, OPTION_REPOSITORY };

static const CliOption options[] = {
    [OPTION_UPLOAD] = {"upload", NULL, "with on: publish each run (CC0), and do not ask"},
    [OPTION_NO_UPLOAD] = {"no-upload", NULL, "with on: only save the runs, and do not ask"},
    [OPTION_SERVER] = {"server", "URL", "with on: the aggregator to send them to"},
    [OPTION_REPOSITORY] = {"repository", "URL",
                           "with on and no server: the repository to remind you of"},
    {0},
};

static bool ask(const Uploader *uploader)
{
    Buf question = buf_new(RUN_TEXT_MAX_BYTES);

    upload_add_terms(uploader, &question);
    buf_printf(&question, "Upload each of these runs to %s, without asking again? [y/N]",
               uploader->server.url.text);
    const bool agreed = terminal_ask(&question) == TERMINAL_YES;
    buf_free(&question);
    return agreed;
}

static bool agree(const CliArgs *args, Watch *watch, Error *err)
{
    const bool yes = args->values[OPTION_UPLOAD], no = args->values[OPTION_NO_UPLOAD];
    const UploadOptions given = {args->program, args->values[OPTION_SERVER],
                                 args->values[OPTION_REPOSITORY]};
    Uploader uploader;

    if (yes && no)
        return error_set(err, ERROR_USAGE, "give --upload or --no-upload, not both");
    if (!upload_init(&uploader, given, err))
        return false;
    if (yes && upload_is_by_form(&uploader))
        return error_set(err, "no_server",
                         "only you can submit a repository's form, so leave out --upload; a "
                         "notification will tell you when a run waits");
    if (yes && !api_client_require(&uploader.server, err))
        return false;

    fputs("This adds a background job that measures now and after each macOS update, on\n"
          "mains power. macOS will announce it as a background item named anefleet-agent.\n",
          stderr);
    watch->upload = yes || (!no && uploader.server.known && ask(&uploader));
    watch->server = uploader.server.url;
    if (upload_is_by_form(&uploader))
        watch->repository = uploader.repository.url;
    return !watch->upload || watch_capture_settings(watch, err);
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

/* launchd starts the job in the root folder, so every path is absolute. */
static bool turn_on(Home *home, const CliArgs *args, Buf *out, Error *err)
{
    Watch watch = {.on = true};
    Schedule schedule;

    return schedule_read(home, &schedule, err) && agree(args, &watch, err) &&
           self_lasting_path(args->program, &watch.program, err) &&
           file_make_folders(home->folder.text, HOME_FOLDER_MODE, err) &&
           path_make_absolute(&home->folder, err) && install(home, &watch, err) &&
           watch_status_add(home, args->program, out, err);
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
    return text_equal(action, "off") ? turn_off(home, out, err)
                                     : watch_status_add(home, args->program, out, err);
}

static CliStatus run_watch(const CliArgs *args, Error *err)
{
    Buf out = buf_new(RUN_TEXT_MAX_BYTES);
    Home home;

    const bool ok =
        home_find(&home, err) && act(args, &home, &out, err) && console_print(stdout, &out, err);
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
        "is not busy. It uploads only if you agree, and posts a notification when the verdict "
        "changes or a run waits to be submitted. `status` has the history. `off` removes the job, "
        "its settings and its log.",
    .options = options,
    .newer_options = OPTION_REPOSITORY,
    .run = run_watch,
};
