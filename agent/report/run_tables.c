#include "agent/report/run_tables.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/bar.h"
#include "common/base/text_table.h"

enum { BAR_COLUMNS = 32 };

/* So that the bars of a flat chip are short, and its noise is not blown up to fill the plot. */
#define LEAST_PLOT_SCALE 3.0

static void add_speed(TextTable *table, const Arm *arm)
{
    text_table_cell(table, ">median", "%.1f µs", arm->median_ns / NS_PER_US);
    text_table_cell(table, ">streamed", "%.1f GB/s",
                    shape_gbps(arm->shape, fmax(arm->median_ns, 1)));
}

/* Ends the row with `outcome`, or with the objection to it. */
static void add_outcome(TextTable *table, Estimate ratio, const char *outcome, Objection objection)
{
    text_table_cell(table, "95% interval", "%s", label_interval(ratio.low, ratio.high, 2).text);
    text_table_cell(table, "", "%s", objection == OBJECTION_NONE ? outcome : "not counted:");
    text_table_end_row(table, pair_objection_text(objection));
}

static void add_pair_arm(TextTable *table, const Arm *arm, const char *role)
{
    text_table_cell(table, "Cout x Cin", "%" PRIu32 "x%" PRIu32, arm->shape.cout, arm->shape.cin);
    text_table_cell(table, "", "%s", role);
    add_speed(table, arm);
}

static void add_pair(TextTable *table, const Pair *pair)
{
    const bool off_lattice = pair->objection == OBJECTION_OFF_LATTICE;
    const Label outcome =
        label_format("%s%s", verdict_class_label(pair->notch_class),
                     pair->confidence == CONFIDENCE_BORDERLINE ? ", borderline" : "");

    add_pair_arm(table, pair->control, "control");
    text_table_cell(table, ">ratio", "%s", "");
    text_table_cell(table, "95% interval", "%s", "");
    text_table_cell(table, "", "%s", "");
    text_table_end_row(table, NULL);

    add_pair_arm(table, pair->probe, "probe");
    text_table_cell(table, ">ratio", "%.2fx", pair->ratio.value);
    add_outcome(table, pair->ratio, off_lattice ? "16 cores only" : outcome.text,
                off_lattice ? OBJECTION_NONE : pair->objection);
}

/* Writes the pairs that are like pairs->items[first], unless an earlier one is. */
static void add_like_pairs(const Pairs *pairs, size_t first, Buf *out)
{
    const Shape like = pairs->items[first].probe->shape;

    for (size_t i = 0; i < first; i++)
        if (shape_alike(pairs->items[i].probe->shape, like))
            return;

    TextTable table = text_table_new(out);
    buf_printf(out, "\n%s weights", shape_kind_label(like).text);
    if (like.width > 1)
        buf_printf(out, " at width %" PRIu32, like.width);
    if (like.kind != KIND_FP16)
        buf_add_text(out, " (experimental; no part of the verdict)");
    else if (like.width > LATTICE_MAX_WIDTH)
        buf_add_text(out, " (no part of the verdict)");
    buf_add_char(out, '\n');
    for (size_t i = first; i < pairs->count; i++)
        if (shape_alike(pairs->items[i].probe->shape, like))
            add_pair(&table, &pairs->items[i]);
    text_table_finish(&table, TABLE_INDENTED, out);
}

static void add_window(const Sweep *sweep, Buf *out)
{
    buf_printf(out, "  Depth %.2fx", sweep->depth);
    if (!verdict_is_affected(sweep->depth)) {
        buf_add_text(out, ": flat, so there is no width to measure.\n");
        return;
    }
    if (isnan(sweep->width_lines)) {
        buf_add_text(out, "; the sweep does not reach far enough to give the width.\n");
        return;
    }
    buf_printf(out, ", width %.0f lines to a side.", sweep->width_lines);
    if (!isnan(sweep->below_lines) && !isnan(sweep->above_lines))
        buf_printf(out, " Speed is back %.0f below and %.0f above.", sweep->below_lines,
                   sweep->above_lines);
    buf_add_char(out, '\n');
}

