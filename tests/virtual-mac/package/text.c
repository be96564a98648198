/* Functions and operations, from the protobuf to MIL text. The MIL reader then judges the text. */
#include <inttypes.h>
#include <string.h>

#include "tests/virtual-mac/package/internal.h"

enum { PROGRAM_VERSION = 1, PROGRAM_FUNCTIONS = 2 };
enum { FUNCTION_INPUTS = 1, FUNCTION_OPSET = 2, FUNCTION_BLOCKS = 3 };
enum { BLOCK_OUTPUTS = 2, BLOCK_OPERATIONS = 3 };
enum { OPERATION_TYPE = 1, OPERATION_INPUTS = 2, OPERATION_OUTPUTS = 3, OPERATION_ATTRIBUTES = 5 };
enum { ARGUMENT_BINDINGS = 1, BINDING_NAME = 1, BINDING_VALUE = 2, NAMED_NAME = 1, NAMED_TYPE = 2 };

static const struct {
    const char *name;
    unsigned number;
    uint64_t first_specification;
} OPSETS[] = {{"CoreML6", 16, 7}, {"CoreML7", 17, 8}, {"CoreML8", MIL_IOS18, 9}};

typedef void Writer(const Text *text, Wire field);

static void write_list(const Text *text, Wire message, unsigned number, Writer *write)
{
    const char *separator = "";
    for (Wire field; wire_next(&message, number, &field); separator = ", ") {
        fputs(separator, text->file);
        write(text, field);
    }
}

static void write_name(const Text *text, Wire field)
{
    static const char ALLOWED[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    const char *name = wire_as_text(field);
    WIRE_REQUIRE(field.reader, *name && !name[strspn(name, ALLOWED)], "'%s' is not a name", name);
    fputs(name, text->file);
}

static void write_named_type(const Text *text, Wire named)
{
    value_write_type(text, wire_field(named, NAMED_TYPE, "a name's type"));
    fputc(' ', text->file);
    write_name(text, wire_field(named, NAMED_NAME, "a name"));
}

static void write_binding(const Text *text, Wire binding)
{
    if (wire_has(binding, BINDING_VALUE))
        value_write(text, wire_field(binding, BINDING_VALUE, "a binding's value"));
    else
        write_name(text, wire_field(binding, BINDING_NAME, "a binding's name"));
}

static void write_input(const Text *text, Wire entry)
{
    write_name(text, wire_field(entry, MAP_KEY, "an input's key"));
    Wire argument = wire_field(entry, MAP_VALUE, "an argument");
    bool is_tuple = wire_count(argument, ARGUMENT_BINDINGS) != 1;
    fputs(is_tuple ? " = (" : " = ", text->file);
    write_list(text, argument, ARGUMENT_BINDINGS, write_binding);
    fputs(is_tuple ? ")" : "", text->file);
}

static void write_attribute(const Text *text, Wire entry)
{
    write_name(text, wire_field(entry, MAP_KEY, "an attribute's key"));
    fputs(" = ", text->file);
    value_write(text, wire_field(entry, MAP_VALUE, "an attribute's value"));
}

static void write_operation(const Text *text, Wire operation)
{
    fputs("            ", text->file);
    write_list(text, operation, OPERATION_OUTPUTS, write_named_type);
    fputs(wire_has(operation, OPERATION_OUTPUTS) ? " = " : "", text->file);
    write_name(text, wire_field(operation, OPERATION_TYPE, "an operation's type"));
    fputc('(', text->file);
    write_list(text, operation, OPERATION_INPUTS, write_input);
    fputs(")[", text->file);
    write_list(text, operation, OPERATION_ATTRIBUTES, write_attribute);
    fputs("];\n", text->file);
}

static unsigned opset_number(WireReader *reader, const char *name, uint64_t specification_version)
{
    for (size_t i = 0; i < LENGTH_OF(OPSETS); i++) {
        if (!support_equal(name, OPSETS[i].name))
            continue;
        WIRE_REQUIRE(reader, specification_version >= OPSETS[i].first_specification,
                     "%s needs specification version %" PRIu64, name,
                     OPSETS[i].first_specification);
        return OPSETS[i].number;
    }
    wire_refuse(reader, "the opset %s is not supported", name);
}

static Wire block_for(Wire function, const char *opset)
{
    for (Wire entry; wire_next(&function, FUNCTION_BLOCKS, &entry);) {
        if (support_equal(wire_text(entry, MAP_KEY, "a block's opset"), opset))
            return wire_field(entry, MAP_VALUE, "a block");
    }
    wire_refuse(function.reader, "a function has no block for its opset %s", opset);
}

static void write_function(Text *text, Wire entry, uint64_t specification_version)
{
    Wire function = wire_field(entry, MAP_VALUE, "a function");
    const char *opset = wire_text(function, FUNCTION_OPSET, "a function's opset");
    text->opset = opset_number(entry.reader, opset, specification_version);
    fputs("    func ", text->file);
    write_name(text, wire_field(entry, MAP_KEY, "a function's name"));
    fprintf(text->file, "<ios%u>(", text->opset);
    write_list(text, function, FUNCTION_INPUTS, write_named_type);
    fputs(") {\n", text->file);

    Wire block = block_for(function, opset);
    for (Wire rest = block, operation; wire_next(&rest, BLOCK_OPERATIONS, &operation);)
        write_operation(text, operation);
    fputs("        } -> (", text->file);
    write_list(text, block, BLOCK_OUTPUTS, write_name);
    fputs(");\n", text->file);
}

void text_write_program(Text *text, Wire program, uint64_t specification_version)
{
    WIRE_REQUIRE(program.reader, wire_number(program, PROGRAM_VERSION) == 1,
                 "the program's version is not 1");
    fputs("{\n", text->file);
    for (Wire entry; wire_next(&program, PROGRAM_FUNCTIONS, &entry);)
        write_function(text, entry, specification_version);
    fputc('}', text->file);
}
