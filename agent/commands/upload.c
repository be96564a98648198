#include "agent/publish/upload.h"
#include "agent/commands/all.h"
#include "agent/publish/terminal.h"
#include "agent/report/run_text.h"

enum { OPTION_SERVER };

static const CliOption options[] = {
    [OPTION_SERVER] = {"server", "URL", "send to this aggregator"},
    {0},
};

/* One bad bundle does not stop the others, but a server that cannot be reached does. */
typedef struct {
    Courier courier;
    Buf text;
    size_t sent;
    bool stopped;
} Batch;

static bool send_withdrawal(Batch *batch, const Sealed *sealed, Error *err)
{
    const IdText id = id_format(&sealed->bundle.id);
    ServerReceipt receipt;

    if (!server_deliver(&batch->courier.server, SERVER_WITHDRAWALS, &sealed->file, id.text,
                        &receipt, err))
        return false;
    buf_printf(&batch->text, "Delivered the withdrawal %s.\n", id.text);
    return true;
}

static bool send_one(Batch *batch, const Sealed *sealed, Error *err)
{
    ServerReceipt receipt;

    if (sealed->bundle.type == BUNDLE_WITHDRAWAL)
        return send_withdrawal(batch, sealed, err);
    if (!courier_send(&batch->courier, sealed, &receipt, err))
        return false;
    courier_add_receipt(sealed, &receipt, &batch->text);
    return true;
}

/* Sends the bundle that `name` names, or else `item`, and prints what became of it. */
static void attempt(Batch *batch, const char *name, const ShelfItem *item)
{
    const Home *home = &batch->courier.home;
    Sealed sealed = {0};
    Error err = {0};

    buf_clear(&batch->text);
    if ((name ? shelf_find(home, name, &sealed, &err) : shelf_read(home, item, &sealed, &err)) &&
        send_one(batch, &sealed, &err) && file_print(stdout, &batch->text, &err)) {
        batch->sent++;
    } else {
        fprintf(stderr, "anefleet-agent: %s\n", err.message);
        batch->stopped = error_is(&err, "unreachable") || error_is(&err, "server_busy") ||
                         error_is(&err, "bad_receipt") || error_is(&err, "bad_certificate");
    }
    sealed_free(&sealed);
}

static bool conclude(const Batch *batch, size_t wanted, Error *err)
{
    return batch->sent == wanted ||
           error_set(err, "not_sent", "%zu of %zu not sent; nothing is lost, so you can try again",
                     wanted - batch->sent, wanted);
}

static bool send_named(Batch *batch, const CliArgs *args, Error *err)
{
    if (!server_require(&batch->courier.server, err))
        return false;
    for (size_t i = 0; i < args->operand_count && !batch->stopped; i++)
        attempt(batch, args->operands[i], NULL);
    return conclude(batch, args->operand_count, err);
}

static size_t count_on(const ShelfItems *items, Shelf shelf)
{
    size_t count = 0;

    for (size_t i = 0; i < items->count; i++)
        count += items->items[i].shelf == shelf;
    return count;
}

static void mention_kept(Batch *batch, const ShelfItems *items)
{
    if (count_on(items, SHELF_KEPT) == 0)
        return;
    buf_clear(&batch->text);
    buf_add_text(&batch->text, "Runs that you did not agree to publish are sent only by name:\n");
    for (size_t i = 0; i < items->count; i++)
        if (items->items[i].shelf == SHELF_KEPT)
            courier_add_command(&batch->courier, "upload", &items->items[i].id, true, &batch->text);
    buf_add_text(&batch->text, prose_terms);
    terminal_tell(&batch->text);
}

static bool send_waiting(Batch *batch, const ShelfItems *items, Error *err)
{
    const size_t waiting = count_on(items, SHELF_UNSENT);

    if (waiting == 0)
        fputs("No bundle is waiting to be sent.\n", stderr);
    else if (!server_require(&batch->courier.server, err))
        return false;
    for (size_t i = 0; i < items->count && !batch->stopped; i++)
        if (items->items[i].shelf == SHELF_UNSENT)
            attempt(batch, NULL, &items->items[i]);
    mention_kept(batch, items);
    return conclude(batch, waiting, err);
}

static CliStatus run_upload(const CliArgs *args, Error *err)
{
    Batch batch = {.text = buf_new(PROSE_MAX_BYTES)};
    ShelfItems items = {0};

    bool ok = courier_init(&batch.courier, args->program, args->values[OPTION_SERVER], err);
    if (ok && args->operand_count > 0)
        ok = send_named(&batch, args, err);
    else if (ok)
        ok = shelf_list(&batch.courier.home, &items, err) && send_waiting(&batch, &items, err);
    vec_free(&items);
    buf_free(&batch.text);
    return cli_status(ok);
}

const CliCommand command_upload = {
    .name = "upload",
    .operands = "[BUNDLE..]",
    .summary = "publish saved bundles (CC0)",
    .description =
        "Each BUNDLE is a file, or the start of a saved bundle's id. With none, it sends "
        "the bundles that you agreed to publish but that did not arrive. What is "
        "uploaded is public. Sending a bundle twice does no harm.",
    .options = options,
    .run = run_upload,
};
