/* What the files of mil/ need from each other. */
#ifndef VIRTUAL_MAC_MIL_INTERNAL_H
#define VIRTUAL_MAC_MIL_INTERNAL_H

#include "tests/virtual-mac/mil/mil.h"

enum { MIL_TENSOR_RANK = 4 };

typedef struct {
    const char *name;
    unsigned bits;
    uint32_t blob_code; /* 0 if it cannot be in a weight file */
    double least, most;
} MilElementFacts;

extern const MilElementFacts MIL_ELEMENTS[MIL_ELEMENT_KINDS];

/* Zeroed memory that lasts as long as the program. */
void *mil_allocate(MilProgram *program, size_t count, size_t size);

/* Gives the verdict and leaves for mil_read, however deep the parser is. */
__attribute__((noreturn))
PRINTF_LIKE(3) void mil_refuse(MilProgram *program, MilVerdict verdict, const char *format, ...);
#define MIL_REQUIRE(program, condition, ...)                                                       \
    ((condition) ? (void)0 : mil_refuse(program, MIL_INVALID, __VA_ARGS__))
#define MIL_SUPPORT(program, condition, ...)                                                       \
    ((condition) ? (void)0 : mil_refuse(program, MIL_UNSUPPORTED, __VA_ARGS__))

/* A file of the model's folder, mapped once. */
const MilFile *mil_file(MilProgram *program, const char *name);

/* The data of the record at `offset`, which must hold exactly a `type`. */
const uint8_t *mil_blob(MilProgram *program, const char *path, uint64_t offset,
                        const MilType *type);

void mil_parse(MilProgram *program, const MilFile *text);

bool mil_same_type(const MilType *a, const MilType *b);

/* An element of a numeric constant, or of a computed tensor. */
double mil_number(const MilValue *value, size_t index);

/* An element of 8 bits or fewer. Elements fill each byte from its lowest bit, and may span two. */
int mil_unpack(const uint8_t *bytes, MilElement element, size_t index);

/* Whether the bits that follow the last element in its byte are zero. */
bool mil_is_padding_clear(const uint8_t *bytes, const MilType *type);

/* Takes FP16 constants, compressed or not, as a matrix, and gives the numbers along `axis` (0 or 1)
 * at `index` of the other axis. A vector is one column. Any further axis must have a size of 1. */
void mil_unpack_line(const MilValue *matrix, size_t axis, size_t index, uint16_t *halves);

double mil_from_half(uint16_t half);
uint16_t mil_to_half(double number);

struct MilOperation {
    const char *name;
    unsigned first_opset, last_opset; /* 0 for no limit */
    /* Names between spaces. A final ? makes one optional, and a final * allows a tuple. */
    const char *inputs, *attributes;
    /* Refuses bad arguments, and returns the type of the result. */
    MilType (*check)(MilProgram *program, const MilStatement *statement);
    /* In place of `check`, for an operation with weights: it also fills in the `layer`. */
    MilType (*check_layer)(MilProgram *program, MilStatement *statement);
    void (*run)(const MilStatement *statement);
};

/* Each list ends with an entry that has no name. */
extern const MilOperation MIL_TENSOR_OPERATIONS[], MIL_LAYER_OPERATIONS[], MIL_WEIGHT_OPERATIONS[];

void mil_run_layer(const MilStatement *statement);

/* Finds a parsed statement's operation and checks the statement against it. */
void mil_check(MilProgram *program, const MilFunction *function, MilStatement *statement);

/* The argument of that name, which must be a constant with that element type and count. */
const MilValue *mil_constant(MilProgram *program, const MilStatement *statement, const char *name,
                             MilElement element, size_t count);

/* Requires `value` to be an FP16 tensor that the engine can compute on. */
const MilType *mil_operand(MilProgram *program, const MilValue *value);

#endif
