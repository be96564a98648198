#include "agent/commands/all.h"
#include "agent/publish/submit.h"
#include "agent/report/run_text.h"
#include "common/base/console.h"

enum { OPTION_SERVER, OPTION_REPOSITORY };

static const CliOption options[] = {
    [OPTION_SERVER] = {"server", "URL", "send to this aggregator"},
    [OPTION_REPOSITORY] = OPTION_OF_REPOSITORY,
    {0},
};

/* One bad bundle does not stop the others, but a server that cannot be reached does. */
typedef struct {
    Uploader uploader;
    Buf text;
    Buf paste; /* for a repository, all go in one issue */
    size_t sent;
    bool stopped;
} Delivery;

static bool send_withdrawal(Delivery *delivery, const BundleFile *sealed, Error *err)
{
    const IdText id = id_format(&sealed->bundle.id);
    ApiReceipt receipt;

    if (!api_client_deliver(&delivery->uploader.server, API_WITHDRAWALS, &sealed->file, id.text,
                            &receipt, err))
        return false;
    buf_printf(&delivery->text, "Delivered the withdrawal %s.\n", id.text);
    return true;
}

static bool send_one(Delivery *delivery, const BundleFile *sealed, Error *err)
{
    ApiReceipt receipt;

    if (upload_is_by_form(&delivery->uploader))
        return (sealed->bundle.type == BUNDLE_WITHDRAWAL ||
                upload_agree(&delivery->uploader, sealed, err)) &&
               submit_add(&delivery->paste, &sealed->file, err);
    if (sealed->bundle.type == BUNDLE_WITHDRAWAL)
        return send_withdrawal(delivery, sealed, err);
    if (!upload_send(&delivery->uploader, sealed, &receipt, err))
        return false;
    upload_add_receipt(sealed, &receipt, &delivery->text);
    return true;
}

/* Sends the bundle that `name` names, or else `item`, and prints what became of it. */
static void attempt(Delivery *delivery, const char *name, const SavedBundle *item)
{
    const Home *home = &delivery->uploader.home;
    BundleFile sealed = {0};
    Error err = {0};

    buf_clear(&delivery->text);
    if ((name ? saved_find(home, name, &sealed, &err) : saved_read(home, item, &sealed, &err)) &&
        send_one(delivery, &sealed, &err) && file_print(stdout, &delivery->text, &err)) {
        delivery->sent++;
    } else {
        console_say("anefleet-agent: %s\n", err.message);
        delivery->stopped = error_is(&err, "unreachable") || error_is(&err, "server_busy") ||
                            error_is(&err, "bad_receipt") || error_is(&err, "bad_certificate");
    }
    bundle_file_free(&sealed);
}

static bool require_destination(const Uploader *uploader, Error *err)
{
    return upload_is_by_form(uploader) || api_client_require(&uploader->server, err);
}

static bool conclude(Delivery *delivery, size_t wanted, Error *err)
{
    if (delivery->paste.size > 0) {
        buf_clear(&delivery->text);
        upload_add_terms(&delivery->uploader, &delivery->text);
        console_tell(&delivery->text);
        if (!submit_hand_over(&delivery->uploader, &delivery->paste, stdout, err))
            return false;
    }
    return delivery->sent == wanted ||
           error_set(err, "not_sent", "%zu of %zu not sent; nothing is lost",
                     wanted - delivery->sent, wanted);
}

static bool send_named(Delivery *delivery, const CliArgs *args, Error *err)
{
    if (!require_destination(&delivery->uploader, err))
        return false;
    for (size_t i = 0; i < args->operand_count && !delivery->stopped; i++)
        attempt(delivery, args->operands[i], NULL);
    return conclude(delivery, args->operand_count, err);
}

static size_t count_on(const SavedBundles *items, SavedState state)
{
    size_t count = 0;

    for (size_t i = 0; i < items->count; i++)
        count += items->items[i].state == state;
    return count;
}

static void mention_kept(Delivery *delivery, const SavedBundles *items)
{
    if (count_on(items, SAVED_KEPT) == 0 || !upload_destination(&delivery->uploader))
        return;
    buf_clear(&delivery->text);
    buf_add_text(&delivery->text,
                 "Runs that you did not agree to publish are sent only by name:\n");
    for (size_t i = 0; i < items->count; i++)
        if (items->items[i].state == SAVED_KEPT)
            upload_add_command(&delivery->uploader, "upload", &items->items[i].id, true,
                               &delivery->text);
    if (delivery->paste.size == 0)
        upload_add_terms(&delivery->uploader, &delivery->text);
    console_tell(&delivery->text);
}

static bool send_waiting(Delivery *delivery, const SavedBundles *items,
                         const SavedBundles *withdrawals, Error *err)
{
    const size_t waiting = count_on(items, SAVED_UNSENT) + withdrawals->count;

    if (waiting == 0)
        fputs("No bundle is waiting to be sent.\n", stderr);
    else if (!require_destination(&delivery->uploader, err))
        return false;
    for (size_t i = 0; i < withdrawals->count; i++) {
        console_say("Your withdrawal %s has not arrived yet.\n",
                    id_short(&withdrawals->items[i].id).text);
        attempt(delivery, id_format(&withdrawals->items[i].id).text, NULL);
    }
    for (size_t i = 0; i < items->count && !delivery->stopped; i++)
        if (items->items[i].state == SAVED_UNSENT)
            attempt(delivery, NULL, &items->items[i]);
    mention_kept(delivery, items);
    return conclude(delivery, waiting, err);
}

static CliStatus run_upload(const CliArgs *args, Error *err)
{
    Delivery delivery = {.text = buf_new(RUN_TEXT_MAX_BYTES), .paste = submit_new_paste()};
    SavedBundles items = {0}, withdrawals = {0};

    bool ok = upload_init(&delivery.uploader,
                          (UploadOptions){args->program, args->values[OPTION_SERVER],
                                          args->values[OPTION_REPOSITORY]},
                          err);
    if (ok && args->operand_count == 0 && upload_is_by_form(&delivery.uploader))
        submit_confirm(&delivery.uploader, NULL);
    if (ok && args->operand_count > 0)
        ok = send_named(&delivery, args, err);
    else if (ok)
        ok = saved_list(&delivery.uploader.home, &items, err) &&
             submit_list_withdrawals(&delivery.uploader, &withdrawals, err) &&
             send_waiting(&delivery, &items, &withdrawals, err);
    vec_free(&withdrawals);
    vec_free(&items);
    buf_free(&delivery.paste);
    buf_free(&delivery.text);
    return cli_status(ok);
}

const CliCommand command_upload = {
    .name = "upload",
    .operands = "[BUNDLE..]",
    .summary = "publish saved bundles (CC0)",
    .description =
        "Each BUNDLE is a file, or the start of a saved bundle's id. With none, it sends "
        "the bundles that you agreed to publish but that did not arrive. What is "
        "uploaded is public. Sending a bundle twice does no harm. With only a repository, it "
        "copies them and opens the result form.",
    .options = options,
    .newer_options = OPTION_REPOSITORY,
    .run = run_upload,
};
