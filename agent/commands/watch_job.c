/* What launchd starts: measures if a run is due, and sends what was agreed. */
#include "agent/commands/all.h"
#include "agent/run/run.h"
#include "agent/watch/launchd.h"
#include "agent/watch/schedule.h"
#include "common/base/timestamp.h"

static bool measure(const Watch *watch, const Schedule *schedule, Error *err)
{
    const RunRequest request = {
        .protocol = PROTOCOL_DEFAULT,
        .finish = {.destination = watch_destination(watch),
                   .scheduled = true,
                   .upload = watch->upload ? UPLOAD_YES : UPLOAD_NO},
    };

    fprintf(stderr, "%s: a run is due.\n", timestamp_format(schedule->now_s).text);
    return run_preset(&request, err);
}

static bool act(const Home *home, Error *err)
{
    Schedule schedule;
    Watch watch;

    if (!watch_read(home, &watch, err))
        return false;
    if (!watch.on)
        return true;
    if (!watch_apply_settings(&watch, err) || !schedule_read(home, &schedule, err))
        return false;
    if (!schedule.measured && !schedule.waiting)
        return measure(&watch, &schedule, err);
    return !watch.upload || schedule_resend(&watch, schedule.now_s, err);
}

static CliStatus run_job(const CliArgs *args, Error *err)
{
    Home home;

    (void)args;
    return cli_status(home_find(&home, err) && act(&home, err));
}

const CliCommand command_watch_job = {.name = LAUNCHD_COMMAND, .run = run_job};
