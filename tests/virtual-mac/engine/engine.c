#include "tests/virtual-mac/engine/engine.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/power.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/core/vclock.h"
#include "tests/virtual-mac/engine/cache.h"
#include "tests/virtual-mac/package/package.h"

#define ENGINE_DOMAIN "com.apple.appleneuralengine"
#define COMPILER_DOMAIN ENGINE_DOMAIN ".compiler"

typedef enum {
    CODE_COMPILE_FAILED = 1, /* in the compiler's domain */
    CODE_LOAD_FAILED = 6,
    CODE_INFERENCE_FAILED = 8,
    CODE_INVALID_MODEL = 10,
    CODE_FILE_NOT_FOUND = 16,
    CODE_BAD_ARGUMENT = 26,
    CODE_SURFACE_TOO_SMALL = 42,
    CODE_NO_RESOURCES = 54,
} Code;

enum { STATUS_BAD_INDEX = 0x2, STATUS_SURFACE_TOO_SMALL = 0x1d };
enum { FIRST_MACOS_WITH_IOS18 = 15, FIRST_MACOS_WITH_NEW_CODES = 27, FIRST_MACOS_WITH_HASHES = 27 };

PRINTF_LIKE(3) static bool fail(EngineError *error, Code code, const char *format, ...)
{
    *error = (EngineError){
        EFFECT_ERROR, code == CODE_COMPILE_FAILED ? COMPILER_DOMAIN : ENGINE_DOMAIN, code, 0, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_compile(EngineError *error, const Model *model, const char *kind, const char *why)
{
    return fail(error, CODE_COMPILE_FAILED, "ANECCompile(%s) FAILED: err=(%s: %s)", model->folder,
                kind, why);
}

static bool fail_inference(EngineError *error, unsigned status)
{
    bool has_own_code =
        status == STATUS_SURFACE_TOO_SMALL && !session_is_before(FIRST_MACOS_WITH_NEW_CODES, 0);
    fail(error, has_own_code ? CODE_SURFACE_TOO_SMALL : CODE_INFERENCE_FAILED,
         "Program Inference error: status=0x%x", status);
    error->status = status;
    return false;
}

bool engine_fail_as(EngineError *error, Failure failure)
{
    error->effect = failure.effect;
    if (support_text(failure.error, "domain"))
        error->domain = support_text(failure.error, "domain");
    if (cJSON_IsNumber(support_member(failure.error, "code")))
        error->code = (long)support_number(failure.error, "code");
    if (support_text(failure.error, "text"))
        snprintf(error->text, sizeof error->text, "%s", support_text(failure.error, "text"));
    return false;
}

/* The client route is called `package` when Core ML's compiler wrote the text. */
static void name_route(Model *model)
{
    if (model->in_memory)
        model->subject.route = "in_memory";
    else
        model->subject.route =
            package_wrote(model->folder, model->text_name) ? "package" : "client";
}

void engine_model_init(Model *model, const char *folder, const char *identity, bool in_memory)
{
    *model = (Model){.folder = support_format("%s", folder),
                     .identity = support_format("%s", identity),
                     .text_name = support_format("model.mil"),
                     .in_memory = in_memory,
                     .state = MODEL_NEW};
    name_route(model);
}

void engine_model_destroy(Model *model)
{
    free(model->folder);
    free(model->identity);
    free(model->text_name);
}

static bool stat_in_folder(const Model *model, const char *name, struct stat *status)
{
    char *path = support_format("%s/%s", model->folder, name);
    bool exists = stat(path, status) == 0;
    free(path);
    return exists;
}

static bool may_compile(const Model *model, const MilProgram *mil, EngineError *error)
{
    if (mil->verdict == MIL_BAD_BUNDLE)
        return fail(error, CODE_INVALID_MODEL, "verifyBundleAtPath: %s", mil->reason);
    if (mil->verdict != MIL_ACCEPTED)
        return fail_compile(
            error, model, mil->verdict == MIL_INVALID ? "InvalidMILProgram" : "CompilationFailure",
            mil->reason);
    if (mil->is_ios18 && session_is_before(FIRST_MACOS_WITH_IOS18, 0))
        return fail_compile(error, model, "InvalidMILProgram", "this macOS has no ios18");
    if (cJSON_IsTrue(support_member(session_part("engine"), "refuses_text")) &&
        !package_wrote(model->folder, model->text_name))
        return fail_compile(error, model, "InvalidMILProgram", "Core ML did not write this text");
    if (model->in_memory && mil->files->next && mil->files->next->next)
        return fail(error, CODE_INVALID_MODEL, "verifyBundleAtPath: several weight files");
    return true;
}

static bool compile_accepted(Model *model, const MilProgram *mil, EngineError *error)
{
    /* The compiler is another process, which finishes even if this one hangs or dies. */
    struct stat status = {0};
    stat_in_folder(model, model->text_name, &status);
    if (!cache_is_fresh(model->identity, status.st_mtime))
        cache_store(model->identity, mil, status.st_mtime);

    program_describe(mil, &model->subject);
    Failure failure = failure_at("compile", &model->subject);
    if (failure.effect == EFFECT_NONE)
        return true;
    if (failure.effect != EFFECT_EXCEPTION)
        cache_purge(model->identity);
    fail_compile(error, model, "InvalidMILProgram", "refused by the profile");
    return engine_fail_as(error, failure);
}

bool engine_is_busy(void)
{
    return cJSON_IsTrue(support_member(session_part("engine"), "compiler_busy"));
}

bool engine_compile(Model *model, const char *text_name, EngineError *error)
{
    if (engine_is_busy())
        failure_hang();
    timing_take("compile_ms");
    /* The framework wrote its own files once, noted their hashes, and deleted them at the unload.
     */
    if (model->in_memory && model->was_unloaded && !session_is_before(FIRST_MACOS_WITH_HASHES, 0))
        return fail(error, CODE_INVALID_MODEL, "verifyBundleAtPath: net.plist is missing");
    if (!text_name)
        return fail(error, CODE_FILE_NOT_FOUND,
                    "%s/model.espresso.net not found: kANEFModelType is not kANEFModelMIL",
                    model->folder);
    free(model->text_name);
    model->text_name = support_format("%s", text_name);
    name_route(model);

    MilProgram *mil = mil_read(model->folder, text_name);
    bool is_compiled = may_compile(model, mil, error) && compile_accepted(model, mil, error);
    mil_free(mil);
    return is_compiled;
}

bool engine_claim_slot(size_t *slot)
{
    size_t limit = (size_t)support_number(session_part("engine"), "program_limit");
    for (*slot = 0; *slot < limit && *slot < PROGRAMS_MAX; ++*slot) {
        _Atomic int64_t *entry = &session_shared()->program_owners[*slot];
        int64_t owner = *entry;
        bool is_free = owner == 0 || (kill((pid_t)owner, 0) != 0 && errno == ESRCH);
        if (is_free && atomic_compare_exchange_strong(entry, &owner, getpid()))
            return true;
    }
    return false;
}

void engine_free_slot(size_t slot)
{
    session_shared()->program_owners[slot] = 0;
}

static bool may_load(Model *model, const Program *program, EngineError *error)
{
    struct stat status;
    for (const MilFile *file = program->mil->files; file; file = file->next) {
        if (!stat_in_folder(model, file->name, &status))
            return fail(error, CODE_FILE_NOT_FOUND, "%s/%s not found", model->folder, file->name);
    }
    program_describe(program->mil, &model->subject);
    Failure failure = failure_at("load", &model->subject);
    if (failure.effect != EFFECT_NONE) {
        fail(error, CODE_LOAD_FAILED, "Program load failure for %s", model->folder);
        return engine_fail_as(error, failure);
    }
    if (!engine_claim_slot(&model->slot))
        return fail(error,
                    session_is_before(FIRST_MACOS_WITH_NEW_CODES, 0) ? CODE_LOAD_FAILED
                                                                     : CODE_NO_RESOURCES,
                    "Program load failure: too many programs are loaded");
    return true;
}

bool engine_load(Model *model, EngineError *error)
{
    if (engine_is_busy())
        failure_hang();
    timing_take("load_ms");
    if (model->program)
        return fail(error, CODE_BAD_ARGUMENT, "the model is loaded already");
    Program *program = cache_open(model->identity);
    if (!program)
        return fail(error, CODE_FILE_NOT_FOUND, "no compiled model for %s", model->folder);
    if (!may_load(model, program, error)) {
        cache_close(program);
        return false;
    }
    model->program = program;
    model->state = MODEL_LOADED;
    model->load_factor = timing_load_factor();
    model->tallied = NULL;
    failure_note_loaded(&model->subject);
    session_hold(HELD_PROGRAM);
    return true;
}

bool engine_unload(Model *model, EngineError *error)
{
    if (!model->program)
        return fail(error, CODE_BAD_ARGUMENT, "the model is not loaded");
    Failure failure = failure_at("unload", &model->subject);
    /* A caller can do nothing about a failed unload, so it does not count as a leftover. */
    cache_close(model->program);
    model->program = NULL;
    model->state = MODEL_UNLOADED;
    model->was_unloaded = true;
    engine_free_slot(model->slot);
    session_give_back(HELD_PROGRAM);
    if (failure.effect == EFFECT_NONE)
        return true;
    fail(error, CODE_LOAD_FAILED, "Program unload failure for %s", model->folder);
    return engine_fail_as(error, failure);
}

static bool bind_ports(const PortList *list, const Binding *bindings, size_t count,
                       EngineError *error)
{
    if (count != list->count)
        return fail_inference(error, STATUS_BAD_INDEX);
    for (size_t i = 0; i < count; i++)
        list->ports[i].surface = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)bindings[i].symbol - list->first_symbol;
        if (index >= count || list->ports[index].surface)
            return fail_inference(error, STATUS_BAD_INDEX);
        Surface *surface = bindings[i].surface;
        if (surface->size < list->ports[index].size)
            return fail_inference(error, STATUS_SURFACE_TOO_SMALL);
        if (surface->read_locks + surface->write_locks > 0)
            SESSION_CRASH("the surface for %s is locked during an evaluation",
                          list->ports[index].symbol);
        list->ports[index].surface = surface;
    }
    return true;
}

