#include "agent/report/run_tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define BAR "█"

enum { BAR_COLUMNS = 36 };

/* So that the bars of a flat chip are short, and its noise is not blown up to fill the plot. */
#define LEAST_PLOT_SCALE 3.0

TableCell run_tables_shape_cell(Shape shape)
{
    TableCell cell;

    snprintf(cell.text, sizeof cell.text, "%" PRIu32 "x%" PRIu32, shape.cout, shape.cin);
    return cell;
}

TableCell run_tables_interval_cell(Estimate estimate)
{
    TableCell cell = {"-"};

    if (!isnan(estimate.low))
        snprintf(cell.text, sizeof cell.text, "%.2f-%.2f", estimate.low, estimate.high);
    return cell;
}

static void add_speed(const Arm *arm, Buf *out)
{
    buf_printf(out, "%8.1f µs %6.1f GB/s", arm->median_ns / NS_PER_US,
               shape_gbps(arm->shape, fmax(arm->median_ns, 1)));
}

static void add_pair(const Pair *pair, Buf *out)
{
    buf_printf(out, "  %-12s control", run_tables_shape_cell(pair->control->shape).text);
    add_speed(pair->control, out);
    buf_printf(out, "\n  %-12s probe  ", run_tables_shape_cell(pair->probe->shape).text);
    add_speed(pair->probe, out);
    buf_printf(out, " %6.2fx  %-10s ", pair->ratio.value,
               run_tables_interval_cell(pair->ratio).text);
    if (pair->objection == OBJECTION_NONE)
        buf_printf(out, "%s%s\n", verdict_class_label(pair->notch_class),
                   pair->confidence == CONFIDENCE_BORDERLINE ? ", borderline" : "");
    else if (pair->objection == OBJECTION_OFF_LATTICE)
        buf_add_text(out, "no evidence on 32 cores\n");
    else
        buf_printf(out, "not counted:\n%15s%s\n", "", pair_objection_text(pair->objection));
}

static void add_pairs(const Findings *findings, Kind kind, Buf *out)
{
    bool first = true;

    for (size_t i = 0; i < findings->pairs.count; i++) {
        const Pair *pair = &findings->pairs.items[i];
        if (pair->probe->shape.kind != kind)
            continue;
        if (first) {
            buf_printf(out, "\n%s weights%s\n", kind_label(kind),
                       kind == KIND_FP16 ? "" : " (experimental; no part of the verdict)");
            buf_printf(out, "  %-20s%11s %11s %7s  %s\n", "Cout x Cin", "median", "streamed",
                       "ratio", "95% interval");
        }
        first = false;
        add_pair(pair, out);
    }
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
    double scale = LEAST_PLOT_SCALE;

    for (size_t i = 0; i < sweep->point_count; i++)
        scale = fmax(scale, sweep->points[i].slowdown);

    buf_printf(out, "\nSweep around %s, in lines of 64 bytes per core\n",
               run_tables_shape_cell(sweep->pair->probe->shape).text);
    buf_printf(out, "  %6s %6s%11s %11s  %s\n", "Cin", "lines", "median", "streamed",
               "time per byte, against the control");
    for (size_t i = 0; i < sweep->point_count; i++) {
        const SweepPoint *point = &sweep->points[i];
        buf_printf(out, "  %6" PRIu32 " %+6.0f", point->arm->shape.cin, point->offset_lines);
        add_speed(point->arm, out);
        buf_printf(out, " %5.2fx ", point->slowdown);
        for (long left = lround(point->slowdown / scale * BAR_COLUMNS); left > 0; left--)
            buf_add_text(out, BAR);
        buf_add_char(out, '\n');
    }
    add_window(sweep, out);
}

static TableCell fix_cell(const Arm *arm)
{
    const double parts = json_get_number(arm->json, "parts");
    const char *label = kind_label(arm->shape.kind);
    TableCell cell;

    if (arm->shape.kind == KIND_FP16)
        snprintf(cell.text, sizeof cell.text, "pad to %.20s",
                 run_tables_shape_cell(arm->shape).text);
    else if (isnan(parts))
        snprintf(cell.text, sizeof cell.text, "%s", label);
    else
        snprintf(cell.text, sizeof cell.text, "%s in %.3g", label, parts);
    return cell;
}

static void add_fixes(const Fixes *fixes, Buf *out)
{
    for (size_t i = 0; i < fixes->count; i++) {
        const Fix *fix = &fixes->items[i];
        if (i == 0 || fix->pair != fixes->items[i - 1].pair) {
            buf_printf(out, "\nFixes for %s\n",
                       run_tables_shape_cell(fix->pair->probe->shape).text);
            buf_printf(out, "  %-20s%11s %9s  %s\n", "", "median", "speed-up", "95% interval");
        }
        buf_printf(out, "  %-20s%8.1f µs %8.2fx  %-10s ", fix_cell(fix->arm).text,
                   fix->arm->median_ns / NS_PER_US, fix->speedup.value,
                   run_tables_interval_cell(fix->speedup).text);
        if (fix->objection == OBJECTION_NONE)
            buf_add_text(out, fix_works(fix->speedup.value) ? "works\n" : "no gain\n");
        else
            buf_printf(out, "not counted:\n%15s%s\n", "", pair_objection_text(fix->objection));
    }
}

static bool is_shown(const Findings *findings, const Arm *arm)
{
    for (size_t i = 0; i < findings->pairs.count; i++)
        if (findings->pairs.items[i].control == arm || findings->pairs.items[i].probe == arm)
            return true;
    for (size_t i = 0; i < findings->fixes.count; i++)
        if (findings->fixes.items[i].arm == arm)
            return true;
    for (size_t i = 0; i < findings->sweeps.count; i++)
        for (size_t p = 0; p < findings->sweeps.items[i].point_count; p++)
            if (findings->sweeps.items[i].points[p].arm == arm)
                return true;
    return false;
}

static void add_other_shapes(const Findings *findings, Buf *out)
{
    const Run *run = findings->run;
    bool first = true;

    for (size_t s = 0; s < run->scan_count; s++) {
        for (size_t a = 0; !scan_is_floor(&run->scans[s]) && a < run->scans[s].arm_count; a++) {
            const Arm *arm = &run->scans[s].arms[a];
            if (is_shown(findings, arm))
                continue;
            if (first)
                buf_add_text(out, "\nShapes that are in no pair\n");
            first = false;
            buf_printf(out, "  %-20s", run_tables_shape_cell(arm->shape).text);
            add_speed(arm, out);
            buf_printf(out, "  %s\n", kind_label(arm->shape.kind));
        }
    }
}

void run_tables_add(const Findings *findings, Buf *out)
{
    for (Kind kind = KIND_FP16; kind < KIND_UNKNOWN; kind++)
        add_pairs(findings, kind, out);
    for (size_t i = 0; i < findings->sweeps.count; i++)
        add_sweep(&findings->sweeps.items[i], out);
    add_fixes(&findings->fixes, out);
    add_other_shapes(findings, out);
}
