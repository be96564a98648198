#include "tests/virtual-mac/coreml/compiled.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/package/package.h"

#define PACKAGE_SUFFIX ".mlpackage"

enum { FIRST_MACOS_WITH_IOS17 = 14, FIRST_MACOS_WITH_IOS18 = 15, IOS17 = 17, COLOURS = 3 };

static const ArrayType ARRAY_TYPES[MIL_ELEMENT_KINDS] = {
    [MIL_FP16] = ARRAY_FLOAT16, [MIL_INT8] = ARRAY_INT8, [MIL_INT32] = ARRAY_INT32};

/* NAME.mlmodelc, or NAME_<UUID>.mlmodelc if that is taken. */
static char *free_target(const char *name, int length)
{
    char *temporary = session_path(TEMPORARY_PATH);
    char *target = support_format("%s/%.*s.mlmodelc", temporary, length, name);
    for (unsigned turn = 0; access(target, F_OK) == 0; turn++) {
        free(target);
        target = support_format("%s/%.*s_%08X-0000-4000-8000-%012X.mlmodelc", temporary, length,
                                name, (unsigned)getpid(), turn);
    }
    free(temporary);
    return target;
}

static bool compile_into(const char *package, const char *folder, EngineError *error)
{
    char *reason = NULL;
    MilProgram *mil = package_compile(package, folder, &reason);
    if (!mil) {
        error_set(error, ERROR_GENERAL, "compiler error: %s", reason);
        free(reason);
        return false;
    }
    FailureSubject subject = {.route = ROUTE_EITHER};
    program_describe(mil, &subject);
    mil_free(mil);
    return error_spares("package", &subject, error);
}

char *compiled_make(const char *package, EngineError *error)
{
    timing_take("package_ms");
    const char *name = basename(package);
    const char *suffix = strrchr(name, '.');
    if (!support_equal(suffix, PACKAGE_SUFFIX)) {
        error_set(error, ERROR_IO, "%s is not a " PACKAGE_SUFFIX, package);
        return NULL;
    }
    /* Only a finished model reaches the temporary folder. */
    char *scratch = session_path(SCRATCH_PATH);
    char *folder = support_format("%s/%d", scratch, (int)getpid());
    char *target = NULL;
    if (compile_into(package, folder, error)) {
        target = free_target(name, (int)(suffix - name));
        support_move(folder, target);
    }
    support_remove_tree(folder);
    free(folder);
    free(scratch);
    return target;
}

/* Whether the file is there. If it holds the first metadata to be found, that is kept. */
static bool read_metadata(Compiled *compiled, const char *folder, const char *name)
{
    char *path = support_format("%s/%s", folder, name);
    char *text = support_read(path, NULL);
    bool exists = text != NULL;
    cJSON *list = exists ? cJSON_Parse(text) : NULL;
    if (!compiled->metadata && cJSON_IsArray(list))
        compiled->metadata = cJSON_DetachItemFromArray(list, 0);
    cJSON_Delete(list);
    free(text);
    free(path);
    return exists;
}

bool compiled_open(Compiled *compiled, const char *folder, EngineError *error)
{
    *compiled = (Compiled){.subject.route = "coreml"};
    if (!read_metadata(compiled, folder, "coremldata.bin"))
        return error_set(error, ERROR_GENERAL,
                         "Unable to load model: %s. Compile the model with Xcode or "
                         "`MLModel.compileModel(at:)`.",
                         folder);
    read_metadata(compiled, folder, "metadata.json");
    const MilProgram *mil = compiled->mil = mil_read(folder, "model.mil");
    if (mil->verdict != MIL_ACCEPTED)
        return error_set(error, ERROR_GENERAL, "Error parsing MIL model: %s", mil->reason);
    compiled->has_functions = mil->functions->next ||
                              !support_equal(mil->functions->name, "main") ||
                              support_member(compiled->metadata, "defaultFunctionName");
    if (((mil->is_ios18 || compiled->has_functions) &&
         session_is_before(FIRST_MACOS_WITH_IOS18, 0)) ||
        (mil->functions->opset == IOS17 && session_is_before(FIRST_MACOS_WITH_IOS17, 0)))
        return error_set(error, ERROR_GENERAL, "The model is too new for this macOS.");
    program_describe(mil, &compiled->subject);
    return true;
}

void compiled_close(Compiled *compiled)
{
    if (compiled->mil)
        mil_free(compiled->mil);
    cJSON_Delete(compiled->metadata);
    *compiled = (Compiled){0};
}

static const MilFunction *find_function(const MilProgram *mil, const char *name)
{
    const MilFunction *function = mil->functions;
    while (function && !support_equal(function->name, name))
        function = function->next;
    return function;
}

const MilFunction *compiled_function(const Compiled *compiled, const char *name, EngineError *error)
{
    if (name && !compiled->has_functions) {
        error_set(error, ERROR_GENERAL,
                  "`MLModelConfiguration`'s `.functionName` property must be `nil` unless the "
                  "model type is ML Program.");
        return NULL;
    }
    if (!name)
        name = support_text(compiled->metadata, "defaultFunctionName");
    const MilFunction *function = find_function(compiled->mil, name ? name : "main");
    if (function || !name)
        return function ? function : compiled->mil->functions;
    error_set(error, ERROR_GENERAL, "The model has no function named %s.", name);
    return NULL;
}

static const cJSON *entry_named(const cJSON *list, const char *name)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, list) {
        if (support_equal(support_text(entry, "name"), name))
            break;
    }
    return entry;
}

static bool describe_image(Feature *feature, const char *colours)
{
    feature->is_rgb = support_equal(colours, "RGB");
    bool is_colour = feature->is_rgb || support_equal(colours, "BGR");
    if (is_colour)
        feature->pixel_format = IMAGE_BGRA;
    else if (support_equal(colours, "Grayscale"))
        feature->pixel_format = IMAGE_GREY;
    else if (support_equal(colours, "Grayscale16Half"))
        feature->pixel_format = IMAGE_GREY_HALF;
    const MilType *type = &feature->value->type;
    return feature->pixel_format && type->element == MIL_FP16 && type->rank == 4 &&
           type->dims[0] == 1 && type->dims[1] == (is_colour ? COLOURS : 1);
}

bool compiled_feature(const Compiled *compiled, const MilFunction *function, const MilValue *value,
                      Feature *feature)
{
    const MilType *type = &value->type;
    FeatureRole role = type->is_state ? FEATURE_STATE : FEATURE_INPUT;
    *feature = (Feature){value, value->is_output ? FEATURE_OUTPUT : role,
                         .shape = {ARRAY_TYPES[type->element], type->rank ? type->rank : 1, {1}}};
    memcpy(feature->shape.dims, type->dims, type->rank * sizeof type->dims[0]);

    const cJSON *own = entry_named(support_member(compiled->metadata, "functions"), function->name);
    const cJSON *entry =
        entry_named(support_member(own ? own : compiled->metadata, "inputSchema"), value->name);
    if (feature->role == FEATURE_INPUT && support_equal(support_text(entry, "type"), "Image"))
        return describe_image(feature, support_text(entry, "colorspace"));
    return array_element_size(feature->shape.type) != 0;
}
