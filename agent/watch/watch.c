#include "agent/watch/watch.h"

#include "common/base/json.h"
#include "common/base/json_writer.h"

#define WATCH_SCHEMA "anefleet.watch/1"
#define MAX_WATCH_BYTES (64 * KIB)

static bool decode(const cJSON *document, Watch *watch, Error *err)
{
    const char *program, *server;

    return json_need_schema(document, WATCH_SCHEMA, err) &&
           json_need_text(document, "program", &program, err) &&
           path_format(&watch->program, err, "%s", program) &&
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
