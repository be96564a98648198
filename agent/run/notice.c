#include "agent/run/notice.h"

#include "agent/publish/desktop.h"
#include "agent/report/run_text.h"
#include "agent/run/summary.h"
#include "common/base/text.h"

/* The log has it too, since notifications may be switched off. */
static void post(Buf *message)
{
    fprintf(stderr, "%s\n", buf_text(message));
    desktop_notify(buf_text(message));
    buf_clear(message);
}

void notice_post(const Offer *offer, const History *history)
{
    const Assessment *assessment = offer->assessment;
    const PastRun *earlier = history_before_update(history, assessment->run);
    const BundleLocation where = saved_locate(&offer->uploader->home, &offer->sealed->bundle.id);
    Buf message = buf_new(RUN_TEXT_MAX_BYTES);

    if (earlier && assessment->deciding &&
        earlier->notch_class != assessment->deciding->notch_class) {
        summary_add_one_line(assessment, &message);
        buf_add_text(&message, ". ");
        summary_add_change(assessment, earlier, &message);
        post(&message);
    }
    if (where.saved && (where.state == SAVED_UNSENT ||
                        (where.state == SAVED_KEPT && upload_is_by_form(offer->uploader)))) {
        buf_printf(&message, "A %sresult on macOS %s waits to be submitted. In Terminal:",
                   assessment->run->simulated ? "simulated " : "",
                   text_or(assessment->run->os.version, "unknown"));
        upload_add_command(offer->uploader, "upload", &where.id, true, &message);
        buf_truncate(&message, message.size - 1);
        post(&message);
    }
    buf_free(&message);
}
