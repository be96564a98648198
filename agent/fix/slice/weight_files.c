#include "agent/fix/slice/weight_files.h"

#include <inttypes.h>
#include <string.h>

#include "agent/process/interrupt.h"

#define MODEL_PATH "@model_path"

/* Small enough to stay in the processor's cache between reading and writing. */
#define CHUNK_BYTES (256 * KIB)

/* The file's one name within the model. Gives false for a path that leads out of it. */
static bool resolve(const char *stage, Span path, Path *name)
{
    const size_t skipped = strlen(MODEL_PATH);
    size_t length = 0;
    Path whole;
    Error too_long;

    if (!span_starts_with(path, MODEL_PATH "/") ||
        !path_format(&whole, &too_long, "%s%.*s", stage, (int)(path.size - skipped),
                     path.start + skipped))
        return false;
    for (Span step = {whole.text, 0}; *step.start; step.start += step.size) {
        step.size = 1 + strcspn(step.start + 1, "/");
        if (span_is(step, "/..")) {
            if (length == 0)
                return false;
            while (name->text[--length] != '/')
                continue;
        } else if (!span_is(step, "/") && !span_is(step, "/.")) {
            memcpy(name->text + length, step.start, step.size);
            length += step.size;
        }
    }
    name->text[length] = '\0';
    return length > 0;
}

static bool locate(const WeightFiles *weights, const char *name, WeightFile *file, Error *err)
{
    Path folder;

    return path_format(&file->old_path, err, "%s%s", weights->old_folder, name) &&
           path_format(&file->new_path, err, "%s%s", weights->new_folder, name) &&
           path_format(&folder, err, "%s%.*s", weights->new_folder, (int)(path_name(name) - name),
                       name) &&
           file_make_folders(folder.text, 0755, err) &&
           (!file_exists(file->new_path.text) ||
            error_set(err, MIL_BAD_MODEL, "%s serves as two files", file->old_path.text));
}

static WeightFile *open_file(const WeightFiles *weights, const char *path, Error *err)
{
    WeightFile *file = error_calloc(1, sizeof *file, err);

    if (file && locate(weights, path, file, err) &&
        blob_reader_open(&file->reader, file->old_path.text, err)) {
        if (blob_create(&file->writer, file->new_path.text, err))
            return file;
        blob_reader_close(&file->reader);
    }
    free(file);
    return NULL;
}

static bool find_file(WeightFiles *weights, Span path, uint32_t *number, Error *err)
{
    Path name;

    if (!resolve(weights->stage, path, &name))
        return error_set(err, MIL_BAD_MODEL,
                         "the weight file %.*s is outside the model: of a pipeline, fix the whole "
                         "and not a stage",
                         (int)MIN_OF(path.size, 100), path.start);
    *number = interner_add(&weights->paths, name.text, strlen(name.text));
    if (*number == INTERNER_NONE)
        return error_no_memory(err);
    if (*number >= WEIGHT_FILES_MAX)
        return error_set(err, "too_large", "a model has over %d weight files", WEIGHT_FILES_MAX);
    if (!weights->files[*number])
        weights->files[*number] = open_file(weights, name.text, err);
    return weights->files[*number];
}

/* `first` counts bits from the start of the file. */
static bool copy_run(WeightFiles *weights, WeightFile *file, uint64_t first, uint64_t length,
                     BitCarry *carry, Error *err)
{
    for (uint64_t done = 0, taken; done < length; done += taken) {
        const uint64_t at = first + done;
        taken = MIN_OF(length - done, 8 * CHUNK_BYTES);
        if (!interrupt_check(err) || !blob_reader_read(&file->reader, at / 8, weights->read.data,
                                                       (at % 8 + taken + 7) / 8, err))
            return false;
        if (at % 8 == 0 && taken % 8 == 0 && carry->count == 0) {
            blob_add(&file->writer, weights->read.data, taken / 8);
        } else {
            bits_add(carry, (const uint8_t *)weights->read.data, at % 8, taken, &weights->packed);
            blob_add(&file->writer, buf_text(&weights->packed), weights->packed.size);
            buf_truncate(&weights->packed, 0);
        }
        if (!buf_check(&weights->packed, err) || !blob_check(&file->writer, err))
            return false;
    }
    return true;
}

static bool copy_piece(WeightFiles *weights, WeightFile *file, uint64_t old_record, BlobPiece piece,
                       uint64_t *record, Error *err)
{
    BitCarry carry = {0};
    BlobInfo blob;

    if (!blob_reader_find(&file->reader, old_record, &blob, err))
        return false;
    if (piece.runs.count && blob.size != piece.blob_bytes)
        return error_set(err, MIL_BAD_MODEL,
                         "%s has %" PRIu64 " bytes at offset %" PRIu64
                         ", where model.mil expects %" PRIu64,
                         file->old_path.text, blob.size, old_record, piece.blob_bytes);

    const Runs runs = piece.runs.count ? piece.runs : (Runs){1, 0, 8 * blob.size, 0};
    const uint64_t bits = runs.count * runs.length, size = (bits + 7) / 8;
    const uint64_t unused_bits = !piece.runs.count        ? blob.unused_bits
                                 : piece.element_bits < 8 ? 8 * size - bits
                                                          : 0;
    *record = blob_begin(&file->writer, blob.type, size, unused_bits);
    for (uint64_t i = 0; i < runs.count; i++)
        if (!copy_run(weights, file, 8 * blob.data_offset + runs.first + i * runs.stride,
                      runs.length, &carry, err))
            return false;
    bits_finish(&carry, &weights->packed);
    blob_add(&file->writer, buf_text(&weights->packed), weights->packed.size);
    buf_truncate(&weights->packed, 0);
    return buf_check(&weights->packed, err);
}

bool weight_files_place(WeightFiles *weights, const BlobReference *blob, BlobPiece piece,
                        uint64_t *record, Error *err)
{
    uint32_t file;

    if (!weights->read.data) {
        weights->read = weights->packed = buf_new(2 * CHUNK_BYTES);
        buf_extend(&weights->read, CHUNK_BYTES + 1);
    }
    if (!buf_check(&weights->read, err) || !find_file(weights, blob->path, &file, err))
        return false;

    const struct {
        uint64_t file, record;
        BlobPiece piece;
    } key = {file, blob->record, piece};
    const uint32_t number = interner_add(&weights->pieces, &key, sizeof key);
    if (number < weights->records.count) {
        *record = weights->records.items[number];
        return true;
    }
    return (number != INTERNER_NONE || error_no_memory(err)) &&
           copy_piece(weights, weights->files[file], blob->record, piece, record, err) &&
           (vec_append(&weights->records, *record) || error_no_memory(err));
}

bool weight_files_close(WeightFiles *weights, Error *err)
{
    bool ok = true;

    for (size_t i = 0; i < WEIGHT_FILES_MAX && weights->files[i]; i++) {
        ok = blob_close(&weights->files[i]->writer, err) && ok;
        blob_reader_close(&weights->files[i]->reader);
        free(weights->files[i]);
    }
    interner_free(&weights->paths);
    interner_free(&weights->pieces);
    vec_free(&weights->records);
    buf_free(&weights->read);
    buf_free(&weights->packed);
    return ok;
}
