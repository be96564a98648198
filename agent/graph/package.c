#include "agent/graph/package.h"

#include <sodium.h>

#include "agent/graph/graph.h"
#include "agent/model/half.h"
#include "common/base/file.h"
#include "common/base/json_writer.h"
#include "gen/package.pb-c.h"

#define AUTHOR "com.apple.CoreML"
#define SPECIFICATION "model.mlmodel"

enum { ARRAY_FP16 = 65552, PROGRAM_VERSION = 1 };

static const struct {
    int32_t specification_version;
    Label opset;
} dialects[DIALECT_COUNT] = {
    [DIALECT_IOS18] = {9, {"CoreML8"}},
    [DIALECT_IOS16] = {7, {"CoreML6"}},
};

/* protobuf-c's messages only point to their parts. Each of these holds a message with all of them,
 * and points into the graph for its strings. */

typedef struct {
    Ml__Type type;
    Ml__TensorType tensor;
    Ml__Dimension dimensions[MIL_MAX_RANK], *list[MIL_MAX_RANK];
    Ml__Size sizes[MIL_MAX_RANK];
} TypeMessage;

typedef struct {
    Ml__NamedType named, *list;
    TypeMessage type;
} NamedMessage;

typedef struct {
    Ml__Value value;
    TypeMessage type;
    Ml__Blob blob;
    Ml__Immediate immediate;
    Ml__Tensor tensor;
    Ml__Ints ints;
    Ml__Bools bools;
    Ml__Strings strings;
    Ml__Bytes bytes;
    char *text;
    Label path;
    uint8_t packed[GRAPH_MAX_NUMBERS * sizeof(uint32_t)];
} ValueMessage;

typedef struct {
    Ml__Operation operation;
    NamedMessage output;
    Ml__InputEntry inputs[GRAPH_MAX_INPUTS], *input_list[GRAPH_MAX_INPUTS];
    Ml__Argument arguments[GRAPH_MAX_INPUTS];
    Ml__Binding bindings[GRAPH_MAX_INPUTS], *binding_list[GRAPH_MAX_INPUTS];
    ValueMessage bound[GRAPH_MAX_INPUTS];
    Ml__AttributeEntry attributes[GRAPH_MAX_ATTRIBUTES], *attribute_list[GRAPH_MAX_ATTRIBUTES];
    ValueMessage values[GRAPH_MAX_ATTRIBUTES];
} OperationMessage;

typedef struct {
    Ml__Feature feature, *list;
    Ml__FeatureType type;
    Ml__ArrayType array;
    int64_t shape[MIL_MAX_RANK];
} FeatureMessage;

static Ml__Type *fill_type(TypeMessage *message, const MilType *type)
{
    for (uint32_t i = 0; i < type->rank; i++) {
        ml__size__init(&message->sizes[i]);
        message->sizes[i].size = type->sizes[i];
        ml__dimension__init(message->list[i] = &message->dimensions[i]);
        message->dimensions[i].constant = &message->sizes[i];
    }
    ml__tensor_type__init(&message->tensor);
    message->tensor.element = (int32_t)type->element;
    message->tensor.rank = type->rank;
    message->tensor.n_dimensions = type->rank;
    message->tensor.dimensions = message->list;
    ml__type__init(&message->type);
    message->type.tensor = &message->tensor;
    return &message->type;
}

/* Gives a list of one. */
static Ml__NamedType **fill_named(NamedMessage *message, char *name, const MilType *type)
{
    ml__named_type__init(message->list = &message->named);
    message->named.name = name;
    message->named.type = fill_type(&message->type, type);
    return &message->list;
}

/* The types that protobuf lacks are stored as little-endian bytes. */
static ProtobufCBinaryData pack_numbers(const MilValue *value, uint8_t *bytes)
{
    const MilElement element = value->type.element;
    const size_t width = element == MIL_UINT32 ? 4 : element == MIL_FP16 ? sizeof(Half) : 1;
    const size_t size = width * graph_number_count(&value->type);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((uint32_t)value->numbers[i / width] >> 8 * (i % width));
    return (ProtobufCBinaryData){size, bytes};
}

