#include "agent/run/finish.h"

#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/home/key.h"
#include "agent/report/profiler/output.h"
#include "agent/report/run_json.h"
#include "agent/report/run_text.h"
#include "agent/run/notice.h"
#include "agent/run/summary.h"
#include "common/base/console.h"
#include "common/base/text.h"

#define OUT_BUNDLE "run" BUNDLE_SUFFIX

enum { OUT_FOLDER_MODE = 0777, OUT_FILE_MODE = 0666 };

struct Finish {
    FinishSettings settings;
    Uploader uploader;
    HomeLock lock;
    SigningKey key;
    KeyText key_text;

    BundleFile sealed;
    Assessment assessment;
    History history;
    ProfilerView profiler;
    ApiReceipt receipt;
    Buf text; /* whatever is being printed */
};

static bool prepare_out(const char *folder, Error *err)
{
    static const char *const results[] = {OUT_BUNDLE, "report.json", "summary.json"};
    Path path;

    if (!*folder)
        return error_set(err, ERROR_USAGE, "--out needs the name of a folder");
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (!path_format(&path, err, "%s/%s", folder, results[i]))
            return false;
        if (file_exists(path.text))
            return error_set(err, "exists", "%s is there already; give --out another folder",
                             path.text);
    }
    return file_make_folders(folder, OUT_FOLDER_MODE, err) &&
           (access(folder, W_OK) == 0 ||
            error_errno(err, "unwritable", "cannot write in %s", folder));
}

bool finish_choose_upload(FinishSettings *settings, bool yes, bool no, Error *err)
{
    settings->upload = yes ? UPLOAD_YES : no ? UPLOAD_NO : UPLOAD_ASK;
    return !(yes && no) || error_set(err, ERROR_USAGE, "give --upload or --no-upload, not both");
}

Finish *finish_open(const FinishSettings *settings, Error *err)
{
    Finish *finish = error_calloc(1, sizeof *finish, err);

    if (!finish)
        return NULL;
    finish->settings = *settings;
    finish->text = buf_new(RUN_TEXT_MAX_BYTES);

    const Home *home = &finish->uploader.home;
    if (!upload_init(&finish->uploader, settings->destination, err) ||
        !home_lock(home, &finish->lock, err) || !key_read_or_make(home, &finish->key, err) ||
        (settings->profiler.out && !prepare_out(settings->profiler.out, err))) {
        finish_close(finish);
        return NULL;
    }
    finish->key_text = signature_key_format(&finish->key.public_key);
    return finish;
}

void finish_close(Finish *finish)
{
    if (!finish)
        return;
    home_unlock(&finish->lock);
    sodium_memzero(&finish->key, sizeof finish->key);
    vec_free(&finish->history);
    assessment_free(&finish->assessment);
    bundle_file_free(&finish->sealed);
    buf_free(&finish->text);
    free(finish);
}

const char *finish_key(const Finish *finish)
{
    return finish->key_text.text;
}

static Buf *fresh_text(Finish *finish)
{
    buf_clear(&finish->text);
    return &finish->text;
}

/* Each of the steps from here on has the same form, so that finish_run can list them. */

static bool save_in_home(Finish *finish, Error *err)
{
    return saved_put(&finish->uploader.home, SAVED_KEPT, &finish->sealed, err);
}

static bool save_in_out(Finish *finish, Error *err)
{
    const Buf *file = &finish->sealed.file;
    Path path;

    return !finish->settings.profiler.out ||
           (path_format(&path, err, "%s/" OUT_BUNDLE, finish->settings.profiler.out) &&
            file_replace(path.text, file, OUT_FILE_MODE, err));
}

static bool assess(Finish *finish, Error *err)
{
    if (!assessment_make(&finish->assessment, &finish->sealed.run, err))
        return false;
    finish->profiler = profiler_view_of(&finish->settings.profiler, &finish->assessment,
                                        &finish->sealed.bundle.id);
    return true;
}

static bool write_profiler_files(Finish *finish, Error *err)
{
    return !finish->settings.profiler.out || profiler_write(&finish->profiler, err);
}

static bool recall(Finish *finish, Error *err)
{
    return !(finish->settings.brief || finish->settings.scheduled) ||
           history_read(&finish->uploader.home, &finish->history, err);
}

static bool print_assessment(Finish *finish, Error *err)
{
    Buf *text = fresh_text(finish);

    if (finish->settings.json)
        return true;
    if (finish->settings.brief) {
        summary_add(&finish->assessment, &finish->history, console_has_colour(stdout), text);
        return console_print(stdout, text, err);
    }
    profiler_lines(&finish->profiler, text);
    if (text->size > 0)
        buf_add_char(text, '\n');
    if (!file_print(stdout, text, err))
        return false;
    run_text_assessment(&finish->assessment, fresh_text(finish));
    return console_print(stdout, text, err);
}

static bool offer(Finish *finish, Error *err)
{
    const FinishSettings *settings = &finish->settings;
    const Offer made = {
        .uploader = &finish->uploader,
        .sealed = &finish->sealed,
        .assessment = &finish->assessment,
        .choice = settings->upload,
        .brief = settings->brief,
        .unattended = settings->scheduled,
        .results = settings->json ? stderr : stdout,
    };

    const bool ok = offer_make(&made, &finish->receipt, err);
    if (settings->scheduled)
        notice_post(&made, &finish->history);
    return ok;
}

static bool print_json(Finish *finish, Error *err)
{
    if (!finish->settings.json)
        return true;

    const BundleLocation where = saved_locate(&finish->uploader.home, &finish->sealed.bundle.id);
    run_json(&finish->assessment, &where, text_or(finish->receipt.page.text, NULL),
             fresh_text(finish));
    return file_print(stdout, &finish->text, err);
}

static bool judge_run(Finish *finish, Error *err)
{
    const Error *failure = &finish->assessment.failure;

    return !failure->code[0] ||
           error_set(err, "run_failed", "%s", finish->settings.brief ? "" : failure->message);
}

/* Takes a step even if an earlier one failed, since a full disk should not also cost the verdict.
 * `last` keeps the latest failure, and the one that it displaces is printed. */
static bool take(bool (*step)(Finish *, Error *), Finish *finish, Error *last)
{
    Error err = {0};

    if (step(finish, &err))
        return true;
    if (last->code[0])
        console_say("anefleet-agent: %s\n", last->message);
    *last = err;
    return false;
}

bool finish_run(Finish *finish, const Buf *payload, Error *err)
{
    if (!bundle_file_make(&finish->sealed, &finish->key, payload, err))
        return false;

    *err = (Error){0};
    const bool saved = take(save_in_home, finish, err);
    take(save_in_out, finish, err);
    home_unlock(&finish->lock);

    if (!take(assess, finish, err))
        return false;
    take(write_profiler_files, finish, err);
    take(recall, finish, err);
    take(print_assessment, finish, err);
    if (saved)
        take(offer, finish, err);
    take(print_json, finish, err);
    take(judge_run, finish, err);
    return !err->code[0];
}
