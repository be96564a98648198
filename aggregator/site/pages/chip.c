#include "aggregator/render/words.h"
#include "aggregator/site/charts/charts.h"
#include "aggregator/site/common/components.h"
#include "aggregator/site/common/grid.h"
#include "aggregator/site/common/invitation.h"
#include "aggregator/site/common/top_n.h"
#include "aggregator/site/pages/chip_sections.h"
#include "aggregator/site/pages/chip_timeline.h"
#include "aggregator/site/pages/pages.h"
#include "aggregator/site/pages/wanted.h"
#include "common/base/text.h"

enum { MOST_BUILDS = 16, MOST_FAILURES = 5, MOST_CREDITS = 16, NEWEST_RUNS = 8 };

static Words lead_of(const SiteChip *chip)
{
    const Verdict *verdict = &chip->timeline->headline.verdict;
    Words words = {""};

    if (verdict->source != SOURCE_NONE)
        words_add(&words, "On the notch, a layer takes %s as long as one just beside it.",
                  component_ratio(verdict).text);
    else if (catalog_has_results(chip))
        words_add(&words, "Runs have come in, but they give no verdict yet.");
    else
        words_add(&words, "We have no result for this chip yet. Yours can be the first.");
    return words;
}

static void add_summary(Page *page, const SiteChip *chip)
{
    const Verdict *verdict = &chip->timeline->headline.verdict;
    const Words remarks = words_remarks(chip->timeline);

    html(page->out, "<p class='lead'>");
    if (verdict->source != SOURCE_NONE && remarks.text[0])
        html(page->out, "<b>Verdict: %s.</b> ", remarks.text);
    html(page->out, "%s %s</p>\n", lead_of(chip).text,
         words_dispute(&chip->timeline->headline).text);
    if (verdict->source == SOURCE_NONE)
        return;
    html(page->out, "<dl class='stats'>\n");
    component_stat(page, "Ratio", component_ratio(verdict).text,
                   verdict->machines > 1 && !verdict_is_split(verdict)
                       ? label_range(verdict->ratio_min, verdict->ratio_max).text
                       : "");
    if (isfinite(verdict->off_gbps) || isfinite(verdict->on_gbps)) {
        component_stat(page, "Control", label_figure(verdict->off_gbps, 1, "").text, "GB/s");
        component_stat(page, "Probe", label_figure(verdict->on_gbps, 1, "").text, "GB/s");
    }
    html(page->out, "<div><dt>Machines%s%s</dt><dd><b>%s</b> ", verdict->os ? " on " : "",
         verdict->os ? component_version(verdict->os).text : "",
         label_number(verdict->machines).text);
    component_source(page, verdict->source);
    html(page->out, "</dd></div></dl>\n");
}

static void add_machines(Page *page, const SiteChip *chip)
{
    if (chip->dots.strips.count == 0) {
        component_empty(page, "No machine has a ratio that counts yet.");
        return;
    }
    html(page->out, "<figure>");
    const size_t left_out = chart_machines(page, chip);
    html(page->out, "<figcaption>");
    for (Source source = SOURCE_REVIEWED; source < SOURCE_NONE; source++)
        html(page->out, "<span class='mark %s'>%s</span> ", source_name(source),
             source_name(source));
    if (left_out > 0)
        html(page->out, "Not shown: %s that few have run.", label_count(left_out, "build").text);
    html(page->out, "</figcaption></figure>\n");
}

static uint32_t probes_of(const Build *build)
{
    return build->anec_machines[COMPILER_FLAG_UNKNOWN] +
           build->anec_machines[COMPILER_FLAG_NONE_FOUND] +
           build->anec_machines[COMPILER_FLAG_FOUND];
}

static uint32_t failures_of(const Build *build)
{
    return build->failed_runs;
}

/* The chip's builds on which `count_of` is not zero. */
static void choose_builds(TopN *builds, const Timeline *chip, uint32_t (*count_of)(const Build *))
{
    *builds = (TopN){.limit = MOST_BUILDS};
    for (size_t i = 0; i < chip->builds.count; i++) {
        const Build *build = &chip->builds.items[i];
        if (count_of(build) > 0)
            top_n_offer(builds, build,
                        top_n_favour_newest(builds, i, chip->builds.count) + count_of(build));
    }
}

static const char *failure_of(const Fleet *fleet, const Input *run)
{
    for (uint32_t i = 0; run->failed && i < run->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[run->first_finding + i];
        if (text_equal(fleet_text(fleet, finding->reason), DIGEST_FAILED))
            return fleet_text(fleet, finding->detail);
    }
    return NULL;
}

static void add_newest_failures(Page *page, const SiteChip *chip)
{
    size_t shown = 0;

    html(page->out, "<ul class='reasons'>\n");
    for (size_t i = 0; i < chip->runs.count && shown < MOST_FAILURES; i++) {
        const char *failure = failure_of(&page->site->table->fleet, chip->runs.items[i]);
        if (!failure)
            continue;
        html(page->out, "<li>");
        component_input(page, chip->runs.items[i]);
        html(page->out, " %s\n", failure);
        shown++;
    }
    html(
        page->out,
        "</ul>\n<p class='note'>Those are the newest. <a href='%sdata/failures.md'>Every error</a> "
        "is listed by build and step.</p>\n",
        page->root);
}

