#include "agent/home/key.h"

#include <sodium.h>

#include "common/base/json.h"
#include "common/base/json_writer.h"
#include "common/base/text.h"

#define KEY_SCHEMA "anefleet.key/1"
#define MAX_KEY_BYTES (16 * KIB)

/* Any 32 bytes are a valid seed, so the public half is stored too: it shows damage to either. */
static bool decode(const cJSON *document, SigningKey *key)
{
    uint8_t seed[SIGNATURE_SEED_SIZE];

    if (!text_equal(json_get_text(document, "schema"), KEY_SCHEMA) ||
        !text_from_hex(seed, sizeof seed, json_get_text(document, "seed")))
        return false;
    *key = signature_key_from_seed(seed);
    const KeyText derived = signature_key_format(&key->public_key);
    return text_equal(json_get_text(document, "public"), derived.text);
}

bool key_read(const Home *home, SigningKey *key, Error *err)
{
    Path path;

    if (!home_path(home, HOME_KEY, &path, err))
        return false;
    if (!file_exists(path.text))
        return error_set(err, "no_key",
                         "there is no key at %s, so no run was made with this folder", path.text);

    cJSON *document = json_read_file(path.text, MAX_KEY_BYTES, err);
    if (!document && (error_is(err, "unreadable") || error_is(err, ERROR_NO_MEMORY)))
        return false;
    const bool ok = decode(document, key);
    cJSON_Delete(document);
    return ok || error_set(err, "damaged_key",
                           "the key in %s is damaged; restore it from a backup, or move it away to "
                           "start with a new one, which cannot withdraw earlier runs",
                           path.text);
}

static bool make(const char *path, SigningKey *key, Error *err)
{
    uint8_t seed[SIGNATURE_SEED_SIZE];
    char hex[2 * sizeof seed + 1];
    Buf text = buf_new(MAX_KEY_BYTES);
    JsonWriter json = json_writer(&text, 1);

    randombytes_buf(seed, sizeof seed);
    text_to_hex(hex, seed, sizeof seed);
    *key = signature_key_from_seed(seed);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", KEY_SCHEMA);
    json_put_text(&json, "public", signature_key_format(&key->public_key).text);
    json_put_text(&json, "seed", hex);
    json_close(&json);

    const bool ok = file_replace(path, &text, HOME_FILE_MODE, err);
    buf_free(&text);
    return ok;
}

bool key_read_or_make(const Home *home, SigningKey *key, Error *err)
{
    Path path;

    if (key_read(home, key, err))
        return true;
    if (!error_is(err, "no_key"))
        return false;
    *err = (Error){0};
    return home_path(home, HOME_KEY, &path, err) && make(path.text, key, err);
}
