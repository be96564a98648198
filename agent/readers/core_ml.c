#include "agent/readers/core_ml.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/ane/ane.h"
#include "agent/mil/protobuf.h"
#include "agent/mil/text.h"
#include "agent/model/folder.h"
#include "agent/model/model.h"
#include "agent/readers/file_kind.h"
#include "agent/readers/functions.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define OLDER "a neural network of Core ML's older kind"

enum { MAX_STAGES = 1024 };

static bool finish(Collector *collector, MilStages stages, Error *err)
{
    if (stages.programs == 0 && stages.neural_networks > 0)
        return error_set(err, READER_OTHER_KIND,
                         "it is " OLDER ", and only ML programs are read: convert it with "
                         "convert_to=\"mlprogram\", or check its sizes with --shape");
    if (stages.programs == 0)
        return error_set(err, READER_OTHER_KIND, "it is a Core ML model that holds no ML program");
    return collector_finish(collector, err) &&
           (stages.neural_networks == 0 ||
            network_note(collector->network, NOTE_NOT_CHECKED, err,
                         "The pipeline has %" PRIu32 " stage%s " OLDER ", which is not read.",
                         stages.neural_networks,
                         stages.neural_networks > 1 ? "s, each" : " that is"));
}

bool core_ml_read_text(Network *network, const Buf *text, Error *err)
{
    Collector collector = {.network = network};

    return mil_read_text(text, collector_visitor(&collector), err) &&
           finish(&collector, (MilStages){.programs = 1}, err);
}

bool core_ml_read_protobuf(Network *network, Span bytes, Error *err)
{
    Collector collector = {.network = network};
    MilStages stages;

    return file_kind_check((Span){bytes.start, MIN_OF(bytes.size, FILE_KIND_HEAD_BYTES)}, "",
                           err) &&
           mil_read_protobuf(bytes, collector_visitor(&collector), &stages, err) &&
           finish(&collector, stages, err);
}

/* Weights that lie in the file itself are then never fetched from the disk. */
bool core_ml_read_mapped(Network *network, int fd, Error *err)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return error_errno(err, "unreadable", "cannot read it");
    if (status.st_size == 0)
        return error_set(err, MIL_BAD_MODEL, "it is empty");

    const size_t size = (size_t)status.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return error_errno(err, "unreadable", "cannot read it");

    const bool ok = core_ml_read_protobuf(network, (Span){bytes, size}, err);
    munmap(bytes, size);
    return ok;
}

static bool find_specification(const char *package, Path *path, Error *err)
{
    cJSON *manifest = path_format(path, err, "%s/" PACKAGE_MANIFEST, package)
                          ? json_read_file(path->text, MIB, err)
                          : NULL;
    const char *root = text_or(json_get_text(manifest, "rootModelIdentifier"), "");
    const char *name =
        json_get_text(json_get_object(json_get_object(manifest, "itemInfoEntries"), root), "path");

    const bool ok =
        manifest &&
        (name || error_set(err, MIL_BAD_MODEL, "its " PACKAGE_MANIFEST " names no root model")) &&
        path_format(path, err, "%s/" PACKAGE_DATA "/%s", package, name);
    cJSON_Delete(manifest);
    return ok;
}

static bool read_package(Network *network, const char *package, Error *err)
{
    Path path;
    const int fd = find_specification(package, &path, err) ? file_open_to_read(path.text, err) : -1;

    if (fd < 0)
        return false;

    const bool ok = core_ml_read_mapped(network, fd, err);
    close(fd);
    return ok;
}

static bool read_program(Collector *collector, const char *folder, size_t root_length, Error *err)
{
    Buf text = buf_new(MIL_MAX_TEXT_BYTES);
    Path path;

    const bool ok =
        path_format(&path, err, "%s/" MODEL_TEXT, folder) &&
        file_read_text(path.text, &text, err) &&
        ((file_kind_check((Span){buf_text(&text), text.size}, "", err) &&
          mil_read_text(&text, collector_visitor(collector), err)) ||
         error_set(err, err->code, "%s: %s", path.text + root_length + 1, err->message));
    buf_free(&text);
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MIL_MAX_NESTING deep */
static bool read_compiled(Collector *collector, const char *folder, size_t root_length,
                          uint32_t depth, MilStages *stages, Error *err)
{
    Path stage;

    if (depth > MIL_MAX_NESTING ||
        stages->programs + stages->neural_networks + stages->others >= MAX_STAGES)
        return error_set(err, "too_large",
                         "a pipeline has over %d stages, or is nested over %d deep", MAX_STAGES,
                         MIL_MAX_NESTING);
    if (file_is_in(folder, MODEL_TEXT)) {
        collector->first_stage = stages->programs++;
        return read_program(collector, folder, root_length, err);
    }
    ++*(file_is_in(folder, ANE_MODEL_ESPRESSO) ? &stages->neural_networks : &stages->others);
    for (uint32_t i = 0;; i++) {
        if (!path_format(&stage, err, "%s/model%" PRIu32, folder, i))
            return false;
        if (!file_is_folder(stage.text))
            return true;
        if (!read_compiled(collector, stage.text, root_length, depth + 1, stages, err))
            return false;
    }
}

bool core_ml_is_folder(const char *path)
{
    return file_is_in(path, MODEL_TEXT) || file_is_in(path, ANE_MODEL_ESPRESSO) ||
           file_is_in(path, "coremldata.bin") || model_folder_is_package(path) ||
           (file_is_folder(path) &&
            (text_ends_with(path, ".mlmodelc") || text_ends_with(path, ".mlpackage")));
}

bool core_ml_read_folder(Network *network, const char *path, Error *err)
{
    Collector collector = {.network = network};
    MilStages stages = {0};

    if (model_folder_is_package(path) || text_ends_with(path, ".mlpackage"))
        return read_package(network, path, err);
    if (!read_compiled(&collector, path, strlen(path), 0, &stages, err))
        return false;
    if (stages.programs == 0 && stages.neural_networks == 0)
        return error_set(err, READER_OTHER_KIND,
                         "it has no " MODEL_TEXT ", so it holds no ML program");
    return finish(&collector, stages, err);
}
