#include "agent/preset/preset.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/json.h"
#include "common/base/text.h"
#include "common/bundle/scan.h"

#define BAD "bad_preset"

enum { FLOOR_CHANNELS = 256 };

const char *const preset_role_names[ROLE_COUNT] = {"control", "probe", "fix", "point", "floor"};

/* A name is published, and names a folder under --out. */
static bool check_name(const char *name, Error *err)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");

    return (length > 0 && length < PRESET_NAME_CAPACITY && name[length] == '\0') ||
           error_set(err, BAD, "the name \"%s\" is not 1 to %d of a-z, 0-9, _ and -", name,
                     PRESET_NAME_CAPACITY - 1);
}

PresetScan *preset_add_scan(Preset *preset, const char *name, Error *err)
{
    PresetScan *scan = NULL;

    if (!check_name(name, err))
        return NULL;
    if (text_equal(name, PRESET_FLOOR_SCAN))
        error_format(err, BAD, "every run adds a scan named \"%s\", so pick another name", name);
    else if (preset->scans.count == PRESET_MAX_SCANS)
        error_format(err, BAD, "a preset has at most %d scans", PRESET_MAX_SCANS);
    else if (!(scan = vec_push(&preset->scans)))
        (void)error_no_memory(err);
    else
        text_copy(scan->name, sizeof scan->name, name);
    return scan;
}

uint64_t preset_scan_bytes(const PresetScan *scan)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < scan->arm_count; i++)
        bytes += shape_bytes(scan->arms[i].conv.shape);
    return bytes;
}

bool preset_add_arm(PresetScan *scan, Role role, Conv conv, Error *err)
{
    if (!conv_validate(&conv, err))
        return false;
    if (scan->arm_count == PROTOCOL_MAX_ARMS)
        return error_set(err, BAD, "a scan has at most %d arms, since all are loaded at once",
                         PROTOCOL_MAX_ARMS);
    for (const PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++) {
        if (shape_equal(arm->conv.shape, conv.shape) && arm->conv.identity == conv.identity)
            return error_set(err, BAD, "the shape %s is given twice",
                             shape_label(conv.shape, SHAPE_TIMES).text);
    }
    if (preset_scan_bytes(scan) + shape_bytes(conv.shape) > PRESET_MAX_SCAN_MIB * MIB)
        return error_set(err, BAD, "the weights of one scan may not exceed %d MiB",
                         PRESET_MAX_SCAN_MIB);
    scan->arms[scan->arm_count++] = (PresetArm){role, conv};
    return true;
}

static const PresetArm *only_probe(const PresetScan *scan)
{
    const PresetArm *probe = NULL;

    for (const PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++) {
        if (arm->role == ROLE_PROBE && probe)
            return NULL;
        if (arm->role == ROLE_PROBE)
            probe = arm;
    }
    return probe;
}

static bool complete_fix(Conv *fix, const PresetArm *probe, Error *err)
{
    if (!probe)
        return error_set(err, BAD, "a fix needs exactly one probe in its scan");

    const Shape original = probe->conv.shape;
    if (fix->shape.cout < original.cout || fix->shape.cin < original.cin ||
        conv_is_compressed(fix) != conv_is_compressed(&probe->conv))
        return error_set(err, BAD,
                         "the fix %" PRIu32 "x%" PRIu32 " cannot compute what its probe does: it "
                         "must be at least as large, and compressed only if the probe is",
                         fix->shape.cout, fix->shape.cin);
    if (fix->shape.width != original.width)
        return error_set(err, BAD,
                         "a fix must have the width of its probe, %" PRIu32 ", not %" PRIu32,
                         original.width, fix->shape.width);
    fix->live_cin = original.cin;
    return true;
}

static bool complete_scan(const Preset *preset, PresetScan *scan, Error *err)
{
    if (scan->arm_count == 0)
        return error_set(err, BAD, "it has no arms");
    for (const PresetScan *other = preset->scans.items; other < scan; other++)
        if (text_equal(other->name, scan->name))
            return error_set(err, BAD, "another scan has the same name");
    for (PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++)
        if (arm->role == ROLE_FIX && !complete_fix(&arm->conv, only_probe(scan), err))
            return false;
    return true;
}

bool preset_complete(Preset *preset, Error *err)
{
    if (!check_name(preset->name, err))
        return false;
    for (size_t i = 0; i < preset->scans.count; i++) {
        PresetScan *scan = &preset->scans.items[i];
        if (!complete_scan(preset, scan, err))
            return error_set(err, err->code, "scan %s: %s", scan->name, err->message);
    }
    return true;
}

void preset_free(Preset *preset)
{
    vec_free(&preset->scans);
}

const char *preset_for_cores(uint32_t cores)
{
    return cores >= LATTICE_DUAL_CORES ? "dual" : "stock";
}

bool preset_scan_suits(const PresetScan *scan, uint32_t cores)
{
    return scan->cores == 0 || (scan->cores == LATTICE_DUAL_CORES) == (cores >= LATTICE_DUAL_CORES);
}

bool preset_add_floor(Preset *preset, Error *err)
{
    const PresetScan floor = {
        .name = PRESET_FLOOR_SCAN,
        .arms = {{ROLE_FLOOR, conv_whole(shape_of(FLOOR_CHANNELS, FLOOR_CHANNELS, KIND_FP16))}},
        .arm_count = 1,
    };

    return vec_append(&preset->scans, floor) || error_no_memory(err);
}

bool preset_arm_is_optional(const PresetArm *arm)
{
    return arm->role == ROLE_FIX || arm->role == ROLE_POINT || arm->conv.shape.kind != KIND_FP16;
}

uint32_t preset_seed_offset(const PresetScan *scan, size_t index)
{
    const PresetArm *probe = scan->arms[index].role == ROLE_FIX ? only_probe(scan) : NULL;

    return probe ? (uint32_t)(probe - scan->arms) : (uint32_t)index;
}

void preset_write_arm(const PresetArm *arm, JsonWriter *json)
{
    const Conv *conv = &arm->conv;

    json_put_text(json, "role", preset_role_names[arm->role]);
    json_put_uint(json, "cout", conv->shape.cout);
    json_put_uint(json, "cin", conv->shape.cin);
    json_put_text(json, "kind", kind_name(conv->shape.kind));
    if (conv->shape.parts > 1)
        json_put_uint(json, "parts", conv->shape.parts);
    if (conv->shape.width > 1)
        json_put_uint(json, "width", conv->shape.width);
    if (conv->live_cin < conv->shape.cin)
        json_put_uint(json, "live_cin", conv->live_cin);
    if (conv->identity)
        json_put_bool(json, "identity", true);
}

bool preset_read_arm(PresetArm *arm, const cJSON *object, Error *err)
{
    const int role = text_index(json_get_text(object, "role"), preset_role_names, ROLE_COUNT);
    Shape shape;

    if (role < 0)
        return error_set(err, BAD, "an arm has no known role");
    if (!scan_decode_shape(object, &shape, err))
        return false;
    *arm = (PresetArm){(Role)role, conv_whole(shape)};
    arm->conv.identity = json_get_bool(object, "identity", false);
    return (!json_get(object, "live_cin") ||
            json_need_uint(object, "live_cin", 1, shape.cin, &arm->conv.live_cin, err)) &&
           conv_validate(&arm->conv, err);
}
