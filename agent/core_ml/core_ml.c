#include "agent/core_ml/core_ml.h"

#include <stdio.h>
#include <unistd.h>

#define CACHE "com.apple.e5rt.e5bundlecache"

typedef ObjcId (*SendCompile)(ObjcId, ObjcSel, ObjcId url, ObjcId *error);

const char *const core_ml_device_names[DEVICE_COUNT] = {"ane", "gpu", "cpu"};

const Library core_ml_library = {"CoreML", "/System/Library/Frameworks/CoreML.framework/CoreML",
                                 NULL};

bool core_ml_open(CoreMl *core_ml, bool to_run, Fault *fault)
{
    const Method last = to_run ? METHOD_ML_LAST : METHOD_ML_COMPILE;
    Error err;

    if (!system_open(&core_ml->system, &err) || !runtime_open(&core_ml->runtime, &err) ||
        !library_open(&core_ml_library, NULL, &err))
        return fault_from_error(fault, "libraries", &err);
    for (Method method = METHOD_ML_COMPILE; method <= last; method++)
        if (!runtime_methods[method].optional && !runtime_need(&core_ml->runtime, &method, 1, &err))
            return fault_from_error(fault, "classes", &err);
    return true;
}

static bool move_result(const Runtime *runtime, ObjcId url, const char *compiled, Fault *fault)
{
    Buf path = buf_new(64 * KIB);
    Error err;

    bool ok = cf_add_text(&runtime->cf, runtime_get(runtime, url, METHOD_URL_PATH), &path) ||
              fault_set(fault, "package", "Core ML did not say where its result is");
    if (ok && rename(buf_text(&path), compiled) != 0) {
        error_format_errno(&err, "unwritable", "cannot move the compiled model");
        file_discard_tree(buf_text(&path));
        ok = fault_from_error(fault, "files", &err);
    }
    buf_free(&path);
    return ok;
}

bool core_ml_compile(const CoreMl *core_ml, const char *package, const char *compiled, Fault *fault)
{
    const Runtime *runtime = &core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    CfRef url = cf_new_folder_url(&runtime->cf, package);
    ObjcId result = NULL, error = NULL;

    if (url)
        result = ((SendCompile)runtime->objc_msgSend)(runtime_class(runtime, METHOD_ML_COMPILE),
                                                      runtime->selectors[METHOD_ML_COMPILE], url,
                                                      &error);

    const bool ok = result ? move_result(runtime, result, compiled, fault)
                           : runtime_fault(runtime, error, "package", fault);
    cf_release(&runtime->cf, url);
    runtime_pop_pool(runtime, pool);
    return ok;
}

void core_ml_clear_cache(const CoreMl *core_ml)
{
    const Runtime *runtime = &core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    ObjcId process =
        runtime_get(runtime, runtime_class(runtime, METHOD_PROCESS_INFO), METHOD_PROCESS_INFO);
    Buf home = buf_new(64 * KIB), name = buf_new(KIB);
    Path folder, cache;
    Error ignored;

    if (runtime->NSHomeDirectory && cf_add_text(&runtime->cf, runtime->NSHomeDirectory(), &home) &&
        cf_add_text(&runtime->cf, runtime_get(runtime, process, METHOD_PROCESS_NAME), &name) &&
        name.size > 0 &&
        path_format(&folder, &ignored, "%s/Library/Caches/%s", buf_text(&home), buf_text(&name)) &&
        path_format(&cache, &ignored, "%s/" CACHE, folder.text)) {
        file_discard_tree(cache.text);
        rmdir(folder.text);
    }
    buf_free(&home);
    buf_free(&name);
    runtime_pop_pool(runtime, pool);
}
