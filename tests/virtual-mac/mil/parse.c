/* The grammar of MIL text, in both dialects. */
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/mil/scanner.h"

#define ELEMENTS_MAX (UINT64_C(1) << 32)
enum { LITERAL_ELEMENTS_MAX = 1 << 20, CHANNELS_MAX = 65536, SIDE_MAX = 16384 };

static const char *const KEYWORDS[] = {"program", "func",  "tensor", "state", "dict",
                                       "list",    "tuple", "true",   "false", "BLOBFILE"};

static const struct {
    const char *name;
    unsigned number;
} OPSETS[] = {{"ios16", 16}, {"ios17", 17}, {"ios18", MIL_IOS18}};

static bool sees_type(Scanner *in)
{
    for (MilElement element = 0; element < MIL_ELEMENT_KINDS; element++) {
        if (scanner_sees(in, MIL_ELEMENTS[element].name))
            return true;
    }
    return scanner_sees(in, "tensor") || scanner_sees(in, "state");
}

static MilElement parse_element(Scanner *in)
{
    const char *name = scanner_word(in);
    for (MilElement element = 0; element < MIL_ELEMENT_KINDS; element++) {
        if (support_equal(name, MIL_ELEMENTS[element].name))
            return element;
    }
    mil_refuse(in->program, MIL_INVALID, "%s is not a type", name);
}

static void parse_dims(Scanner *in, MilType *type)
{
    scanner_expect(in, "[");
    if (scanner_accept(in, "]"))
        return;
    do {
        MIL_REQUIRE(in->program, type->rank < MIL_RANK_MAX, "too many dimensions");
        size_t size = (size_t)scanner_number(in, MIL_INT32);
        MIL_REQUIRE(in->program, size > 0 && size <= ELEMENTS_MAX / mil_element_count(type),
                    "a dimension is out of range");
        type->dims[type->rank++] = size;
    } while (scanner_accept(in, ","));
    scanner_expect(in, "]");
}

static MilType parse_type(Scanner *in)
{
    MilType type = {0};
    bool is_tensor = scanner_accept(in, "tensor");
    if (is_tensor)
        scanner_expect(in, "<");
    type.element = parse_element(in);
    if (is_tensor) {
        scanner_expect(in, ",");
        parse_dims(in, &type);
        scanner_expect(in, ">");
    }
    MIL_REQUIRE(in->program, type.rank > 0 || is_tensor != in->program->is_ios18,
                "mixed dialects: this scalar is written as in program(%s)",
                is_tensor ? "1.0" : "1.3");
    return type;
}

static void parse_scalar_type(Scanner *in, MilElement element)
{
    MilType type = parse_type(in);
    MIL_REQUIRE(in->program, type.element == element && type.rank == 0, "expected a scalar %s",
                MIL_ELEMENTS[element].name);
}

static void parse_key_to_value(Scanner *in, const char *key, MilElement element)
{
    scanner_expect(in, key);
    scanner_expect(in, "=");
    parse_scalar_type(in, element);
    scanner_expect(in, "(");
}

static const uint8_t *parse_blob(Scanner *in, const MilType *type)
{
    scanner_expect(in, "(");
    parse_key_to_value(in, "path", MIL_STRING);
    const char *path = scanner_string(in);
    scanner_expect(in, ")");
    scanner_expect(in, ",");
    parse_key_to_value(in, "offset", MIL_UINT64);
    uint64_t offset = (uint64_t)scanner_number(in, MIL_UINT64);
    scanner_expect(in, ")");
    scanner_expect(in, ")");
    return mil_blob(in->program, path, offset, type);
}

/* Expects `bracket` once for each axis that has a boundary just before element `index`. */
static void parse_brackets(Scanner *in, const MilType *type, size_t index, const char *bracket)
{
    size_t span = 1;
    for (size_t axis = type->rank; axis-- > 0;) {
        span *= type->dims[axis];
        if (index % span == 0)
            scanner_expect(in, bracket);
    }
}

static const double *parse_numbers(Scanner *in, const MilType *type)
{
    size_t count = mil_element_count(type);
    MIL_REQUIRE(in->program, count <= LITERAL_ELEMENTS_MAX, "a literal is too long");
    double *numbers = mil_allocate(in->program, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            scanner_expect(in, ",");
        parse_brackets(in, type, i, "[");
        double number = scanner_number(in, type->element);
        numbers[i] = type->element == MIL_FP16 ? mil_from_half(mil_to_half(number)) : number;
        parse_brackets(in, type, i + 1, "]");
    }
    return numbers;
}

