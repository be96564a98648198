/* The in-memory route: _ANEInMemoryModel, as maderix/ANE uses it. Despite the name, the framework
 * compiles from a folder of its own choosing, which we must fill, and which an unload deletes. */
#include <string.h>

#include "agent/ane/ane_route.h"
#include "common/base/text.h"

typedef ObjcId (*SendDictionary)(ObjcId, ObjcSel, const ObjcId *values, const ObjcId *keys,
                                 unsigned long count);
typedef ObjcId (*SendDescriptor)(ObjcId, ObjcSel, ObjcId text, ObjcId weights, ObjcId options);
typedef bool (*SendStep)(ObjcId, ObjcSel, unsigned qos, ObjcId options, ObjcId *error);
typedef bool (*SendEvaluate)(ObjcId, ObjcSel, unsigned qos, ObjcId options, ObjcId request,
                             ObjcId *error);
typedef bool (*SendUnload)(ObjcId, ObjcSel, unsigned qos, ObjcId *error);
typedef void (*SendPurge)(ObjcId, ObjcSel);

static const Method methods[] = {
    METHOD_DESCRIPTOR_NEW,       METHOD_IN_MEMORY_NEW,     METHOD_IN_MEMORY_IDENTIFIER,
    METHOD_IN_MEMORY_PATH,       METHOD_IN_MEMORY_COMPILE, METHOD_IN_MEMORY_LOAD,
    METHOD_IN_MEMORY_EVALUATE,   METHOD_IN_MEMORY_UNLOAD,  METHOD_IN_MEMORY_PURGE,
    METHOD_IN_MEMORY_ATTRIBUTES, METHOD_DATA_FROM_FILE,    METHOD_DICTIONARY_NEW,
    METHOD_DICTIONARY_KEYS,
};

static ObjcId read_data(const AneModel *model, const char *name)
{
    const Runtime *runtime = &model->ane->runtime;
    ObjcId class = runtime_class(runtime, METHOD_DATA_FROM_FILE);
    Path path;
    Error ignored;

    return path_format(&path, &ignored, "%s/%s", model->folder.text, name)
               ? runtime_get_named(runtime, class, METHOD_DATA_FROM_FILE, path.text)
               : NULL;
}

static ObjcId dictionary_of(const Runtime *runtime, const ObjcId *keys, const ObjcId *values,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!keys[i] || !values[i])
            return NULL;
    return ((SendDictionary)runtime->objc_msgSend)(runtime_class(runtime, METHOD_DICTIONARY_NEW),
                                                   runtime->selectors[METHOD_DICTIONARY_NEW],
                                                   values, keys, count);
}

static bool first_key_is(const Runtime *runtime, ObjcId dictionary, const char *wanted)
{
    cJSON *keys =
        cf_to_json(&runtime->cf, runtime_get(runtime, dictionary, METHOD_DICTIONARY_KEYS));
    const bool first = text_equal(cJSON_GetStringValue(cJSON_GetArrayItem(keys, 0)), wanted);

    cJSON_Delete(keys);
    return first;
}

/* Everyone passes {offset, data}, but the framework takes whichever value comes first as the data
 * and raises an exception on a number. Should "offset" come first, it is left out. */
static ObjcId weights_of(const Runtime *runtime, ObjcId blob)
{
    const Cf *cf = &runtime->cf;
    CfRef offset = cf_new_number(cf, 0), file = cf_new_string(cf, "@model_path/" MODEL_WEIGHTS);
    const ObjcId keys[] = {cf_new_string(cf, "offset"), cf_new_string(cf, "data")};
    const ObjcId values[] = {offset, blob};

    ObjcId entry = dictionary_of(runtime, keys, values, COUNT_OF(keys));
    if (entry && !first_key_is(runtime, entry, "data"))
        entry = dictionary_of(runtime, &keys[1], &values[1], 1);
    ObjcId weights = dictionary_of(runtime, &file, &entry, 1);

    cf_release(cf, keys[0]);
    cf_release(cf, keys[1]);
    cf_release(cf, offset);
    cf_release(cf, file);
    return weights;
}

