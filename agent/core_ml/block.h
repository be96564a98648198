/* Waiting for a completion handler, from plain C. docs/core-ml.md gives the layout of a block.
 *
 *     Block block;
 *     if (block_open(&block, core_ml, "plan", fault)) {
 *         ... send a message with &block as its handler ...
 *         result = block_wait(&block, fault);
 *     } */
#ifndef ANEFLEET_AGENT_CORE_ML_BLOCK_H
#define ANEFLEET_AGENT_CORE_ML_BLOCK_H

#include "agent/core_ml/core_ml.h"

typedef struct {
    unsigned long reserved, size;
    const char *signature;
} BlockDescriptor;

/* A block that takes a result and an NSError. The callee calls a copy, perhaps on another thread.
 */
typedef struct Block {
    void *class;
    int32_t flags, reserved;
    void (*invoke)(const struct Block *block, ObjcId result, ObjcId error);
    const BlockDescriptor *descriptor;

    const Runtime *runtime;
    const char *step;
    int pipe_ends[2];
} Block;

/* `step` is what a fault calls it. */
MUST_CHECK bool block_open(Block *block, const CoreMl *core_ml, const char *step, Fault *fault);

/* The handler's result, which the caller must release, or NULL. Only the watchdog ends a wait for a
 * handler that is never called. Call it inside a pool. */
ObjcId block_wait(const Block *block, Fault *fault);

#endif
