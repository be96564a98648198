/* Reading a preset's JSON. A member that we do not know is refused, as it is most likely a typo. */
#include <string.h>

#include "agent/net/http.h"
#include "agent/preset/preset.h"
#include "common/base/asset.h"
#include "common/base/encoding.h"
#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define BAD "bad_preset"
#define BUILT_IN_FOLDER "presets/"

static bool check_members(const cJSON *object, const char *const *known, size_t count, Error *err)
{
    const cJSON *member;

    if (!cJSON_IsObject(object))
        return error_set(err, BAD, "it must be an object");
    cJSON_ArrayForEach(member, object) {
        if (text_index(member->string, known, count) < 0)
            return error_set(err, BAD, "there is no field \"%s\"", member->string);
    }
    return true;
}

static bool optional_uint(const cJSON *object, const char *name, uint32_t min, uint32_t max,
                          uint32_t *value, Error *err)
{
    return !json_get(object, name) || json_need_uint(object, name, min, max, value, err);
}

static bool optional_text(const cJSON *object, const char *name, const char **value, Error *err)
{
    return !json_get(object, name) || json_need_text(object, name, value, err);
}

/* A scan and each of its arms may give Cout, the kind and the width. The arm's wins. */
static bool read_shared(const cJSON *object, Shape *shape, Error *err)
{
    const char *kind = kind_name(shape->kind);

    if (!optional_uint(object, "cout", 1, CONV_MAX_CHANNELS, &shape->cout, err) ||
        !optional_uint(object, "width", 1, SHAPE_MAX_WIDTH, &shape->width, err) ||
        !optional_text(object, "kind", &kind, err))
        return false;
    shape->kind = kind_named(kind);
    return shape->kind != KIND_UNKNOWN || error_set(err, BAD, "there is no kind \"%s\"", kind);
}

static bool read_arm(PresetScan *scan, const cJSON *object, Shape shape, Error *err)
{
    static const char *const known[] = {"role", "cout", "cin", "kind", "parts", "width"};
    const char *role_name;

    if (!check_members(object, known, COUNT_OF(known), err) ||
        !json_need_text(object, "role", &role_name, err) || !read_shared(object, &shape, err) ||
        !json_need_uint(object, "cin", 1, CONV_MAX_CHANNELS, &shape.cin, err))
        return false;

    const int role = text_index(role_name, preset_role_names, ROLE_FLOOR);
    Conv conv = conv_whole(shape);
    if (role < 0)
        return error_set(err, BAD, "the role must be control, probe, fix or point, not \"%s\"",
                         role_name);
    if (conv_is_split(&conv))
        conv.shape.parts = 2;
    return optional_uint(object, "parts", 2, CONV_MAX_PARTS, &conv.shape.parts, err) &&
           preset_add_arm(scan, (Role)role, conv, err);
}

static bool read_points(PresetScan *scan, const cJSON *object, Shape shape, Error *err)
{
    const cJSON *points = NULL, *point;

    if (json_get(object, "points") && !json_need_array(object, "points", &points, err))
        return false;
    cJSON_ArrayForEach(point, points) {
        uint64_t cin;
        if (!json_to_uint(point, 1, CONV_MAX_CHANNELS, &cin))
            return error_set(err, BAD, "each of \"points\" must be a Cin from 1 to %d",
                             CONV_MAX_CHANNELS);
        shape.cin = (uint32_t)cin;
        if (!preset_add_arm(scan, ROLE_POINT, conv_whole(shape), err))
            return false;
    }
    return true;
}

static bool read_cores(PresetScan *scan, const cJSON *object, Error *err)
{
    const double cores = json_get_number(object, "cores");

    if (cores == (double)LATTICE_STOCK_CORES || cores == (double)LATTICE_DUAL_CORES)
        scan->cores = (uint32_t)cores;
    return scan->cores || !json_get(object, "cores") ||
           error_set(err, BAD, "\"cores\" must be 16 or 32");
}

