#include "agent/run/finish.h"

#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/home/key.h"
#include "agent/publish/terminal.h"
#include "agent/publish/upload.h"
#include "agent/report/profiler/output.h"
#include "agent/report/run_json.h"
#include "agent/report/run_text.h"
#include "common/base/text.h"

#define OUT_BUNDLE "run" BUNDLE_SUFFIX

enum { OUT_FOLDER_MODE = 0777, OUT_FILE_MODE = 0666 };

struct Handover {
    HandoverSettings settings;
    Courier courier;
    HomeLock lock;
    SigningKey key;
    KeyText key_text;

    Sealed sealed;
    Findings findings;
    ServerReceipt receipt;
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

bool handover_choose_upload(HandoverSettings *settings, bool yes, bool no, Error *err)
{
    settings->upload = yes ? UPLOAD_YES : no ? UPLOAD_NO : UPLOAD_ASK;
    return !(yes && no) || error_set(err, ERROR_USAGE, "give --upload or --no-upload, not both");
}

Handover *handover_open(const HandoverSettings *settings, Error *err)
{
    Handover *handover = calloc(1, sizeof *handover);

    if (!handover) {
        (void)error_no_memory(err);
        return NULL;
    }
    handover->settings = *settings;
    handover->text = buf_new(PROSE_MAX_BYTES);

    const Home *home = &handover->courier.home;
    if (!courier_init(&handover->courier, settings->program, settings->server, err) ||
        !home_lock(home, &handover->lock, err) || !key_read_or_make(home, &handover->key, err) ||
        (settings->out && !prepare_out(settings->out, err))) {
        handover_close(handover);
        return NULL;
    }
    handover->key_text = signature_key_format(&handover->key.public_key);
    return handover;
}

void handover_close(Handover *handover)
{
    if (!handover)
        return;
    home_unlock(&handover->lock);
    sodium_memzero(&handover->key, sizeof handover->key);
    findings_free(&handover->findings);
    sealed_free(&handover->sealed);
    buf_free(&handover->text);
    free(handover);
}

const char *handover_key(const Handover *handover)
{
    return handover->key_text.text;
}

static Buf *fresh_text(Handover *handover)
{
    buf_clear(&handover->text);
    return &handover->text;
}

/* The shelf that the bundle is on now, and its path there. */
static bool locate(const Handover *handover, ShelfItem *item, Path *path)
{
    const Home *home = &handover->courier.home;
    Error ignored;

    return shelf_holds(home, &handover->sealed.bundle.id, item) &&
           shelf_path(home, item, path, &ignored);
}

/* Each of the steps from here on has the same form, so that handover_finish can list them. */

static bool save_in_home(Handover *handover, Error *err)
{
    return shelf_put(&handover->courier.home, SHELF_KEPT, &handover->sealed, err);
}

static bool save_in_out(Handover *handover, Error *err)
{
    const Buf *file = &handover->sealed.file;
    Path path;

    return !handover->settings.out ||
           (path_format(&path, err, "%s/" OUT_BUNDLE, handover->settings.out) &&
            file_replace(path.text, file->data, file->size, OUT_FILE_MODE, err));
}

static bool find(Handover *handover, Error *err)
{
    return findings_make(&handover->findings, &handover->sealed.run, err);
}

static bool write_profiler_files(Handover *handover, Error *err)
{
    return !handover->settings.out || profiler_write(&handover->settings, &handover->findings,
                                                     &handover->sealed.bundle.id, err);
}

static bool print_findings(Handover *handover, Error *err)
{
    Buf *text = fresh_text(handover);

    if (handover->settings.json)
        return true;
    profiler_lines(&handover->settings, &handover->findings, &handover->sealed.bundle.id, text);
    if (text->size > 0)
        buf_add_char(text, '\n');
    prose_findings(&handover->findings, text);
    return file_print(stdout, text, err);
}

static TerminalAnswer ask(Handover *handover)
{
    Buf *text = fresh_text(handover);

    buf_add_char(text, '\n');
    prose_contents(&handover->sealed.run, handover->sealed.file.size, text);
    buf_add_text(text, "It is saved on this Mac. To read every byte of it:\n");
    courier_add_command(&handover->courier, "show --raw", &handover->sealed.bundle.id, false, text);
    if (handover->findings.failure.code[0])
        buf_add_text(text, "A failed run is worth sending too: it shows what to mend.\n");
    buf_printf(text, "\n%sUpload it to %s? [y/N] ", prose_terms, handover->courier.server.url.text);
    return terminal_ask(text);
}

/* NULL if the bundle is to be sent. */
static const char *reason_to_keep(Handover *handover)
{
    if (handover->settings.upload == UPLOAD_YES)
        return NULL;
    if (handover->settings.upload == UPLOAD_NO)
        return "Nothing was sent.";
    if (!handover->courier.server.known)
        return "Nothing was sent, as no server is set.";

    const TerminalAnswer answer = ask(handover);
    if (answer == TERMINAL_ABSENT)
        return "Nothing was sent, as there is no terminal to ask on and no --upload.";
    return answer == TERMINAL_YES ? NULL : "Nothing was sent.";
}

/* Says where the bundle is, and the command that takes it further. */
static void tell_whereabouts(Handover *handover, const char *opening)
{
    const Courier *courier = &handover->courier;
    Buf *text = fresh_text(handover);
    ShelfItem item;
    Path path;

    if (!locate(handover, &item, &path))
        return;
    buf_printf(text, "\n%s The bundle is saved as\n  ", opening);
    terminal_add_path(text, path.text);
    if (item.shelf == SHELF_SENT) {
        buf_add_text(text, "\nTo take it back:\n");
        courier_add_command(courier, "withdraw", &item.id, true, text);
    } else {
        buf_add_text(text, "\nTo publish it (CC0):\n");
        courier_add_command(courier, "upload", &item.id, true, text);
    }
    terminal_tell(text);
}

static bool offer(Handover *handover, Error *err)
{
    const char *reason = reason_to_keep(handover);

    if (reason) {
        tell_whereabouts(handover, reason);
        return true;
    }
    if (!courier_send(&handover->courier, &handover->sealed, &handover->receipt, err)) {
        tell_whereabouts(handover, "The upload did not finish.");
        return false;
    }
    courier_add_receipt(&handover->sealed, &handover->receipt, fresh_text(handover));
    const bool printed =
        file_print(handover->settings.json ? stderr : stdout, &handover->text, err);
    tell_whereabouts(handover, "Thank you.");
    return printed;
}

static bool print_json(Handover *handover, Error *err)
{
    Whereabouts bundle = {.id = handover->sealed.bundle.id,
                          .page = text_or(handover->receipt.page.text, NULL)};
    ShelfItem item;
    Path path;

    if (!handover->settings.json)
        return true;
    if (locate(handover, &item, &path)) {
        bundle.state = shelf_name(item.shelf);
        bundle.path = path.text;
    }
    verdict_json(&handover->findings, &bundle, fresh_text(handover));
    return file_print(stdout, &handover->text, err);
}

static bool judge_run(Handover *handover, Error *err)
{
    const Error *failure = &handover->findings.failure;

    return !failure->code[0] || error_set(err, "run_failed", "%s", failure->message);
}

/* Takes a step even if an earlier one failed, since a full disk should not also cost the verdict.
 * `last` keeps the latest failure, and the one that it displaces is printed. */
static bool take(bool (*step)(Handover *, Error *), Handover *handover, Error *last)
{
    Error err = {0};

    if (step(handover, &err))
        return true;
    if (last->code[0])
        fprintf(stderr, "anefleet-agent: %s\n", last->message);
    *last = err;
    return false;
}

bool handover_finish(Handover *handover, const Buf *payload, Error *err)
{
    if (!sealed_make(&handover->sealed, &handover->key, payload, err))
        return false;

    *err = (Error){0};
    const bool saved = take(save_in_home, handover, err);
    take(save_in_out, handover, err);
    home_unlock(&handover->lock);

    if (!take(find, handover, err))
        return false;
    take(write_profiler_files, handover, err);
    take(print_findings, handover, err);
    if (saved)
        take(offer, handover, err);
    take(print_json, handover, err);
    take(judge_run, handover, err);
    return !err->code[0];
}

bool handover_print_plan(const HandoverSettings *settings, const HandoverPlan *plan, Error *err)
{
    Buf text = buf_new(PROSE_MAX_BYTES);

    profiler_plan(settings, plan, &text);
    const bool ok = file_print(stdout, &text, err);
    buf_free(&text);
    return ok;
}
