#include <sodium.h>
#include <string.h>

#include "agent/commands/all.h"
#include "agent/home/key.h"
#include "agent/net/http.h"
#include "agent/publish/submit.h"
#include "agent/publish/terminal.h"
#include "common/base/console.h"
#include "common/bundle/withdrawal.h"

#define MAX_SHOWN_PATH_BYTES (64 * KIB)

enum { OPTION_ALL, OPTION_SERVER, OPTION_REPOSITORY };

static const CliOption options[] = {
    [OPTION_ALL] = {"all", NULL, "withdraw every run that is saved here"},
    [OPTION_SERVER] = {"server", "URL", "withdraw from this aggregator"},
    [OPTION_REPOSITORY] = OPTION_OF_REPOSITORY,
    {0},
};

typedef struct {
    Uploader uploader;
    SigningKey key;
    RunIds runs;
    SavedBundles saved; /* the bundles of those runs, all in the home folder */
    size_t unreadable;
    Buf paste; /* for a repository */
} Withdrawing;

static bool is_own(const Withdrawing *request, const BundleFile *sealed)
{
    return memcmp(&sealed->bundle.signer, &request->key.public_key, sizeof(PublicKey)) == 0;
}

/* A run that is being withdrawn must not go out with the next `upload`, whatever happens now. */
static bool add_run(Withdrawing *request, const BundleFile *sealed, Error *err)
{
    const Home *home = &request->uploader.home;
    const BundleLocation where = saved_locate(home, &sealed->bundle.id);
    const bool keep = !where.saved || where.state == SAVED_UNSENT;
    const SavedBundle item = {keep ? SAVED_KEPT : where.state, where.id};

    if (keep && !saved_put(home, SAVED_KEPT, sealed, err))
        return false;
    for (size_t i = 0; i < request->saved.count; i++)
        if (id_compare(&request->saved.items[i].id, &item.id) == 0)
            return true;
    return (vec_append(&request->runs, sealed->run.run_id) && vec_append(&request->saved, item)) ||
           error_no_memory(err);
}

/* For a bundle that was deleted here: its page on the server gives its id, but not its run's. */
static bool fetch(const ApiClient *server, const char *name, BundleFile *sealed, Error *err)
{
    Path route;
    Url url;

    sealed->file = buf_new(BUNDLE_MAX_PACKED);
    if (!path_format(&route, err, API_BUNDLES "/%s", name) ||
        !url_join(&url, &server->url, route.text, err) || !http_get(url.text, &sealed->file, err))
        return error_set(err, err->code, "%.*s is not saved here, and %s", ID_SHORT_DIGITS, name,
                         err->message);
    return bundle_file_open(sealed, err) &&
           (id_starts_with(id_format(&sealed->bundle.id).text, name) ||
            error_set(err, "bad_receipt", "the server sent another bundle than %s", name));
}

static bool add_named(Withdrawing *request, const char *name, Error *err)
{
    const Uploader *uploader = &request->uploader;
    BundleFile sealed = {0};

    bool ok = saved_find(&uploader->home, name, &sealed, err);
    if (!ok && error_is(err, "not_found") && uploader->server.known && id_is_prefix(name))
        ok = fetch(&uploader->server, name, &sealed, err);
    if (ok && sealed.bundle.type != BUNDLE_RESULT)
        ok = error_set(err, "not_a_result", "%s is a withdrawal; `upload` sends it", name);
    if (ok && !is_own(request, &sealed))
        ok = error_set(err, "not_yours",
                       "%s was signed by another key, and only that key can "
                       "withdraw it",
                       name);
    ok = ok && add_run(request, &sealed, err);
    bundle_file_free(&sealed);
    return ok;
}

/* Every state counts: a kept bundle may have been published by hand, an unsent one may have arrived
 * without a receipt, and a withdrawn one may be on a second server. */
static bool add_all(Withdrawing *request, Error *err)
{
    SavedBundles items = {0};

    bool ok = saved_list(&request->uploader.home, &items, err);
    for (size_t i = 0; ok && i < items.count; i++) {
        BundleFile sealed = {0};
        Error why;

        if (!saved_read(&request->uploader.home, &items.items[i], &sealed, &why)) {
            console_say("anefleet-agent: %s\n", why.message);
            request->unreadable++;
        } else if (is_own(request, &sealed)) {
            ok = add_run(request, &sealed, err);
        } else {
            fprintf(stderr, "Leaving %s, which another key signed.\n",
                    id_short(&sealed.bundle.id).text);
        }
        bundle_file_free(&sealed);
    }
    vec_free(&items);
    return ok;
}

