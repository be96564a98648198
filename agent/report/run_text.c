#include "agent/report/run_text.h"

#include <inttypes.h>
#include <math.h>

#include "agent/report/energy.h"
#include "agent/report/run_tables.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"

void run_text_host(const Run *run, Buf *out)
{
    buf_add_text(out, text_or(run->chip.name, "Unknown chip"));
    if (run->hw_model) {
        buf_add_text(out, " (");
        buf_add_printable(out, run->hw_model);
        buf_add_char(out, ')');
    }
    buf_printf(out, ", %" PRIu32 " ANE cores, macOS %s", run->ane_cores,
               text_or(run->os.version, "unknown"));
    if (run->os.build[0])
        buf_printf(out, " (%s)", run->os.build);
    buf_add_char(out, '\n');
}

static void add_failed_scans(const Run *run, Buf *out)
{
    Error why;

    for (size_t i = 0; i < run->scan_count; i++) {
        if (!assessment_scan_failed(&run->scans[i], &why))
            continue;
        buf_add_text(out, "Scan ");
        buf_add_printable(out, run->scans[i].name);
        buf_printf(out, ": %s.\n", why.message);
    }
}

static void add_refusals(const Scan *scan, Buf *out)
{
    Error why;

    for (size_t i = 0; i < scan->refusals.count; i++) {
        assessment_explain(&scan->refusals.items[i].failure, &why);
        buf_printf(out, "Refused variant: %s; %s.\n",
                   shape_label(scan->refusals.items[i].shape, SHAPE_TIMES).text, why.message);
    }
}

void run_text_conditions(const Run *run, Buf *out)
{
    bool hot = false, low_power = false;

    for (size_t i = 0; i < run->scan_count; i++) {
        hot = hot || run->scans[i].conditions.thermal > 0;
        low_power = low_power || run->scans[i].conditions.low_power > 0;
    }
    if (hot)
        buf_add_text(out, "The Mac was under thermal pressure, which can slow both shapes.\n");
    if (low_power)
        buf_add_text(out, "Low Power Mode was on, which can slow both shapes.\n");
}

static bool is_through_core_ml(const Run *run)
{
    for (const Scan *scan = run->scans; scan < run->scans + run->scan_count; scan++)
        if (scan->ok && text_equal(scan->route, SCAN_ROUTE_CORE_ML))
            return true;
    return false;
}

void run_text_route(const Run *run, Buf *out)
{
    if (is_through_core_ml(run))
        buf_add_text(out,
                     "Timed through Core ML, whose calls cost more, which lowers the ratio.\n");
}

static void add_route(const Run *run, Buf *out)
{
    const char *no_plan = NULL;

    for (const Scan *scan = run->scans; scan < run->scans + run->scan_count; scan++)
        for (size_t i = 0; i < scan->arm_count; i++)
            no_plan = text_or(no_plan, scan->arms[i].no_plan);
    run_text_route(run, out);
    if (is_through_core_ml(run) && no_plan) {
        Error why;
        assessment_quote(&(Failure){.code = NAN, .text = no_plan}, &why);
        buf_printf(out, "No compute plan: %s.\n", why.message);
    }
}

static void add_notes(const Assessment *assessment, Buf *out)
{
    static const char *const anec_texts[] = {
        [COMPILER_FLAG_UNKNOWN] = "unknown, as the compiler's options could not be read",
        [COMPILER_FLAG_NONE_FOUND] = "found no option that splits a core's weight transfer",
        [COMPILER_FLAG_FOUND] = "found an option that may split a core's weight transfer",
    };
    const double floor_ns = run_floor_ns(assessment->run);

    buf_add_char(out, '\n');
    const size_t start = out->size;
    if (!isnan(floor_ns))
        buf_printf(out, "Dispatch floor: %.1f µs for a call with almost no weights.\n",
                   floor_ns / NS_PER_US);
    if (assessment->run->probed)
        buf_printf(out, "Compiler probe: %s.\n", anec_texts[assessment->compiler_flag]);
    add_route(assessment->run, out);
    run_text_conditions(assessment->run, out);
    for (size_t i = 0; i < assessment->run->scan_count; i++)
        add_refusals(&assessment->run->scans[i], out);
    add_failed_scans(assessment->run, out);
    if (out->size > start)
        buf_add_char(out, '\n');
}

void run_text_evidence(const Pair *pair, Buf *out)
{
    const Shape probe = pair->probe->shape, control = pair->control->shape;

    buf_printf(out, "%" PRIu32 "x%" PRIu32 " takes %.2f times as long as %" PRIu32 "x%" PRIu32,
               probe.cout, probe.cin, pair->ratio.value, control.cout, control.cin);
    if (isnan(pair->ratio.low))
        buf_add_text(out, " (too few rounds for an interval).\n");
    else
        buf_printf(out, " (95%% interval %.2f to %.2f).\n", pair->ratio.low, pair->ratio.high);
    if (pair->confidence == CONFIDENCE_BORDERLINE)
        buf_add_text(out,
                     "The interval spans two classes, so another run may land in the other.\n");
}

static void add_verdict(const Assessment *assessment, Buf *out)
{
    const Pair *pair = assessment->deciding;

    buf_printf(out, "Verdict%s: ", assessment->run->simulated ? " (simulated)" : "");
    if (!pair) {
        buf_printf(out, "could not tell, because %s.\n", assessment->why_unknown.message);
        return;
    }
    if (pair->notch_class == CLASS_NO_NOTCH)
        buf_add_text(out, "not affected. The Neural Engine keeps its speed");
    else if (pair->notch_class == CLASS_MILDER)
        buf_add_text(out, "affected, mildly. The Neural Engine slows somewhat");
    else
        buf_add_text(out, "affected. The Neural Engine slows sharply");
    buf_printf(out, " at %.0f MiB of weights per core.\n",
               lattice_mib_per_core(pair->probe->shape, pair->cores));
    run_text_evidence(pair, out);
}

void run_text_assessment(const Assessment *assessment, Buf *out)
{
    if (assessment->run->simulated)
        buf_add_text(out, RUN_TEXT_SIMULATED);
    run_text_host(assessment->run, out);
    run_tables_add(assessment, out);
    if (assessment->run->energy)
        energy_add_text(&assessment->energy, &assessment->energy_rejection, NULL, out);
    add_notes(assessment, out);
    add_verdict(assessment, out);
}

void run_text_contents(const Run *run, size_t packed_bytes, Buf *out)
{
    size_t samples = 0;

    for (size_t i = 0; i < run->scan_count; i++)
        for (size_t a = 0; a < run->scans[i].arm_count; a++)
            samples += run->scans[i].arms[a].sample_count;

    buf_printf(out, "The bundle is %.1f kB and holds:\n  - ", (double)packed_bytes / 1000);
    run_text_host(run, out);
    buf_add_text(out, "  - its memory size, and what macOS reports of its Neural Engine\n");
    buf_printf(out, "  - %zu %stimings, and the step and message of anything that failed\n",
               samples, run->simulated ? "simulated " : "");
    buf_printf(out, "  - the hour of the run (%s), and the hours since the Mac started\n",
               timestamp_format(run->started_s).text);
    buf_add_text(out, "  - power source, Low Power Mode, thermal level and load\n");
    if (run->probed)
        buf_add_text(out, "  - the options that Apple's compiler reports\n");
    if (run->energy)
        buf_add_text(out, "  - readings of the Mac's power draw\n");
    buf_add_text(out, "  - a random key, which links the runs of this Mac to each other\n"
                      "It holds no serial number, user name, host name or file path.\n");
}