static void add_sweep(const Sweep *sweep, Buf *out)
{
    TextTable table = text_table_new(out);
    double scale = LEAST_PLOT_SCALE;

    for (size_t i = 0; i < sweep->point_count; i++)
        scale = fmax(scale, sweep->points[i].slowdown);

    buf_printf(out, "\nSweep around %s, in lines of 64 bytes per core\n",
               shape_label(sweep->pair->probe->shape, SHAPE_TIMES).text);
    for (size_t i = 0; i < sweep->point_count; i++) {
        const SweepPoint *point = &sweep->points[i];

        text_table_cell(&table, ">Cin", "%" PRIu32, point->arm->shape.cin);
        text_table_cell(&table, ">lines", "%+.0f", point->offset_lines);
        add_speed(&table, point->arm);
        text_table_cell(&table, "time per byte, against the control", "%.2fx %s", point->slowdown,
                        bar_of(point->slowdown / scale, BAR_COLUMNS, "").text);
        text_table_end_row(&table, NULL);
    }
    text_table_finish(&table, TABLE_INDENTED, out);
    add_window(sweep, out);
}

static void add_fixes(const Fixes *fixes, Buf *out)
{
    for (size_t i = 0; i < fixes->count;) {
        const Pair *pair = fixes->items[i].pair;
        TextTable table = text_table_new(out);

        buf_printf(out, "\nFixes for %s\n", shape_label(pair->probe->shape, SHAPE_TIMES).text);
        for (; i < fixes->count && fixes->items[i].pair == pair; i++) {
            const Fix *fix = &fixes->items[i];

            text_table_cell(&table, "", "%s",
                            shape_fix_label(fix->arm->shape, pair->probe->shape, SHAPE_TIMES).text);
            text_table_cell(&table, ">median", "%.1f µs", fix->arm->median_ns / NS_PER_US);
            text_table_cell(&table, ">speed-up", "%.2fx", fix->speedup.value);
            add_outcome(&table, fix->speedup, fix_outcome(fix->speedup.value), fix->objection);
        }
        text_table_finish(&table, TABLE_INDENTED, out);
    }
}

static bool is_shown(const Assessment *assessment, const Arm *arm)
{
    for (size_t i = 0; i < assessment->pairs.count; i++)
        if (assessment->pairs.items[i].control == arm || assessment->pairs.items[i].probe == arm)
            return true;
    for (size_t i = 0; i < assessment->fixes.count; i++)
        if (assessment->fixes.items[i].arm == arm)
            return true;
    for (size_t i = 0; i < assessment->sweeps.count; i++)
        for (size_t p = 0; p < assessment->sweeps.items[i].point_count; p++)
            if (assessment->sweeps.items[i].points[p].arm == arm)
                return true;
    return false;
}

static void add_other_shapes(const Assessment *assessment, Buf *out)
{
    const Run *run = assessment->run;
    TextTable table = text_table_new(out);

    for (size_t s = 0; s < run->scan_count; s++) {
        for (size_t a = 0; !scan_is_floor(&run->scans[s]) && a < run->scans[s].arm_count; a++) {
            const Arm *arm = &run->scans[s].arms[a];
            if (is_shown(assessment, arm))
                continue;
            text_table_cell(&table, "Cout x Cin", "%s", shape_label(arm->shape, SHAPE_TIMES).text);
            add_speed(&table, arm);
            text_table_end_row(&table, NULL);
        }
    }
    if (table.row_count > 0)
        buf_add_text(out, "\nShapes that are in no pair\n");
    text_table_finish(&table, TABLE_INDENTED, out);
}

void run_tables_add(const Assessment *assessment, Buf *out)
{
    for (size_t i = 0; i < assessment->pairs.count; i++)
        add_like_pairs(&assessment->pairs, i, out);
    for (size_t i = 0; i < assessment->sweeps.count; i++)
        add_sweep(&assessment->sweeps.items[i], out);
    add_fixes(&assessment->fixes, out);
    add_other_shapes(assessment, out);
}