static void tell_undelivered(const char *path)
{
    Buf shown = buf_new(MAX_SHOWN_PATH_BYTES);

    terminal_add_path(&shown, path);
    fprintf(stderr,
            "Nothing is withdrawn yet. Try again, or give the maintainers this file:\n  %s\n",
            buf_text(&shown));
    buf_free(&shown);
}

static bool deliver(Withdrawing *request, size_t first, size_t count, Error *err)
{
    const Uploader *uploader = &request->uploader;
    Buf file = buf_new(BUNDLE_MAX_PACKED);
    ApiReceipt receipt;
    Path path;
    Id id;

    const bool saved =
        withdrawal_seal(&request->key, request->runs.items + first, count, &file, &id, err) &&
        saved_put_withdrawal(&uploader->home, &file, &id, &path, err);
    const bool ok = saved && (upload_is_by_form(uploader)
                                  ? submit_add(&request->paste, &file, err)
                                  : api_client_deliver(&uploader->server, API_WITHDRAWALS, &file,
                                                       id_format(&id).text, &receipt, err));
    if (saved && !ok)
        tell_undelivered(path.text);
    buf_free(&file);
    return ok;
}

static bool withdraw(Withdrawing *request, Error *err)
{
    for (size_t first = 0; first < request->runs.count; first += WITHDRAWAL_MAX_RUNS) {
        const size_t count = MIN_OF(request->runs.count - first, (size_t)WITHDRAWAL_MAX_RUNS);
        if (!deliver(request, first, count, err))
            return false;
        for (size_t i = first; i < first + count; i++) {
            const Id *id = &request->saved.items[i].id;

            if (upload_is_by_form(&request->uploader))
                printf("Signed a withdrawal of %s.\n", id_short(id).text);
            else
                printf("Withdrew %s.\n", id_format(id).text);
            if (!saved_move(&request->uploader.home, &request->saved.items[i], SAVED_WITHDRAWN,
                            err))
                return false;
        }
    }
    if (request->paste.size > 0 &&
        !submit_hand_over(&request->uploader, &request->paste, stdout, err))
        return false;
    puts(request->paste.size > 0
             ? "Nothing is withdrawn until then. Git history and your issues keep their copies."
         : request->runs.count > 0 ? "Copies that others made while a run was public may remain."
                                   : "There is no run to withdraw.");
    return request->unreadable == 0 ||
           error_set(err, "not_withdrawn",
                     "%zu could not be read, and were not withdrawn; move each "
                     "away and give its full id, which is its file's name",
                     request->unreadable);
}

static CliStatus run_withdraw(const CliArgs *args, Error *err)
{
    const bool all = args->values[OPTION_ALL];
    Withdrawing request = {.paste = submit_new_paste()};

    if (all == (args->operand_count > 0))
        return cli_status(
            error_set(err, ERROR_USAGE, "give the id of a bundle or a run, or --all"));

    bool ok = upload_init(&request.uploader,
                          (UploadOptions){args->program, args->values[OPTION_SERVER],
                                          args->values[OPTION_REPOSITORY]},
                          err) &&
              key_read(&request.uploader.home, &request.key, err) &&
              (!all || add_all(&request, err));
    for (size_t i = 0; ok && i < args->operand_count; i++)
        ok = add_named(&request, args->operands[i], err);
    ok = ok && withdraw(&request, err);

    sodium_memzero(&request.key, sizeof request.key);
    buf_free(&request.paste);
    vec_free(&request.runs);
    vec_free(&request.saved);
    return cli_status(ok);
}

const CliCommand command_withdraw = {
    .name = "withdraw",
    .operands = "[ID..]",
    .summary = "take your own runs out of the results",
    .description =
        "Each ID is the start of a bundle's or a run's id, or a bundle file. The request "
        "is signed with this Mac's key, so a server needs no account. It refuses a "
        "withdrawn run from then on, and that cannot be undone.",
    .options = options,
    .newer_options = OPTION_REPOSITORY,
    .run = run_withdraw,
};
