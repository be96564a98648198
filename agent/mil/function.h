/* One function of a Core ML program, as text.c and protobuf.c both read it. It points into the
 * file's bytes, and holds no tensor's values. A reader has only one at a time, so a
 * model with many takes the memory of one. */
#ifndef ANEFLEET_AGENT_MIL_FUNCTION_H
#define ANEFLEET_AGENT_MIL_FUNCTION_H

#include "agent/mil/type.h"
#include "common/base/file.h"
#include "common/base/interner.h"

#define MIL_BAD_MODEL "bad_model"
#define MIL_NONE UINT32_MAX
#define MIL_MAX_TEXT_BYTES (256 * MIB)

enum {
    MIL_MAX_ITEMS = 1 << 20, /* of a function: its statements, results, operands and blobs */
    MIL_MAX_NESTING = 16,    /* of blocks, and of pipelines */
    MIL_MAX_NAME_BYTES = 1024,
    MIL_MAX_CONSTANT_OPERANDS = 32,
};

typedef struct {
    const char *start;
    size_t size;
} Span;

/* For "%.*s". */
#define SPAN_ARGUMENTS(span) (int)(span).size, (span).start

/* Members that say "in text" are empty from the protobuf. */

/* A BLOBFILE, in text. */
typedef struct {
    Span path; /* between the quotes */
    Span digits;
    uint64_t record; /* their value */
} BlobReference;

/* An argument or an attribute: a name, or a value. Each member of a list is one. */
typedef struct {
    Span key;
    Span text;       /* the name; or in text the whole value */
    Span literal;    /* in text: what the value's brackets hold */
    MilType type;    /* of the value, or of the result that it names */
    uint32_t result; /* that it names, or MIL_NONE */
    uint32_t blob;   /* in text: the value's, or MIL_NONE */
    int32_t number;  /* of a value that is one int32 or one bool */
    bool is_name, is_attribute;
} Operand;

/* What a statement, the function's caller or a block's gives a name to. */
typedef struct {
    Span name;
    MilType type;
    uint32_t statement; /* MIL_NONE for an input */
    uint32_t uses;
} Result;

typedef struct {
    Span operation;
    Span call; /* in text: the operation, with any opset of its own */
    Span text; /* in text: up to and with the semicolon */
    uint32_t first_result, result_count;
    uint32_t first_operand, operand_count;
    bool nested;         /* in a block of a loop or a condition */
    bool from_constants; /* it names nothing that depends on an input */
} Statement;

typedef struct {
    Span name;
    uint32_t program;          /* counts the stages of a pipeline */
    MilSpelling spelling;      /* in text */
    VEC(Statement) statements; /* one that has blocks comes before theirs */
    VEC(Result) results;
    VEC(Operand) operands;
    VEC(BlobReference) blobs; /* in text: all since the end of the last function, in order */
    Span text;                /* in text: from there too */

    Interner names;
    VEC(uint32_t) latest; /* the result that each of those names now means */
} MilFunction;

typedef struct {
    bool (*visit)(const MilFunction *function, void *context, Error *err);
    void *context;
} MilVisitor;

bool span_equal(Span a, Span b);
bool span_is(Span span, const char *text);
bool span_starts_with(Span span, const char *text);

/* Adds a copy to `texts`, safe to print and cut to MIL_MAX_NAME_BYTES. NULL for want of memory. */
const char *span_keep(Span span, FileNames *texts, Error *err);

/* NULL if there is none. Arguments and attributes are alike: iOS 18 turned one into the other. */
const Operand *mil_find(const MilFunction *function, const Statement *statement, const char *key);

/* The statement whose result the operand names, or NULL. */
const Statement *mil_maker(const MilFunction *function, const Operand *operand);

/* Whether it is a value, or the result of a `const` or a `constexpr_` operation. */
bool mil_is_constant(const MilFunction *function, const Operand *operand);

/* A parameter that is one int32 or bool, in place or by the name of a `const`. Leaves `number`
 * alone if there is no such key, and gives false if it is anything else. */
MUST_CHECK bool mil_number(const MilFunction *function, const Statement *statement, const char *key,
                           int32_t *number);

/* For the readers. Each fails with `too_large` or for want of memory. A statement takes the results
 * and operands that were added since `draft` began, and its own names mean nothing until then. */
Statement mil_begin_statement(const MilFunction *function, uint32_t depth);
MUST_CHECK bool mil_add_result(MilFunction *function, Span name, MilType type, Error *err);
MUST_CHECK bool mil_add_operand(MilFunction *function, Operand operand, Error *err);
MUST_CHECK bool mil_add_blob(MilFunction *function, BlobReference blob, Error *err);
MUST_CHECK bool mil_add_statement(MilFunction *function, Statement draft, Error *err);

/* Makes the results from `first` on mean something, as inputs. */
MUST_CHECK bool mil_define(MilFunction *function, uint32_t first, Error *err);

/* Counts a use of the name, and gives its result or MIL_NONE. */
uint32_t mil_use(MilFunction *function, Span name);

/* Leaves it empty, but for `program` and `spelling`. */
void mil_function_free(MilFunction *function);

#endif
