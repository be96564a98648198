#include "agent/watch/status.h"

#include <unistd.h>

#include "agent/publish/terminal.h"
#include "agent/report/history_text.h"
#include "agent/watch/launchd.h"
#include "agent/watch/schedule.h"
#include "common/base/text.h"

enum { MOST_RUNS = 16 };

static void add_agreement(const Watch *watch, Buf *out)
{
    size_t kept = 0;

    if (watch->upload)
        buf_printf(out, "The watch is on, and publishes its runs at %s.\n", watch->server.text);
    else
        buf_printf(out, "The watch is on, and sends nothing.%s\n",
                   watch->repository.text[0] ? " It tells you when a run waits to be submitted."
                                             : "");
    for (size_t i = 0; i < WATCH_SETTING_COUNT; i++)
        if (watch->settings[i].text[0])
            buf_printf(out, "%s%s", kept++ ? ", " : "It keeps your ", watch_setting_names[i]);
    buf_add_text(out, kept ? ".\n" : "");
}

static void add_progress(const Watch *watch, const Schedule *schedule, const Uploader *uploader,
                         Buf *out)
{
    const bool loaded = launchd_is_loaded();

    if (!loaded || access(watch->program.text, X_OK) != 0) {
        buf_add_text(out, loaded ? "But the agent that it starts is gone. To start this one:\n"
                                 : "But launchd is not running the job. See Login Items in System "
                                   "Settings, or turn it on again:\n");
        upload_add_command(uploader, "watch on", NULL, true, out);
        return;
    }
    buf_printf(out, "macOS %s (%s) ", text_or(schedule->os.version, "unknown"),
               text_or(schedule->os.build, "unknown build"));
    if (schedule->gave_up) {
        buf_printf(out, "had %d runs that could not tell, and gets no more. To see why:\n",
                   SCHEDULE_MAX_TRIES);
        upload_add_command(uploader, "doctor", NULL, false, out);
    } else if (schedule->measured) {
        buf_add_text(out, "has had its run.\n");
    } else if (schedule->waiting) {
        buf_printf(out, "is due a run, which waits because %s.\n", schedule->waiting);
    } else {
        buf_add_text(out, "is due a run, which is under way or starts within the hour.\n");
    }
}

static bool add_history(const Uploader *uploader, Buf *out, Error *err)
{
    History history;

    const bool ok = history_read(&uploader->home, &history, err);
    const PastRun *newest = ok && history.count > 0 ? &history.items[history.count - 1] : NULL;
    if (newest) {
        buf_add_char(out, '\n');
        history_text_table(&history, MOST_RUNS, out);
    }
    if (newest && newest->item.state <= SAVED_UNSENT && upload_destination(uploader)) {
        buf_add_text(out, "To publish the newest (CC0):\n");
        upload_add_command(uploader, "upload", &newest->item.id, true, out);
    }
    vec_free(&history);
    return ok;
}

static bool add_job(const Watch *watch, const Uploader *uploader, Buf *out, Error *err)
{
    Schedule schedule;
    Path log;

    if (!watch->on) {
        buf_add_text(out, "The watch is off.\n");
        return true;
    }
    if (!schedule_read(&uploader->home, &schedule, err) ||
        !home_path(&uploader->home, WATCH_LOG, &log, err))
        return false;
    add_agreement(watch, out);
    add_progress(watch, &schedule, uploader, out);
    buf_add_text(out, "Its log is ");
    terminal_add_path(out, log.text);
    buf_add_char(out, '\n');
    return true;
}

bool watch_status_add(const Home *home, const char *argv0, Buf *out, Error *err)
{
    Uploader uploader;
    Watch watch;

    if (!watch_read(home, &watch, err))
        return false;

    UploadOptions options = watch_destination(&watch);
    options.program = argv0;
    return upload_init(&uploader, options, err) && add_job(&watch, &uploader, out, err) &&
           add_history(&uploader, out, err);
}
