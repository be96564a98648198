#include "agent/fix/split.h"

#include <inttypes.h>
#include <string.h>

#include "agent/fix/slice/literal.h"

#define TAG "_part"

enum { MAX_INDENT = 64 };

/* A statement that is being written for one slice of its result. */
typedef struct {
    const Statement *statement;
    Slice slice;
    const MilLayer *layer; /* NULL if it makes a constant */
} Part;

/* One more than any number that follows the tag in a name. */
static Label choose_tag(const MilFunction *function)
{
    uint64_t free_number = 0;

    for (size_t i = 0; i < function->results.count; i++) {
        const Span name = function->results.items[i].name;
        for (size_t at = 0; at + strlen(TAG) <= name.size; at++) {
            if (memcmp(name.start + at, TAG, strlen(TAG)) != 0)
                continue;
            const uint64_t number = strtoull(name.start + at + strlen(TAG), NULL, 10);
            if (number < UINT32_MAX)
                free_number = MAX_OF(free_number, number + 1);
        }
    }
    return free_number ? label_format(TAG "%" PRIu64, free_number) : (Label){TAG};
}

Splitter splitter_new(const MilFunction *function, WeightFiles *weights, Buf *out, Error *err)
{
    return (Splitter){function, weights, out, err, .tag = choose_tag(function)};
}

void splitter_free(Splitter *splitter)
{
    interner_free(&splitter->made);
}

static int compare_place(const void *place, const void *blob)
{
    return ORDER_OF((const char *)place, ((const BlobReference *)blob)->digits.start);
}

static bool add_text(Splitter *splitter, Span text, BlobPiece piece)
{
    const MilFunction *function = splitter->function;
    const char *done = text.start, *end = text.start + text.size;
    uint64_t record;

    for (size_t i = vec_lower_bound(&function->blobs, text.start, compare_place);
         i < function->blobs.count && function->blobs.items[i].digits.start < end; i++) {
        const BlobReference *blob = &function->blobs.items[i];
        if (!weight_files_place(splitter->weights, blob, piece, &record, splitter->err))
            return false;
        buf_add(splitter->out, done, (size_t)(blob->digits.start - done));
        buf_printf(splitter->out, "%" PRIu64, record);
        done = blob->digits.start + blob->digits.size;
    }
    buf_add(splitter->out, done, (size_t)(end - done));
    return true;
}

bool splitter_add_text(Splitter *splitter, Span text)
{
    return add_text(splitter, text, (BlobPiece){0});
}

/* "w_part_0_4096" holds rows 0 to 4095 of "w". */
static void add_name(const Splitter *splitter, Span name, Slice slice)
{
    buf_printf(splitter->out, "%.*s%s_", SPAN_ARGUMENTS(name), splitter->tag.text);
    if (slice.axis > 0)
        buf_printf(splitter->out, "axis%" PRIu32 "_", slice.axis);
    buf_printf(splitter->out, "%" PRIu32 "_%" PRIu32, slice.from, slice.to);
}

static void add_type(const Splitter *splitter, MilType type)
{
    mil_type_add_text(&type, splitter->function->spelling, splitter->out);
}

static const Result *result_of(const MilFunction *function, const Statement *statement)
{
    return &function->results.items[statement->first_result];
}

static Cut cut_of(const MilFunction *function, const Part *part, const Operand *operand)
{
    if (!part->layer)
        return cut_parameter(function, part->statement, operand, part->slice.axis);
    if (operand == part->layer->operand)
        return (Cut){CUT_TENSOR, part->layer->weight_axis, 1};
    return (Cut){operand == mil_find(function, part->statement, "bias") ? CUT_TENSOR : CUT_NONE, 0,
                 1};
}