static void add_failures(Page *page, const SiteChip *chip)
{
    TopN builds;

    choose_builds(&builds, chip->timeline, failures_of);
    if (builds.count == 0) {
        component_empty(page,
                        "No run in the table stopped at a failed step. If the agent fails on your "
                        "Mac, please send that result too: it says which step went wrong.");
        return;
    }
    grid_begin(page, "Failed runs on each build");
    for (size_t i = 0; i < builds.count; i++) {
        const Build *build = builds.items[i];
        component_os(grid_row(page, "macOS"), &build->host->os);
        grid_number(page, ">Runs", label_number(build->runs));
        grid_number(page, ">Failed", label_number(build->failed_runs));
    }
    grid_end(page, builds.left_out);
    add_newest_failures(page, chip);
}

static void add_options(Page *page, const char *options, const char *earlier)
{
    Buf difference = buf_new(page->out->max_size);

    if (!options) {
        html(page->out, HTML_UNKNOWN);
    } else if (!earlier) {
        html(page->out, "<details><summary>show</summary><code>%s</code></details>", options);
    } else {
        compiler_flag_add_difference(&difference, earlier, options);
        html(page->out, "%s", difference.size > 0 ? "" : "the same as above");
        html_take(page->out, &difference);
    }
}

static void add_compiler(Page *page, const SiteChip *chip)
{
    const char *earlier = NULL;
    TopN builds;

    choose_builds(&builds, chip->timeline, probes_of);
    if (builds.count == 0) {
        component_empty(page, "The table has no answer for this chip yet.");
        return;
    }
    grid_begin(page, "The compiler probe on each build");
    for (size_t i = 0; i < builds.count; i++) {
        const Build *build = builds.items[i];
        component_os(grid_row(page, "macOS"), &build->host->os);
        grid_text(page, "Outcome", component_anec(build->anec));
        grid_number(page, ">Machines",
                    label_format("%u of %u", build->anec_machines[build->anec], probes_of(build)));
        add_options(grid_prose_cell(page, "Options"), build->anec_text, earlier);
        earlier = text_or(build->anec_text, earlier);
    }
    grid_end(page, builds.left_out);
}

static void add_runs(Page *page, const SiteChip *chip)
{
    if (chip->runs.count == 0) {
        component_empty(page, "There is no run of this chip to show yet.");
        return;
    }
    component_runs(page, chip->runs.items, MIN_OF(chip->runs.count, NEWEST_RUNS));
    html(page->out, "<p class='note%s'><a href='%s%s'>The whole list: %s</a></p>\n",
         chip->runs.count > NEWEST_RUNS ? " partial" : "", page->root,
         paths_list((List){LIST_RUNS, chip}, 1).text, label_count(chip->runs.count, "run").text);
}

static void add_credits(Page *page, const Timeline *chip)
{
    const Table *table = page->site->table;
    size_t shown = 0;

    for (size_t i = 0; i < table->credits.count && shown < MOST_CREDITS; i++) {
        size_t row = 0;

        while (row < chip->row_count &&
               !text_equal(chip->rows[row].credit, table->credits.items[i]))
            row++;
        if (row == chip->row_count)
            continue;
        if (shown++ == 0)
            html(page->out, "<h3>The published figures are from</h3>\n<ul class='credits'>\n");
        component_credit(page, table->credits.items[i]);
    }
    if (shown > 0)
        html(page->out, "</ul>\n");
}

static void add_findings(Page *page, const SiteChip *chip)
{
    page_use_template(page_slot(page, NULL), "chip-findings.html");
    chip_eras(page_slot(page, "eras"), chip);
    chip_changes(page_slot(page, "changes"), chip);
    add_machines(page_slot(page, "machines"), chip);
    chip_lattice(page_slot(page, "lattice"), chip);
    add_credits(page, chip->timeline);
    chip_sweeps(page_slot(page, "sweeps"), chip);
    chip_fixes(page_slot(page, "fixes"), chip);
    chip_energy(page_slot(page, "energy"), chip);
    add_failures(page_slot(page, "failures"), chip);
    add_compiler(page_slot(page, "compiler"), chip);
    add_runs(page_slot(page, "runs"), chip);
}

void chip_page(Page *page, const SiteChip *chip)
{
    const Headline *headline = &chip->timeline->headline;
    const Words remarks = words_remarks(chip->timeline);
    Words summary = {""};

    words_add(&summary, "%s and the Neural Engine notch: %s. %s", chip->name,
              component_chip_answer(chip), lead_of(chip).text);
    if (headline->verdict.source != SOURCE_NONE)
        words_add(&summary, " It rests on %s%s%s%s.", words_voters(&headline->verdict).text,
                  remarks.text[0] ? ": " : "", remarks.text,
                  !remarks.text[0] && headline->dispute != DISPUTE_NONE ? ", and is disputed" : "");
    page_begin_with_summary(page, "chip.html", TAB_RESULTS, chip->name, summary.text);
    page_text(page, "cores", label_number(chip->ane_cores).text);
    page_text(page, "name", chip->name);
    component_answer(page_slot(page, "answer"), headline, component_chip_answer(chip));
    add_summary(page_slot(page, "summary"), chip);
    wanted_requests(page, chip);
    if (headline->verdict.source > SOURCE_OPEN) {
        html(page->out, "<section><h2>Measure yours</h2>\n");
        invitation_to_run(page);
        html(page->out, "</section>\n");
    }
    if (catalog_has_results(chip))
        add_findings(page, chip);
    page_end(page);
}
