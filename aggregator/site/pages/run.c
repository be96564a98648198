#include "aggregator/site/pages/run.h"

#include <math.h>

#include "aggregator/analysis/run_status.h"
#include "aggregator/site/charts/charts.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/pages/pages.h"
#include "common/base/text.h"

enum { MOST_REASONS = 20 };

static void add_stats(Page *page, const Pair *pair)
{
    html(page->out, "<dl class='stats'>\n");
    component_stat(page, "Ratio", label_ratio(pair->ratio.value).text,
                   isnan(pair->ratio.low) ? ""
                                          : label_range(pair->ratio.low, pair->ratio.high).text);
    component_stat(
        page, "Control",
        label_figure(shape_gbps(pair->control->shape, pair->control->median_ns), 1, "").text,
        "GB/s");
    component_stat(page, "Probe",
                   label_figure(shape_gbps(pair->probe->shape, pair->probe->median_ns), 1, "").text,
                   "GB/s");
    component_stat(page, "Confidence", pair_confidence_name(pair->confidence), "");
    html(page->out, "</dl>\n");
}

static void add_why_unknown(Page *page, const Error *why)
{
    html(page->out, "<p class='lead'>It could not tell, because ");
    html_without_paths(page->out, why->message);
    html(page->out, ". <code>%s</code></p>\n", why->code);
}

static void add_reason(Page *page, TextId reason, TextId detail)
{
    const Fleet *fleet = &page->site->table->fleet;

    html(page->out, "<li><code>%s</code> %s\n", fleet_text(fleet, reason),
         fleet_text(fleet, detail));
}

static void add_reasons(Page *page, const Input *input)
{
    const Fleet *fleet = &page->site->table->fleet;
    size_t reasons = 0;

    html(page->out, "<ul class='reasons'>\n");
    if (input->reason)
        add_reason(page, input->reason, input->detail);
    for (uint32_t i = 0; !input->reason && i < input->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];
        if (finding->reason && reasons++ < MOST_REASONS)
            add_reason(page, finding->reason, finding->detail);
    }
    if (reasons > MOST_REASONS)
        html(page->out, "<li>Not shown: %s more.\n", label_number(reasons - MOST_REASONS).text);
    html(page->out, "</ul>\n");
}

static void add_standing(Page *page, const Input *input)
{
    const Table *table = page->site->table;

    if (!input) {
        html(page->out, "<div class='notice none'><p><b>This run has been received.</b> The table "
                        "is being brought up to date: reload in a moment to see whether it "
                        "counts.</p></div>\n");
        return;
    }
    const Standing standing = run_status(&table->fleet, input).standing;
    html(page->out, "<div class='notice %s'><p><b>%s</b> %s</p>\n",
         standing == STANDING_COUNTS      ? "flat"
         : standing == STANDING_DUPLICATE ? "none"
                                          : "milder",
         standing_text(standing),
         standing <= STANDING_PARTLY ? role_text(table_role_of(table, input)) : "");
    if (standing != STANDING_COUNTS)
        add_reasons(page, input);
    html(page->out, "</div>\n");
}

static size_t count_lower(const SiteChip *chip, const Strip *strip, double ratio)
{
    size_t lower = 0;

    while (lower < strip->count && chip->dots.dots.items[strip->first + lower].ratio < ratio)
        lower++;
    return lower;
}

static void add_place(Page *page, const RunView *view)
{
    const SiteChip *chip = catalog_chip(page->site, view->stored.run.chip.name);

    if (!view->deciding || !chip || chip->dots.strips.count == 0)
        return;
    const double ratio = view->deciding->ratio.value;
    const Strip *own = dots_strip(&chip->dots, &view->stored.run.os);
    const Strip *strip = own ? own : &chip->dots.strips.items[chip->dots.strips.count - 1];

    html(page->out, "<section><h2>Among its chip's machines</h2><p>");
    if (!own)
        html(page->out, "No machine counts on this run's build, so these are from the newest. ");
    if (strip->count == 1)
        html(page->out, "There is only one machine so far.");
    else
        html(page->out, "Of %s, %s had a lower ratio than this run.",
             label_count(strip->count, "machine").text,
             label_number(count_lower(chip, strip, ratio)).text);
    html(page->out, "</p>\n<figure>");
    chart_place(page, chip, strip, ratio);
    html(page->out, "</figure></section>\n");
}