bool engine_evaluate(Model *model, const Request *request, EngineError *error)
{
    if (session_shared()->no_evaluate)
        return true;
    uint64_t started_ns = vclock_uptime_ns();
    if (!model->program)
        return fail(error, CODE_INFERENCE_FAILED, "the model is not loaded");
    if ((size_t)request->procedure >= model->program->procedure_count)
        return fail_inference(error, STATUS_BAD_INDEX);
    Procedure *procedure = &model->program->procedures[request->procedure];
    for (Side side = 0; side < SIDES; side++) {
        if (!bind_ports(&procedure->sides[side], request->bindings[side], request->counts[side],
                        error))
            return false;
    }

    Failure failure = failure_at("evaluate", &model->subject);
    if (failure.effect != EFFECT_NONE) {
        const char *text = support_text(failure.error, "text");
        if (text && strstr(text, "0x1d"))
            fail_inference(error, STATUS_SURFACE_TOO_SMALL);
        else
            fail(error, CODE_INFERENCE_FAILED, "Program Inference error");
        return engine_fail_as(error, failure);
    }
    Effect effect = failure_at("output", &model->subject).effect;
    if (effect == EFFECT_NONE || effect == EFFECT_WRONG)
        program_run(procedure, effect);

    uint64_t elapsed_ns = timing_evaluate(started_ns, procedure->stream, model->load_factor,
                                          model->in_memory ? CALLER_IN_MEMORY : CALLER_CLIENT);
    if (model->tallied != procedure)
        model->tally = account_program(&model->subject, procedure->function->name, UNIT_ANE);
    model->tallied = procedure;
    account_add(model->tally, elapsed_ns,
                power_spend(UNIT_ANE, elapsed_ns, procedure->stream.bytes));
    return true;
}
