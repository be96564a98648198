#include "agent/readers/read.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/model/model.h"
#include "agent/readers/bits.h"
#include "agent/readers/core_ml.h"
#include "agent/readers/file_kind.h"
#include "agent/readers/find.h"
#include "agent/readers/safetensors.h"
#include "agent/transformer/transformer.h"
#include "common/base/encoding.h"
#include "common/base/text.h"

/* One file or model, while it is being read. */
typedef struct {
    ReadOptions options;
    Source source;
    const char *name; /* for errors */
    Path folder;      /* of a model.mil */
    Network part;
} Reading;

static bool name_file(const Reading *reading, Error *err)
{
    return error_set(err, err->code, "%s: %s", reading->name, err->message);
}

static bool read_rest(const Reading *reading, int fd, size_t limit, Buf *bytes, Error *err)
{
    bytes->max_size = limit;
    return file_read_more(fd, reading->name, SIZE_MAX, bytes, err);
}

static bool read_config(Reading *reading, int fd, Buf *text, Error *err)
{
    reading->source.kind = SOURCE_CONFIG;
    if (!read_rest(reading, fd, CONFIG_MAX_BYTES, text, err) || !encoding_normalise(text, err))
        return false;
    if (transformer_read(&reading->part, text, MAX_OF(reading->options.head_parts, 1), err))
        return true;
    if (error_is(err, "bad_json") && !text_ends_with(reading->name, ".json") &&
        buf_text(text)[strspn(buf_text(text), " \t\n")] != '{')
        error_format(err, err->code, "it is no Core ML model, safetensors file or JSON config");
    return name_file(reading, err);
}

static bool read_checkpoint(Reading *reading, int fd, Buf *head, Error *err)
{
    size_t size;

    reading->source.kind = SOURCE_CHECKPOINT;
    return (safetensors_header_size(head, &size, err) || name_file(reading, err)) &&
           file_read_more(fd, reading->name, size, head, err) &&
           (safetensors_read(&reading->part, head, err) || name_file(reading, err));
}

static bool read_mil_text(Reading *reading, int fd, Buf *text, Error *err)
{
    const char *path = reading->source.path, *name = path_name(path);

    if (text_equal(name, MODEL_TEXT)) {
        if (!path_format(&reading->folder, err, "%.*s", name > path ? (int)(name - path) - 1 : 1,
                         name > path ? path : "."))
            return false;
        reading->source.fix_target = reading->folder.text;
    }
    return read_rest(reading, fd, MIL_MAX_TEXT_BYTES, text, err) && encoding_normalise(text, err) &&
           (core_ml_read_text(&reading->part, text, err) || name_file(reading, err));
}

static bool read_protobuf(Reading *reading, int fd, Buf *bytes, Error *err)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return core_ml_read_mapped(&reading->part, fd, err) || name_file(reading, err);
    return read_rest(reading, fd, MIL_MAX_TEXT_BYTES, bytes, err) &&
           (core_ml_read_protobuf(&reading->part, (Span){buf_text(bytes), bytes->size}, err) ||
            name_file(reading, err));
}

static bool read_file(Reading *reading, Error *err)
{
    static bool (*const readers[])(Reading *, int, Buf *, Error *) = {
        [FILE_CONFIG] = read_config,
        [FILE_MIL_TEXT] = read_mil_text,
        [FILE_PROTOBUF] = read_protobuf,
        [FILE_SAFETENSORS] = read_checkpoint,
    };
    const char *path = reading->source.path;
    const int fd = text_equal(path, "-") ? STDIN_FILENO : file_open_to_read(path, err);
    Buf bytes = buf_new(MIL_MAX_TEXT_BYTES);

    bool ok = fd >= 0 && file_read_more(fd, reading->name, FILE_KIND_HEAD_BYTES, &bytes, err);
    const Span head = {buf_text(&bytes), MIN_OF(bytes.size, FILE_KIND_HEAD_BYTES)};
    ok = ok && (file_kind_check(head, path, err) || name_file(reading, err)) &&
         readers[file_kind_of(head, path)](reading, fd, &bytes, err);
    if (fd > STDIN_FILENO)
        close(fd);
    buf_free(&bytes);
    return ok;
}