static MilValue *parse_literal(Scanner *in)
{
    MilValue *value = mil_allocate(in->program, 1, sizeof *value);
    value->is_constant = true;
    value->type = parse_type(in);
    scanner_expect(in, "(");
    if (scanner_accept(in, "BLOBFILE"))
        value->blob = parse_blob(in, &value->type);
    else if (value->type.element == MIL_STRING)
        value->text = scanner_string(in);
    else
        value->numbers = parse_numbers(in, &value->type);
    scanner_expect(in, ")");
    return value;
}

static MilValue *find_value(const MilFunction *function, const char *name)
{
    MilValue *value = function->values;
    while (value && !support_equal(value->name, name))
        value = value->next;
    return value;
}

static MilValue *parse_use(Scanner *in, const MilFunction *function)
{
    const char *name = scanner_word(in);
    MilValue *value = find_value(function, name);
    MIL_REQUIRE(in->program, value, "%s is not defined", name);
    value->is_used = true;
    return value;
}

/* The value is not yet in scope. */
static MilValue *parse_definition(Scanner *in, const MilFunction *function, MilType type)
{
    bool is_keyword = sees_type(in);
    for (size_t i = 0; i < LENGTH_OF(KEYWORDS); i++)
        is_keyword |= scanner_sees(in, KEYWORDS[i]);
    MilValue *value = mil_allocate(in->program, 1, sizeof *value);
    value->name = scanner_word(in);
    value->type = type;
    MIL_REQUIRE(in->program, !is_keyword, "%s is a keyword", value->name);
    MIL_REQUIRE(in->program, !find_value(function, value->name), "%s is defined twice",
                value->name);
    return value;
}

static void define(MilProgram *program, MilFunction *function, MilValue *value)
{
    if (!value->is_constant) {
        const MilType *type = &value->type;
        MIL_SUPPORT(program,
                    type->rank <= MIL_TENSOR_RANK && mil_extent(type, 1) <= CHANNELS_MAX &&
                        mil_extent(type, 2) <= SIDE_MAX && mil_extent(type, 3) <= SIDE_MAX,
                    "%s is too large for the engine", value->name);
        value->halves = mil_allocate(program, mil_byte_count(type), 1);
    }
    value->next = function->values;
    function->values = value;
}

static void parse_arguments(Scanner *in, const MilFunction *function, MilStatement *statement,
                            bool are_attributes)
{
    const char *closing = are_attributes ? "]" : ")";
    scanner_expect(in, are_attributes ? "[" : "(");
    if (scanner_accept(in, closing))
        return;
    MilArgument **end = &statement->arguments;
    while (*end)
        end = &(*end)->next;
    do {
        const char *name = scanner_word(in);
        MIL_REQUIRE(in->program, !mil_argument(statement, name), "%s is given twice", name);
        scanner_expect(in, "=");
        bool is_tuple = scanner_accept(in, "(");
        do {
            MilValue *value =
                are_attributes || sees_type(in) ? parse_literal(in) : parse_use(in, function);
            *end = mil_allocate(in->program, 1, sizeof **end);
            **end = (MilArgument){NULL, name, are_attributes, value};
            end = &(*end)->next;
        } while (is_tuple && scanner_accept(in, ","));
        if (is_tuple)
            scanner_expect(in, ")");
    } while (scanner_accept(in, ","));
    scanner_expect(in, closing);
}

static MilStatement *parse_statement(Scanner *in, MilFunction *function)
{
    MilStatement *statement = mil_allocate(in->program, 1, sizeof *statement);
    if (sees_type(in)) {
        statement->result = parse_definition(in, function, parse_type(in));
        scanner_expect(in, "=");
    }
    statement->name = scanner_word(in);
    parse_arguments(in, function, statement, false);
    parse_arguments(in, function, statement, true);
    scanner_expect(in, ";");
    mil_check(in->program, function, statement);
    if (statement->result)
        define(in->program, function, statement->result);
    return statement;
}

