/* A compiled program: its procedures, how their tensors lie in surfaces, and their last results. */
#ifndef VIRTUAL_MAC_PROGRAM_H
#define VIRTUAL_MAC_PROGRAM_H

#include "tests/virtual-mac/core/failure.h"
#include "tests/virtual-mac/engine/surface.h"
#include "tests/virtual-mac/engine/timing.h"

typedef enum { INPUTS, OUTPUTS, SIDES } Side;

/* One tensor of a procedure. Strides and size are in bytes. */
typedef struct {
    const MilValue *value;
    char *symbol;
    size_t row_stride, plane_stride, batch_stride, size;
    Surface *surface;    /* for the evaluation in hand */
    uint64_t generation; /* of the surface, when it was last known to equal the value */
} Port;

/* In order of symbol, which is not the order of declaration. */
typedef struct {
    Port *ports;
    size_t count;
    size_t first_symbol; /* symbols are numbered over all procedures */
} PortList;

typedef struct {
    const MilFunction *function;
    PortList sides[SIDES];
    Stream stream;
    bool is_computed;
} Procedure;

typedef struct {
    MilProgram *mil;
    Procedure *procedures;
    size_t procedure_count;
} Program;

/* Takes over an accepted MIL program. */
Program *program_new(MilProgram *mil);
void program_free(Program *program);

/* Fills in the dialect, operations and shapes. */
void program_describe(const MilProgram *mil, FailureSubject *subject);

/* What `modelAttributes` answers. The caller deletes it. */
cJSON *program_attributes(const Program *program);

/* Plausible and wrong: every other element loses or gains its sign. A second call undoes it. */
void program_spoil(const MilValue *value);

/* Brings the surfaces bound to the ports up to date, computing only if an input changed.
 * EFFECT_WRONG writes wrong outputs. Padding is never touched. */
void program_run(Procedure *procedure, Effect effect);

#endif
