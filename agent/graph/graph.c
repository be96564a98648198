#include "agent/graph/graph.h"

#include <inttypes.h>

#include "agent/model/pattern.h"
#include "common/base/text.h"

typedef struct {
    Graph *graph;
    const Model *model;
    GraphUse use;
    ModelBlobs blobs;
    bool out_of_memory;
    MilOperation spare; /* written to in that case */
} Builder;

static MilType matrix(MilElement element, uint32_t rows, uint32_t columns)
{
    return (MilType){element, 4, {rows, columns, 1, 1}};
}

static MilType vector(MilElement element, uint32_t length)
{
    return (MilType){element, 1, {length}};
}

/* An input, an output or what lies between them. */
static MilType activations(const Model *model, uint32_t channels)
{
    return (MilType){MIL_FP16, 4, {1, channels, 1, model->conv.shape.width}};
}

static MilValue scalar(MilElement element, int32_t number)
{
    return (MilValue){.type = {.element = element}, .numbers = {number}};
}

static MilValue string(const char *text)
{
    return (MilValue){.type = {.element = MIL_STRING}, .text = label_format("%s", text)};
}

static MilValue four(MilElement element, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (MilValue){.type = vector(element, 4),
                      .numbers = {(int32_t)a, (int32_t)b, (int32_t)c, (int32_t)d}};
}

static MilValue blob(const Builder *builder, MilType type, uint32_t index)
{
    return (MilValue){.type = type, .blob_record = builder->blobs.items[index].record};
}

static Label numbered(const char *stem, uint32_t index)
{
    return label_format("%s_%" PRIu32, stem, index);
}

static void add_attribute(MilOperation *operation, const char *key, MilValue value)
{
    uint32_t at = operation->attribute_count++;

    for (; at > 0 && text_compare(operation->attributes[at - 1].key.text, key) > 0; at--)
        operation->attributes[at] = operation->attributes[at - 1];
    operation->attributes[at] = (MilParameter){.key = label_format("%s", key), .value = value};
}

static MilParameter *add_input(MilOperation *operation, const char *key, const char *operand)
{
    MilParameter *input = &operation->inputs[operation->input_count++];

    *input = (MilParameter){.key = label_format("%s", key), .operand = label_format("%s", operand)};
    return input;
}

/* The operation is valid until the next is added. */
static MilOperation *add_operation(Builder *builder, const char *type, const char *name,
                                   MilType result)
{
    MilOperation *operation = vec_push(&builder->graph->operations);

    if (!operation) {
        builder->out_of_memory = true;
        operation = &builder->spare;
    }
    *operation = (MilOperation){
        .type = label_format("%s", type), .name = label_format("%s", name), .result = result};
    add_attribute(operation, "name", string(name));
    return operation;
}

static void add_constant(Builder *builder, const char *name, MilValue value)
{
    add_attribute(add_operation(builder, "const", name, value.type), "val", value);
}

/* An operation from iOS 16 that makes a constant has attributes, and no inputs. */
static void add_int8_weights(Builder *builder, const char *name, MilType dense)
{
    const uint32_t cout = dense.sizes[0], cin = dense.sizes[1];
    const bool per_channel = builder->model->dialect == DIALECT_IOS16;
    MilOperation *weights = add_operation(builder, "constexpr_affine_dequantize", name, dense);

    add_attribute(weights, "axis", scalar(MIL_INT32, 0));
    add_attribute(weights, "quantized_data", blob(builder, matrix(MIL_INT8, cout, cin), 0));
    add_attribute(weights, "scale",
                  per_channel ? blob(builder, vector(MIL_FP16, cout), 1)
                              : scalar(MIL_FP16, PATTERN_INT8_SCALE));
    add_attribute(weights, "zero_point",
                  per_channel ? blob(builder, vector(MIL_INT8, cout), 2) : scalar(MIL_INT8, 0));
}

