#include "common/verdict/sweep.h"

#include <math.h>

/* Further out than this, a shape says more about the dispatch cost than about the notch. */
enum { SWEEP_REACH_LINES = 8 * LATTICE_WINDOW_LINES };

static bool has_point(const Sweep *sweep, Shape shape)
{
    for (size_t i = 0; i < sweep->point_count; i++)
        if (shape_equal(sweep->points[i].arm->shape, shape))
            return true;
    return false;
}

static void add_points(Sweep *sweep, const Pair *pair)
{
    const Shape probe = pair->probe->shape;

    for (size_t i = 0; i < pair->scan->arm_count; i++) {
        const Arm *arm = &pair->scan->arms[i];
        const double bytes = (double)shape_bytes(arm->shape);
        const double offset_lines =
            (bytes - (double)shape_bytes(probe)) / pair->cores / LATTICE_LINE_BYTES;
        if (!shape_alike(arm->shape, probe) || arm->shape.cout != probe.cout || arm->wrong_output ||
            arm->not_on_ane || fabs(offset_lines) > SWEEP_REACH_LINES ||
            has_point(sweep, arm->shape) || sweep->point_count == SWEEP_MAX_POINTS)
            continue;
        const double size = bytes / (double)shape_bytes(pair->control->shape);
        sweep->points[sweep->point_count++] =
            (SweepPoint){arm, offset_lines, pair_ratio(arm, pair->control).value / size};
    }
}

static int compare_points(const void *a, const void *b)
{
    return ORDER_OF(((const SweepPoint *)a)->offset_lines, ((const SweepPoint *)b)->offset_lines);
}

/* Walks from the deepest point towards `edge`, whose slowdown stands for full speed. */
static double side_width(const SweepPoint *deepest, const SweepPoint *edge)
{
    const ptrdiff_t step = edge < deepest ? -1 : 1;
    const double half = (deepest->slowdown + edge->slowdown) / 2;

    if (fabs(edge->offset_lines) < LATTICE_WINDOW_LINES ||
        !verdict_is_affected(deepest->slowdown / edge->slowdown))
        return NAN;
    const SweepPoint *inner = deepest;
    while (inner[step].slowdown > half)
        inner += step;
    const SweepPoint *outer = inner + step;
    const double share = (inner->slowdown - half) / (inner->slowdown - outer->slowdown);
    const double halfway =
        inner->offset_lines + share * (outer->offset_lines - inner->offset_lines);
    return fabs(2 * halfway - deepest->offset_lines);
}

/* For FP16 it is the probe. int8 weights have been seen at their slowest a little below it. */
static const SweepPoint *find_deepest(const Sweep *sweep, const SweepPoint *probe)
{
    const SweepPoint *deepest = probe;

    for (size_t i = 0; probe->arm->shape.kind != KIND_FP16 && i < sweep->point_count; i++)
        if (sweep->points[i].slowdown > deepest->slowdown)
            deepest = &sweep->points[i];
    return deepest;
}

static void measure_window(Sweep *sweep, const SweepPoint *deepest)
{
    const double below = side_width(deepest, &sweep->points[0]);
    const double above = side_width(deepest, &sweep->points[sweep->point_count - 1]);

    sweep->depth = deepest->slowdown;
    sweep->below_lines = below;
    sweep->above_lines = above;
    sweep->width_lines = isnan(below) ? above : isnan(above) ? below : (below + above) / 2;
}

bool sweep_find(const Pairs *pairs, size_t index, Sweep *sweep)
{
    sweep->pair = &pairs->items[index];
    sweep->point_count = 0;
    if (sweep->pair->objection != OBJECTION_NONE)
        return false;
    for (size_t i = 0; i < pairs->count; i++) {
        const Pair *pair = &pairs->items[i];
        if (pair->objection != OBJECTION_NONE || pair->scan->arm_count <= 2 ||
            pair->control->shape.cout != pair->probe->shape.cout ||
            !shape_equal(pair->probe->shape, sweep->pair->probe->shape))
            continue;
        if (i < index || (i > index && sweep->point_count == 0))
            return false;
        add_points(sweep, pair);
    }
    if (sweep->point_count < SWEEP_MIN_POINTS)
        return false;
    qsort(sweep->points, sweep->point_count, sizeof *sweep->points, compare_points);
    for (size_t i = 0; i < sweep->point_count; i++)
        if (sweep->points[i].offset_lines == 0)
            measure_window(sweep, find_deepest(sweep, &sweep->points[i]));
    return true;
}
