/* protobuf-c, which writes our packages, is of no use here: it copies every weight that a model
 * holds in place, and follows nested messages until the stack ends. */
#include "agent/mil/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

enum { ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum {
    MODEL_VERSION = 1,
    MODEL_DESCRIPTION = 2,
    MODEL_PIPELINE_CLASSIFIER = 200,
    MODEL_PIPELINE_REGRESSOR = 201,
    MODEL_PIPELINE = 202,
    MODEL_NETWORK_REGRESSOR = 303,
    MODEL_NETWORK_CLASSIFIER = 403,
    MODEL_NETWORK = 500,
    MODEL_PROGRAM = 502,
};
enum { PIPELINE_MODELS = 1, PROGRAM_FUNCTIONS = 2 };
enum { FUNCTION_OPSET = 2, FUNCTION_BLOCKS = 3 };
enum { BLOCK_INPUTS = 1 /* and a function's */, BLOCK_OPERATIONS = 3 };
enum {
    OPERATION_TYPE = 1,
    OPERATION_ARGUMENTS = 2,
    OPERATION_OUTPUTS = 3,
    OPERATION_BLOCKS = 4,
    OPERATION_ATTRIBUTES = 5,
};
enum { ARGUMENT_BINDINGS = 1, BINDING_NAME = 1, BINDING_VALUE = 2 };
enum { NAMED_NAME = 1, NAMED_TYPE = 2, TYPE_TENSOR = 1 };
enum { TENSOR_ELEMENT = 1, TENSOR_DIMENSIONS = 3 };
enum { VALUE_TYPE = 2, VALUE_IMMEDIATE = 3, IMMEDIATE_INTS = 2, IMMEDIATE_BOOLS = 3 };
enum { ONLY_FIELD = 1 }; /* of a message that just wraps something */

/* A malformed field ends its message and sets `damaged`, which is looked at between statements. */
typedef struct {
    MilFunction function;
    MilVisitor visitor;
    MilStages *stages;
    Error *err;
    bool damaged;
} Reader;

/* `bytes` is what follows the length, or else the field's whole value. */
typedef struct {
    uint64_t number;
    Span bytes;
} Field;

static bool take_varint(Span *rest, uint64_t *value)
{
    *value = 0;
    for (uint32_t shift = 0; shift < 64 && rest->size > 0; shift += 7) {
        const uint8_t byte = (uint8_t)*rest->start++;
        rest->size--;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_field(Span *rest, Field *field)
{
    uint64_t tag, size;

    if (!take_varint(rest, &tag) || tag >> 3 == 0)
        return false;
    field->number = tag >> 3;
    if ((tag & 7) == WIRE_VARINT) {
        field->bytes.start = rest->start;
        const bool ok = take_varint(rest, &size);
        field->bytes.size = (size_t)(rest->start - field->bytes.start);
        return ok;
    }
    if ((tag & 7) == WIRE_FIXED64 || (tag & 7) == WIRE_FIXED32)
        size = (tag & 7) == WIRE_FIXED64 ? 8 : 4;
    else if ((tag & 7) != WIRE_BYTES || !take_varint(rest, &size))
        return false;
    if (size > rest->size)
        return false;
    field->bytes = (Span){rest->start, size};
    *rest = (Span){rest->start + size, rest->size - size};
    return true;
}

/* Takes fields up to the next of that number. */
static bool next(Reader *reader, Span *rest, uint64_t number, Span *bytes)
{
    Field field;

    while (rest->size > 0 && !reader->damaged) {
        reader->damaged = !take_field(rest, &field);
        if (!reader->damaged && field.number == number) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

/* It starts at NULL if there is none. */
static Span get(Reader *reader, Span message, uint64_t number)
{
    Span bytes = {0};

    next(reader, &message, number, &bytes);
    return bytes;
}

/* Also the first of a packed list. A zero is left out on the wire. */
static uint64_t get_number(Reader *reader, Span message, uint64_t number)
{
    Span bytes = get(reader, message, number);
    uint64_t value;

    return take_varint(&bytes, &value) ? value : 0;
}

static bool is_sound(const Reader *reader)
{
    return !reader->damaged ||
           error_set(reader->err, MIL_BAD_MODEL, "its protobuf is cut short or damaged");
}

static MilType read_type(Reader *reader, Span message)
{
    Span tensor = get(reader, message, TYPE_TENSOR), dimension;
    MilType type = {.element = mil_element_numbered(get_number(reader, tensor, TENSOR_ELEMENT))};

    while (next(reader, &tensor, TENSOR_DIMENSIONS, &dimension)) {
        const Span constant = get(reader, dimension, ONLY_FIELD);
        const uint64_t size =
            constant.start ? get_number(reader, constant, ONLY_FIELD) : MIL_UNKNOWN_SIZE;
        if (type.rank == MIL_MAX_RANK)
            return (MilType){0};
        type.sizes[type.rank++] = (uint32_t)MIN_OF(size, MIL_UNKNOWN_SIZE);
    }
    return type;
}

static bool read_results(Reader *reader, Span message, uint64_t number)
{
    for (Span named; next(reader, &message, number, &named);) {
        const Span name = get(reader, named, NAMED_NAME);
        const MilType type = read_type(reader, get(reader, named, NAMED_TYPE));
        if (!is_sound(reader) || !mil_add_result(&reader->function, name, type, reader->err))
            return false;
    }
    return true;
}

static bool read_inputs(Reader *reader, Span message)
{
    const uint32_t first = (uint32_t)reader->function.results.count;

    return read_results(reader, message, BLOCK_INPUTS) &&
           mil_define(&reader->function, first, reader->err);
}

static Operand read_value(Reader *reader, Span key, Span value)
{
    Operand operand = {
        .key = key, .type = read_type(reader, get(reader, value, VALUE_TYPE)), .blob = MIL_NONE};
    const MilElement element = operand.type.element;

    if (element == MIL_INT32 || element == MIL_BOOL) {
        const Span tensor = get(reader, get(reader, value, VALUE_IMMEDIATE), ONLY_FIELD);
        const Span list =
            get(reader, tensor, element == MIL_BOOL ? IMMEDIATE_BOOLS : IMMEDIATE_INTS);
        operand.number = (int32_t)get_number(reader, list, ONLY_FIELD);
    }
    return operand;
}

static bool read_argument(Reader *reader, Span entry)
{
    const Span key = get(reader, entry, ENTRY_KEY);
    Span argument = get(reader, entry, ENTRY_VALUE), binding;

    while (next(reader, &argument, ARGUMENT_BINDINGS, &binding)) {
        const Span value = get(reader, binding, BINDING_VALUE);
        const Operand named = {.key = key,
                               .text = get(reader, binding, BINDING_NAME),
                               .blob = MIL_NONE,
                               .is_name = true};
        if (!mil_add_operand(&reader->function,
                             value.start ? read_value(reader, key, value) : named, reader->err))
            return false;
    }
    return true;
}

static bool read_operation(Reader *reader, Span operation, uint32_t depth)
{
    Statement draft = mil_begin_statement(&reader->function, depth);
    Span entry;

    draft.operation = get(reader, operation, OPERATION_TYPE);
    for (Span rest = operation; next(reader, &rest, OPERATION_ARGUMENTS, &entry);)
        if (!read_argument(reader, entry))
            return false;
    for (Span rest = operation; next(reader, &rest, OPERATION_ATTRIBUTES, &entry);) {
        const Span key = get(reader, entry, ENTRY_KEY);
        Operand attribute = read_value(reader, key, get(reader, entry, ENTRY_VALUE));
        attribute.is_attribute = true;
        if (!mil_add_operand(&reader->function, attribute, reader->err))
            return false;
    }
    return read_results(reader, operation, OPERATION_OUTPUTS) && is_sound(reader) &&
           mil_add_statement(&reader->function, draft, reader->err);
}

static bool check_depth(const Reader *reader, uint32_t depth)
{
    return depth <= MIL_MAX_NESTING ||
           error_set(reader->err, MIL_BAD_MODEL, "blocks or pipelines are nested over %d deep",
                     MIL_MAX_NESTING);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MIL_MAX_NESTING deep */
static bool read_block(Reader *reader, Span block, uint32_t depth)
{
    if (!check_depth(reader, depth) || !read_inputs(reader, block))
        return false;
    for (Span operation, inner; next(reader, &block, BLOCK_OPERATIONS, &operation);) {
        if (!read_operation(reader, operation, depth))
            return false;
        while (next(reader, &operation, OPERATION_BLOCKS, &inner))
            if (!read_block(reader, inner, depth + 1))
                return false;
    }
    return is_sound(reader);
}

/* A function may have a block for each of several opsets, and names the one that runs. */
static bool find_block(Reader *reader, Span function, Span *block)
{
    const Span opset = get(reader, function, FUNCTION_OPSET);

    for (Span entry; next(reader, &function, FUNCTION_BLOCKS, &entry);) {
        if (span_equal(get(reader, entry, ENTRY_KEY), opset)) {
            *block = get(reader, entry, ENTRY_VALUE);
            return true;
        }
    }
    return is_sound(reader) &&
           error_set(reader->err, MIL_BAD_MODEL, "a function has no block for its own opset");
}

static bool read_program(Reader *reader, Span program)
{
    Span entry, block;
    bool ok = true, any = false;

    reader->function.program = reader->stages->programs++;
    while (ok && next(reader, &program, PROGRAM_FUNCTIONS, &entry)) {
        const Span function = get(reader, entry, ENTRY_VALUE);
        reader->function.name = get(reader, entry, ENTRY_KEY);
        ok = find_block(reader, function, &block) && read_inputs(reader, function) &&
             read_block(reader, block, 0) &&
             reader->visitor.visit(&reader->function, reader->visitor.context, reader->err);
        mil_function_free(&reader->function);
        any = true;
    }
    return ok && is_sound(reader) &&
           (any || error_set(reader->err, MIL_BAD_MODEL, "its program has no function"));
}

/* The field that says what kind of model it is; its number is 0 if there is none. */
static Field find_body(Reader *reader, Span model)
{
    Field body = {0}, field;

    while (model.size > 0 && !reader->damaged) {
        reader->damaged = !take_field(&model, &field);
        if (!reader->damaged && field.number >= MODEL_PIPELINE_CLASSIFIER)
            body = field;
    }
    return body;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MIL_MAX_NESTING deep */
static bool read_model(Reader *reader, Span model, uint32_t depth)
{
    Field body = find_body(reader, model);

    if (!is_sound(reader) || !check_depth(reader, depth))
        return false;
    if (body.number == 0)
        return error_set(reader->err, MIL_BAD_MODEL, "its protobuf ends before the model itself");
    if (body.number == MODEL_PROGRAM)
        return read_program(reader, body.bytes);
    if (body.number > MODEL_PIPELINE) {
        const bool is_network = body.number == MODEL_NETWORK ||
                                body.number == MODEL_NETWORK_CLASSIFIER ||
                                body.number == MODEL_NETWORK_REGRESSOR;
        ++*(is_network ? &reader->stages->neural_networks : &reader->stages->others);
        return true;
    }
    if (body.number != MODEL_PIPELINE)
        body.bytes = get(reader, body.bytes, ONLY_FIELD);
    for (Span stage; next(reader, &body.bytes, PIPELINE_MODELS, &stage);)
        if (!read_model(reader, stage, depth + 1))
            return false;
    return is_sound(reader);
}

bool mil_is_protobuf(Span bytes)
{
    Field version;
    uint64_t tag, size;

    /* ONNX starts with the same two tags, but its second field is a name and not a message. */
    if (bytes.size == 0 || *bytes.start != (MODEL_VERSION << 3 | WIRE_VARINT) ||
        !take_field(&bytes, &version) || !take_varint(&bytes, &tag) || !take_varint(&bytes, &size))
        return false;
    if (tag != (MODEL_DESCRIPTION << 3 | WIRE_BYTES))
        return tag >> 3 >= MODEL_PIPELINE_CLASSIFIER;
    return size == 0 || (take_varint(&bytes, &tag) && (tag & 7) == WIRE_BYTES &&
                         (tag < ' ' || tag > '~' || tag == 'R' || tag == 'j'));
}

bool mil_read_protobuf(Span bytes, MilVisitor visitor, MilStages *stages, Error *err)
{
    Reader reader = {.visitor = visitor, .stages = stages, .err = err};

    *stages = (MilStages){0};
    return read_model(&reader, bytes, 0);
}
