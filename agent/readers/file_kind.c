#include "agent/readers/file_kind.h"

#include <string.h>

#include "agent/mil/protobuf.h"
#include "agent/mil/text.h"
#include "agent/model/blob.h"
#include "common/base/encoding.h"
#include "common/base/text.h"

static const struct {
    const char *what, *extension, *magic;
    size_t offset;
} foreign[] = {
    {"a GGUF file", ".gguf", "GGUF", 0},
    {"an ONNX model", ".onnx", NULL, 0},
    {"a TensorFlow Lite model", ".tflite", "TFL3", 4},
    {"an ExecuTorch program", ".pte", "ET12", 4},
    {"an HDF5 file", ".h5", "\x89HDF", 0},
    {"a PyTorch checkpoint", ".pth", NULL, 0},
    {"a PyTorch checkpoint", ".pt", "\x80\x02\x8a", 0},
    {"a zip archive, such as a PyTorch checkpoint or a packed model", ".zip", "PK\x03\x04", 0},
};

static bool has_at(Span head, size_t offset, const char *magic)
{
    return magic && head.size > offset &&
           span_starts_with((Span){head.start + offset, head.size - offset}, magic);
}

/* The header's length comes first, and is far below 2^32. */
static bool is_safetensors(Span head)
{
    return has_at(head, 8, "{") && memcmp(head.start + 4, "\0\0\0\0", 4) == 0;
}

static const char *foreign_kind(Span head, const char *name)
{
    if (is_safetensors(head) || mil_is_protobuf(head))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (text_ends_with(name, foreign[i].extension) ||
            has_at(head, foreign[i].offset, foreign[i].magic))
            return foreign[i].what;
    if (head.size > 8 && memcmp(head.start + 4, "\2\0\0\0", 4) == 0)
        return "the weight file of a Core ML model, without its shapes";
    return has_at(head, 0, "\x08") && head.size > 16 ? "an ONNX model, or some other protobuf"
                                                     : NULL;
}

bool file_kind_check(Span head, const char *name, Error *err)
{
    const char *what = foreign_kind(head, name);

    if (has_at(head, 0, BLOB_LFS_POINTER))
        return error_set(err, MIL_BAD_MODEL, "it " BLOB_LFS_ADVICE);
    return !what || error_set(err, READER_OTHER_KIND,
                              "it is %s, which is not read: give the Core ML model's folder, the "
                              "safetensors or the config.json",
                              what);
}

static bool is_mil_text(Span head)
{
    Buf text = buf_new(head.size);
    Error ignored;

    buf_add(&text, head.start, head.size);

    const bool found = encoding_normalise(&text, &ignored) && mil_is_text(&text);
    buf_free(&text);
    return found;
}

FileKind file_kind_of(Span head, const char *name)
{
    if (is_safetensors(head) || text_ends_with(name, ".safetensors"))
        return FILE_SAFETENSORS;
    if (mil_is_protobuf(head) || text_ends_with(name, ".mlmodel"))
        return FILE_PROTOBUF;
    return is_mil_text(head) || text_ends_with(name, ".mil") ? FILE_MIL_TEXT : FILE_CONFIG;
}

bool file_kind_is_foreign(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (text_ends_with(name, foreign[i].extension))
            return true;
    return false;
}
