#include "agent/run/offer.h"

#include <string.h>

#include "agent/process/interrupt.h"
#include "agent/publish/submit.h"
#include "agent/publish/terminal.h"
#include "agent/report/run_text.h"
#include "agent/run/summary.h"
#include "agent/watch/watch.h"
#include "common/base/console.h"
#include "common/base/text.h"

enum { MOST_EARLIER_RUNS = 3 };

static const Id *id_of_run(const Offer *offer)
{
    return &offer->sealed->bundle.id;
}

static void tell(Buf *text)
{
    console_tell(text);
    buf_clear(text);
}

static void add_failure_help(const Offer *offer, Buf *text)
{
    const Uploader *uploader = offer->uploader;

    buf_add_text(text,
                 "\nA failed run is worth sending too: it shows what to mend. For more, run\n");
    upload_add_command(uploader, "doctor --json", NULL, false, text);
    if (uploader->repository.known)
        buf_printf(text, "Please report what that prints at\n  %s" REPOSITORY_FAILURE_FORM "\n",
                   uploader->repository.url.text);
    else
        buf_printf(text, "Please report what that prints to whoever %s%s.\n",
                   uploader->server.known ? "runs " : "gave you this agent",
                   uploader->server.url.text);
}

static TerminalAnswer ask(const Offer *offer, Buf *text)
{
    const Uploader *uploader = offer->uploader;

    buf_add_char(text, '\n');
    if (offer->brief) {
        summary_add_contents(&offer->sealed->run, text);
        buf_add_text(text, " To read every byte:\n");
    } else {
        run_text_contents(&offer->sealed->run, offer->sealed->file.size, text);
        buf_add_text(text, "It is saved on this Mac. To read every byte of it:\n");
    }
    upload_add_command(uploader, "show --raw", id_of_run(offer), false, text);
    buf_add_text(text, offer->brief ? "" : "\n");
    upload_add_terms(uploader, text);
    buf_printf(text, "%s it to %s? [y/N]", upload_is_by_form(uploader) ? "Submit" : "Upload",
               upload_destination(uploader));

    const TerminalAnswer answer = terminal_ask(text);
    buf_clear(text);
    return answer;
}

/* NULL if the bundle is to be sent. */
static const char *reason_to_keep(const Offer *offer, Buf *text)
{
    /* Whoever pressed Ctrl-C wants no question and no upload. */
    if (offer->choice == UPLOAD_NO || interrupt_requested())
        return "Nothing was sent.";
    if (offer->choice == UPLOAD_YES)
        return NULL;
    if (!upload_destination(offer->uploader))
        return "Nothing was sent, as no server is set.";

    const TerminalAnswer answer = ask(offer, text);
    if (answer == TERMINAL_ABSENT)
        return "Nothing was sent, as there is no terminal to ask on and no --upload.";
    return answer == TERMINAL_YES ? NULL : "Nothing was sent.";
}

/* Says that the bundle is saved, and the command that takes it further. */
static void add_location(const Offer *offer, const char *opening, Buf *text)
{
    const Uploader *uploader = offer->uploader;
    const BundleLocation where = saved_locate(&uploader->home, id_of_run(offer));

    if (!where.saved)
        return;
    if (offer->brief) {
        buf_printf(text, "\n%s The result is saved on this Mac. ", opening);
    } else {
        buf_printf(text, "\n%s The bundle is saved as\n  ", opening);
        terminal_add_path(text, where.path.text);
        buf_add_char(text, '\n');
    }
    if (where.state == SAVED_SENT) {
        buf_add_text(text, "To take it back:\n");
        upload_add_command(uploader, "withdraw", &where.id, true, text);
    } else if (upload_destination(uploader)) {
        buf_add_text(text, "To publish it (CC0):\n");
        upload_add_command(uploader, "upload", &where.id, true, text);
    } else {
        buf_add_text(text, "To get it as text, for a maintainer to publish (CC0):\n");
        upload_add_command(uploader, "show --armor", &where.id, false, text);
    }
}

