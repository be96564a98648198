#include "agent/report/profiler/view.h"

#include "common/base/text.h"

static bool is_plain_scan(const Scan *scan)
{
    for (size_t i = 0; i < scan->arm_count; i++)
        if (scan->arms[i].shape.kind != KIND_FP16 || scan->arms[i].shape.width > 1 ||
            text_equal(scan->arms[i].role, "fix") ||
            scan->arms[i].shape.cout != scan->arms[0].shape.cout)
            return false;
    return true;
}

static ProfilerLayout layout_of(const Run *run)
{
    size_t scans = 0, lattice_scans = 0;

    for (const Scan *scan = run->scans; scan < run->scans + run->scan_count; scan++) {
        if (scan_is_floor(scan))
            continue;
        if (!is_plain_scan(scan))
            return LAYOUT_NONE;
        scans++;
        lattice_scans += lattice_pair_named(scan->name) != NULL;
    }
    if (text_equal(run->preset, "dual") && lattice_scans == scans)
        return LAYOUT_DUAL;
    return scans == 1 || (scans == 0 && run->failure.step) ? LAYOUT_SINGLE : LAYOUT_NONE;
}

void profiler_view_init(ProfilerView *view, const ProfilerOptions *options,
                        const Assessment *assessment, const Id *bundle)
{
    const Run *run = assessment->run;

    *view = (ProfilerView){
        .options = options,
        .assessment = assessment,
        .layout = layout_of(run),
        .run_id = run_id_format(&run->run_id),
        .bundle_id = id_format(bundle),
        .host = {run->brand, run->hw_model, options->label, run->chip, run->ane_cores, run->os,
                 run->simulated, view->run_id.text, view->bundle_id.text},
    };
}

const Scan *profiler_view_scan_from(const ProfilerView *view, const Scan *scan)
{
    const Run *run = view->assessment->run;

    while (scan < run->scans + run->scan_count && scan_is_floor(scan))
        scan++;
    return scan < run->scans + run->scan_count ? scan : NULL;
}

const Scan *profiler_view_first_scan(const ProfilerView *view)
{
    return profiler_view_scan_from(view, view->assessment->run->scans);
}

const char *profiler_view_serialized_options(const ProfilerView *view)
{
    return view->assessment->run->compiler_options;
}

static const Pair *worst_pair(const Pairs *pairs, const Scan *scan)
{
    const Pair *worst = NULL;

    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].scan == scan &&
            (!worst || pairs->items[i].ratio.value > worst->ratio.value))
            worst = &pairs->items[i];
    return worst;
}

ScanOutcome profiler_view_outcome(const ProfilerView *view, const Scan *scan)
{
    const Assessment *assessment = view->assessment;
    ScanOutcome outcome = {.cores = view->options->cores};

    if (view->layout == LAYOUT_DUAL && scan)
        outcome.cores = profiler_lattice_cores(lattice_pair_named(scan->name));
    else if (outcome.cores == 0)
        outcome.cores = assessment->run->ane_cores;

    if (!scan)
        outcome.error = assessment->failure;
    if (!scan || assessment_scan_failed(scan, &outcome.error))
        return outcome;

    outcome.arms = scan->arms;
    outcome.arm_count = scan->arm_count;
    outcome.pair = worst_pair(&assessment->pairs, scan);
    const Objection objection = outcome.pair ? outcome.pair->objection : OBJECTION_NONE;
    outcome.passed = !outcome.pair || pair_is_sound(outcome.pair);
    if (!outcome.passed)
        error_format(&outcome.error, pair_objection_code(objection), "%s",
                     pair_objection_text(objection));
    return outcome;
}

const char *profiler_view_set_aside(const ScanOutcome *outcome)
{
    if (outcome->pair)
        return pair_objection_code(outcome->pair->objection);
    return outcome->passed ? "no_pair" : outcome->error.code;
}

const char *profiler_view_status(const ScanOutcome *outcome)
{
    return outcome->passed ? "passed_kernel_dma_profile" : "stopped_no_retry";
}
