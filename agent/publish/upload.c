#include "agent/publish/upload.h"

#include "agent/publish/terminal.h"
#include "common/base/text.h"

bool upload_init(Uploader *uploader, const char *program, const char *server_option, Error *err)
{
    *uploader = (Uploader){.program = text_or(program, "anefleet-agent")};
    return api_client_choose(&uploader->server, server_option, err) &&
           home_find(&uploader->home, err);
}

bool upload_send(const Uploader *uploader, const BundleFile *sealed, ApiReceipt *receipt,
                 Error *err)
{
    const Home *home = &uploader->home;
    const IdText id = id_format(&sealed->bundle.id);
    const BundleLocation where = saved_locate(home, &sealed->bundle.id);
    Error ignored;

    if (where.saved && where.state == SAVED_WITHDRAWN)
        return error_set(err, "gone", "the run %.*s was withdrawn, and is not sent again",
                         ID_SHORT_DIGITS, id.text);
    if (!(where.saved && where.state == SAVED_SENT) && !saved_put(home, SAVED_UNSENT, sealed, err))
        return false;
    if (api_client_deliver(&uploader->server, API_BUNDLES, &sealed->file, id.text, receipt, err))
        return saved_put(home, SAVED_SENT, sealed, err) ||
               error_set(err, err->code, "the bundle arrived, but %s", err->message);

    /* The server will never take it, so it need wait no longer. */
    if (error_is(err, "gone") && saved_put(home, SAVED_KEPT, sealed, &ignored))
        error_format(err, err->code, "%s; the bundle is kept here", err->message);
    return false;
}

void upload_add_receipt(const BundleFile *sealed, const ApiReceipt *receipt, Buf *out)
{
    buf_printf(out, "%s %s%s.\n", receipt->already_held ? "The server already has" : "Uploaded",
               sealed->run.simulated ? "the simulated run " : "",
               id_format(&sealed->bundle.id).text);
    if (receipt->page.text[0])
        buf_printf(out, "Its page: %s\n", receipt->page.text);
}

void upload_add_command(const Uploader *uploader, const char *words, const Id *id, bool to_server,
                        Buf *out)
{
    buf_add_text(out, "  ");
    terminal_add_path(out, uploader->program);
    buf_printf(out, " %s %s", words, id_short(id).text);
    if (to_server && !uploader->server.built_in) {
        buf_add_text(out, " --server ");
        terminal_add_word(out, uploader->server.known ? uploader->server.url.text : "URL");
    }
    buf_add_char(out, '\n');
}