static bool add_value(Splitter *splitter, const Part *part, const Operand *value, Cut cut)
{
    const MilFunction *function = splitter->function;
    const bool packed = cut.kind == CUT_PACKED;
    const uint32_t bits = mil_element(value->type.element)->bits;
    const Slice slice = cut_apply(cut, part->slice);
    const Runs runs = packed ? bits_runs(&result_of(function, part->statement)->type, slice,
                                         constant_packed_bits(function, part->statement))
                             : bits_runs(&value->type, slice, bits);

    add_type(splitter,
             packed ? (MilType){MIL_UINT8, 1, {(uint32_t)((runs.count * runs.length + 7) / 8)}}
                    : slice_type(value->type, slice));
    buf_add_char(splitter->out, '(');

    const bool ok = value->blob != MIL_NONE
                        ? add_text(splitter, value->literal,
                                   (BlobPiece){runs, mil_type_bytes(&value->type), bits})
                    : packed ? literal_add_packed(value, runs, splitter->out, splitter->err)
                             : literal_add_slice(value, slice, splitter->out, splitter->err);
    buf_add_char(splitter->out, ')');
    return ok;
}

static void add_shape(const Splitter *splitter, const Part *part, const Operand *shape)
{
    const MilType dense =
        slice_type(result_of(splitter->function, part->statement)->type, part->slice);

    add_type(splitter, (MilType){shape->type.element, 1, {dense.rank}});
    for (uint32_t i = 0; i < dense.rank; i++)
        buf_printf(splitter->out, "%s%" PRIu32, i > 0 ? ", " : "([", dense.sizes[i]);
    buf_add_text(splitter->out, "])");
}

static bool add_operand(Splitter *splitter, const Part *part, const Operand *operand)
{
    const MilFunction *function = splitter->function;
    const Cut cut = cut_of(function, part, operand);

    buf_printf(splitter->out, "%.*s = ", SPAN_ARGUMENTS(operand->key));
    if (operand->is_attribute && span_is(operand->key, "name")) {
        add_type(splitter, (MilType){.element = MIL_STRING});
        buf_add_text(splitter->out, "(\"");
        add_name(splitter, result_of(function, part->statement)->name, part->slice);
        buf_add_text(splitter->out, "\")");
    } else if (cut.kind == CUT_NONE) {
        return splitter_add_text(splitter, operand->text);
    } else if (cut.kind == CUT_SHAPE) {
        add_shape(splitter, part, operand);
    } else if (operand->is_name) {
        add_name(splitter, operand->text, cut_apply(cut, part->slice));
    } else {
        return add_value(splitter, part, operand, cut);
    }
    return true;
}

static void end_statement(const Splitter *splitter)
{
    buf_printf(splitter->out, ";\n%.*s", SPAN_ARGUMENTS(splitter->separator));
}

static bool add_statement(Splitter *splitter, const Part *part)
{
    const Statement *statement = part->statement;
    const Result *result = result_of(splitter->function, statement);
    bool in_attributes = false;

    add_type(splitter, slice_type(result->type, part->slice));
    buf_add_char(splitter->out, ' ');
    add_name(splitter, result->name, part->slice);
    buf_printf(splitter->out, " = %.*s(", SPAN_ARGUMENTS(statement->call));
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const Operand *operand = &splitter->function->operands.items[statement->first_operand + i];
        buf_add_text(splitter->out, operand->is_attribute != in_attributes ? ")[" : i ? ", " : "");
        in_attributes = operand->is_attribute;
        if (!add_operand(splitter, part, operand))
            return false;
    }
    buf_add_char(splitter->out, in_attributes ? ']' : ')');
    end_statement(splitter);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the plan has seen to it that the chain is short */
static bool add_part(Splitter *splitter, const Part *part)
{
    const MilFunction *function = splitter->function;

    for (uint32_t i = 0; i < part->statement->operand_count; i++) {
        const Operand *operand = &function->operands.items[part->statement->first_operand + i];
        const Cut cut = cut_of(function, part, operand);
        if (cut.kind != CUT_TENSOR || !operand->is_name)
            continue;

        const Part inner = {mil_maker(function, operand), cut_apply(cut, part->slice), NULL};
        const uint32_t key[] = {operand->result, inner.slice.axis, inner.slice.from,
                                inner.slice.to};
        const size_t known = splitter->made.starts.count;
        const uint32_t number = interner_add(&splitter->made, key, sizeof key);
        if (number == INTERNER_NONE)
            return error_no_memory(splitter->err);
        if (number == known && !add_part(splitter, &inner))
            return false;
    }
    return add_statement(splitter, part);
}

