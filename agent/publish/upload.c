#include "agent/publish/upload.h"

#include "agent/publish/terminal.h"
#include "common/base/text.h"

bool upload_init(Uploader *uploader, UploadOptions options, Error *err)
{
    *uploader = (Uploader){.program = text_or(options.program, AGENT_NAME)};
    return api_client_choose(&uploader->server, options.server, err) &&
           repository_choose(&uploader->repository, options.repository, err) &&
           home_find(&uploader->home, err);
}

bool upload_is_by_form(const Uploader *uploader)
{
    return !uploader->server.known && uploader->repository.known;
}

const char *upload_destination(const Uploader *uploader)
{
    return uploader->server.known       ? uploader->server.url.text
           : uploader->repository.known ? uploader->repository.url.text
                                        : NULL;
}

bool upload_agree(const Uploader *uploader, const BundleFile *sealed, Error *err)
{
    const BundleLocation where = saved_locate(&uploader->home, &sealed->bundle.id);

    if (where.saved && where.state == SAVED_WITHDRAWN)
        return error_set(err, "gone", "the run %s was withdrawn, and is not sent again",
                         id_short(&where.id).text);
    return (where.saved && where.state == SAVED_SENT) ||
           saved_put(&uploader->home, SAVED_UNSENT, sealed, err);
}

bool upload_send(const Uploader *uploader, const BundleFile *sealed, ApiReceipt *receipt,
                 Error *err)
{
    const Home *home = &uploader->home;
    const IdText id = id_format(&sealed->bundle.id);
    Error ignored;

    if (!upload_agree(uploader, sealed, err))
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

void upload_add_terms(const Uploader *uploader, Buf *out)
{
    buf_add_text(
        out,
        upload_is_by_form(uploader)
            ? "What you submit is PUBLIC: anyone can read and reuse it (CC0). The issue shows "
              "your GitHub name, and git history keeps a run even if you withdraw it.\n"
            : "What is uploaded is PUBLIC: anyone can read and reuse it (CC0, public domain).\n"
              "You can withdraw it later, but copies that others have made may remain.\n");
}

void upload_add_command(const Uploader *uploader, const char *words, const Id *id, bool sends,
                        Buf *out)
{
    const bool by_form = upload_is_by_form(uploader);

    terminal_add_command(out, uploader->program, words);
    if (id)
        buf_printf(out, " %s", id_short(id).text);
    if (sends && upload_destination(uploader) &&
        !(by_form ? uploader->repository.built_in : uploader->server.built_in)) {
        buf_add_text(out, by_form ? " --repository " : " --server ");
        terminal_add_word(out, upload_destination(uploader));
    }
    buf_add_char(out, '\n');
}