static ObjcId model_of(const AneModel *model)
{
    const Runtime *runtime = &model->ane->runtime;
    ObjcId text = read_data(model, MODEL_TEXT);
    ObjcId weights = weights_of(runtime, read_data(model, MODEL_WEIGHTS));

    if (!text || !weights)
        return NULL;
    ObjcId descriptor = ((SendDescriptor)runtime->objc_msgSend)(
        runtime_class(runtime, METHOD_DESCRIPTOR_NEW), runtime->selectors[METHOD_DESCRIPTOR_NEW],
        text, weights, NULL);
    if (!descriptor)
        return NULL;
    return runtime_get_with(runtime, runtime_class(runtime, METHOD_IN_MEMORY_NEW),
                            METHOD_IN_MEMORY_NEW, descriptor);
}

/* We delete this folder later, so it must bear the model's identifier and be nobody else's. */
static bool find_staging_folder(AneModel *model)
{
    const Runtime *runtime = &model->ane->runtime;
    ObjcId path_string = runtime_get(runtime, model->object, METHOD_IN_MEMORY_PATH);
    ObjcId name_string = runtime_get(runtime, model->object, METHOD_IN_MEMORY_IDENTIFIER);
    Buf path = buf_new(64 * KIB), name = buf_new(64 * KIB);
    Error ignored;

    const bool found = cf_add_text(&runtime->cf, path_string, &path) &&
                       cf_add_text(&runtime->cf, name_string, &name) && name.size > 0 &&
                       buf_text(&path)[0] == '/' && strstr(buf_text(&path), buf_text(&name)) &&
                       path_format(&model->staged, &ignored, "%s", buf_text(&path));
    buf_free(&path);
    buf_free(&name);
    return found;
}

static bool open_model(AneModel *model, Fault *fault)
{
    const Runtime *runtime = &model->ane->runtime;

    /* Empty, not nil: the framework adds the model's type to a copy. */
    model->options = cf_new_dictionary(&runtime->cf, NULL, 0);
    model->evaluate_options = cf_new_dictionary(&runtime->cf, NULL, 0);
    model->object = runtime_retain(runtime, model_of(model));
    if (!model->object)
        return fault_set(fault, "model", "_ANEInMemoryModel gave no model for our files");
    return find_staging_folder(model) ||
           fault_set(fault, "model", "_ANEInMemoryModel names no folder of its own");
}

static bool stage_file(const AneModel *model, const char *name, Error *err)
{
    Path source, copy;

    return path_format(&source, err, "%s/%s", model->folder.text, name) &&
           path_format(&copy, err, "%s/%s", model->staged.text, name) &&
           (file_exists(copy.text) || file_copy(source.text, copy.text, err));
}

static bool stage(const AneModel *model, Error *err)
{
    Path weights;

    return path_format(&weights, err, "%s/" MODEL_WEIGHTS_FOLDER, model->staged.text) &&
           file_make_folders(weights.text, 0755, err) && stage_file(model, MODEL_TEXT, err) &&
           stage_file(model, MODEL_WEIGHTS, err);
}

static bool send_step(const AneModel *model, Method method, ObjcId *error)
{
    const Runtime *runtime = &model->ane->runtime;

    if (method == METHOD_IN_MEMORY_UNLOAD) /* it alone takes no options */
        return ((SendUnload)runtime->objc_msgSend)(model->object, runtime->selectors[method],
                                                   ANE_QOS_DEFAULT, error);
    return ((SendStep)runtime->objc_msgSend)(model->object, runtime->selectors[method],
                                             ANE_QOS_DEFAULT, model->options, error);
}

static bool evaluate(const AneModel *model, ObjcId request, ObjcId *error)
{
    const Runtime *runtime = &model->ane->runtime;

    return ((SendEvaluate)runtime->objc_msgSend)(
        model->object, runtime->selectors[METHOD_IN_MEMORY_EVALUATE], ANE_QOS_USER_INTERACTIVE,
        model->evaluate_options, request, error);
}

static void purge(const AneModel *model)
{
    const Runtime *runtime = &model->ane->runtime;

    ((SendPurge)runtime->objc_msgSend)(model->object, runtime->selectors[METHOD_IN_MEMORY_PURGE]);
}

const AneRouteOps ane_in_memory_ops = {
    .methods = methods,
    .method_count = COUNT_OF(methods),
    .compile = METHOD_IN_MEMORY_COMPILE,
    .load = METHOD_IN_MEMORY_LOAD,
    .unload = METHOD_IN_MEMORY_UNLOAD,
    .attributes = METHOD_IN_MEMORY_ATTRIBUTES,
    .open = open_model,
    .stage = stage,
    .step = send_step,
    .evaluate = evaluate,
    .purge = purge,
};