/* Apple's compiler writes every parameter of an ordinary operation as a `const` of its own. */
static void add_parameter(const Splitter *splitter, Span layer, const char *key, MilElement element,
                          const char *value)
{
    const MilSpelling spelling = splitter->function->spelling;
    const Label type = mil_scalar_name(element, spelling);
    const Label suffix = label_format("%s_%s", splitter->tag.text, key);

    buf_printf(splitter->out, "%s %.*s%s = const()[name = %s(\"%.*s%s\"), val = %s(%s)]", type.text,
               SPAN_ARGUMENTS(layer), suffix.text, mil_scalar_name(MIL_STRING, spelling).text,
               SPAN_ARGUMENTS(layer), suffix.text, type.text, value);
    end_statement(splitter);
}

static bool add_concat(Splitter *splitter, const MilLayer *layer, const Plan *plan)
{
    const Result *result = result_of(splitter->function, layer->statement);
    const Operand *name = mil_find(splitter->function, layer->statement, "name");
    Slice slice = {.axis = layer->output_axis};

    add_parameter(splitter, result->name, "axis", MIL_INT32,
                  label_format("%" PRIu32, slice.axis).text);
    add_parameter(splitter, result->name, "interleave", MIL_BOOL, "false");
    add_type(splitter, result->type);
    buf_printf(splitter->out, " %.*s = concat(axis = %.*s%s_axis, interleave = %.*s%s_interleave",
               SPAN_ARGUMENTS(result->name), SPAN_ARGUMENTS(result->name), splitter->tag.text,
               SPAN_ARGUMENTS(result->name), splitter->tag.text);
    for (uint32_t i = 0; i < plan->parts; i++) {
        slice = (Slice){slice.axis, slice.to, slice.to + plan->rows[i]};
        buf_add_text(splitter->out, i > 0 ? ", " : ", values = (");
        add_name(splitter, result->name, slice);
    }
    buf_add_text(splitter->out, name ? "))[name = " : "));");
    if (name && !splitter_add_text(splitter, name->text))
        return false;
    buf_add_text(splitter->out, name ? "];" : "");
    return true;
}

bool splitter_add_layer(Splitter *splitter, const MilLayer *layer, const Plan *plan)
{
    Part part = {layer->statement, {.axis = layer->output_axis}, layer};
    Span indent = {layer->statement->text.start, 0};

    while (indent.size < MAX_INDENT && (indent.start[-1] == ' ' || indent.start[-1] == '\t'))
        indent = (Span){indent.start - 1, indent.size + 1};
    splitter->separator = indent;
    for (uint32_t i = 0; i < plan->parts; i++) {
        part.slice = (Slice){part.slice.axis, part.slice.to, part.slice.to + plan->rows[i]};
        if (!add_part(splitter, &part))
            return false;
    }
    return add_concat(splitter, layer, plan);
}

/* The parts name what they do not cut, and the layer names nothing any more. */
/* NOLINTNEXTLINE(misc-no-recursion): as add_part */
static void count_uses(const MilFunction *function, const Part *part, uint32_t *uses)
{
    for (uint32_t i = 0; i < part->statement->operand_count; i++) {
        const Operand *operand = &function->operands.items[part->statement->first_operand + i];
        const Cut cut = cut_of(function, part, operand);
        if (operand->result == MIL_NONE)
            continue;
        uses[operand->result] += cut.kind == CUT_NONE;
        uses[operand->result] -= part->layer != NULL;
        if (cut.kind == CUT_TENSOR)
            count_uses(function, &(Part){mil_maker(function, operand), {.axis = cut.axis}, NULL},
                       uses);
    }
}

void split_count_uses(const MilFunction *function, const MilLayer *layer, uint32_t *uses)
{
    count_uses(function, &(Part){layer->statement, {.axis = layer->output_axis}, layer}, uses);
}
