#include "agent/darwin/cf.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/json.h"

enum {
    ENCODING_UTF8 = 0x08000100,
    NUMBER_SINT64 = 4,
    NUMBER_FLOAT64 = 6,
    UTF8_BYTES_PER_UTF16_UNIT = 3,
    MAX_JSON_DEPTH = 12,
};

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(Cf, CFRetain)},
    {LIBRARY_NEEDS(Cf, CFRelease)},
    {LIBRARY_NEEDS(Cf, CFGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFStringGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFNumberGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFBooleanGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFArrayGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFDictionaryGetTypeID)},
    {LIBRARY_NEEDS(Cf, CFStringCreateWithCString)},
    {LIBRARY_NEEDS(Cf, CFStringGetLength)},
    {LIBRARY_NEEDS(Cf, CFStringGetCString)},
    {LIBRARY_NEEDS(Cf, CFNumberCreate)},
    {LIBRARY_NEEDS(Cf, CFNumberGetValue)},
    {LIBRARY_NEEDS(Cf, CFBooleanGetValue)},
    {LIBRARY_NEEDS(Cf, CFDataCreate)},
    {LIBRARY_NEEDS(Cf, CFArrayCreate)},
    {LIBRARY_NEEDS(Cf, CFArrayGetCount)},
    {LIBRARY_NEEDS(Cf, CFArrayGetValueAtIndex)},
    {LIBRARY_NEEDS(Cf, CFDictionaryCreate)},
    {LIBRARY_NEEDS(Cf, CFDictionaryGetCount)},
    {LIBRARY_NEEDS(Cf, CFDictionaryGetKeysAndValues)},
    {LIBRARY_NEEDS(Cf, CFURLCreateFromFileSystemRepresentation)},
    {LIBRARY_NEEDS(Cf, CFPropertyListCreateWithData)},
    {LIBRARY_NEEDS(Cf, kCFBooleanTrue)},
    {LIBRARY_NEEDS(Cf, kCFBooleanFalse)},
    {LIBRARY_NEEDS(Cf, kCFTypeArrayCallBacks)},
    {LIBRARY_NEEDS(Cf, kCFTypeDictionaryKeyCallBacks)},
    {LIBRARY_NEEDS(Cf, kCFTypeDictionaryValueCallBacks)},
    {0},
};

const Library cf_library = {
    "CoreFoundation",
    "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation",
    symbols,
};

bool cf_open(Cf *cf, Error *err)
{
    return library_open(&cf_library, cf, err);
}

void cf_release(const Cf *cf, CfRef object)
{
    if (object)
        cf->CFRelease(object);
}

CfRef cf_new_string(const Cf *cf, const char *text)
{
    return cf->CFStringCreateWithCString(NULL, text, ENCODING_UTF8);
}

CfRef cf_new_number(const Cf *cf, int64_t number)
{
    return cf->CFNumberCreate(NULL, NUMBER_SINT64, &number);
}

CfRef cf_new_boolean(const Cf *cf, bool value)
{
    return cf->CFRetain(value ? *cf->kCFBooleanTrue : *cf->kCFBooleanFalse);
}

CfRef cf_new_folder_url(const Cf *cf, const char *path)
{
    return cf->CFURLCreateFromFileSystemRepresentation(NULL, (const uint8_t *)path,
                                                       (long)strlen(path), true);
}

static bool all_present(const CfRef *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!objects[i])
            return false;
    return true;
}

CfRef cf_new_array(const Cf *cf, const CfRef *items, size_t count)
{
    CfRef array = NULL;

    if (all_present(items, count))
        array = cf->CFArrayCreate(NULL, items, (long)count, cf->kCFTypeArrayCallBacks);
    for (size_t i = 0; i < count; i++)
        cf_release(cf, items[i]);
    return array;
}

CfRef cf_new_dictionary(const Cf *cf, const CfEntry *entries, size_t count)
{
    CfRef *keys = calloc(2 * count + 1, sizeof *keys), dictionary = NULL;

    for (size_t i = 0; keys && i < count; i++) {
        keys[i] = cf_new_string(cf, entries[i].key);
        keys[count + i] = entries[i].value;
    }
    if (keys && all_present(keys, 2 * count))
        dictionary = cf->CFDictionaryCreate(NULL, keys, keys + count, (long)count,
                                            cf->kCFTypeDictionaryKeyCallBacks,
                                            cf->kCFTypeDictionaryValueCallBacks);
    for (size_t i = 0; i < count; i++) {
        cf_release(cf, keys ? keys[i] : NULL);
        cf_release(cf, entries[i].value);
    }
    free(keys);
    return dictionary;
}

