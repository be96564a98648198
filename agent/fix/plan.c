#include "agent/fix/plan.h"

#include "agent/fix/slice/cut.h"

enum { MAX_PARAMETERS = 16 };

static bool will_do(Weight weight, int64_t rows)
{
    weight.cout = (uint32_t)rows;
    return rows > 0 && rows <= CONV_MAX_CHANNELS && weight_keeps_away(weight, PLAN_MARGIN_LINES);
}

/* All but the last have `rows`. */
static Plan plan_of(uint32_t cout, uint32_t parts, uint32_t rows)
{
    Plan plan = {.parts = parts};

    for (uint32_t i = 0; i < parts; i++)
        plan.rows[i] = i + 1 < parts ? rows : cout - i * rows;
    return plan;
}

/* Equal halves are often no fix, since half of 2 MiB is 1 MiB. Slightly unequal ones are. */
Plan plan_rows(Weight weight, uint32_t step)
{
    for (uint32_t parts = 2; parts <= CONV_MAX_PARTS; parts++) {
        const int64_t even = (int64_t)((weight.cout + parts * step / 2) / parts / step) * step;
        for (int64_t away = 0; away <= even && even <= CONV_MAX_CHANNELS + step; away += step)
            for (int64_t rows = even + away; rows >= even - away; rows -= MAX_OF(2 * away, 1))
                if (will_do(weight, rows) && will_do(weight, weight.cout - (parts - 1) * rows))
                    return plan_of(weight.cout, parts, (uint32_t)rows);
    }
    return (Plan){0};
}

static Plan plan_forced(uint32_t cout, uint32_t step, uint32_t parts)
{
    const uint32_t steps = cout / step;
    Plan plan = {.parts = steps >= parts ? parts : 0};

    for (uint32_t i = 0; i < plan.parts; i++)
        plan.rows[i] = (steps / parts + (i < steps % parts)) * step;
    return plan;
}

static bool has_plain_result(const MilFunction *function, const MilLayer *layer)
{
    const MilType *output = &function->results.items[layer->statement->first_result].type;

    return layer->statement->result_count == 1 && output->element != MIL_OTHER &&
           layer->statement->operand_count <= MAX_PARAMETERS && layer->output_axis < output->rank &&
           output->sizes[layer->output_axis] == layer->weight.cout;
}

static const char *find_obstacle(const MilFunction *function, const MilLayer *layer)
{
    const Span operation = layer->statement->operation;

    if (!span_is(operation, "conv") && !span_is(operation, "linear") &&
        !span_is(operation, "matmul"))
        return "only conv, linear and matmul are split";
    if (layer->statement->nested)
        return "it is inside a loop or a condition";
    if (layer->weight.groups > 1)
        return span_is(operation, "conv") ? "it is in groups" : "it is a stack of matrices";
    if (layer->weight.storage == STORAGE_SPARSE)
        return "its weight is sparse";
    return has_plain_result(function, layer) ? NULL : "its result has no axis for its channels";
}

Plan plan_layer(const MilFunction *function, const MilLayer *layer, uint32_t forced)
{
    if (layer->unread)
        return (Plan){.obstacle = layer->unread};
    if (!forced && weight_is_clear(layer->weight))
        return (Plan){0};

    const char *obstacle = find_obstacle(function, layer);
    if (obstacle)
        return (Plan){.obstacle = obstacle};

    const Operand *bias = mil_find(function, layer->statement, "bias");
    const uint32_t cout = layer->weight.cout;
    if (bias &&
        (bias->type.rank != 1 || bias->type.sizes[0] != cout || !cut_step(function, bias, 0)))
        return (Plan){.obstacle = "its bias is not a constant that can be cut"};

    const uint64_t step = cut_common_step(cut_step(function, layer->operand, layer->weight_axis),
                                          bias ? cut_step(function, bias, 0) : 1);
    if (step == 0 || cout % step != 0)
        return (Plan){.obstacle = "its weight is stored in a way that cannot be cut"};

    /* So that each of 32 cores gets as many rows. */
    const uint64_t even_step = cut_common_step(step, LATTICE_DUAL_CORES);
    Plan plan = forced ? plan_forced(cout, (uint32_t)step, forced)
                       : plan_rows(layer->weight, (uint32_t)MIN_OF(even_step, cout));
    if (plan.parts == 0)
        plan.obstacle = forced ? "it has too few rows, tables or blocks of scales"
                               : "no split into 16 parts or fewer clears the notch";
    return plan;
}
