#include "agent/publish/upload.h"

#include "agent/publish/terminal.h"
#include "common/base/text.h"

bool courier_init(Courier *courier, const char *program, const char *server_option, Error *err)
{
    *courier = (Courier){.program = text_or(program, "anefleet-agent")};
    return server_choose(&courier->server, server_option, err) && home_find(&courier->home, err);
}

bool courier_send(const Courier *courier, const Sealed *sealed, ServerReceipt *receipt, Error *err)
{
    const Home *home = &courier->home;
    const IdText id = id_format(&sealed->bundle.id);
    ShelfItem item;
    Error ignored;

    const bool shelved = shelf_holds(home, &sealed->bundle.id, &item);
    if (shelved && item.shelf == SHELF_WITHDRAWN)
        return error_set(err, "gone", "the run %.*s was withdrawn, and is not sent again",
                         SHELF_SHORT_ID, id.text);
    if (!(shelved && item.shelf == SHELF_SENT) && !shelf_put(home, SHELF_UNSENT, sealed, err))
        return false;
    if (server_deliver(&courier->server, SERVER_BUNDLES, &sealed->file, id.text, receipt, err))
        return shelf_put(home, SHELF_SENT, sealed, err) ||
               error_set(err, err->code, "the bundle arrived, but %s", err->message);

    /* The server will never take it, so it need wait no longer. */
    if (error_is(err, "gone") && shelf_put(home, SHELF_KEPT, sealed, &ignored))
        error_format(err, err->code, "%s; the bundle is kept here", err->message);
    return false;
}

void courier_add_receipt(const Sealed *sealed, const ServerReceipt *receipt, Buf *out)
{
    buf_printf(out, "%s %s%s.\n", receipt->already_held ? "The server already has" : "Uploaded",
               sealed->run.simulated ? "the simulated run " : "",
               id_format(&sealed->bundle.id).text);
    if (receipt->page.text[0])
        buf_printf(out, "Its page: %s\n", receipt->page.text);
}

void courier_add_command(const Courier *courier, const char *words, const Id *id, bool to_server,
                         Buf *out)
{
    buf_add_text(out, "  ");
    terminal_add_path(out, courier->program);
    buf_printf(out, " %s", words);
    if (id)
        buf_printf(out, " %.*s", SHELF_SHORT_ID, id_format(id).text);
    if (to_server && !courier->server.built_in) {
        buf_add_text(out, " --server ");
        terminal_add_word(out, courier->server.known ? courier->server.url.text : "URL");
    }
    buf_add_char(out, '\n');
}
