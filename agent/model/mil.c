/* MIL text. The compiler refuses a statement that nothing uses, a mixture of dialects, and
 * parameters in the wrong kind of bracket, each with no more than "InvalidMILProgram". */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "agent/model/model.h"
#include "agent/model/pattern.h"

#define WEIGHTS_PATH "@model_path/weights/weight.bin"

typedef struct {
    const char *version;
    const char *build_info;
    const char *string, *int32, *uint64, *boolean; /* the scalar types */
} Spelling;

static const Spelling spellings[DIALECT_COUNT] = {
    [DIALECT_IOS18] = {"1.3",
                       "{\"coremlc-component-MIL\", \"3510.2.1\"}, "
                       "{\"coremlc-version\", \"3505.4.1\"}, "
                       "{\"coremltools-component-milinternal\", \"\"}, "
                       "{\"coremltools-version\", \"9.0\"}",
                       "string", "int32", "uint64", "bool"},
    [DIALECT_IOS16] = {"1.0", "{\"coremlc-version\", \"3505.4.1\"}", "tensor<string, []>",
                       "tensor<int32, []>", "tensor<uint64, []>", "tensor<bool, []>"},
};

typedef struct {
    Buf *out;
    const Model *model;
    const Spelling *spelling;
    ModelBlobs blobs;
} Mil;

/* A piece of a statement. All are made of our own names and numbers, and far shorter than this. */
typedef struct {
    char text[320];
} Phrase;

static Phrase PRINTF_LIKE(1) phrase(const char *format, ...)
{
    Phrase result;
    va_list args;

    va_start(args, format);
    vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    return result;
}

static Phrase tensor(const char *element, uint32_t first, uint32_t second)
{
    return phrase("tensor<%s, [%" PRIu32 ", %" PRIu32 ", 1, 1]>", element, first, second);
}

/* An input, an output or what lies between them. */
static Phrase activations(const Mil *mil, uint32_t channels)
{
    return phrase("tensor<fp16, [1, %" PRIu32 ", 1, %" PRIu32 "]>", channels,
                  mil->model->conv.shape.width);
}

static Phrase vector(const char *element, uint64_t length)
{
    return phrase("tensor<%s, [%" PRIu64 "]>", element, length);
}

static Phrase name_parameter(const Mil *mil, const char *name)
{
    return phrase("name = %s(\"%s\")", mil->spelling->string, name);
}

static Phrase blob(const Mil *mil, uint32_t index)
{
    return phrase("BLOBFILE(path = %s(\"" WEIGHTS_PATH "\"), offset = %s(%" PRIu64 "))",
                  mil->spelling->string, mil->spelling->uint64, mil->blobs.items[index].record);
}

static void begin_statement(const Mil *mil, const char *type, const char *name)
{
    buf_printf(mil->out, "        %s %s = ", type, name);
}

static void add_constant(const Mil *mil, const char *type, const char *name, const char *value)
{
    begin_statement(mil, type, name);
    buf_printf(mil->out, "const()[%s, val = %s(%s)];\n", name_parameter(mil, name).text, type,
               value);
}

static void add_call(const Mil *mil, const char *type, const char *name, const char *call)
{
    begin_statement(mil, type, name);
    buf_printf(mil->out, "%s[%s];\n", call, name_parameter(mil, name).text);
}

/* An operation from iOS 16 that makes a constant has its parameters in square brackets. */
static void add_int8_weights(const Mil *mil, const char *name)
{
    const Conv *conv = &mil->model->conv;

    begin_statement(mil, tensor("fp16", conv->shape.cout, conv->shape.cin).text, name);
    buf_printf(mil->out,
               "constexpr_affine_dequantize()[axis = %s(0), %s, quantized_data = %s(%s), ",
               mil->spelling->int32, name_parameter(mil, name).text,
               tensor("int8", conv->shape.cout, conv->shape.cin).text, blob(mil, 0).text);
    if (mil->model->dialect == DIALECT_IOS18)
        buf_add_text(mil->out, "scale = fp16(0x1p-3), zero_point = int8(0)];\n");
    else
        buf_printf(mil->out, "scale = %s(%s), zero_point = %s(%s)];\n",
                   vector("fp16", conv->shape.cout).text, blob(mil, 1).text,
                   vector("int8", conv->shape.cout).text, blob(mil, 2).text);
}

static void add_palette_weights(const Mil *mil, const char *name)
{
    const Conv *conv = &mil->model->conv;
    const Phrase type = tensor("fp16", conv->shape.cout, conv->shape.cin);

    if (mil->model->dialect == DIALECT_IOS18) {
        add_constant(mil, tensor("uint4", conv->shape.cout, conv->shape.cin).text, "w_ix",
                     blob(mil, 0).text);
        add_constant(mil, phrase("tensor<fp16, [1, 1, 1, 1, %d, 1]>", PATTERN_PALETTE_SIZE).text,
                     "w_tb", blob(mil, 1).text);
        add_call(mil, type.text, name, "constexpr_lut_to_dense(indices = w_ix, lut = w_tb)");
        return;
    }
    begin_statement(mil, type.text, name);
    buf_printf(mil->out,
               "constexpr_lut_to_dense()[indices = %s(%s), lut = %s(%s), %s, "
               "shape = tensor<uint32, [4]>([%" PRIu32 ", %" PRIu32 ", 1, 1])];\n",
               vector("uint8", mil->blobs.items[0].size).text, blob(mil, 0).text,
               vector("fp16", PATTERN_PALETTE_SIZE).text, blob(mil, 1).text,
               name_parameter(mil, name).text, conv->shape.cout, conv->shape.cin);
}