/* A run's page answers to the first digits of its id too. The text is empty if it is not known. */
static Url short_address(const Offer *offer, const ApiReceipt *receipt)
{
    const Url *site = &offer->uploader->repository.site;
    const Label ending = label_format("/runs/%s.html", id_short(id_of_run(offer)).text);
    Url base = receipt->page, address;
    char *runs = strstr(base.text, "/runs/");
    Error ignored;

    if (upload_is_by_form(offer->uploader))
        base = *site;
    else if (runs && text_starts_with(runs + strlen("/runs/"), id_format(id_of_run(offer)).text))
        *runs = '\0';
    else
        return receipt->page;
    return base.text[0] && url_join(&address, &base, ending.text, &ignored) ? address : (Url){0};
}

static void add_earlier_runs(const Offer *offer, Buf *text)
{
    const Uploader *uploader = offer->uploader;
    size_t shown = 0;
    History history;
    Error ignored;

    const bool read = history_read(&uploader->home, &history, &ignored);
    for (size_t i = read ? history.count : 0; i-- > 0 && shown < MOST_EARLIER_RUNS;) {
        const PastRun *past = &history.items[i];

        if (past->item.state > SAVED_UNSENT || past->unreadable.text[0] ||
            id_compare(&past->item.id, id_of_run(offer)) == 0)
            continue;
        buf_printf(text, "Your earlier run on macOS %s is not published yet. To send it too:\n",
                   text_or(past->os.version, "unknown"));
        upload_add_command(uploader, "upload", &past->item.id, true, text);
        shown++;
    }
    vec_free(&history);
}

static void add_next_steps(const Offer *offer, const Url *address, Buf *text)
{
    const Uploader *uploader = offer->uploader;
    Watch watch;
    Error ignored;

    buf_add_text(text, "\nA line to paste into a forum:\n  ");
    summary_add_one_line(offer->assessment, text);
    buf_printf(text, ". %s\n\n", text_or(address->text, upload_destination(uploader)));
    add_earlier_runs(offer, text);
    if (watch_read(&uploader->home, &watch, &ignored) && watch.on)
        return;
    buf_add_text(text, "To measure again by itself after each macOS update:\n");
    upload_add_command(uploader, "watch on", NULL, true, text);
}

static bool submit(const Offer *offer, const Url *address, Buf *text, Error *err)
{
    Buf paste = submit_new_paste();

    fputc('\n', stderr);
    const bool ok = upload_agree(offer->uploader, offer->sealed, err) &&
                    submit_add(&paste, &offer->sealed->file, err) &&
                    submit_hand_over(offer->uploader, &paste, offer->results, err);
    buf_free(&paste);
    if (ok && address->text[0])
        buf_printf(text, "Thank you. A few minutes after that, your run will be at\n  %s\n",
                   address->text);
    tell(text);
    if (ok)
        submit_confirm(offer->uploader, id_of_run(offer));
    return ok;
}

static bool print_receipt(const Offer *offer, const ApiReceipt *receipt, const Url *address,
                          Buf *text, Error *err)
{
    if (offer->brief) {
        buf_printf(text, "\nThank you. Your run is %s%s\n",
                   address->text[0] ? "at\n  " : "uploaded.", address->text);
        return true;
    }
    upload_add_receipt(offer->sealed, receipt, text);
    const bool printed = file_print(offer->results, text, err);
    buf_clear(text);
    add_location(offer, "Thank you.", text);
    return printed;
}

static bool publish(const Offer *offer, ApiReceipt *receipt, Buf *text, Error *err)
{
    const bool by_form = upload_is_by_form(offer->uploader);
    const bool sent = by_form || upload_send(offer->uploader, offer->sealed, receipt, err);
    const Url address = short_address(offer, receipt);

    if (!sent || (by_form && !submit(offer, &address, text, err))) {
        add_location(offer, by_form ? "It was not submitted." : "The upload did not finish.", text);
        return false;
    }

    const bool ok = by_form || print_receipt(offer, receipt, &address, text, err);
    if (!offer->unattended)
        add_next_steps(offer, &address, text);
    return ok;
}

bool offer_make(const Offer *offer, ApiReceipt *receipt, Error *err)
{
    Buf text = buf_new(RUN_TEXT_MAX_BYTES);

    if ((offer->assessment->failure.code[0] ||
         assessment_remedy(offer->assessment) == REMEDY_REPORT) &&
        !offer->unattended)
        add_failure_help(offer, &text);
    tell(&text);

    const char *reason = reason_to_keep(offer, &text);
    if (reason)
        add_location(offer, reason, &text);

    const bool ok = reason || publish(offer, receipt, &text, err);
    tell(&text);
    buf_free(&text);
    return ok;
}