static void parse_input(Scanner *in, MilFunction *function)
{
    bool is_state = in->program->is_ios18 && scanner_accept(in, "state");
    if (is_state)
        scanner_expect(in, "<");
    MilType type = parse_type(in);
    type.is_state = is_state;
    if (is_state)
        scanner_expect(in, ">");
    MilValue *input = parse_definition(in, function, type);
    bool is_parameter = type.element == MIL_INT32 && mil_element_count(&type) == 1;
    MIL_SUPPORT(in->program,
                is_parameter ||
                    (type.rank > 0 && (type.element == MIL_FP16 || type.element == MIL_INT8 ||
                                       type.element == MIL_UINT8)),
                "the engine takes no input like %s", input->name);
    input->is_input = true;
    define(in->program, function, input);
}

static unsigned parse_opset(Scanner *in)
{
    const char *name = scanner_word(in);
    for (size_t i = 0; i < LENGTH_OF(OPSETS); i++) {
        if (!support_equal(name, OPSETS[i].name))
            continue;
        MIL_REQUIRE(in->program, (OPSETS[i].number >= MIL_IOS18) == in->program->is_ios18,
                    "mixed dialects: %s does not go with this program version", name);
        return OPSETS[i].number;
    }
    mil_refuse(in->program, MIL_INVALID, "%s is not an operation set", name);
}

static void parse_outputs(Scanner *in, const MilFunction *function)
{
    scanner_expect(in, "->");
    scanner_expect(in, "(");
    do {
        MilValue *output = parse_use(in, function);
        MIL_REQUIRE(in->program, !output->is_output && !output->is_input && !output->is_constant,
                    "%s cannot be an output", output->name);
        output->is_output = true;
    } while (scanner_accept(in, ","));
    scanner_expect(in, ")");
    scanner_expect(in, ";");
}

static MilFunction *parse_function(Scanner *in)
{
    MilFunction *function = mil_allocate(in->program, 1, sizeof *function);
    scanner_expect(in, "func");
    function->name = scanner_word(in);
    for (const MilFunction *other = in->program->functions; other; other = other->next)
        MIL_REQUIRE(in->program, !support_equal(other->name, function->name), "%s is defined twice",
                    function->name);
    scanner_expect(in, "<");
    function->opset = parse_opset(in);
    scanner_expect(in, ">");

    scanner_expect(in, "(");
    do
        parse_input(in, function);
    while (scanner_accept(in, ","));
    scanner_expect(in, ")");

    scanner_expect(in, "{");
    for (MilStatement **end = &function->statements; !scanner_accept(in, "}"); end = &(*end)->next)
        *end = parse_statement(in, function);
    parse_outputs(in, function);

    for (const MilValue *value = function->values; value; value = value->next)
        MIL_REQUIRE(in->program, value->is_used || value->is_input, "%s is never used",
                    value->name);
    return function;
}

static void parse_build_info(Scanner *in)
{
    static const char *const OPENING[] = {"[", "buildInfo", "=", "dict", "<"};
    for (size_t i = 0; i < LENGTH_OF(OPENING); i++)
        scanner_expect(in, OPENING[i]);
    parse_scalar_type(in, MIL_STRING);
    scanner_expect(in, ",");
    parse_scalar_type(in, MIL_STRING);
    scanner_expect(in, ">");
    scanner_expect(in, "(");
    scanner_expect(in, "{");
    bool has_version = false;
    do {
        scanner_expect(in, "{");
        has_version |= support_equal(scanner_string(in), "coremlc-version");
        scanner_expect(in, ",");
        scanner_string(in);
        scanner_expect(in, "}");
    } while (scanner_accept(in, ","));
    scanner_expect(in, "}");
    scanner_expect(in, ")");
    scanner_expect(in, "]");
    MIL_REQUIRE(in->program, has_version, "buildInfo has no coremlc-version");
}

void mil_parse(MilProgram *program, const MilFile *text)
{
    Scanner in = scanner_open(program, text);
    scanner_expect(&in, "program");
    scanner_expect(&in, "(");
    program->is_ios18 = scanner_accept(&in, "1.3");
    if (!program->is_ios18)
        scanner_expect(&in, "1.0");
    scanner_expect(&in, ")");
    parse_build_info(&in);

    scanner_expect(&in, "{");
    MilFunction **end = &program->functions;
    do {
        *end = parse_function(&in);
        end = &(*end)->next;
    } while (!scanner_accept(&in, "}"));
    scanner_expect_end(&in);
}
