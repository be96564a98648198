/* Takes bundles to the server, and keeps their saved state true to what happened. submit.h does the
 * same for a repository. */
#ifndef ANEFLEET_AGENT_PUBLISH_UPLOAD_H
#define ANEFLEET_AGENT_PUBLISH_UPLOAD_H

#include "agent/home/saved_bundles.h"
#include "agent/net/api_client.h"
#include "agent/net/repository.h"

/* clang-format off */
#define OPTION_OF_REPOSITORY {"repository", "URL", "with no server: the GitHub repository that takes results"}
/* clang-format on */

/* From the command line. Any may be NULL. */
typedef struct {
    const char *program; /* argv[0], for the commands that are suggested */
    const char *server, *repository;
} UploadOptions;

typedef struct {
    Home home;
    ApiClient server;
    Repository repository;
    const char *program;
} Uploader;

/* Finds the home folder, the server and the repository, and touches none of them. */
MUST_CHECK bool upload_init(Uploader *uploader, UploadOptions options, Error *err);

/* Whether results go through the repository's form, as they do when there is no server. */
bool upload_is_by_form(const Uploader *uploader);

/* The server's address, or else the repository's, or else NULL. */
const char *upload_destination(const Uploader *uploader);

/* Records that the volunteer agreed to publish a result. Fails with `gone` if it was withdrawn. */
MUST_CHECK bool upload_agree(const Uploader *uploader, const BundleFile *sealed, Error *err);

/* Sends such a result. It is saved as unsent before the first attempt and as sent after the
 * receipt, so an interruption at any point loses nothing. */
MUST_CHECK bool upload_send(const Uploader *uploader, const BundleFile *sealed, ApiReceipt *receipt,
                            Error *err);

/* Appends that the bundle arrived, and where its page is. */
void upload_add_receipt(const BundleFile *sealed, const ApiReceipt *receipt, Buf *out);

/* Appends what publishing there means. Every request for consent includes it. */
void upload_add_terms(const Uploader *uploader, Buf *out);

/* Appends an indented line that can be pasted: the program, `words`, and the start of `id` unless
 * that is NULL. With `sends` it also names the destination, where one needs naming. */
void upload_add_command(const Uploader *uploader, const char *words, const Id *id, bool sends,
                        Buf *out);

#endif
