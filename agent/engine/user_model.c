#include "agent/engine/user_model.h"

#include "common/base/text.h"

#define BAD "bad_model"

/* The compiler has needed many times a model's size. */
#define SPARE_BYTES (UINT64_C(2048) * MIB)

static bool check_kind(const char *path, bool through_core_ml, Error *err)
{
    if (!file_exists(path))
        return error_set(err, "not_found", "there is no %s", path);
    if (file_is_in(path, MODEL_TEXT) || file_is_in(path, ANE_MODEL_ESPRESSO) ||
        model_folder_is_package(path) || (through_core_ml && file_is_in(path, "coremldata.bin")))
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
    if (file_is_in(path, MODEL_FIRST_STAGE))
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
        ModelFolder folder = {0};
        const bool ok = check_kind(models->paths[i], through_core_ml, err) &&
                        model_folder_list(&folder, models->paths[i], err);
        *bytes += folder.bytes;
        model_folder_free(&folder);
        if (!ok)
            return false;
    }
    return true;
}

bool user_model_prepare(const System *system, uint64_t bytes, Error *err)
{
    if (!workspace_prepare(system, bytes, SPARE_BYTES, err))
        return false;
    fputs("Some models take minutes, and many GB of memory and disk, to compile for the\n"
          "Neural Engine. macOS finishes a compile even if this command is stopped.\n",
          stderr);
    return true;
}

static bool may_go_on(void *program, Error *err)
{
    Fault stopped;

    program_announce(program, "files");
    return job_may_go_on(((const Program *)program)->setup.job, &stopped) ||
           error_set(err, "interrupted", "%s", stopped.text);
}

bool user_model_copy(Program *program, const char *from, const char *to, Fault *fault)
{
    Error err;

    return model_folder_copy(from, to, (CopyGuard){may_go_on, program}, &err) ||
           fault_from_error(fault, "files", &err);
}

bool user_model_build(LiveArm *arm, const char *path, uint32_t seed, const ProgramSetup *setup)
{
    const Workspace *workspace = &arm->program.workspace;
    const Path *copy = model_folder_is_package(path) ? &workspace->package : &workspace->folder;

    arm->model.seed = seed;
    return program_create(&arm->program, setup, &arm->fault) &&
           user_model_copy(&arm->program, path, copy->text, &arm->fault) &&
           program_compile(&arm->program, &arm->fault);
}