static bool has_type(const Cf *cf, CfRef object, unsigned long (*type_id)(void))
{
    return object && cf->CFGetTypeID(object) == type_id();
}

size_t cf_count(const Cf *cf, CfRef array)
{
    return has_type(cf, array, cf->CFArrayGetTypeID) ? (size_t)cf->CFArrayGetCount(array) : 0;
}

CfRef cf_item(const Cf *cf, CfRef array, size_t index)
{
    return cf->CFArrayGetValueAtIndex(array, (long)index);
}

bool cf_add_text(const Cf *cf, CfRef string, Buf *out)
{
    if (!has_type(cf, string, cf->CFStringGetTypeID))
        return false;

    const size_t start = out->size;
    const long capacity = cf->CFStringGetLength(string) * UTF8_BYTES_PER_UTF16_UNIT + 1;
    char *text = buf_extend(out, (size_t)capacity);
    if (!text)
        return false;
    const bool copied = cf->CFStringGetCString(string, text, capacity, ENCODING_UTF8);
    buf_truncate(out, start + (copied ? strlen(text) : 0));
    return copied;
}

static void write_dictionary(const Cf *cf, CfRef dictionary, JsonWriter *json, const char *name)
{
    const size_t count = (size_t)cf->CFDictionaryGetCount(dictionary);
    CfRef *keys = calloc(2 * count + 1, sizeof *keys);
    Buf key = buf_new(64 * KIB);

    if (!keys) {
        json_put_null(json, name);
        return;
    }
    CfRef *values = keys + count;
    cf->CFDictionaryGetKeysAndValues(dictionary, keys, values);
    json_open_object(json, name);
    for (size_t i = 0; i < count; i++) {
        buf_clear(&key);
        if (cf_add_text(cf, keys[i], &key))
            cf_write_json(cf, values[i], json, buf_text(&key));
    }
    json_close(json);
    buf_free(&key);
    free(keys);
}

static void write_array(const Cf *cf, CfRef array, JsonWriter *json, const char *name)
{
    json_open_array(json, name);
    for (long i = 0, count = cf->CFArrayGetCount(array); i < count; i++)
        cf_write_json(cf, cf->CFArrayGetValueAtIndex(array, i), json, NULL);
    json_close(json);
}

void cf_write_json(const Cf *cf, CfRef object, JsonWriter *json, const char *name)
{
    const bool may_nest = json->depth < MAX_JSON_DEPTH;

    if (may_nest && has_type(cf, object, cf->CFDictionaryGetTypeID)) {
        write_dictionary(cf, object, json, name);
    } else if (may_nest && has_type(cf, object, cf->CFArrayGetTypeID)) {
        write_array(cf, object, json, name);
    } else if (has_type(cf, object, cf->CFBooleanGetTypeID)) {
        json_put_bool(json, name, cf->CFBooleanGetValue(object));
    } else if (has_type(cf, object, cf->CFNumberGetTypeID)) {
        /* It answers false for a lossy conversion, and still gives the nearest value. */
        double number = 0;
        cf->CFNumberGetValue(object, NUMBER_FLOAT64, &number);
        json_put_number(json, name, number);
    } else {
        Buf text = buf_new(MIB);
        json_put_text(json, name, cf_add_text(cf, object, &text) ? buf_text(&text) : NULL);
        buf_free(&text);
    }
}

cJSON *cf_to_json(const Cf *cf, CfRef object)
{
    Buf text = buf_new(16 * MIB);
    JsonWriter json = json_writer(&text, 0);
    Error ignored;

    cf_write_json(cf, object, &json, NULL);
    cJSON *tree =
        object && buf_check(&text, &ignored) ? json_parse(text.data, text.size, &ignored) : NULL;
    buf_free(&text);
    return tree;
}

cJSON *cf_read_property_list(const Cf *cf, const char *path)
{
    Buf bytes = buf_new(MIB);
    CfRef data = NULL, list = NULL;
    Path local;
    Error ignored;

    if (library_locate(path, &local, &ignored) && file_read(local.text, &bytes, &ignored))
        data = cf->CFDataCreate(NULL, (const uint8_t *)buf_text(&bytes), (long)bytes.size);
    if (data)
        list = cf->CFPropertyListCreateWithData(NULL, data, 0, NULL, NULL);
    cJSON *tree = cf_to_json(cf, list);
    cf_release(cf, list);
    cf_release(cf, data);
    buf_free(&bytes);
    return tree;
}
