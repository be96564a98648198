/* A model.mil, as `check` reads it and as `fix` rewrites it. */
#include <stdlib.h>

#include "agent/fix/rewrite.h"
#include "agent/model/model.h"
#include "agent/readers/core_ml.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/networks.h"

static Path scratch;

static void remove_scratch(void)
{
    file_discard_tree(scratch.text);
}

/* Its blobs have 64, 32, 16 and 8 bytes, at the offsets 64, 192, 320 and 448. */
static void make_scratch(void)
{
    static const uint8_t bytes[64];
    BlobFile file;
    Path path;
    Error err;

    scratch = (Path){"/tmp/anefleet-fuzz-XXXXXX"};
    REQUIRE(mkdtemp(scratch.text) && atexit(remove_scratch) == 0);
    REQUIRE(path_format(&path, &err, "%s/w.bin", scratch.text) &&
            blob_create(&file, path.text, &err));
    for (size_t size = sizeof bytes; size >= 8; size /= 2) {
        blob_begin(&file, BLOB_UINT8, size, 0);
        blob_add(&file, bytes, size);
    }
    REQUIRE(blob_close(&file, &err));
}

static double elements_of(const Network *network)
{
    double sum = 0;

    for (size_t i = 0; i < network->layers.count; i++) {
        const Layer *layer = &network->layers.items[i];
        sum += (double)layer->count * layer->weight.cout * layer->weight.cin * layer->weight.kernel;
    }
    return sum;
}

static void require_same_after_fix(const Buf *text, const Network *before, uint32_t parts)
{
    Buf fixed = buf_new(MIL_MAX_TEXT_BYTES);
    Network after = {0};
    Path folder, path;
    Error err;

    if (!scratch.text[0])
        make_scratch();
    REQUIRE(path_format(&folder, &err, "%s/fixed", scratch.text) &&
            path_format(&path, &err, "%s/" MODEL_TEXT, folder.text));

    WeightFiles weights = {.old_folder = scratch.text, .new_folder = folder.text, .stage = ""};
    const bool ok = rewrite_program(text, &weights, parts, &err);
    REQUIRE(weight_files_close(&weights, &err));
    if (ok) {
        REQUIRE(file_read(path.text, &fixed, &err) && core_ml_read_text(&after, &fixed, &err));
        REQUIRE(elements_of(&after) == elements_of(before) || elements_of(before) > 0x1p52);
    } else {
        fuzz_require_clean(&err);
    }
    file_discard_tree(folder.text);
    network_free(&after);
    buf_free(&fixed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buf text = buf_new(MIL_MAX_TEXT_BYTES);
    Network network = {0};
    Error err;

    buf_add(&text, data, size);

    const bool ok = core_ml_read_text(&network, &text, &err);
    if (ok && network.layers.count > 0)
        require_same_after_fix(&text, &network, 2 + (uint32_t)(size % 2));
    fuzz_require_sound_network(&network, ok, &err);
    buf_free(&text);
    return 0;
}
