#include "agent/engine/live_arm.h"

#include <string.h>

#include "agent/graph/mil.h"
#include "agent/graph/package.h"
#include "agent/model/pattern.h"
#include "common/base/rng.h"
#include "common/base/text.h"

static bool compile(LiveArm *arm, const ProgramSetup *setup)
{
    const Workspace *workspace = &arm->program.workspace;
    Error err;

    if (!program_create(&arm->program, setup, &arm->fault))
        return false;
    if (!(route_takes_packages(setup->frameworks->route)
              ? package_write(&arm->model, workspace->package.text, &err)
              : mil_write(&arm->model, workspace->folder.text, &err)))
        return fault_from_error(&arm->fault, "files", &err);
    return program_compile(&arm->program, &arm->fault);
}

bool live_arm_build(LiveArm *arm, const Model *model, ProgramSetup setup)
{
    Conv *conv = &arm->model.conv;

    arm->model = *model;
    setup.declared = conv->shape;
    arm->input = calloc(conv->shape.cin, sizeof *arm->input);
    arm->expected = calloc(conv->shape.cout, sizeof *arm->expected);
    if (!arm->input || !arm->expected)
        return fault_no_memory(&arm->fault, "files");
    pattern_input(conv, model->seed, arm->input);
    pattern_expected(conv, model->seed, arm->expected);
    if (compile(arm, &setup))
        return true;

    /* slice_by_index on an input is sometimes refused: hollance/neural-engine issue 44. */
    if (conv->shape.kind != KIND_SPLIT_CIN ||
        !(text_equal(arm->fault.step, "compile") || text_equal(arm->fault.step, "package")))
        return false;
    program_free(&arm->program);
    arm->fault = (Fault){0};
    conv->slice_by_size = true;
    return compile(arm, &setup);
}

static bool is_declared(LiveArm *arm, const TensorView *view, uint32_t channels)
{
    return (view->element == ELEMENT_FP16 &&
            tensor_count(view) == (size_t)channels * arm->model.conv.shape.width) ||
           fault_set(&arm->fault, "features", "the tensors are not the ones we declared");
}

static void fill_pattern(const TensorView *view, void *context)
{
    LiveArm *arm = context;
    const Shape shape = arm->model.conv.shape;
    const uint32_t count = is_declared(arm, view, shape.cin) ? shape.cin * shape.width : 0;

    for (uint32_t i = 0; i < count; i++) {
        const Half half = arm->input[i / shape.width] ^
                          (pattern_column_is_negated(i % shape.width) ? HALF_SIGN : 0);
        memcpy(view->bytes + tensor_offset(view, i), &half, sizeof half);
    }
}

/* A model's inputs differ from each other, and the nth of every model is the same. */
static void fill_seeded(const TensorView *view, void *rng)
{
    tensor_fill(view, rng_next(rng));
}

static void poison(const TensorView *view, void *context)
{
    LiveArm *arm = context;

    if (is_declared(arm, view, arm->model.conv.shape.cout))
        output_check_poison(view);
}

static void compare(const TensorView *view, void *context)
{
    LiveArm *arm = context;

    if (is_declared(arm, view, arm->model.conv.shape.cout))
        output_check_compare(&arm->check, view, arm->expected, arm->model.conv.shape);
}

static bool visit(LiveArm *arm, TensorSet set, void (*step)(const TensorView *, void *),
                  void *context)
{
    return program_visit(&arm->program, set, (TensorVisitor){step, context}, &arm->fault) &&
           live_arm_is_running(arm);
}

bool live_arm_load(LiveArm *arm)
{
    const bool ours = program_is_ours(&arm->program);
    Rng rng = {arm->model.seed};

    if (!program_load(&arm->program, &arm->fault) ||
        !(ours ? visit(arm, TENSORS_IN, fill_pattern, arm) &&
                     visit(arm, TENSORS_OUT_NEXT, poison, arm)
               : visit(arm, TENSORS_IN, fill_seeded, &rng)))
        return false;

    /* Later calls go unreported, so this one shows which arm is to blame for a crash. It is also
     * the only one whose outputs no earlier call has touched, through a state. */
    program_announce(&arm->program, "evaluate");
    return program_evaluate(&arm->program, &arm->first_call_ns, &arm->fault) &&
           (ours || arm->loads++ > 0 || visit(arm, TENSORS_OUT, agreement_keep, &arm->outputs));
}

bool live_arm_time(LiveArm *arm)
{
    uint64_t *sample = vec_push(&arm->samples_ns);

    return sample ? program_evaluate(&arm->program, sample, &arm->fault)
                  : fault_no_memory(&arm->fault, "evaluate");
}

static bool check_output(LiveArm *arm)
{
    const uint32_t before = arm->check.comparisons;

    program_announce(&arm->program, "output");
    return visit(arm, TENSORS_OUT, compare, arm) &&
           (arm->check.comparisons > before ||
            fault_set(&arm->fault, "output", "the call returned no output"));
}

bool live_arm_unload(LiveArm *arm)
{
    return (!program_is_ours(&arm->program) || check_output(arm)) &&
           program_unload(&arm->program, &arm->fault);
}

bool live_arm_go_on(LiveArm *arm, bool stepped, const Job *job, Fault *fault)
{
    if (!stepped && !arm->optional) {
        *fault = arm->fault;
        return false;
    }
    if (!stepped)
        program_free(&arm->program);
    return job_may_go_on(job, fault);
}

void live_arm_free(LiveArm *arm)
{
    program_free(&arm->program);
    free(arm->input);
    free(arm->expected);
    agreement_free(&arm->outputs);
    vec_free(&arm->samples_ns);
}