/* The seed is in the name so that the text, which names a model to the in-memory route, differs
 * whenever the weights do. */
static Phrase weights_name(const Mil *mil, uint32_t index)
{
    return phrase("w%" PRIu32 "_%08" PRIx32, index, mil->model->seed);
}

static void add_weights(const Mil *mil, uint32_t index)
{
    const ConvPart part = conv_part(&mil->model->conv, index);
    const Phrase name = weights_name(mil, index);

    /* With no default, a kind that is new to the table does not compile until it has a case. */
    switch (mil->model->conv.shape.kind) {
    case KIND_INT8:
        add_int8_weights(mil, name.text);
        break;
    case KIND_LUT4:
        add_palette_weights(mil, name.text);
        break;
    case KIND_FP16:
    case KIND_SPLIT_COUT:
    case KIND_SPLIT_CIN:
        add_constant(mil, tensor("fp16", part.rows, part.columns).text, name.text,
                     blob(mil, index).text);
        break;
    case KIND_LUT8: /* conv_validate refuses these */
    case KIND_UNKNOWN:
        break;
    }
}

static void add_conv_constants(const Mil *mil)
{
    add_constant(mil, "tensor<int32, [2]>", "k_st", "[1, 1]");
    add_constant(mil, mil->spelling->string, "k_pt", "\"valid\"");
    add_constant(mil, "tensor<int32, [4]>", "k_pd", "[0, 0, 0, 0]");
    add_constant(mil, "tensor<int32, [2]>", "k_dl", "[1, 1]");
    add_constant(mil, mil->spelling->int32, "k_gr", "1");
}

static void add_conv(const Mil *mil, uint32_t index, const char *input, const char *output)
{
    const Phrase call = phrase("conv(dilations = k_dl, groups = k_gr, pad = k_pd, pad_type = k_pt, "
                               "strides = k_st, weight = %s, x = %s)",
                               weights_name(mil, index).text, input);

    add_call(mil, activations(mil, conv_part(&mil->model->conv, index).rows).text, output,
             call.text);
}

static Phrase numbered(const char *stem, uint32_t index)
{
    return phrase("%s%" PRIu32, stem, index);
}

static void add_cout_split(const Mil *mil)
{
    const Conv *conv = &mil->model->conv;

    for (uint32_t i = 0; i < conv->shape.parts; i++)
        add_conv(mil, i, "x", numbered("p", i).text);
    add_constant(mil, mil->spelling->int32, "j_ax", "1");
    add_constant(mil, mil->spelling->boolean, "j_il", "false");
    begin_statement(mil, activations(mil, conv->shape.cout).text, "y");
    buf_add_text(mil->out, "concat(axis = j_ax, interleave = j_il, values = (p0");
    for (uint32_t i = 1; i < conv->shape.parts; i++)
        buf_printf(mil->out, ", p%" PRIu32, i);
    buf_printf(mil->out, "))[%s];\n", name_parameter(mil, "y").text);
}

static void add_slice(const Mil *mil, uint32_t index, const char *name)
{
    const ConvPart part = conv_part(&mil->model->conv, index);
    const bool by_size = mil->model->conv.slice_by_size;
    const Phrase start = numbered("lo", index), extent = numbered(by_size ? "n" : "hi", index);
    const uint32_t channels = part.columns + (by_size ? 0 : part.first_column);

    add_constant(mil, "tensor<int32, [4]>", start.text,
                 phrase("[0, %" PRIu32 ", 0, 0]", part.first_column).text);
    add_constant(
        mil, "tensor<int32, [4]>", extent.text,
        phrase("[1, %" PRIu32 ", 1, %" PRIu32 "]", channels, mil->model->conv.shape.width).text);
    add_call(mil, activations(mil, part.columns).text, name,
             phrase("%s(begin = %s, %s = %s, x = x)", by_size ? "slice_by_size" : "slice_by_index",
                    start.text, by_size ? "size" : "end", extent.text)
                 .text);
}

static void add_cin_split(const Mil *mil)
{
    const Conv *conv = &mil->model->conv;
    Phrase total = numbered("p", 0);

    for (uint32_t i = 0; i < conv->shape.parts; i++) {
        add_slice(mil, i, numbered("x", i).text);
        add_conv(mil, i, numbered("x", i).text, numbered("p", i).text);
    }
    for (uint32_t i = 1; i < conv->shape.parts; i++) {
        const Phrase call = phrase("add(x = %s, y = p%" PRIu32 ")", total.text, i);
        total = i + 1 == conv->shape.parts ? phrase("y") : numbered("s", i);
        add_call(mil, activations(mil, conv->shape.cout).text, total.text, call.text);
    }
}

void model_add_mil(const Model *model, Buf *out)
{
    const Spelling *spelling = &spellings[model->dialect];
    const Mil mil = {out, model, spelling, model_blobs(model)};

    buf_printf(out, "program(%s)\n[buildInfo = dict<%s, %s>({%s})]\n{\n", spelling->version,
               spelling->string, spelling->string, spelling->build_info);
    buf_printf(out, "    func main<%s>(%s x) {\n", model_dialect_names[model->dialect],
               activations(&mil, model->conv.shape.cin).text);
    for (uint32_t i = 0; i < model->conv.shape.parts; i++)
        add_weights(&mil, i);
    add_conv_constants(&mil);
    if (model->conv.shape.kind == KIND_SPLIT_COUT)
        add_cout_split(&mil);
    else if (model->conv.shape.kind == KIND_SPLIT_CIN)
        add_cin_split(&mil);
    else
        add_conv(&mil, 0, "x", "y");
    buf_add_text(out, "    } -> (y);\n}\n");
}
