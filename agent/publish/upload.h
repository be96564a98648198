/* Takes bundles to the server, and keeps their saved state true to what happened. */
#ifndef ANEFLEET_AGENT_PUBLISH_UPLOAD_H
#define ANEFLEET_AGENT_PUBLISH_UPLOAD_H

#include "agent/home/saved_bundles.h"
#include "agent/net/api_client.h"

typedef struct {
    Home home;
    ApiClient server;
    const char *program; /* argv[0] */
} Uploader;

/* Finds the home folder and the server, and touches neither. `server_option` may be NULL. */
MUST_CHECK bool upload_init(Uploader *uploader, const char *program, const char *server_option,
                            Error *err);

/* Sends a result that the volunteer agreed to publish. It is saved as unsent before the first
 * attempt and as sent after the receipt, so an interruption at any point loses nothing. */
MUST_CHECK bool upload_send(const Uploader *uploader, const BundleFile *sealed, ApiReceipt *receipt,
                            Error *err);

/* Appends that the bundle arrived, and where its page is. */
void upload_add_receipt(const BundleFile *sealed, const ApiReceipt *receipt, Buf *out);

/* Appends an indented line that can be pasted: the program, `words`, and the start of `id`. With
 * `to_server` it also names the server, where one needs naming. */
void upload_add_command(const Uploader *uploader, const char *words, const Id *id, bool to_server,
                        Buf *out);

#endif