static bool read_source(Reading *reading, Error *err)
{
    const char *path = reading->source.path;

    reading->name = text_equal(path, "-") ? "standard input" : path;
    reading->source.kind = SOURCE_CORE_ML;
    if (file_is_folder(path) && !text_equal(path, "-")) {
        reading->source.fix_target = path;
        if (!core_ml_read_folder(&reading->part, path, err))
            return name_file(reading, err);
    } else if (!read_file(reading, err)) {
        return false;
    }
    if (reading->options.bits && reading->source.kind == SOURCE_CORE_ML)
        return error_set(err, ERROR_USAGE,
                         "--bits is not for %s, which says how its weights are stored",
                         reading->name);
    return bits_apply(&reading->part, reading->options.bits, err);
}

/* All that one `check` reads. */
typedef struct {
    Network *network;
    ReadOptions options;
    char *const *given;
    size_t given_count;
    FileNames found; /* it may grow while it is being read */
    Error skipped;   /* the first that was passed over */
} Inputs;

static bool pass_over(Inputs *inputs, const char *path, Error *err)
{
    const Error why = *err;
    const ptrdiff_t folders =
        text_starts_with(why.message, path) ? source_short_name(path) - path : 0;

    if (!inputs->skipped.code[0])
        inputs->skipped = why;
    return network_note(inputs->network, NOTE_NOT_CHECKED, err, "%s.", why.message + folders);
}

/* A folder whose config describes no transformer may still hold that model's checkpoint. */
static bool recover(Inputs *inputs, const char *path, Error *err)
{
    const size_t earlier = inputs->found.count;
    const bool is_config = error_is(err, "bad_config");

    if (is_config && strchr(path, '/') &&
        text_index(path, (const char *const *)inputs->given, inputs->given_count) < 0 &&
        !find_checkpoint_beside(path, &inputs->found, inputs->network, err))
        return false;
    return inputs->found.count > earlier ||
           (earlier > 1 && (is_config || error_is(err, READER_OTHER_KIND)) &&
            pass_over(inputs, path, err));
}

static bool add_source(Inputs *inputs, const char *path, Error *err)
{
    Reading reading = {inputs->options, .source.path = path};
    const char *label = inputs->found.count > 1 ? source_short_name(path) : NULL;

    const bool ok = read_source(&reading, err)
                        ? network_absorb(inputs->network, &reading.part, reading.source, label, err)
                        : recover(inputs, path, err);
    network_free(&reading.part);
    return ok;
}

/* Chunks and shards are parts of one model. A config is a whole one, as is each other kind. */
static bool note_if_unrelated(Network *network, Error *err)
{
    if (network->sources.count < 2 ||
        (!network_has(network, SOURCE_CONFIG) &&
         !(network_has(network, SOURCE_CHECKPOINT) && network_has(network, SOURCE_CORE_ML))))
        return true;
    network->uncounted = true;
    return network_note(network, NOTE_REMARK, err,
                        "These are not the parts of one model, so the time lost is not added up. "
                        "For that, check each by itself.");
}

bool read_paths(Network *network, char *const *paths, size_t count, ReadOptions options, Error *err)
{
    Inputs inputs = {network, options, paths, .given_count = count};

    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = find_models(paths[i], &inputs.found, network, err);
    for (size_t i = 0; ok && i < inputs.found.count; i++)
        ok = add_source(&inputs, inputs.found.items[i], err);
    ok = ok &&
         (network->sources.count > 0 ||
          error_set(err, inputs.skipped.code, "%s", inputs.skipped.message)) &&
         (!options.head_parts || network_has(network, SOURCE_CONFIG) ||
          error_set(err, ERROR_USAGE, "--head-parts needs a config")) &&
         find_missing_shards(&inputs.found, network, err) &&
         safetensors_note_tied_head(network, err) && note_if_unrelated(network, err);
    file_names_free(&inputs.found);
    return ok;
}

bool read_shape(Network *network, const char *shape, ReadOptions options, Error *err)
{
    Network part = {0};

    const bool ok = (!options.head_parts ||
                     error_set(err, ERROR_USAGE, "--head-parts needs a config, not --shape")) &&
                    network_of_shape(&part, shape, err) && bits_apply(&part, options.bits, err) &&
                    network_absorb(network, &part, (Source){.kind = SOURCE_SHAPE}, NULL, err);
    network_free(&part);
    return ok;
}
