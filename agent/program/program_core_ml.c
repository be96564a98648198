/* A program that Core ML runs. */
#include "agent/program/program_ops.h"

static bool open_model(Program *program, const char *folder, Fault *fault)
{
    const ProgramSetup *setup = &program->setup;

    return ml_model_open(&program->ml, &setup->frameworks->core_ml, folder, setup->units,
                         setup->function, fault);
}

static void close_model(Program *program)
{
    ml_model_close(&program->ml);
}

static bool load(Program *program, Fault *fault)
{
    return ml_model_load(&program->ml, fault);
}

/* The plan comes after the first load, which names the function and has done the compiling. Other
 * people's outputs may have no fixed shape, so they get no backings. */
static bool bind(Program *program, Fault *fault)
{
    if (!program->planned) {
        program_announce(program, "plan");
        program->plan = plan_read(&program->ml);
        program->planned = true;
    }
    program_announce(program, "features");
    return ml_model_bind(&program->ml, program_is_ours(program), fault);
}

static bool visit(const Program *program, TensorSet set, TensorVisitor visitor, Fault *fault)
{
    return ml_model_visit(&program->ml, set, visitor, fault);
}

static bool evaluate(Program *program, uint64_t *elapsed_ns, Fault *fault)
{
    return ml_model_predict(&program->ml, elapsed_ns, fault);
}

static bool unload(Program *program, Fault *fault)
{
    (void)fault;
    ml_model_unload(&program->ml);
    return true;
}

static void describe(const Program *program, JsonWriter *json)
{
    program_write_functions(program, program->ml.function, program->ml.functions, json);
    plan_write(&program->plan, json);
}

const ProgramOps program_core_ml_ops = {
    .open = open_model,
    .close = close_model,
    .load = load,
    .bind = bind,
    .visit = visit,
    .evaluate = evaluate,
    .unload = unload,
    .describe = describe,
};
