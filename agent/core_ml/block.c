#include "agent/core_ml/block.h"

#include <errno.h>
#include <unistd.h>

enum { BLOCK_HAS_SIGNATURE = 1 << 30 };

typedef struct {
    ObjcId result, error;
} Answer;

static const BlockDescriptor descriptor = {0, sizeof(Block), "v24@?0@8@16"};

/* The arguments are only lent. A pipe takes so few bytes whole, and without waiting. */
static void complete(const Block *block, ObjcId result, ObjcId error)
{
    const Answer answer = {runtime_retain(block->runtime, result),
                           runtime_retain(block->runtime, error)};

    if (!file_write_all(block->pipe_ends[1], &answer, sizeof answer))
        abort();
}

bool block_open(Block *block, const CoreMl *core_ml, const char *step, Fault *fault)
{
    Error err;

    *block = (Block){
        .class = core_ml->system.stack_block_class,
        .flags = BLOCK_HAS_SIGNATURE,
        .invoke = complete,
        .descriptor = &descriptor,
        .runtime = &core_ml->runtime,
        .step = step,
    };
    if (!block->class)
        return fault_set(fault, step, "libSystem has no _NSConcreteStackBlock");
    if (pipe(block->pipe_ends) == 0)
        return true;
    error_format_errno(&err, "unwritable", "cannot make a pipe");
    return fault_from_error(fault, step, &err);
}

ObjcId block_wait(const Block *block, Fault *fault)
{
    Answer answer = {0};

    while (read(block->pipe_ends[0], &answer, sizeof answer) < 0 && errno == EINTR)
        continue;
    close(block->pipe_ends[0]);
    close(block->pipe_ends[1]);
    if (!answer.result)
        runtime_fault(block->runtime, answer.error, block->step, fault);
    runtime_release(block->runtime, answer.error);
    return answer.result;
}