static void add_ios16_palette_weights(Builder *builder, const char *name, MilType dense)
{
    const uint32_t packed_bytes = (uint32_t)builder->blobs.items[0].size;
    MilOperation *weights = add_operation(builder, "constexpr_lut_to_dense", name, dense);

    add_attribute(weights, "indices", blob(builder, vector(MIL_UINT8, packed_bytes), 0));
    add_attribute(weights, "lut", blob(builder, vector(MIL_FP16, PATTERN_PALETTE_SIZE), 1));
    add_attribute(weights, "shape", four(MIL_UINT32, dense.sizes[0], dense.sizes[1], 1, 1));
}

/* Text that is known to compile names the two values, and coremltools writes them in place. */
static void add_ios18_palette_weights(Builder *builder, const char *name, MilType dense)
{
    const MilValue indices = blob(builder, matrix(MIL_UINT4, dense.sizes[0], dense.sizes[1]), 0);
    const MilValue table =
        blob(builder, (MilType){MIL_FP16, 6, {1, 1, 1, 1, PATTERN_PALETTE_SIZE, 1}}, 1);
    const bool named = builder->use == GRAPH_FOR_TEXT;

    if (named) {
        add_constant(builder, "indices_0", indices);
        add_constant(builder, "lut_0", table);
    }

    MilOperation *weights = add_operation(builder, "constexpr_lut_to_dense", name, dense);
    add_input(weights, "indices", named ? "indices_0" : "")->value = indices;
    add_input(weights, "lut", named ? "lut_0" : "")->value = table;
}

/* The text names a model to the in-memory route, so with the seed it differs whenever the weights
 * do. */
static Label weights_name(const Builder *builder, uint32_t index)
{
    return label_format("conv_%" PRIu32 "_weight_%" PRIx32, index,
                        builder->use == GRAPH_FOR_TEXT ? builder->model->seed : 0);
}

static void add_weights(Builder *builder, uint32_t index)
{
    const ConvPart part = conv_part(&builder->model->conv, index);
    const MilType dense = matrix(MIL_FP16, part.rows, part.columns);
    const Label name = weights_name(builder, index);

    /* With no default, a kind that is new to the table does not compile until it has a case. */
    switch (builder->model->conv.shape.kind) {
    case KIND_INT8:
        add_int8_weights(builder, name.text, dense);
        break;
    case KIND_LUT4:
        if (builder->model->dialect == DIALECT_IOS16)
            add_ios16_palette_weights(builder, name.text, dense);
        else
            add_ios18_palette_weights(builder, name.text, dense);
        break;
    case KIND_FP16:
    case KIND_SPLIT_COUT:
    case KIND_SPLIT_CIN:
        add_constant(builder, name.text, blob(builder, dense, index));
        break;
    case KIND_LUT8: /* conv_validate refuses these */
    case KIND_UNKNOWN:
        break;
    }
}

/* All the convolutions share them. */
static void add_conv_constants(Builder *builder)
{
    const MilValue ones = {.type = vector(MIL_INT32, 2), .numbers = {1, 1}};

    add_constant(builder, "conv_0_pad_type_0", string("valid"));
    add_constant(builder, "conv_0_strides_0", ones);
    add_constant(builder, "conv_0_pad_0", four(MIL_INT32, 0, 0, 0, 0));
    add_constant(builder, "conv_0_dilations_0", ones);
    add_constant(builder, "conv_0_groups_0", scalar(MIL_INT32, 1));
}

static void add_conv(Builder *builder, uint32_t index, const char *input, const char *output)
{
    static const char *const shared[] = {"dilations", "groups", "pad", "pad_type", "strides"};
    const uint32_t rows = conv_part(&builder->model->conv, index).rows;
    MilOperation *conv = add_operation(builder, "conv", output, activations(builder->model, rows));

    for (size_t i = 0; i < COUNT_OF(shared); i++)
        add_input(conv, shared[i], label_format("conv_0_%s_0", shared[i]).text);
    add_input(conv, "weight", weights_name(builder, index).text);
    add_input(conv, "x", input);
}

