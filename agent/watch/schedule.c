#include "agent/watch/schedule.h"

#include "agent/home/history.h"
#include "agent/host/conditions.h"
#include "agent/host/host.h"
#include "common/base/timestamp.h"
#include "common/base/version.h"

#define SETTLE_NS (NS_PER_SECOND * 60 * SCHEDULE_SETTLE_MINUTES)

/* A reading that is unknown does not hold the run up. */
static const char *reason_to_wait(const Conditions *now)
{
    if (now->power > POWER_AC)
        return "the Mac is not on mains power";
    if (now->since_boot_ns > 0 && now->since_boot_ns < SETTLE_NS)
        return "the Mac has only just started";
    if (now->load > SCHEDULE_MAX_LOAD)
        return "the Mac is busy";
    return NULL;
}

static void count_tries(const History *history, const Host *host, Schedule *schedule)
{
    size_t tries = 0;
    bool answered = false;

    for (size_t i = 0; i < history->count; i++) {
        const PastRun *past = &history->items[i];

        if (!past->scheduled || macos_compare(&past->os, &host->os) != 0 ||
            !history_is_of_model(past, host->hw_model))
            continue;
        /* A newer agent may have mended what made an older one fail. */
        tries += macos_compare_versions(past->agent_version.text, ANEFLEET_VERSION) >= 0;
        answered = answered || past->notch_class != CLASS_UNKNOWN;
    }
    schedule->gave_up = !answered && tries >= SCHEDULE_MAX_TRIES;
    schedule->measured = answered || schedule->gave_up;
}

bool schedule_read(const Home *home, Schedule *schedule, Error *err)
{
    History history = {0};
    Host host;

    if (!host_detect(&host, err))
        return false;

    const Conditions now = conditions_read(&host.system);
    const bool ok = host_check(&host, err) && history_read(home, &history, err);
    *schedule = (Schedule){
        .os = host.os,
        .waiting = reason_to_wait(&now),
        .now_s = (int64_t)(system_clock_ns(&host.system, SYSTEM_CLOCK_WALL) / NS_PER_SECOND),
    };
    count_tries(&history, &host, schedule);
    vec_free(&history);
    host_free(&host);
    return ok;
}

static bool resend(const Uploader *uploader, const SavedBundle *item, int64_t now_s, Error *err)
{
    BundleFile sealed = {0};
    ApiReceipt receipt;

    const bool due = saved_read(&uploader->home, item, &sealed, err) && sealed.run.scheduled &&
                     now_s - sealed.run.started_s < SCHEDULE_RETRY_DAYS * TIMESTAMP_DAY_S;
    const bool ok = !due || upload_send(uploader, &sealed, &receipt, err);
    if (due && ok)
        printf("Uploaded %s.\n", id_format(&item->id).text);
    bundle_file_free(&sealed);
    return ok;
}

bool schedule_resend(const Watch *watch, int64_t now_s, Error *err)
{
    SavedBundles items = {0};
    Uploader uploader;

    bool ok = upload_init(&uploader, watch_destination(watch), err) &&
              saved_list(&uploader.home, &items, err);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = items.items[i].state != SAVED_UNSENT || resend(&uploader, &items.items[i], now_s, err);
    vec_free(&items);
    return ok;
}
