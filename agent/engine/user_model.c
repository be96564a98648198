#include "agent/engine/user_model.h"

#include <sys/stat.h>

#include "agent/graph/package.h"
#include "common/base/text.h"

#define BAD "bad_model"

/* The compiler has needed many times a model's size. */
#define SPARE_BYTES (UINT64_C(2048) * MIB)

/* A real model has a dozen files in three levels. Links that lead in a circle exceed either. */
enum { MAX_DEPTH = 8, MAX_ENTRIES = 10000 };

/* A walk that follows links, and copies if it has a job to report to. */
typedef struct {
    Job *job;
    int arm;
    uint64_t bytes;
    uint32_t entries;
} ModelWalk;

static bool copy_file(const ModelWalk *walk, const char *source, const char *target, Error *err)
{
    Fault stopped;

    job_step(walk->job, "files", walk->arm);
    if (!job_may_go_on(walk->job, &stopped))
        return error_set(err, "interrupted", "%s", stopped.text);

    return file_copy(source, target, err);
}

static bool visit(ModelWalk *walk, const char *source, const char *target, int depth, Error *err);

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool visit_folder(ModelWalk *walk, const char *source, const char *target, int depth,
                         Error *err)
{
    FileNames names = {0};
    Path from, to;

    bool ok =
        file_list(source, &names, err) && (!walk->job || file_make_folders(target, 0755, err));
    for (size_t i = 0; ok && i < names.count; i++)
        ok = path_format(&from, err, "%s/%s", source, names.items[i]) &&
             path_format(&to, err, "%s/%s", target, names.items[i]) &&
             visit(walk, from.text, to.text, depth + 1, err);
    file_names_free(&names);
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool visit(ModelWalk *walk, const char *source, const char *target, int depth, Error *err)
{
    struct stat status;

    if (depth > MAX_DEPTH || ++walk->entries > MAX_ENTRIES)
        return error_set(err, BAD, "a compiled model has no such depth or number of files: %s",
                         source);
    if (stat(source, &status) != 0)
        return error_errno(err, "unreadable", "cannot read %s", source);
    if (S_ISDIR(status.st_mode))
        return visit_folder(walk, source, target, depth, err);
    if (!S_ISREG(status.st_mode))
        return error_set(err, BAD, "%s is neither a file nor a folder", source);
    walk->bytes += (uint64_t)status.st_size;
    return !walk->job || copy_file(walk, source, target, err);
}

bool user_model_is_package(const char *path)
{
    return file_is_in(path, PACKAGE_MANIFEST) && file_is_in(path, PACKAGE_DATA);
}

static bool check_kind(const char *path, bool through_core_ml, Error *err)
{
    if (!file_exists(path))
        return error_set(err, "not_found", "there is no %s", path);
    if (file_is_in(path, MODEL_TEXT) || file_is_in(path, ANE_MODEL_ESPRESSO) ||
        user_model_is_package(path) || (through_core_ml && file_is_in(path, "coremldata.bin")))
        return true;
    if (file_is_in(path, PACKAGE_MANIFEST) || file_is_in(path, PACKAGE_DATA))
        return error_set(err, BAD, "%s is not a whole package: it lacks %s", path,
                         file_is_in(path, PACKAGE_DATA) ? PACKAGE_MANIFEST : PACKAGE_DATA);
    if (text_ends_with(path, ".mlmodel"))
        return error_set(
            err, BAD,
            "%s is not compiled: make its .mlmodelc with `xcrun coremlcompiler compile "
            "MODEL FOLDER`",
            path);
    if (file_is_in(path, "model0"))
        return error_set(
            err, BAD,
            "%s is a pipeline: add --units, or give the folder of one stage, such as model0", path);
    return error_set(err, BAD,
                     "%s is no compiled model or package: it is not a folder with " PACKAGE_MANIFEST
                     ", " MODEL_TEXT " or " ANE_MODEL_ESPRESSO,
                     path);
}

bool user_model_inspect(const UserModels *models, bool through_core_ml, uint64_t *bytes, Error *err)
{
    *bytes = 0;
    for (size_t i = 0; i < models->count; i++) {
        ModelWalk walk = {0};
        if (!check_kind(models->paths[i], through_core_ml, err) ||
            !visit(&walk, models->paths[i], "", 0, err))
            return false;
        *bytes += walk.bytes;
    }
    return true;
}

bool user_model_prepare(const System *system, uint64_t bytes, Error *err)
{
    if (!workspace_prepare(system, bytes, SPARE_BYTES, err))
        return false;
    fputs("Some models take minutes, and many GB of memory and disk, to compile for the Neural\n"
          "Engine. macOS finishes a compile even if this command is stopped.\n",
          stderr);
    return true;
}

bool user_model_build(LiveArm *arm, const char *path, uint32_t seed, const ProgramSetup *setup)
{
    const Workspace *workspace = &arm->program.workspace;
    const Path *copy = user_model_is_package(path) ? &workspace->package : &workspace->folder;
    ModelWalk walk = {.job = setup->job, .arm = setup->arm};
    Error err;

    arm->model.seed = seed;
    if (!program_create(&arm->program, setup, &arm->fault))
        return false;
    if (!visit(&walk, path, copy->text, 0, &err))
        return fault_from_error(&arm->fault, "files", &err);
    return program_compile(&arm->program, &arm->fault);
}
