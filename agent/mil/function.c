#include "agent/mil/function.h"

#include <string.h>

#include "common/base/text.h"

bool span_equal(Span a, Span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.start, b.start, a.size) == 0);
}

bool span_is(Span span, const char *text)
{
    return span_equal(span, (Span){text, strlen(text)});
}

bool span_starts_with(Span span, const char *text)
{
    return span_is((Span){span.start, MIN_OF(span.size, strlen(text))}, text);
}

const char *span_keep(Span span, FileNames *texts, Error *err)
{
    char raw[MIL_MAX_NAME_BYTES + 1] = "", safe[sizeof raw];

    if (span.size > 0)
        memcpy(raw, span.start, MIN_OF(span.size, MIL_MAX_NAME_BYTES));
    text_copy(safe, sizeof safe, raw);
    return file_names_add(texts, safe, err) ? texts->items[texts->count - 1] : NULL;
}

const Operand *mil_find(const MilFunction *function, const Statement *statement, const char *key)
{
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (span_is(function->operands.items[statement->first_operand + i].key, key))
            return &function->operands.items[statement->first_operand + i];
    return NULL;
}

const Statement *mil_maker(const MilFunction *function, const Operand *operand)
{
    const uint32_t index =
        operand->result == MIL_NONE ? MIL_NONE : function->results.items[operand->result].statement;

    return index == MIL_NONE ? NULL : &function->statements.items[index];
}

static bool makes_constant(const Statement *statement)
{
    return span_is(statement->operation, "const") ||
           span_starts_with(statement->operation, "constexpr_");
}

bool mil_is_constant(const MilFunction *function, const Operand *operand)
{
    const Statement *maker = mil_maker(function, operand);

    return !operand->is_name || (maker && makes_constant(maker));
}

bool mil_number(const MilFunction *function, const Statement *statement, const char *key,
                int32_t *number)
{
    const Operand *operand = mil_find(function, statement, key);

    if (!operand)
        return true;

    const Statement *maker = mil_maker(function, operand);
    if (maker && span_is(maker->operation, "const"))
        operand = mil_find(function, maker, "val");
    if (!operand || operand->is_name || operand->blob != MIL_NONE ||
        mil_type_count(&operand->type) != 1 ||
        (operand->type.element != MIL_INT32 && operand->type.element != MIL_BOOL))
        return false;
    *number = operand->number;
    return true;
}

static bool has_room(const MilFunction *function, Error *err)
{
    return function->statements.count + function->results.count + function->operands.count +
                   function->blobs.count <
               MIL_MAX_ITEMS ||
           error_set(err, "too_large", "a function has over %d statements, results and operands",
                     MIL_MAX_ITEMS);
}

Statement mil_begin_statement(const MilFunction *function, uint32_t depth)
{
    return (Statement){.first_result = (uint32_t)function->results.count,
                       .first_operand = (uint32_t)function->operands.count,
                       .nested = depth > 0};
}

bool mil_add_result(MilFunction *function, Span name, MilType type, Error *err)
{
    if (name.size == 0 || name.size > MIL_MAX_NAME_BYTES)
        return error_set(err, MIL_BAD_MODEL, "a name has %zu bytes, and must have from 1 to %d",
                         name.size, MIL_MAX_NAME_BYTES);
    return has_room(function, err) &&
           (vec_append(&function->results, (Result){name, type, MIL_NONE, 0}) ||
            error_no_memory(err));
}

uint32_t mil_use(MilFunction *function, Span name)
{
    const uint32_t number =
        name.size ? interner_find(&function->names, name.start, name.size) : INTERNER_NONE;

    if (number == INTERNER_NONE)
        return MIL_NONE;
    function->results.items[function->latest.items[number]].uses++;
    return function->latest.items[number];
}

bool mil_add_operand(MilFunction *function, Operand operand, Error *err)
{
    operand.result = operand.is_name ? mil_use(function, operand.text) : MIL_NONE;
    if (operand.result != MIL_NONE)
        operand.type = function->results.items[operand.result].type;
    return has_room(function, err) &&
           (vec_append(&function->operands, operand) || error_no_memory(err));
}

bool mil_add_blob(MilFunction *function, BlobReference blob, Error *err)
{
    return has_room(function, err) && (vec_append(&function->blobs, blob) || error_no_memory(err));
}

bool mil_define(MilFunction *function, uint32_t first, Error *err)
{
    for (uint32_t i = first; i < function->results.count; i++) {
        const Span name = function->results.items[i].name;
        const uint32_t number = interner_add(&function->names, name.start, name.size);
        if (number == INTERNER_NONE ||
            (number == function->latest.count && !vec_push(&function->latest)))
            return error_no_memory(err);
        function->latest.items[number] = i;
    }
    return true;
}

bool mil_add_statement(MilFunction *function, Statement draft, Error *err)
{
    draft.result_count = (uint32_t)function->results.count - draft.first_result;
    draft.operand_count = (uint32_t)function->operands.count - draft.first_operand;
    draft.from_constants = true;
    for (uint32_t i = draft.first_operand; i < function->operands.count; i++) {
        const Operand *operand = &function->operands.items[i];
        const Statement *maker = mil_maker(function, operand);
        draft.from_constants &= !operand->is_name || (maker && maker->from_constants);
    }

    /* Every use of a constant looks through its operands. */
    if (makes_constant(&draft) && draft.operand_count > MIL_MAX_CONSTANT_OPERANDS)
        return error_set(err, MIL_BAD_MODEL, "a constant has over %d parameters",
                         MIL_MAX_CONSTANT_OPERANDS);
    for (uint32_t i = draft.first_result; i < function->results.count; i++)
        function->results.items[i].statement = (uint32_t)function->statements.count;

    Statement *added = vec_push(&function->statements);
    if (!added)
        return error_no_memory(err);
    *added = draft;
    return has_room(function, err) && mil_define(function, draft.first_result, err);
}

void mil_function_free(MilFunction *function)
{
    vec_free(&function->statements);
    vec_free(&function->results);
    vec_free(&function->operands);
    vec_free(&function->blobs);
    vec_free(&function->latest);
    interner_free(&function->names);
    *function = (MilFunction){.program = function->program, .spelling = function->spelling};
}
