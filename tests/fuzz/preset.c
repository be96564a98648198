/* A preset file, through to the arms that the worker process is sent. */
#include "agent/preset/preset.h"

#include <string.h>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "tests/fuzz/support/fuzz.h"

static void write_arm(const PresetArm *arm, Buf *out)
{
    JsonWriter json = json_writer(out, 0);

    json_open_object(&json, NULL);
    preset_write_arm(arm, &json);
    json_close(&json);
}

/* Arms reach the worker process as JSON, so each must survive the trip. */
static void require_round_trip(const PresetArm *arm)
{
    Buf sent = buf_new(MIB), echoed = buf_new(MIB);
    PresetArm received;
    Error err;

    write_arm(arm, &sent);
    cJSON *object = json_parse(sent.data, sent.size, &err);
    REQUIRE(object && preset_read_arm(&received, object, &err));
    write_arm(&received, &echoed);
    REQUIRE(strcmp(sent.data, echoed.data) == 0);
    cJSON_Delete(object);
    buf_free(&sent);
    buf_free(&echoed);
}

static void require_runnable(const PresetScan *scan)
{
    uint64_t bytes = 0;

    /* The name becomes a folder's. */
    REQUIRE(scan->name[0] && scan->name[0] != '.' && !strchr(scan->name, '/'));
    REQUIRE(scan->arm_count > 0 && scan->arm_count <= PROTOCOL_MAX_ARMS);
    for (size_t i = 0; i < scan->arm_count; i++) {
        require_round_trip(&scan->arms[i]);
        bytes += shape_bytes(scan->arms[i].conv.shape);
    }
    REQUIRE(bytes <= PRESET_MAX_SCAN_MIB * MIB);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buf text = buf_new(size);
    Preset preset = {0};
    Error err;

    buf_add(&text, data, size);
    REQUIRE(encoding_normalise(&text, &err));
    cJSON *document = json_parse(buf_text(&text), text.size, &err);
    if (document && preset_decode(&preset, document, &err)) {
        REQUIRE(preset.scans.count > 0 && preset.scans.count <= PRESET_MAX_SCANS);
        for (size_t i = 0; i < preset.scans.count; i++)
            require_runnable(&preset.scans.items[i]);
    } else {
        fuzz_require_clean(&err);
    }
    preset_free(&preset);
    cJSON_Delete(document);
    buf_free(&text);
    return 0;
}
