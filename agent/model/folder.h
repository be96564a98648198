/* The folder of a user's model: what it holds, through any links. */
#ifndef ANEFLEET_AGENT_MODEL_FOLDER_H
#define ANEFLEET_AGENT_MODEL_FOLDER_H

#include "common/base/file.h"

#define PACKAGE_MANIFEST "Manifest.json"
#define PACKAGE_DATA "Data"
#define MODEL_FIRST_STAGE "model0" /* of a compiled pipeline */

/* Each name starts with a slash, and is to follow the folder's own path. */
typedef struct {
    FileNames folders; /* each before those inside it, and first "" for the folder itself */
    FileNames files;
    uint64_t bytes;
} ModelFolder;

bool model_folder_is_package(const char *path);

/* Fails with `unreadable`, or with `bad_model` for what no model holds, such as a pipe. Call
 * model_folder_free either way. */
MUST_CHECK bool model_folder_list(ModelFolder *folder, const char *path, Error *err);
void model_folder_free(ModelFolder *folder);

/* Asked before each file is copied, which may take seconds. */
typedef struct {
    bool (*may_go_on)(void *context, Error *err);
    void *context;
} CopyGuard;

/* Copies what `to` does not have yet. */
MUST_CHECK bool model_folder_copy(const char *from, const char *to, CopyGuard guard, Error *err);

#endif