static Ml__Tensor *fill_tensor(ValueMessage *message, MilValue *value)
{
    Ml__Tensor *tensor = &message->tensor;

    ml__tensor__init(tensor);
    if (value->type.element == MIL_STRING) {
        ml__strings__init(tensor->strings = &message->strings);
        message->text = value->text.text;
        message->strings.n_values = 1;
        message->strings.values = &message->text;
    } else if (value->type.element == MIL_INT32) {
        ml__ints__init(tensor->ints = &message->ints);
        message->ints.n_values = graph_number_count(&value->type);
        message->ints.values = value->numbers;
    } else if (value->type.element == MIL_BOOL) {
        ml__bools__init(tensor->bools = &message->bools);
        message->bools.n_values = graph_number_count(&value->type);
        message->bools.values = value->numbers;
    } else {
        ml__bytes__init(tensor->bytes = &message->bytes);
        message->bytes.values = pack_numbers(value, message->packed);
    }
    return tensor;
}

static Ml__Value *fill_value(ValueMessage *message, MilValue *value)
{
    ml__value__init(&message->value);
    message->value.type = fill_type(&message->type, &value->type);
    if (value->blob_record) {
        ml__blob__init(message->value.blob = &message->blob);
        message->path = (Label){GRAPH_WEIGHTS_PATH};
        message->blob.file_name = message->path.text;
        message->blob.offset = value->blob_record;
    } else {
        ml__immediate__init(message->value.immediate = &message->immediate);
        message->immediate.tensor = fill_tensor(message, value);
    }
    return &message->value;
}

static void fill_inputs(OperationMessage *message, MilOperation *operation)
{
    for (uint32_t i = 0; i < operation->input_count; i++) {
        MilParameter *input = &operation->inputs[i];
        ml__binding__init(message->binding_list[i] = &message->bindings[i]);
        message->bindings[i].name = input->operand.text;
        if (!input->operand.text[0])
            message->bindings[i].value = fill_value(&message->bound[i], &input->value);
    }
    for (uint32_t i = 0; i < operation->input_count; i += graph_list_length(operation, i)) {
        ml__argument__init(&message->arguments[i]);
        message->arguments[i].n_bindings = graph_list_length(operation, i);
        message->arguments[i].bindings = &message->binding_list[i];
        ml__input_entry__init(&message->inputs[i]);
        message->inputs[i].key = operation->inputs[i].key.text;
        message->inputs[i].value = &message->arguments[i];
        message->input_list[message->operation.n_inputs++] = &message->inputs[i];
    }
    message->operation.inputs = message->input_list;
}

static Ml__Operation *fill_operation(OperationMessage *message, MilOperation *operation)
{
    ml__operation__init(&message->operation);
    message->operation.type = operation->type.text;
    fill_inputs(message, operation);
    message->operation.n_outputs = 1;
    message->operation.outputs =
        fill_named(&message->output, operation->name.text, &operation->result);
    for (uint32_t i = 0; i < operation->attribute_count; i++) {
        MilParameter *attribute = &operation->attributes[i];
        ml__attribute_entry__init(message->attribute_list[i] = &message->attributes[i]);
        message->attributes[i].key = attribute->key.text;
        message->attributes[i].value = fill_value(&message->values[i], &attribute->value);
    }
    message->operation.n_attributes = operation->attribute_count;
    message->operation.attributes = message->attribute_list;
    return &message->operation;
}

/* Gives a list of one. */
static Ml__Feature **fill_feature(FeatureMessage *message, char *name, const MilType *type)
{
    for (uint32_t i = 0; i < type->rank; i++)
        message->shape[i] = type->sizes[i];
    ml__array_type__init(&message->array);
    message->array.n_shape = type->rank;
    message->array.shape = message->shape;
    message->array.data_type = ARRAY_FP16;
    ml__feature_type__init(&message->type);
    message->type.array = &message->array;
    ml__feature__init(message->list = &message->feature);
    message->feature.name = name;
    message->feature.type = &message->type;
    return &message->list;
}

