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

static ProfilerLayout layout_of(const ProfilerView *view, const Run *run)
{
    bool dual = text_equal(run->preset, "dual");

    for (size_t i = 0; i < view->scan_count; i++) {
        if (!is_plain_scan(view->scans[i]))
            return LAYOUT_NONE;
        dual = dual && lattice_pair_named(view->scans[i]->name);
    }
    if (dual)
        return LAYOUT_DUAL;
    return view->scan_count == 1 || (view->scan_count == 0 && run->failure.step) ? LAYOUT_SINGLE
                                                                                 : LAYOUT_NONE;
}

ProfilerView profiler_view_of(const ProfilerOptions *options, const Assessment *assessment,
                              const Id *bundle)
{
    const Run *run = assessment->run;
    ProfilerView view = {
        .options = options,
        .assessment = assessment,
        .host = {run->brand, run->hw_model, options->label, run->chip, run->ane_cores, run->os,
                 run->simulated, run->compiler_options, run_id_format(&run->run_id),
                 id_format(bundle)},
    };

    for (size_t i = 0; i < run->scan_count; i++)
        if (!scan_is_floor(&run->scans[i]))
            view.scans[view.scan_count++] = &run->scans[i];
    view.layout = layout_of(&view, run);
    return view;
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
    outcome.passed = !outcome.pair || pair_is_sound(outcome.pair);
    if (!outcome.passed)
        error_format(&outcome.error, pair_objection_code(outcome.pair->objection), "%s",
                     pair_objection_text(outcome.pair->objection));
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
