#include "agent/ane/compiler.h"

typedef struct {
    CfRef (*ANECCreateCompilerOptionsCFString)(CfRef options);
} Compiler;

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(Compiler, ANECCreateCompilerOptionsCFString)},
    {0},
};

const Library compiler_library = {
    "ANECompiler",
    "/System/Library/PrivateFrameworks/ANECompiler.framework/ANECompiler",
    symbols,
};

static CfRef new_options(const Cf *cf, const CompilerOption *options, size_t count)
{
    CfEntry entries[COMPILER_MAX_OPTIONS];

    if (count > COMPILER_MAX_OPTIONS)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        entries[i].key = options[i].key;
        entries[i].value = options[i].is_number ? cf_new_number(cf, options[i].value)
                                                : cf_new_boolean(cf, options[i].value);
    }
    return cf_new_dictionary(cf, entries, count);
}

bool compiler_serialise(const CompilerOption *options, size_t count, Buf *flags, Fault *fault)
{
    Runtime runtime;
    Compiler compiler;
    Error err;

    if (!runtime_open(&runtime, &err) || !library_open(&compiler_library, &compiler, &err))
        return fault_from_error(fault, "libraries", &err);

    void *pool = runtime_push_pool(&runtime);
    CfRef dictionary = new_options(&runtime.cf, options, count);

    /* Nothing says who owns the string. Leaking it once is safe, and releasing it may not be. */
    CfRef string = dictionary ? compiler.ANECCreateCompilerOptionsCFString(dictionary) : NULL;
    const bool ok = cf_add_text(&runtime.cf, string, flags);
    cf_release(&runtime.cf, dictionary);
    runtime_pop_pool(&runtime, pool);
    return ok || fault_set(fault, "serialise", "the option serialiser returned no text");
}