static void add_model(const Graph *graph, Dialect dialect, Ml__Operation **operations, Buf *out)
{
    char input[] = GRAPH_INPUT, output[] = GRAPH_OUTPUT, function_name[] = "main";
    Label opset = dialects[dialect].opset;
    FeatureMessage features[2];
    NamedMessage parameter;

    Ml__Block block;
    ml__block__init(&block);
    block.n_outputs = 1;
    block.outputs = (char *[]){output};
    block.n_operations = graph->operations.count;
    block.operations = operations;

    Ml__BlockEntry block_entry;
    ml__block_entry__init(&block_entry);
    block_entry.key = opset.text;
    block_entry.value = &block;

    Ml__Function function;
    ml__function__init(&function);
    function.n_inputs = function.n_blocks = 1;
    function.inputs = fill_named(&parameter, input, &graph->input);
    function.opset = opset.text;
    function.blocks = (Ml__BlockEntry *[]){&block_entry};

    Ml__FunctionEntry function_entry;
    ml__function_entry__init(&function_entry);
    function_entry.key = function_name;
    function_entry.value = &function;

    Ml__Program program;
    ml__program__init(&program);
    program.version = PROGRAM_VERSION;
    program.n_functions = 1;
    program.functions = (Ml__FunctionEntry *[]){&function_entry};

    Ml__Description description;
    ml__description__init(&description);
    description.n_inputs = description.n_outputs = 1;
    description.inputs = fill_feature(&features[0], input, &graph->input);
    description.outputs = fill_feature(&features[1], output, &graph->output);

    Ml__Model model;
    ml__model__init(&model);
    model.specification_version = dialects[dialect].specification_version;
    model.description = &description;
    model.program = &program;

    uint8_t *bytes = buf_extend(out, ml__model__get_packed_size(&model));
    if (bytes)
        ml__model__pack(&model, bytes);
}

bool package_add_specification(const Model *model, Buf *out, Error *err)
{
    Graph graph;
    bool ok = graph_build(&graph, model, GRAPH_FOR_PACKAGE, err);
    const size_t count = graph.operations.count;
    OperationMessage *messages = ok ? error_calloc(count, sizeof *messages, err) : NULL;
    VEC(Ml__Operation *) operations = {0};

    ok = messages;
    for (size_t i = 0; ok && i < count; i++)
        ok = vec_append(&operations, fill_operation(&messages[i], &graph.operations.items[i])) ||
             error_no_memory(err);
    if (ok)
        add_model(&graph, model->dialect, operations.items, out);
    vec_free(&operations);
    free(messages);
    graph_free(&graph);
    return ok && buf_check(out, err);
}

/* Of version 4, in capitals as Core ML's own. */
static Label new_uuid(void)
{
    return label_format("%08X-%04X-4%03X-%04X-%04X%08X", randombytes_random(),
                        randombytes_uniform(0x10000), randombytes_uniform(0x1000),
                        0x8000 | randombytes_uniform(0x4000), randombytes_uniform(0x10000),
                        randombytes_random());
}

static void write_item(const char *uuid, const char *name, const char *what, JsonWriter *json)
{
    json_open_object(json, uuid);
    json_put_text(json, "author", AUTHOR);
    json_put_text(json, "description", what);
    json_put_text(json, "name", name);
    json_put_text(json, "path", label_format(AUTHOR "/%s", name).text);
    json_close(json);
}

static void add_manifest(Buf *out)
{
    const Label root = new_uuid();
    JsonWriter json = json_writer(out, 3);

    json_open_object(&json, NULL);
    json_put_text(&json, "fileFormatVersion", "1.0.0");
    json_open_object(&json, "itemInfoEntries");
    write_item(root.text, SPECIFICATION, "CoreML Model Specification", &json);
    write_item(new_uuid().text, MODEL_WEIGHTS_FOLDER, "CoreML Model Weights", &json);
    json_close(&json);
    json_put_text(&json, "rootModelIdentifier", root.text);
    json_close(&json);
}

bool package_write(const Model *model, const char *path, Error *err)
{
    Buf specification = buf_new(MIB), manifest = buf_new(MIB);
    Path data, file;

    add_manifest(&manifest);
    const bool ok = package_add_specification(model, &specification, err) &&
                    path_format(&data, err, "%s/" PACKAGE_DATA "/" AUTHOR, path) &&
                    model_write(model, data.text, SPECIFICATION, &specification, err) &&
                    buf_check(&manifest, err) &&
                    path_format(&file, err, "%s/" PACKAGE_MANIFEST, path) &&
                    file_write(file.text, manifest.data, manifest.size, err);
    buf_free(&specification);
    buf_free(&manifest);
    return ok;
}
