#include "agent/model/model.h"

#include <stdlib.h>

#include "agent/model/pattern.h"
#include "common/base/file.h"

const char *const model_dialect_names[DIALECT_COUNT] = {"ios18", "ios16"};

static void append(ModelBlobs *blobs, BlobType type, uint64_t size)
{
    uint64_t record = BLOB_FIRST_RECORD;

    if (blobs->count > 0) {
        const ModelBlob *last = &blobs->items[blobs->count - 1];
        record = blob_next_record(last->record, last->size);
    }
    blobs->items[blobs->count++] = (ModelBlob){type, size, record};
}

/* It follows the type that the program declares, and ios16 declares packed indices as bytes. */
static BlobType weight_type(const Model *model)
{
    const KindInfo *kind = kind_info(model->conv.shape.kind);

    return kind->bits < 8 && model->dialect == DIALECT_IOS16 ? BLOB_UINT8 : kind->blob;
}

static bool has_channel_scales(const Model *model)
{
    return model->conv.shape.kind == KIND_INT8 && model->dialect == DIALECT_IOS16;
}

ModelBlobs model_blobs(const Model *model)
{
    const Conv *conv = &model->conv;
    ModelBlobs blobs = {0};

    for (uint32_t i = 0; i < conv->shape.parts; i++) {
        const ConvPart part = conv_part(conv, i);
        append(&blobs, weight_type(model),
               shape_bytes(shape_of(part.rows, part.columns, conv->shape.kind)));
    }
    if (conv->shape.kind == KIND_LUT4)
        append(&blobs, BLOB_FP16, sizeof pattern_palette);
    if (has_channel_scales(model)) {
        append(&blobs, BLOB_FP16, conv->shape.cout * sizeof(Half));
        append(&blobs, BLOB_INT8, conv->shape.cout);
    }
    return blobs;
}

static void add_filled(BlobFile *file, ModelBlob blob, const void *element, size_t size)
{
    blob_begin(file, blob.type, blob.size, 0);
    for (uint64_t done = 0; done < blob.size; done += size)
        blob_add(file, element, size);
}

static void add_blobs(BlobFile *file, const Model *model, const ModelBlobs *blobs, uint8_t *scratch)
{
    const Conv *conv = &model->conv;
    const Half scale = PATTERN_INT8_SCALE;
    const int8_t zero_point = 0;

    for (uint32_t i = 0; i < conv->shape.parts; i++) {
        const ConvPart part = conv_part(conv, i);
        const size_t row_bytes = blobs->items[i].size / part.rows;
        blob_begin(file, blobs->items[i].type, blobs->items[i].size, 0);
        for (uint32_t row = 0; row < part.rows; row++) {
            pattern_row(conv, model->seed, part, row, scratch);
            blob_add(file, scratch, row_bytes);
        }
    }
    if (conv->shape.kind == KIND_LUT4)
        add_filled(file, blobs->items[1], pattern_palette, sizeof pattern_palette);
    if (has_channel_scales(model)) {
        add_filled(file, blobs->items[1], &scale, sizeof scale);
        add_filled(file, blobs->items[2], &zero_point, sizeof zero_point);
    }
}

bool model_write_weights(const Model *model, const char *path, Error *err)
{
    const ModelBlobs blobs = model_blobs(model);
    uint8_t *scratch = malloc(PATTERN_ROW_CAPACITY);
    BlobFile file;

    bool ok = scratch ? blob_create(&file, path, err) : error_no_memory(err);
    if (ok) {
        add_blobs(&file, model, &blobs, scratch);
        ok = blob_close(&file, err);
    }
    free(scratch);
    return ok;
}

bool model_write(const Model *model, const char *folder, const char *name, const Buf *program,
                 Error *err)
{
    Path path;

    return path_format(&path, err, "%s/" MODEL_WEIGHTS_FOLDER, folder) &&
           file_make_folders(path.text, 0755, err) &&
           path_format(&path, err, "%s/%s", folder, name) &&
           file_write(path.text, program->data, program->size, err) &&
           path_format(&path, err, "%s/" MODEL_WEIGHTS, folder) &&
           model_write_weights(model, path.text, err);
}
