#include "agent/watch/watch.h"

#include <stdlib.h>

#include "common/base/json.h"
#include "common/base/json_writer.h"
#include "common/base/text.h"

#define WATCH_SCHEMA "anefleet.watch/1"
#define MAX_WATCH_BYTES (256 * KIB)

enum { CERTIFICATE_SETTINGS = 2 }; /* they come first, and are paths */

const char *const watch_setting_names[WATCH_SETTING_COUNT] = {
    "CURL_CA_BUNDLE", "SSL_CERT_FILE", "https_proxy", "HTTPS_PROXY",
    "all_proxy",      "ALL_PROXY",     "no_proxy",    "NO_PROXY",
};

bool watch_capture_settings(Watch *watch, Error *err)
{
    for (size_t i = 0; i < WATCH_SETTING_COUNT; i++) {
        const char *value = text_or(getenv(watch_setting_names[i]), NULL);

        if (value && !path_format(&watch->settings[i], err, "%s", value))
            return error_set(err, "too_large", "%s is too long to keep", watch_setting_names[i]);
        if (value && i < CERTIFICATE_SETTINGS && !path_make_absolute(&watch->settings[i], err))
            return false;
    }
    return true;
}

bool watch_apply_settings(const Watch *watch, Error *err)
{
    for (size_t i = 0; i < WATCH_SETTING_COUNT; i++)
        if (watch->settings[i].text[0] &&
            setenv(watch_setting_names[i], watch->settings[i].text, 1) != 0)
            return error_no_memory(err);
    return true;
}

UploadOptions watch_destination(const Watch *watch)
{
    return (UploadOptions){watch->program.text, watch->upload ? watch->server.text : NULL,
                           text_or(watch->repository.text, NULL)};
}

static bool decode_settings(const cJSON *settings, Watch *watch, Error *err)
{
    for (size_t i = 0; i < WATCH_SETTING_COUNT; i++)
        if (!path_format(&watch->settings[i], err, "%s",
                         text_or(json_get_text(settings, watch_setting_names[i]), "")))
            return error_set(err, "too_large", "%s is too long", watch_setting_names[i]);
    return true;
}

static bool decode(const cJSON *document, Watch *watch, Error *err)
{
    const char *program, *server, *repository = json_get_text(document, "repository");

    return json_need_schema(document, WATCH_SCHEMA, err) &&
           json_need_text(document, "program", &program, err) &&
           path_format(&watch->program, err, "%s", program) &&
           (!repository || url_parse(&watch->repository, repository, err)) &&
           decode_settings(json_get_object(document, "environment"), watch, err) &&
           json_need_bool(document, "upload", &watch->upload, err) &&
           (!watch->upload || (json_need_text(document, "server", &server, err) &&
                               url_parse(&watch->server, server, err)));
}

bool watch_read(const Home *home, Watch *watch, Error *err)
{
    Path path;

    *watch = (Watch){0};
    if (!home_path(home, WATCH_FILE, &path, err))
        return false;
    if (!file_exists(path.text))
        return true;

    cJSON *document = json_read_file(path.text, MAX_WATCH_BYTES, err);
    watch->on = document && decode(document, watch, err);
    cJSON_Delete(document);
    return watch->on || error_set(err, err->code,
                                  "cannot use " WATCH_FILE " (%s); run `watch on` "
                                  "or `watch off`",
                                  err->message);
}

bool watch_write(const Home *home, const Watch *watch, Error *err)
{
    Buf text = buf_new(MAX_WATCH_BYTES);
    JsonWriter json = json_writer(&text, 1);
    Path path;

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", WATCH_SCHEMA);
    json_put_text(&json, "program", watch->program.text);
    json_put_bool(&json, "upload", watch->upload);
    json_put_text(&json, "server", watch->upload ? watch->server.text : NULL);
    json_put_text(&json, "repository", text_or(watch->repository.text, NULL));
    json_open_object(&json, "environment");
    for (size_t i = 0; i < WATCH_SETTING_COUNT; i++)
        if (watch->settings[i].text[0])
            json_put_text(&json, watch_setting_names[i], watch->settings[i].text);
    json_close(&json);
    json_close(&json);

    const bool ok = home_path(home, WATCH_FILE, &path, err) &&
                    file_replace(path.text, &text, HOME_FILE_MODE, err);
    buf_free(&text);
    return ok;
}

bool watch_forget(const Home *home, Error *err)
{
    Path path;

    return home_path(home, WATCH_FILE, &path, err) && file_remove_tree(path.text, err) &&
           home_path(home, WATCH_LOG, &path, err) && file_remove_tree(path.text, err);
}
