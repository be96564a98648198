/* CoreFoundation. Its strings, numbers, arrays and dictionaries are also Foundation's objects.
 *
 * CoreFoundation crashes on NULL, and these functions do not: a cf_new_ function returns an object
 * that the caller owns, or NULL, and every function takes NULL for an object. */
#ifndef ANEFLEET_AGENT_DARWIN_CF_H
#define ANEFLEET_AGENT_DARWIN_CF_H

#include "agent/darwin/library.h"

typedef void *CfRef;

typedef struct {
    CfRef (*CFRetain)(CfRef object);
    void (*CFRelease)(CfRef object);
    unsigned long (*CFGetTypeID)(CfRef object);
    unsigned long (*CFStringGetTypeID)(void);
    unsigned long (*CFNumberGetTypeID)(void);
    unsigned long (*CFBooleanGetTypeID)(void);
    unsigned long (*CFArrayGetTypeID)(void);
    unsigned long (*CFDictionaryGetTypeID)(void);
    CfRef (*CFStringCreateWithCString)(CfRef allocator, const char *text, uint32_t encoding);
    long (*CFStringGetLength)(CfRef string);
    uint8_t (*CFStringGetCString)(CfRef string, char *text, long capacity, uint32_t encoding);
    CfRef (*CFNumberCreate)(CfRef allocator, long type, const void *value);
    uint8_t (*CFNumberGetValue)(CfRef number, long type, void *value);
    uint8_t (*CFBooleanGetValue)(CfRef boolean);
    CfRef (*CFDataCreate)(CfRef allocator, const uint8_t *bytes, long size);
    CfRef (*CFArrayCreate)(CfRef allocator, const CfRef *items, long count, const void *callbacks);
    long (*CFArrayGetCount)(CfRef array);
    CfRef (*CFArrayGetValueAtIndex)(CfRef array, long index);
    CfRef (*CFDictionaryCreate)(CfRef allocator, const CfRef *keys, const CfRef *values, long count,
                                const void *key_callbacks, const void *value_callbacks);
    long (*CFDictionaryGetCount)(CfRef dictionary);
    void (*CFDictionaryGetKeysAndValues)(CfRef dictionary, CfRef *keys, CfRef *values);
    CfRef (*CFURLCreateFromFileSystemRepresentation)(CfRef allocator, const uint8_t *path,
                                                     long length, uint8_t is_folder);
    CfRef (*CFPropertyListCreateWithData)(CfRef allocator, CfRef data, unsigned long options,
                                          long *format, CfRef *error);
    const CfRef *kCFBooleanTrue;
    const CfRef *kCFBooleanFalse;
    const void *kCFTypeArrayCallBacks;
    const void *kCFTypeDictionaryKeyCallBacks;
    const void *kCFTypeDictionaryValueCallBacks;
} Cf;

typedef struct {
    const char *key;
    CfRef value;
} CfEntry;

extern const Library cf_library;

/* There is nothing to close. Fails as library_open does. */
MUST_CHECK bool cf_open(Cf *cf, Error *err);

void cf_release(const Cf *cf, CfRef object);

CfRef cf_new_string(const Cf *cf, const char *text);
CfRef cf_new_number(const Cf *cf, int64_t number);
CfRef cf_new_boolean(const Cf *cf, bool value);
CfRef cf_new_folder_url(const Cf *cf, const char *path);

/* These take over their values, even on failure, and fail if any value is NULL. */
CfRef cf_new_array(const Cf *cf, const CfRef *items, size_t count);
CfRef cf_new_dictionary(const Cf *cf, const CfEntry *entries, size_t count);

/* How many items an array has, or 0 if it is none; and one of them, which the array owns. */
size_t cf_count(const Cf *cf, CfRef array);
CfRef cf_item(const Cf *cf, CfRef array, size_t index);

/* Appends a string as UTF-8. False if it is no string or does not fit. */
MUST_CHECK bool cf_add_text(const Cf *cf, CfRef string, Buf *out);

/* Writes a tree of dictionaries, arrays, strings, numbers and booleans. All else is null. */
void cf_write_json(const Cf *cf, CfRef object, JsonWriter *json, const char *name);

/* The same tree, for the caller to free with cJSON_Delete. NULL on any failure. */
cJSON *cf_to_json(const Cf *cf, CfRef object);

/* cf_to_json of the property list at a Mac's `path`. */
cJSON *cf_read_property_list(const Cf *cf, const char *path);

#endif
