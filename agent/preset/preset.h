/* A preset: the scans of an experiment. It comes from presets/NAME.json, from a file of the same
 * form (schemas/preset.schema.json, docs/presets.md), or is built in memory:
 *
 *     Preset preset = {.name = "check"};
 *     PresetScan *scan = preset_add_scan(&preset, "up_proj", err);
 *     ... preset_add_arm(scan, ROLE_PROBE, conv_whole(shape), err) ...
 *     ... preset_complete(&preset, err) ...
 *     preset_free(&preset); */
#ifndef ANEFLEET_AGENT_PRESET_PRESET_H
#define ANEFLEET_AGENT_PRESET_PRESET_H

#include "agent/model/conv.h"
#include "agent/preset/protocol.h"
#include "common/base/json_writer.h"
#include "common/base/vec.h"

#define PRESET_SCHEMA "anefleet.preset/1"
#define PRESET_FLOOR_SCAN "floor"

enum {
    PRESET_NAME_CAPACITY = 48,
    PRESET_MAX_SCANS = 32,

    /* A scan's weights are on disk twice, in our folders and in the system's cache. */
    PRESET_MAX_SCAN_MIB = 1024,
};

typedef enum { ROLE_CONTROL, ROLE_PROBE, ROLE_FIX, ROLE_POINT, ROLE_FLOOR, ROLE_COUNT } Role;

extern const char *const preset_role_names[ROLE_COUNT];

typedef struct {
    Role role;
    Conv conv;
} PresetArm;

typedef struct {
    char name[PRESET_NAME_CAPACITY];
    uint32_t cores; /* 16 or 32 if it is meant only for such chips; else 0 */
    PresetArm arms[PROTOCOL_MAX_ARMS];
    size_t arm_count;
} PresetScan;

typedef struct {
    char name[PRESET_NAME_CAPACITY];
    bool experimental; /* no Mac is known to have run it */
    VEC(PresetScan) scans;
} Preset;

/* Whatever fails here says `bad_preset`, or `bad_shape`. Call preset_free either way. */

/* A built-in preset by name, an address, or else a file. Fails with `usage` if it is none, or as
 * http_get does. */
MUST_CHECK bool preset_load(Preset *preset, const char *name_or_path, Error *err);

MUST_CHECK bool preset_decode(Preset *preset, const cJSON *document, Error *err);

/* The scan is valid until the next is added. NULL on failure. */
PresetScan *preset_add_scan(Preset *preset, const char *name, Error *err);
MUST_CHECK bool preset_add_arm(PresetScan *scan, Role role, Conv conv, Error *err);

/* Checks the whole, and has each `fix` compute the function of its scan's probe. */
MUST_CHECK bool preset_complete(Preset *preset, Error *err);

void preset_free(Preset *preset);

/* The built-in preset that `auto` means on a chip with that many cores. */
const char *preset_for_cores(uint32_t cores);

/* Whether a chip with that many cores runs this scan. */
bool preset_scan_suits(const PresetScan *scan, uint32_t cores);

/* Of the weights of all its arms. */
uint64_t preset_scan_bytes(const PresetScan *scan);

/* Appends the scan that ends every run, to time the cost of a call. */
MUST_CHECK bool preset_add_floor(Preset *preset, Error *err);

/* Whether its scan is of use without it: all but the plain controls and probes, and the floor. */
bool preset_arm_is_optional(const PresetArm *arm);

/* What to add to the run's seed for that arm. A fix shares its probe's weights. No other arms do,
 * or the output check might not notice a cache that gave one arm its neighbour's program. */
uint32_t preset_seed_offset(const PresetScan *scan, size_t index);

/* Writes the members that name an arm, as in a bundle, and reads them back. */
void preset_write_arm(const PresetArm *arm, JsonWriter *json);
MUST_CHECK bool preset_read_arm(PresetArm *arm, const cJSON *object, Error *err);

#endif