static void add_cout_split(Builder *builder, const char *output)
{
    const uint32_t parts = builder->model->conv.shape.parts;

    for (uint32_t i = 0; i < parts; i++)
        add_conv(builder, i, GRAPH_INPUT, numbered("part", i).text);
    add_constant(builder, "axis_0", scalar(MIL_INT32, 1));
    add_constant(builder, "interleave_0", scalar(MIL_BOOL, false));

    MilOperation *concat = add_operation(builder, "concat", output, builder->graph->output);
    add_input(concat, "axis", "axis_0");
    add_input(concat, "interleave", "interleave_0");
    for (uint32_t i = 0; i < parts; i++)
        add_input(concat, "values", numbered("part", i).text);
}

static void add_slice(Builder *builder, uint32_t index, const char *name)
{
    const Conv *conv = &builder->model->conv;
    const ConvPart part = conv_part(conv, index);
    const char *extent = conv->slice_by_size ? "size" : "end";
    const uint32_t channels = part.columns + (conv->slice_by_size ? 0 : part.first_column);

    add_constant(builder, numbered("begin", index).text,
                 four(MIL_INT32, 0, part.first_column, 0, 0));
    add_constant(builder, numbered(extent, index).text,
                 four(MIL_INT32, 1, channels, 1, conv->shape.width));

    MilOperation *slice =
        add_operation(builder, conv->slice_by_size ? "slice_by_size" : "slice_by_index", name,
                      activations(builder->model, part.columns));
    add_input(slice, "begin", numbered("begin", index).text);
    add_input(slice, extent, numbered(extent, index).text);
    add_input(slice, "x", GRAPH_INPUT);
}

static void add_cin_split(Builder *builder, const char *output)
{
    const uint32_t parts = builder->model->conv.shape.parts;

    for (uint32_t i = 0; i < parts; i++) {
        add_slice(builder, i, numbered("slice", i).text);
        add_conv(builder, i, numbered("slice", i).text, numbered("part", i).text);
    }
    for (uint32_t i = 1; i < parts; i++) {
        const Label sum = numbered("sum", i);
        MilOperation *add = add_operation(builder, "add", i + 1 == parts ? output : sum.text,
                                          builder->graph->output);
        add_input(add, "x", numbered(i == 1 ? "part" : "sum", i - 1).text);
        add_input(add, "y", numbered("part", i).text);
    }
}

bool graph_build(Graph *graph, const Model *model, GraphUse use, Error *err)
{
    const Shape shape = model->conv.shape;
    const bool identity = model->conv.identity || use == GRAPH_FOR_PACKAGE;
    const char *result = identity ? "conv_0" : GRAPH_OUTPUT;
    Builder builder = {.graph = graph, .model = model, .use = use, .blobs = model_blobs(model)};

    *graph =
        (Graph){.input = activations(model, shape.cin), .output = activations(model, shape.cout)};
    for (uint32_t i = 0; i < shape.parts; i++)
        add_weights(&builder, i);
    add_conv_constants(&builder);
    if (shape.kind == KIND_SPLIT_COUT)
        add_cout_split(&builder, result);
    else if (shape.kind == KIND_SPLIT_CIN)
        add_cin_split(&builder, result);
    else
        add_conv(&builder, 0, GRAPH_INPUT, result);
    if (identity)
        add_input(add_operation(&builder, "identity", GRAPH_OUTPUT, graph->output), "x", result);
    return !builder.out_of_memory || error_no_memory(err);
}

void graph_free(Graph *graph)
{
    vec_free(&graph->operations);
}

uint32_t graph_list_length(const MilOperation *operation, uint32_t first)
{
    uint32_t end = first + 1;

    while (end < operation->input_count &&
           text_equal(operation->inputs[end].key.text, operation->inputs[first].key.text))
        end++;
    return end - first;
}
