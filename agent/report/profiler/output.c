#include "agent/report/profiler/output.h"

#include <inttypes.h>

#include "agent/report/profiler/documents.h"
#include "common/base/file.h"
#include "common/base/text.h"

#define MAX_DOCUMENT_BYTES (16 * MIB)

enum { INDENTED_LEVELS = 3, FOLDER_MODE = 0777, FILE_MODE = 0666 };

static void add_run_line(const ProfilerHost *host, Buf *out)
{
    buf_printf(out, "DMA_NOTCH_RUN run_id=%s simulated=%s os=%s/%s hw_model=", host->run_id.text,
               host->simulated ? "true" : "false", text_or(host->os.version, "-"),
               text_or(host->os.build, "-"));
    buf_add_printable(out, text_or(host->hw_model, "-"));
    buf_printf(out, " chip=%s\n", text_or(host->chip.name, "-"));
}

static void add_scan_lines(const ScanOutcome *outcome, Buf *out)
{
    for (size_t i = 0; i < outcome->arm_count; i++) {
        const Arm *arm = &outcome->arms[i];
        buf_printf(out, "DMA_NOTCH_COMPILE %" PRIu32 " cout %" PRIu32 " cores %" PRIu32 "\n",
                   arm->shape.cin, arm->shape.cout, outcome->cores);
        buf_printf(out, "DMA_NOTCH_TIME %" PRIu32 " %.4f %.6f\n", arm->shape.cin,
                   arm->median_ns / NS_PER_US, shape_gbps(arm->shape, arm->median_ns));
    }
    if (outcome->pair)
        buf_printf(out, "DMA_NOTCH_RESULT %s %.6f %s\n", profiler_view_status(outcome),
                   outcome->pair->ratio.value, verdict_class_name(outcome->pair->notch_class));
    if (profiler_view_set_aside(outcome))
        buf_printf(out, "DMA_NOTCH_SET_ASIDE %s\n", profiler_view_set_aside(outcome));
}

static void add_lines(const ProfilerView *view, Buf *out)
{
    JsonWriter json = json_writer(out, 1);

    add_run_line(&view->host, out);
    for (size_t i = 0; i < view->scan_count; i++) {
        const ScanOutcome outcome = profiler_view_outcome(view, view->scans[i]);
        add_scan_lines(&outcome, out);
    }
    if (view->layout == LAYOUT_DUAL) {
        buf_add_text(out, "DMA_NOTCH_SUMMARY ");
        profiler_put_scans(&json, NULL, view);
    }
}

static void add_probe(const ProfilerHost *host, Buf *out)
{
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    profiler_put_probe(&json, host);
}

void profiler_lines(const ProfilerView *view, Buf *out)
{
    if (view->layout != LAYOUT_NONE)
        add_lines(view, out);
    if (view->options->probe_anec)
        add_probe(&view->host, out);
}

/* Writes `text` as OUT/folder/name, and empties it for the next document. */
static bool save(const ProfilerView *view, const char *folder, const char *name, Buf *text,
                 Error *err)
{
    Path path;

    const bool ok = path_format(&path, err, "%s/%s", view->options->out, folder) &&
                    file_make_folders(path.text, FOLDER_MODE, err) &&
                    path_format(&path, err, "%s/%s", path.text, name) &&
                    file_replace(path.text, text, FILE_MODE, err);
    buf_clear(text);
    return ok;
}

static bool save_report(const ProfilerView *view, const char *folder, const Scan *scan, Buf *text,
                        Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    profiler_put_report(&json, view, scan);
    return save(view, folder, "report.json", text, err);
}

static bool save_dual(const ProfilerView *view, Buf *text, Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    for (size_t i = 0; i < view->scan_count; i++)
        if (!save_report(view, view->scans[i]->name, view->scans[i], text, err))
            return false;
    profiler_put_summary(&json, view);
    return save(view, ".", "summary.json", text, err);
}

bool profiler_write(const ProfilerView *view, Error *err)
{
    Buf text = buf_new(MAX_DOCUMENT_BYTES);
    bool ok = true;

    if (view->layout == LAYOUT_SINGLE)
        ok = save_report(view, ".", view->scans[0], &text, err);
    else if (view->layout == LAYOUT_DUAL)
        ok = save_dual(view, &text, err);
    if (ok && view->options->probe_anec) {
        add_probe(&view->host, &text);
        ok = save(view, "anec_probe", "probe.json", &text, err);
    }
    buf_free(&text);
    return ok;
}

static uint32_t first_planned_cout(const Preset *preset)
{
    for (size_t i = 0; i < preset->scans.count; i++) {
        const PresetScan *scan = &preset->scans.items[i];
        for (const PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++)
            if (arm->conv.shape.kind == KIND_FP16)
                return arm->conv.shape.cout;
    }
    return 0;
}

static void put_planned_points(JsonWriter *json, const PresetScan *scan, uint32_t cores)
{
    for (const PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++) {
        if (arm->conv.shape.kind != KIND_FP16)
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "scan", scan->name);
        profiler_put_shape(json, arm->conv.shape, cores);
        json_close(json);
    }
}

void profiler_plan(const ProfilerOptions *options, const ProfilerHost *host, const Preset *preset,
                   Buf *out)
{
    const uint32_t cores = options->cores ? options->cores : host->ane_cores;
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    json_open_object(&json, NULL);
    profiler_put_heading(&json, host, cores, first_planned_cout(preset));
    json_open_array(&json, "points");
    for (size_t i = 0; i < preset->scans.count; i++)
        put_planned_points(&json, &preset->scans.items[i], cores);
    json_close(&json);
    profiler_put_background(&json, host);
    json_put_text(&json, "preset", preset->name);
    json_close(&json);
    if (options->probe_anec)
        add_probe(host, out);
}