static bool read_scan(Preset *preset, const cJSON *object, Error *err)
{
    static const char *const known[] = {"name", "cores", "cout", "kind", "width", "arms", "points"};
    Shape shape = shape_of(0, 0, KIND_FP16);
    const cJSON *arms, *arm;
    const char *name;

    if (!check_members(object, known, COUNT_OF(known), err) ||
        !json_need_text(object, "name", &name, err) ||
        !json_need_uint(object, "cout", 1, CONV_MAX_CHANNELS, &shape.cout, err) ||
        !read_shared(object, &shape, err) || !json_need_array(object, "arms", &arms, err))
        return false;

    PresetScan *scan = preset_add_scan(preset, name, err);
    if (!scan || !read_cores(scan, object, err))
        return false;
    cJSON_ArrayForEach(arm, arms) {
        if (!read_arm(scan, arm, shape, err))
            return error_set(err, err->code, "arm %zu: %s", scan->arm_count + 1, err->message);
    }
    return read_points(scan, object, shape, err);
}

bool preset_decode(Preset *preset, const cJSON *document, Error *err)
{
    static const char *const known[] = {"$schema",     "schema",       "name",
                                        "description", "experimental", "scans"};
    const char *name, *description;
    const cJSON *scans, *scan;

    *preset = (Preset){0};
    if (!json_need_schema(document, PRESET_SCHEMA, err) ||
        !check_members(document, known, COUNT_OF(known), err) ||
        !json_need_text(document, "name", &name, err) ||
        !optional_text(document, "description", &description, err) ||
        (json_get(document, "experimental") &&
         !json_need_bool(document, "experimental", &preset->experimental, err)) ||
        !json_need_array(document, "scans", &scans, err))
        return false;
    if (strlen(name) >= sizeof preset->name)
        return error_set(err, BAD, "the name is longer than %d bytes", PRESET_NAME_CAPACITY - 1);
    text_copy(preset->name, sizeof preset->name, name);
    cJSON_ArrayForEach(scan, scans) {
        const size_t number = preset->scans.count + 1;
        if (!read_scan(preset, scan, err))
            return error_set(err, err->code, "scan %zu: %s", number, err->message);
    }
    return (preset->scans.count > 0 || error_set(err, BAD, "there are no scans")) &&
           preset_complete(preset, err);
}

static bool no_such_preset(const char *name, Error *err)
{
    Buf names = buf_new(4 * KIB);

    for (const Asset *asset = agent_assets; asset->path; asset++) {
        const char *file = path_name(asset->path);
        if (text_starts_with(asset->path, BUILT_IN_FOLDER))
            buf_printf(&names, ", %.*s", (int)strcspn(file, "."), file);
    }
    error_format(err, ERROR_USAGE, "\"%s\" is neither a file nor one of the presets auto%s", name,
                 buf_text(&names));
    buf_free(&names);
    return false;
}

static cJSON *download(const char *address, Error *err)
{
    Buf text = buf_new(MIB);

    const bool ok = http_get(address, &text, err) && encoding_normalise(&text, err);
    cJSON *document = ok ? json_parse(buf_text(&text), text.size, err) : NULL;
    if (ok && !document)
        error_format(err, BAD, "%.200s is no preset, but perhaps a page that shows one: %s",
                     address, err->message);
    buf_free(&text);
    return document;
}

bool preset_load(Preset *preset, const char *name_or_path, Error *err)
{
    const bool remote = url_has_scheme(name_or_path);
    Path built_in;

    *preset = (Preset){0};
    if (!path_format(&built_in, err, BUILT_IN_FOLDER "%s.json", name_or_path))
        return false;

    const Asset *asset = asset_find(agent_assets, built_in.text);
    if (!asset && !remote && !file_exists(name_or_path))
        return no_such_preset(name_or_path, err);

    cJSON *document = asset    ? json_parse(asset->data, asset->size, err)
                      : remote ? download(name_or_path, err)
                               : json_read_file(name_or_path, MIB, err);
    const bool ok = document && (preset_decode(preset, document, err) ||
                                 error_set(err, error_is(err, ERROR_NO_MEMORY) ? err->code : BAD,
                                           "%s: %s", name_or_path, err->message));
    cJSON_Delete(document);
    return ok;
}
