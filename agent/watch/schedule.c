#include "agent/watch/schedule.h"

#include "agent/host/conditions.h"
#include "agent/host/host.h"
#include "agent/publish/upload.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/base/version.h"
#include "common/verdict/assessment.h"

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

/* The model is compared too, because Migration Assistant carries the home folder to a new Mac. */
static bool is_try_on(const Run *run, const Host *host)
{
    return run->scheduled && macos_compare(&run->os, &host->os) == 0 &&
           text_equal(run->hw_model, host->hw_model);
}

static bool is_measured(const Home *home, const SavedBundles *items, const Host *host)
{
    size_t tries = 0;
    bool answered = false;

    for (size_t i = 0; i < items->count && !answered; i++) {
        BundleFile sealed = {0};
        Assessment assessment = {0};
        Error ignored;

        if (saved_read(home, &items->items[i], &sealed, &ignored) && is_try_on(&sealed.run, host)) {
            /* A newer agent may have mended what made an older one fail. */
            tries += macos_compare_versions(text_or(sealed.run.agent_version, ""),
                                            ANEFLEET_VERSION) >= 0;
            answered = assessment_make(&assessment, &sealed.run, &ignored) && assessment.deciding;
        }
        assessment_free(&assessment);
        bundle_file_free(&sealed);
    }
    return answered || tries >= SCHEDULE_MAX_TRIES;
}

bool schedule_read(const Home *home, Schedule *schedule, Error *err)
{
    SavedBundles items = {0};
    Host host;

    if (!host_detect(&host, err))
        return false;

    const Conditions now = conditions_read(&host.system);
    const bool ok = host_check(&host, err) && saved_list(home, &items, err);
    *schedule = (Schedule){
        .os = host.os,
        .measured = ok && is_measured(home, &items, &host),
        .waiting = reason_to_wait(&now),
        .now_s = (int64_t)(system_clock_ns(&host.system, SYSTEM_CLOCK_WALL) / NS_PER_SECOND),
    };
    vec_free(&items);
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

    bool ok = upload_init(&uploader, watch->program.text, watch->server.text, err) &&
              saved_list(&uploader.home, &items, err);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = items.items[i].state != SAVED_UNSENT || resend(&uploader, &items.items[i], now_s, err);
    vec_free(&items);
    return ok;
}