static Page *begin_fact(Page *page, const char *name)
{
    html(page->out, "<div><dt>%s</dt><dd>", name);
    return page;
}

static void end_fact(Page *page)
{
    html(page->out, "</dd></div>\n");
}

/* A fact that is not known is left out. */
static void add_fact(Page *page, const char *name, const char *value)
{
    if (!text_or(value, NULL))
        return;
    html(begin_fact(page, name)->out, "%s", value);
    end_fact(page);
}

static void add_facts(Page *page, const RunView *view)
{
    const Run *run = &view->stored.run;

    const double floor_ns = run_floor_ns(run);

    component_chip(begin_fact(page, "Chip"), run->chip.name);
    end_fact(page);
    add_fact(page, "Model", run->hw_model);
    add_fact(page, "ANE cores", label_number(run->ane_cores).text);
    add_fact(page, "macOS", component_version(&run->os).text);
    add_fact(page, "Build", run->os.build);
    if (!run->from_profiler) {
        const Timestamp started = timestamp_format(run->started_s);
        add_fact(
            page, "Started, to the hour",
            label_format("%.10s %.5s UTC", started.text, &started.text[sizeof "YYYY-MM-DD"]).text);
        add_fact(page, "Started by", run->scheduled ? "the schedule" : "a person");
        add_fact(page, "Preset", run->preset);
        add_fact(page, "Agent", run->agent_version);
    }
    if (run->translated)
        add_fact(page, "Rosetta", "yes");
    if (isfinite(floor_ns))
        add_fact(page, "Dispatch floor", label_figure(floor_ns / NS_PER_US, 0, " µs").text);
    if (run->probed)
        add_fact(page, "Compiler probe", component_anec(view->assessment.compiler_flag));
    if (view->input) {
        component_source(begin_fact(page, "Source"), view->input->source);
        end_fact(page);
    }
}

static void add_download(Page *page, const RunView *view, InputType type)
{
    const char *rest = page->rest;
    const IdText id = id_format(view->id);

    page_use_template(page, type == INPUT_BUNDLE ? "bundle.html" : "record.html");
    page_text(page, "path", paths_download(view->id, type).text);
    page_text(page, "id", id.text);
    if (type == INPUT_BUNDLE)
        page_text(page, "key", signature_key_format(&view->stored.bundle.signer).text);
    page_slot(page, NULL);
    page->rest = rest;
}

static void add_page(Page *page, const RunView *view, InputType type)
{
    const Run *run = &view->stored.run;
    const char *chip = text_or(run->chip.name, "An unnamed chip");
    const Label title = run->os.version[0]
                            ? label_format("%.36s on macOS %s", chip, run->os.version)
                            : label_format("%s", chip);

    page->simulated = page->simulated || run->simulated;
    page_begin(page, "run.html", TAB_RUNS, title.text);
    page_text(page, "id", id_format(view->id).text);
    page_text(page, "title", title.text);
    component_class(page_slot(page, "class"), view->deciding ? view->deciding->ratio.value : NAN);
    add_standing(page_slot(page, "findings"), view->input);
    if (view->deciding)
        add_stats(page, view->deciding);
    else if (!view->assessment.deciding && !(view->assessment.set_aside && view->input))
        add_why_unknown(page, &view->assessment.why_unknown);
    add_place(page, view);
    run_samples(page, view);
    run_pairs(page, view);
    run_fixes(page, view);
    run_energy(page, view);
    add_facts(page_slot(page, "facts"), view);
    run_scans(page_slot(page, "scans"), view);
    add_download(page_slot(page, "download"), view, type);
    page_end(page);
}

bool run_page(Page *page, const Id *id, InputType type, const Buf *bytes, Error *err)
{
    RunView view = {.id = id, .input = catalog_input(page->site, id)};

    const bool ok = stored_run_open(&view.stored, type, bytes, err) &&
                    assessment_make(&view.assessment, &view.stored.run, err);

    if (ok && (!view.input || !isnan(run_status(&page->site->table->fleet, view.input).ratio)))
        view.deciding = view.assessment.deciding;
    if (ok)
        add_page(page, &view, type);
    assessment_free(&view.assessment);
    stored_run_close(&view.stored);
    return ok;
}
