/* MIL programs: read from text and weight files, checked, and run.
 *
 * A program owns everything that can be reached from it. */
#ifndef VIRTUAL_MAC_MIL_H
#define VIRTUAL_MAC_MIL_H

#include <setjmp.h>

#include "tests/virtual-mac/base/support.h"

enum { MIL_RANK_MAX = 6, MIL_REASON_SIZE = 256 };

/* The operation set from which scalars are written without `tensor<>`. */
enum { MIL_IOS18 = 18 };

typedef enum {
    MIL_FP16,
    MIL_FP32,
    MIL_UINT1, /* from here to MIL_UINT8: what can index a table */
    MIL_UINT2,
    MIL_UINT3,
    MIL_UINT4,
    MIL_UINT6,
    MIL_UINT8,
    MIL_INT4,
    MIL_INT8,
    MIL_INT32,
    MIL_UINT32,
    MIL_UINT64,
    MIL_BOOL,
    MIL_STRING,
    MIL_ELEMENT_KINDS
} MilElement;

typedef struct {
    MilElement element;
    size_t rank;
    size_t dims[MIL_RANK_MAX];
    bool is_state;
} MilType;

typedef struct MilStatement MilStatement;
typedef struct MilOperation MilOperation;

typedef struct MilValue {
    struct MilValue *next;
    const char *name; /* NULL for a literal written in place */
    MilType type;
    bool is_input, is_output, is_constant, is_used;

    /* A constant is one of these three. */
    const char *text;
    const double *numbers;
    const uint8_t *blob;

    /* Compressed weights are codes. Each block has a table, or a scale and perhaps a zero. */
    const struct MilValue *codes, *table, *scale, *zero;
    MilElement code_element;
    size_t blocks[MIL_RANK_MAX]; /* how many along each axis */

    /* The packed elements of any other value. The caller fills inputs and reads outputs here. */
    uint16_t *halves;
} MilValue;

/* A tuple is several arguments of one name. */
typedef struct MilArgument {
    struct MilArgument *next;
    const char *name;
    bool is_attribute; /* written in [..], not in (..) */
    MilValue *value;
} MilArgument;

/* A conv, linear or matmul: weights that turn each column of `cin` numbers into one of `cout`. */
typedef struct {
    const MilValue *weight; /* NULL for any other operation */
    const MilValue *input, *bias;
    size_t cout, cin, columns;
    size_t cin_axis;                    /* of the weights: 0 or 1 */
    size_t input_stride, output_stride; /* elements from one channel of a column to the next */
} MilLayer;

struct MilStatement {
    MilStatement *next;
    const char *name; /* the operation's */
    const MilOperation *operation;
    MilArgument *arguments;
    MilValue *result; /* NULL for write_state */
    MilLayer layer;
};

typedef struct MilFunction {
    struct MilFunction *next;
    const char *name;
    unsigned opset;
    MilValue *values;
    MilStatement *statements;
} MilFunction;

typedef struct MilFile {
    struct MilFile *next;
    const char *name; /* relative to the model's folder */
    void *bytes;
    size_t size;
} MilFile;

typedef enum {
    MIL_ACCEPTED,
    MIL_INVALID,     /* InvalidMILProgram */
    MIL_UNSUPPORTED, /* CompilationFailure */
    MIL_BAD_BUNDLE,  /* the folder holds a link */
} MilVerdict;

typedef struct {
    MilVerdict verdict;
    char reason[MIL_REASON_SIZE];
    bool is_ios18; /* program(1.3), not program(1.0) */
    MilFunction *functions;
    MilFile *files; /* the text and each weight file, mapped */

    /* For the files of this folder only. */
    const char *folder;
    struct MilAllocation *allocations;
    unsigned line;
    jmp_buf refusal;
} MilProgram;

/* Reads `name` in `folder`. There is always a result to free; it is whole only if accepted. */
MilProgram *mil_read(const char *folder, const char *name);
void mil_free(MilProgram *program);

/* Computes the function's outputs and states from its inputs. */
void mil_run(const MilFunction *function);

/* The statement's first argument of that name, or NULL. */
MilValue *mil_argument(const MilStatement *statement, const char *name);

size_t mil_element_count(const MilType *type);
size_t mil_byte_count(const MilType *type);

/* The size along batch, channels, height or width (0 to 3), for a type of rank 4 or less. */
size_t mil_extent(const MilType *type, size_t axis);

#endif
