/* The compiler refuses a statement that nothing uses, a mixture of dialects, and parameters in the
 * wrong kind of bracket, each with no more than "InvalidMILProgram". */
#include "agent/graph/mil.h"

#include <inttypes.h>

#include "agent/graph/graph.h"
#include "agent/model/half.h"
#include "common/base/file.h"

typedef struct {
    const char *version;
    const char *build_info;
    MilSpelling scalars;
} Spelling;

static const Spelling spellings[DIALECT_COUNT] = {
    [DIALECT_IOS18] = {"1.3",
                       "{\"coremlc-component-MIL\", \"3510.2.1\"}, "
                       "{\"coremlc-version\", \"3505.4.1\"}, "
                       "{\"coremltools-component-milinternal\", \"\"}, "
                       "{\"coremltools-version\", \"9.0\"}",
                       SPELLING_PLAIN},
    [DIALECT_IOS16] = {"1.0", "{\"coremlc-version\", \"3505.4.1\"}", SPELLING_TENSOR},
};

static void add_numbers(const MilValue *value, Buf *out)
{
    buf_add_text(out, value->type.rank > 0 ? "[" : "");
    for (uint32_t i = 0; i < graph_number_count(&value->type); i++) {
        buf_add_text(out, i > 0 ? ", " : "");
        if (value->type.element == MIL_BOOL)
            buf_add_text(out, value->numbers[i] ? "true" : "false");
        else if (value->type.element == MIL_FP16)
            buf_printf(out, "%a", half_to_double((Half)value->numbers[i]));
        else
            buf_printf(out, "%" PRId32, value->numbers[i]);
    }
    buf_add_text(out, value->type.rank > 0 ? "]" : "");
}

static void add_argument(const Spelling *spelling, const MilParameter *parameter, Buf *out)
{
    const MilValue *value = &parameter->value;

    if (parameter->operand.text[0]) {
        buf_add_text(out, parameter->operand.text);
        return;
    }
    mil_type_add_text(&value->type, spelling->scalars, out);
    buf_add_char(out, '(');
    if (value->blob_record)
        mil_add_blob_text(GRAPH_WEIGHTS_PATH, value->blob_record, spelling->scalars, out);
    else if (value->type.element == MIL_STRING)
        buf_printf(out, "\"%s\"", value->text.text);
    else
        add_numbers(value, out);
    buf_add_char(out, ')');
}

static void add_inputs(const Spelling *spelling, const MilOperation *operation, Buf *out)
{
    for (uint32_t first = 0, length; first < operation->input_count; first += length) {
        length = graph_list_length(operation, first);
        buf_printf(out, "%s%s = %s", first > 0 ? ", " : "", operation->inputs[first].key.text,
                   length > 1 ? "(" : "");
        for (uint32_t i = 0; i < length; i++) {
            buf_add_text(out, i > 0 ? ", " : "");
            add_argument(spelling, &operation->inputs[first + i], out);
        }
        buf_add_text(out, length > 1 ? ")" : "");
    }
}

static void add_statement(const Spelling *spelling, const MilOperation *operation, Buf *out)
{
    buf_add_text(out, "        ");
    mil_type_add_text(&operation->result, spelling->scalars, out);
    buf_printf(out, " %s = %s(", operation->name.text, operation->type.text);
    add_inputs(spelling, operation, out);
    buf_add_text(out, ")[");
    for (uint32_t i = 0; i < operation->attribute_count; i++) {
        buf_printf(out, "%s%s = ", i > 0 ? ", " : "", operation->attributes[i].key.text);
        add_argument(spelling, &operation->attributes[i], out);
    }
    buf_add_text(out, "];\n");
}

bool mil_add_text(const Model *model, Buf *out, Error *err)
{
    const Spelling *spelling = &spellings[model->dialect];
    const Label string = mil_scalar_name(MIL_STRING, spelling->scalars);
    Graph graph;

    const bool built = graph_build(&graph, model, GRAPH_FOR_TEXT, err);
    buf_printf(out, "program(%s)\n[buildInfo = dict<%s, %s>({%s})]\n{\n    func main<%s>(",
               spelling->version, string.text, string.text, spelling->build_info,
               model_dialect_names[model->dialect]);
    mil_type_add_text(&graph.input, spelling->scalars, out);
    buf_add_text(out, " " GRAPH_INPUT ") {\n");
    for (size_t i = 0; i < graph.operations.count; i++)
        add_statement(spelling, &graph.operations.items[i], out);
    buf_add_text(out, "    } -> (" GRAPH_OUTPUT ");\n}\n");
    graph_free(&graph);
    return built && buf_check(out, err);
}

bool mil_write(const Model *model, const char *folder, Error *err)
{
    Buf text = buf_new(MIB);

    const bool ok =
        mil_add_text(model, &text, err) && model_write(model, folder, MODEL_TEXT, &text, err);
    buf_free(&text);
    return ok;
}
