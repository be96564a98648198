#include "agent/darwin/runtime.h"

#include "common/base/text.h"

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(Runtime, objc_msgSend)},
    {LIBRARY_NEEDS(Runtime, objc_getClass)},
    {LIBRARY_NEEDS(Runtime, sel_registerName)},
    {LIBRARY_NEEDS(Runtime, class_getInstanceMethod)},
    {LIBRARY_NEEDS(Runtime, class_getClassMethod)},
    {LIBRARY_NEEDS(Runtime, method_getTypeEncoding)},
    {LIBRARY_NEEDS(Runtime, objc_retain)},
    {LIBRARY_NEEDS(Runtime, objc_release)},
    {LIBRARY_NEEDS(Runtime, objc_autoreleasePoolPush)},
    {LIBRARY_NEEDS(Runtime, objc_autoreleasePoolPop)},
    {0},
};

static const LibrarySymbol foundation_symbols[] = {{LIBRARY_WANTS(Runtime, NSHomeDirectory)}, {0}};

const Library runtime_library = {"libobjc", "/usr/lib/libobjc.A.dylib", symbols};

const Library runtime_foundation_library = {
    "Foundation",
    "/System/Library/Frameworks/Foundation.framework/Foundation",
    foundation_symbols,
};

bool runtime_open(Runtime *runtime, Error *err)
{
    if (!library_open(&runtime_library, runtime, err) || !cf_open(&runtime->cf, err) ||
        !library_open(&runtime_foundation_library, runtime, err))
        return false;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        runtime->selectors[i] = runtime->sel_registerName(runtime_methods[i].selector + 1);
    return true;
}

ObjcId runtime_class(const Runtime *runtime, Method method)
{
    return runtime->objc_getClass(runtime_methods[method].class_name);
}

static void *find_method(const Runtime *runtime, Method method)
{
    ObjcId class = runtime_class(runtime, method);

    if (!class)
        return NULL;
    if (runtime_methods[method].selector[0] == '+')
        return runtime->class_getClassMethod(class, runtime->selectors[method]);
    return runtime->class_getInstanceMethod(class, runtime->selectors[method]);
}

bool runtime_has(const Runtime *runtime, Method method)
{
    return find_method(runtime, method);
}

bool runtime_need(const Runtime *runtime, const Method *methods, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++) {
        const MethodInfo *info = &runtime_methods[methods[i]];
        if (!runtime_class(runtime, methods[i]))
            return error_set(err, "missing_class", "this macOS has no class %s", info->class_name);
        if (!runtime_has(runtime, methods[i]))
            return error_set(err, "missing_selector", "on this macOS, %s has no method %s",
                             info->class_name, info->selector);
    }
    return true;
}

void *runtime_push_pool(const Runtime *runtime)
{
    return runtime->objc_autoreleasePoolPush();
}

void runtime_pop_pool(const Runtime *runtime, void *pool)
{
    runtime->objc_autoreleasePoolPop(pool);
}

ObjcId runtime_retain(const Runtime *runtime, ObjcId object)
{
    return object ? runtime->objc_retain(object) : NULL;
}

void runtime_release(const Runtime *runtime, ObjcId object)
{
    if (object)
        runtime->objc_release(object);
}

ObjcId runtime_get(const Runtime *runtime, ObjcId receiver, Method method)
{
    ObjcId (*const send)(ObjcId, ObjcSel) = (ObjcId(*)(ObjcId, ObjcSel))runtime->objc_msgSend;

    return receiver ? send(receiver, runtime->selectors[method]) : NULL;
}

ObjcId runtime_alloc(const Runtime *runtime, Method method)
{
    return runtime_get(runtime, runtime_class(runtime, method), METHOD_OBJECT_ALLOC);
}

ObjcId runtime_new(const Runtime *runtime, Method method)
{
    return runtime_get(runtime, runtime_class(runtime, method), METHOD_OBJECT_NEW);
}

ObjcId runtime_get_with(const Runtime *runtime, ObjcId receiver, Method method, ObjcId argument)
{
    ObjcId (*const send)(ObjcId, ObjcSel, ObjcId) =
        (ObjcId(*)(ObjcId, ObjcSel, ObjcId))runtime->objc_msgSend;

    return receiver ? send(receiver, runtime->selectors[method], argument) : NULL;
}

ObjcId runtime_get_named(const Runtime *runtime, ObjcId receiver, Method method, const char *name)
{
    CfRef string = cf_new_string(&runtime->cf, name);
    ObjcId result = string ? runtime_get_with(runtime, receiver, method, string) : NULL;

    cf_release(&runtime->cf, string);
    return result;
}

void runtime_set(const Runtime *runtime, ObjcId receiver, Method method, void *argument)
{
    ((void (*)(ObjcId, ObjcSel, void *))runtime->objc_msgSend)(receiver, runtime->selectors[method],
                                                               argument);
}

int64_t runtime_get_number(const Runtime *runtime, ObjcId receiver, Method method)
{
    ObjcSel selector = runtime->selectors[method];

    switch (runtime_methods[method].types[0]) {
    case 'B':
        return ((bool (*)(ObjcId, ObjcSel))runtime->objc_msgSend)(receiver, selector);
    case 'I':
        return ((unsigned (*)(ObjcId, ObjcSel))runtime->objc_msgSend)(receiver, selector);
    default:
        return ((int64_t(*)(ObjcId, ObjcSel))runtime->objc_msgSend)(receiver, selector);
    }
}

bool runtime_fault(const Runtime *runtime, ObjcId error, const char *step, Fault *fault)
{
    static const Method needed[] = {METHOD_ERROR_DOMAIN, METHOD_ERROR_CODE,
                                    METHOD_ERROR_DESCRIPTION};
    Buf domain = buf_new(4 * KIB), text = buf_new(MIB);
    Error ignored;

    /* The whole description, since a compiler's real reason is in an error nested inside. */
    if (error && runtime_need(runtime, needed, COUNT_OF(needed), &ignored) &&
        cf_add_text(&runtime->cf, runtime_get(runtime, error, METHOD_ERROR_DOMAIN), &domain) &&
        cf_add_text(&runtime->cf, runtime_get(runtime, error, METHOD_ERROR_DESCRIPTION), &text))
        fault_record(fault, step, buf_text(&domain),
                     runtime_get_number(runtime, error, METHOD_ERROR_CODE), buf_text(&text));
    else
        fault_format(fault, step, "macOS refused the call and gave no reason");
    buf_free(&domain);
    buf_free(&text);
    return false;
}

/* Describes the class of `first`, and returns the first method of the next class. */
static Method describe_class(const Runtime *runtime, Method first, JsonWriter *json)
{
    const char *class_name = runtime_methods[first].class_name;
    Method end = first;

    while (end < METHOD_COUNT && text_equal(runtime_methods[end].class_name, class_name))
        end++;
    if (!runtime_class(runtime, first)) {
        json_put_null(json, class_name);
        return end;
    }
    json_open_object(json, class_name);
    for (Method method = first; method < end; method++) {
        void *found = find_method(runtime, method);
        json_put_text(json, runtime_methods[method].selector,
                      found ? text_or(runtime->method_getTypeEncoding(found), "?") : NULL);
    }
    json_close(json);
    return end;
}

void runtime_describe(const Runtime *runtime, JsonWriter *json)
{
    for (Method method = 0; method < METHOD_COUNT;)
        method = describe_class(runtime, method, json);
}
