#include "agent/mil/layer.h"

/* What an operation makes of its weight's shape. A size of 0 is one that cannot be told. */
typedef struct {
    uint64_t cout, cin, kernel, groups;
    uint32_t weight_axis, output_axis;
} Layout;

typedef Layout LayoutOf(const MilFunction *function, const MilLayer *layer, const MilType *output);

static uint64_t size_at(const MilType *type, uint32_t axis)
{
    return axis < type->rank ? mil_type_product(type, axis, axis + 1) : 0;
}

static Layout conv_layout(const MilFunction *function, const MilLayer *layer, const MilType *output)
{
    const MilType *type = &layer->operand->type;
    int32_t groups = 1;

    (void)output;
    if (!mil_number(function, layer->statement, "groups", &groups) || groups < 1)
        return (Layout){0};
    return (Layout){size_at(type, 0),
                    size_at(type, 1),
                    mil_type_product(type, 2, type->rank),
                    (uint64_t)groups,
                    0,
                    1};
}

/* Its weight is Cin by Cout over the groups. */
static Layout transposed_layout(const MilFunction *function, const MilLayer *layer,
                                const MilType *output)
{
    const Layout stored = conv_layout(function, layer, output);

    if (stored.groups == 0 || stored.cout % stored.groups != 0)
        return (Layout){0};
    return (Layout){stored.cin * stored.groups,
                    stored.cout / stored.groups,
                    stored.kernel,
                    stored.groups,
                    MIL_NONE,
                    1};
}

static Layout linear_layout(const MilFunction *function, const MilLayer *layer,
                            const MilType *output)
{
    const MilType *type = &layer->operand->type;

    (void)function;
    return (Layout){size_at(type, 0), size_at(type, 1), type->rank == 2, 1, 0, output->rank - 1};
}

/* It takes one step of its sequence at a time. */
static Layout recurrent_layout(const MilFunction *function, const MilLayer *layer,
                               const MilType *output)
{
    Layout layout = linear_layout(function, layer, output);

    layout.weight_axis = layout.output_axis = MIL_NONE;
    return layout;
}

/* A stack of matrices is like as many groups. */
static Layout matmul_layout(const MilFunction *function, const MilLayer *layer,
                            const MilType *output)
{
    const MilType *type = &layer->operand->type;
    const bool is_left = span_is(layer->operand->key, "x");
    int32_t transposed = 0;

    if (type->rank == 0 || !mil_number(function, layer->statement,
                                       is_left ? "transpose_x" : "transpose_y", &transposed))
        return (Layout){0};
    if (type->rank == 1)
        return (Layout){1, size_at(type, 0), 1, 1, MIL_NONE, MIL_NONE};

    const uint32_t last = type->rank - 1;
    const bool rows_are_outputs = is_left != (transposed != 0);
    const uint64_t stack = mil_type_product(type, 0, last - 1);
    const uint32_t axis = rows_are_outputs ? last - 1 : last;

    /* A vector on the right takes the result's last axis away. */
    const uint32_t from_end = is_left && output->rank >= type->rank ? 2 : 1;
    return (Layout){stack <= SHAPE_MAX_CHANNELS ? stack * size_at(type, axis) : 0,
                    size_at(type, rows_are_outputs ? last : last - 1),
                    1,
                    stack,
                    axis,
                    output->rank - from_end};
}

static Layout no_layout(const MilFunction *function, const MilLayer *layer, const MilType *output)
{
    (void)function, (void)layer, (void)output;
    return (Layout){0};
}

typedef struct {
    const char *operation;
    LayoutOf *layout;
    const char *keys[MIL_MAX_LAYERS_OF_STATEMENT]; /* none: whichever operand is constant */
} Rule;

static const Rule rules[] = {
    {"conv", conv_layout, {"weight"}},
    {"conv_quantized", conv_layout, {"weight"}},
    {"conv_transpose", transposed_layout, {"weight"}},
    {"linear", linear_layout, {"weight"}},
    {"matmul", matmul_layout, {NULL}},
    {"einsum", no_layout, {NULL}},
    {"lstm", recurrent_layout, {"weight_ih", "weight_hh", "weight_ih_back", "weight_hh_back"}},
    {"gru", recurrent_layout, {"weight_ih", "weight_hh"}},
    {"rnn", recurrent_layout, {"weight_ih", "weight_hh"}},
};

/* How many columns share each weight in one call; 0 if the shape is flexible. */
static uint32_t width_of(const MilType *output, uint32_t channel_axis)
{
    if (channel_axis >= output->rank)
        return 1;

    const uint64_t before = mil_type_product(output, 0, channel_axis);
    const uint64_t after = mil_type_product(output, channel_axis + 1, output->rank);
    return (uint32_t)MIN_OF((double)before * (double)after, UINT32_MAX);
}

static void measure(const MilFunction *function, const Rule *rule, MilLayer *layer)
{
    const Result *result = &function->results.items[layer->statement->first_result];
    const Layout layout = rule->layout(function, layer, &result->type);
    const uint64_t count = mil_type_count(&layer->operand->type);

    layer->name = layer->operand->is_name ? layer->operand->text : result->name;
    if (!mil_is_constant(function, layer->operand)) {
        layer->unread = "its weight is not a constant";
    } else if (!constant_payload(function, layer->operand, &layer->payload)) {
        layer->unread = "its weight is stored in a way that is not understood";
    } else if (count == 0 || !weight_has_sides(layout.cout, layout.cin, layout.kernel) ||
               layout.groups > layout.cout) {
        layer->unread = "the shape of its weight is not understood";
    } else {
        layer->weight = (Weight){.bits = (double)layer->payload.bits / (double)count,
                                 .storage = layer->payload.storage,
                                 .cout = (uint32_t)layout.cout,
                                 .cin = (uint32_t)layout.cin,
                                 .kernel = (uint32_t)layout.kernel,
                                 .groups = (uint32_t)layout.groups,
                                 .width = width_of(&result->type, layout.output_axis)};
        layer->weight_axis = layout.weight_axis;
        layer->output_axis = layout.output_axis;
    }
}

/* Of a product of two tensors. Attention multiplies two that depend on the input, and has none. */
static const Operand *find_factor(const MilFunction *function, const Statement *statement)
{
    const Operand *factor = NULL;

    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const Operand *operand = &function->operands.items[statement->first_operand + i];
        const Statement *maker = mil_maker(function, operand);
        const bool is_tensor = span_is(operand->key, "x") || span_is(operand->key, "y") ||
                               span_is(operand->key, "values");
        if (is_tensor && (!operand->is_name || (maker && maker->from_constants)) &&
            (!factor || span_is(operand->key, "y")))
            factor = operand;
    }
    return factor;
}

uint32_t mil_layers(const MilFunction *function, const Statement *statement,
                    MilLayer layers[MIL_MAX_LAYERS_OF_STATEMENT])
{
    const Rule *rule = rules;
    uint32_t count = 0;

    while (rule < rules + COUNT_OF(rules) && !span_is(statement->operation, rule->operation))
        rule++;
    if (rule == rules + COUNT_OF(rules) || statement->result_count == 0)
        return 0;
    for (uint32_t i = 0; i < MIL_MAX_LAYERS_OF_STATEMENT && (i == 0 || rule->keys[i]); i++) {
        const Operand *operand = rule->keys[i] ? mil_find(function, statement, rule->keys[i])
                                               : find_factor(function, statement);
        if (!operand)
            continue;
        layers[count] =
            (MilLayer){.statement = statement, .operation = rule->operation, .operand = operand};
        measure(function, rule, &layers[count++]);
    }
    return count;
}
