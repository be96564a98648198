/* Manifest.json, as ModelPackage.cpp in apple/coremltools reads it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/package/internal.h"

static const char *const ITEM_KEYS[] = {"author", "description", "name", "path"};

static const cJSON *read_manifest(WireReader *reader, const char *folder)
{
    char *text =
        support_read(wire_keep_text(reader, support_format("%s/Manifest.json", folder)), NULL);
    cJSON *manifest = text ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    free(text);
    WIRE_REQUIRE(reader, manifest, "A valid manifest does not exist at path: %s/Manifest.json",
                 folder);
    wire_keep(reader, manifest);
    WIRE_REQUIRE(reader, support_equal(support_text(manifest, "fileFormatVersion"), "1.0.0"),
                 "the manifest's fileFormatVersion is not 1.0.0");
    return manifest;
}

static const char *item_path(WireReader *reader, const char *folder, const cJSON *item)
{
    for (size_t i = 0; i < LENGTH_OF(ITEM_KEYS); i++)
        WIRE_REQUIRE(reader, support_text(item, ITEM_KEYS[i]), "an item of the manifest has no %s",
                     ITEM_KEYS[i]);
    const char *name = support_text(item, "path");
    const char *path = wire_keep_text(reader, support_format("%s/Data/%s", folder, name));
    WIRE_REQUIRE(reader, !strstr(name, "..") && access(path, R_OK) == 0,
                 "Item does not exist for identifier: %s", item->string);
    return path;
}

const char *manifest_find_model(WireReader *reader, const char *folder)
{
    const cJSON *manifest = read_manifest(reader, folder);
    const cJSON *items = support_member(manifest, "itemInfoEntries");
    const char *root = support_text(manifest, "rootModelIdentifier");
    WIRE_REQUIRE(reader, root && support_member(items, root),
                 "the manifest's rootModelIdentifier names no item");
    const char *model = NULL;
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, items) {
        const char *path = item_path(reader, folder, item);
        if (support_equal(item->string, root))
            model = path;
    }
    return model;
}

void manifest_require_item(WireReader *reader, const char *folder, const char *name)
{
    const char *top = wire_keep_text(reader, support_format("%.*s", (int)strcspn(name, "/"), name));
    const cJSON *items = support_member(read_manifest(reader, folder), "itemInfoEntries");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, items) {
        if (support_equal(support_text(item, "name"), top))
            return;
    }
    wire_refuse(reader, "the manifest has no item named %s", top);
}
