#include "agent/report/profiler/output.h"

#include <inttypes.h>
#include <math.h>

#include "agent/report/profiler/documents.h"
#include "common/base/file.h"
#include "common/base/text.h"

#define MAX_DOCUMENT_BYTES (16 * MIB)

enum { INDENTED_LEVELS = 3, FOLDER_MODE = 0777, FILE_MODE = 0666 };

static void add_run_line(const ProfilerHost *host, Buf *out)
{
    buf_printf(out, "DMA_NOTCH_RUN run_id=%s simulated=%s os=%s/%s hw_model=", host->run_id,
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
    for (const Scan *scan = profiler_view_first_scan(view); scan;
         scan = profiler_view_scan_from(view, scan + 1)) {
        const ScanOutcome outcome = profiler_view_outcome(view, scan);
        add_scan_lines(&outcome, out);
    }
    if (view->layout == LAYOUT_DUAL) {
        buf_add_text(out, "DMA_NOTCH_SUMMARY ");
        profiler_put_scans(&json, NULL, view);
    }
}

void profiler_lines(const ProfilerOptions *options, const Assessment *assessment, const Id *bundle,
                    Buf *out)
{
    JsonWriter json = json_writer(out, INDENTED_LEVELS);
    ProfilerView view;

    profiler_view_init(&view, options, assessment, bundle);
    if (view.layout != LAYOUT_NONE)
        add_lines(&view, out);
    if (options->probe_anec)
        profiler_put_probe(&json, &view.host, profiler_view_serialized_options(&view));
}

/* Writes `text` as OUT/folder/name, and empties it for the next document. */
static bool save(const ProfilerView *view, const char *folder, const char *name, Buf *text,
                 Error *err)
{
    Path path;

    const bool ok = buf_check(text, err) &&
                    path_format(&path, err, "%s/%s", view->options->out, folder) &&
                    file_make_folders(path.text, FOLDER_MODE, err) &&
                    path_format(&path, err, "%s/%s", path.text, name) &&
                    file_replace(path.text, text->data, text->size, FILE_MODE, err);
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

    for (const Scan *scan = profiler_view_first_scan(view); scan;
         scan = profiler_view_scan_from(view, scan + 1))
        if (!save_report(view, scan->name, scan, text, err))
            return false;
    profiler_put_summary(&json, view);
    return save(view, ".", "summary.json", text, err);
}

static bool save_probe(const ProfilerView *view, Buf *text, Error *err)
{
    JsonWriter json = json_writer(text, INDENTED_LEVELS);

    profiler_put_probe(&json, &view->host, profiler_view_serialized_options(view));
    return save(view, "anec_probe", "probe.json", text, err);
}

bool profiler_write(const ProfilerOptions *options, const Assessment *assessment, const Id *bundle,
                    Error *err)
{
    Buf text = buf_new(MAX_DOCUMENT_BYTES);
    ProfilerView view;
    bool ok = true;

    profiler_view_init(&view, options, assessment, bundle);
    if (view.layout == LAYOUT_SINGLE)
        ok = save_report(&view, ".", profiler_view_first_scan(&view), &text, err);
    else if (view.layout == LAYOUT_DUAL)
        ok = save_dual(&view, &text, err);
    ok = ok && (!options->probe_anec || save_probe(&view, &text, err));
    buf_free(&text);
    return ok;
}

static void put_planned_points(JsonWriter *json, const ProfilerPlan *plan, uint32_t cores)
{
    json_open_array(json, "points");
    for (size_t i = 0; i < plan->shape_count; i++) {
        const PlannedShape *planned = &plan->shapes[i];
        json_open_object(json, NULL);
        json_put_text(json, "scan", planned->scan);
        profiler_put_shape(json, shape_of(planned->cout, planned->cin, KIND_FP16), cores);
        json_close(json);
    }
    json_close(json);
}

void profiler_plan(const ProfilerOptions *options, const ProfilerPlan *plan, Buf *out)
{
    const Chip chip = chip_identify(plan->brand, plan->hw_model);
    const ProfilerHost host = {
        .brand = plan->brand,
        .hw_model = plan->hw_model,
        .label = options->label,
        .chip = chip,
        .ane_cores = chip_cores(&chip, plan->ane_cores),
        .os = macos_identify(plan->os_version, plan->os_build),
        .simulated = plan->simulated,
    };
    const uint32_t cores = options->cores ? options->cores : host.ane_cores;
    JsonWriter json = json_writer(out, INDENTED_LEVELS);

    json_open_object(&json, NULL);
    profiler_put_identity(&json, &host);
    json_put_text(&json, "article", PROFILER_ARTICLE);
    profiler_put_chip(&json, &host);
    json_put_uint(&json, "cores", cores);
    json_put_number(&json, "cout", plan->shape_count ? (double)plan->shapes[0].cout : NAN);
    put_planned_points(&json, plan, cores);
    profiler_put_lattice(&json);
    profiler_put_compiler(&json, plan->anec_serialized);
    json_put_text(&json, "preset", plan->preset);
    json_close(&json);

    if (options->probe_anec) {
        json = json_writer(out, INDENTED_LEVELS);
        profiler_put_probe(&json, &host, plan->anec_serialized);
    }
}
