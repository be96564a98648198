#include "aggregator/site/common/components.h"

#include <math.h>
#include <string.h>

#include "common/base/text.h"
#include "common/verdict/fix.h"

enum { SHORT_ID_DIGITS = 10 };

const char *component_class_style(double ratio)
{
    return isnan(ratio) ? "none" : verdict_class_label(verdict_class(ratio));
}

Label component_shape(Shape shape)
{
    const bool usual = shape.kind == KIND_FP16;
    return label_format("%u×%u%s%s", shape.cout, shape.cin, usual ? "" : ", ",
                        usual ? "" : kind_label(shape.kind));
}

const char *component_version(const MacOS *os)
{
    return text_or(os->version, "not recorded");
}

Label component_fix(Shape fix)
{
    return fix.kind == KIND_FP16 ? label_format("pad to %s", component_shape(fix).text)
                                 : label_format("%s", kind_label(fix.kind));
}

const char *component_anec(CompilerFlag outcome)
{
    static const char *const texts[] = {
        [COMPILER_FLAG_UNKNOWN] = "could not tell",
        [COMPILER_FLAG_NONE_FOUND] = "no such option",
        [COMPILER_FLAG_FOUND] = "option found",
    };
    return texts[outcome];
}

void component_class(Page *page, double ratio)
{
    html(page->out, "<span class='badge %s'>%s</span>", component_class_style(ratio),
         verdict_class_label(verdict_class(ratio)));
}

void component_gain(Page *page, double speedup)
{
    const bool works = fix_works(speedup);
    html(page->out, "<span class='badge %s'>%s</span>", works ? "fixed" : "none",
         works ? "works" : "no gain");
}

void component_source(Page *page, Source source)
{
    if (source == SOURCE_NONE)
        html(page->out, HTML_UNKNOWN);
    else
        html(page->out, "<span class='source %s'>%s</span>", source_name(source),
             source_name(source));
}

void component_os(Page *page, const MacOS *os)
{
    html(page->out, "%s", component_version(os));
    if (os->build[0])
        html(page->out, " <small>%s</small>", os->build);
}

void component_experiment(Page *page, const Experiment *experiment)
{
    Shape probe = experiment_on_shape(experiment);

    if (experiment->topic == TOPIC_FIX)
        probe.kind = KIND_FP16; /* the kind is the fix's */
    html(page->out, "%s", component_shape(probe).text);
    if (experiment->route[0] && !text_equal(experiment->route, "client"))
        html(page->out, " <small>route %s</small>", experiment->route);
    if (experiment->dialect[0] && !text_equal(experiment->dialect, "ios18"))
        html(page->out, " <small>dialect %s</small>", experiment->dialect);
    if (experiment->protocol > 1)
        html(page->out, " <small>protocol %u</small>", experiment->protocol);
    if (experiment->scheduled)
        html(page->out, " <small>scheduled</small>");
}

void component_chip(Page *page, const char *name)
{
    const SiteChip *chip = catalog_chip(page->site, name);

    if (chip)
        html(page->out, "<a class='chip' href='%s%s'>%s</a>", page->root, paths_chip(chip).text,
             name);
    else
        html(page->out, "<span class='chip'>%s</span>", text_or(name, "unnamed"));
}

void component_input(Page *page, const Input *input)
{
    const Label name = label_format("%.*s", SHORT_ID_DIGITS, id_format(&input->id).text);

    if (catalog_has_page(page->site, input))
        html(page->out, "<a href='%s%s'><code>%s</code></a>", page->root,
             paths_run(&input->id).text, name.text);
    else
        html(page->out, "<code>%s</code>", name.text);
}

void component_command(Page *page, const char *arguments)
{
    const SiteSettings *settings = &page->site->settings;
    const char *url = settings->public_url;
    const char *quote = url && strchr(url, '[') ? "'" : ""; /* IPv6, which zsh takes for a glob */

    html(page->out, "<div class='command'><pre><code>");
    if (url && settings->has_installer)
        html(page->out, "curl -fsSL %s%s/install.sh%s | sh%s", quote, url, quote,
             arguments ? " -s --" : "");
    else
        html(page->out, "make &amp;&amp; build/bin/anefleet-agent");
    if (arguments)
        html(page->out, " %s", arguments);
    if (url && !settings->has_installer)
        html(page->out, " --server %s%s%s", quote, url, quote);
    html(page->out, "</code></pre></div>\n");
}

void component_invitation(Page *page, const char *missing, const char *arguments)
{
    const SiteSettings *settings = &page->site->settings;

    html(page->out, "<div class='invitation'><p>%s To add it, run this%s:</p>", missing,
         settings->public_url && settings->has_installer ? "" : " in a copy of the source");
    component_command(page, arguments);
    html(page->out, "</div>\n");
}

void component_stat(Page *page, const char *title, const char *figure, const char *note)
{
    html(page->out, "<div><dt>%s</dt><dd><b>%s</b> <span>%s</span></dd></div>\n", title, figure,
         note);
}

void component_table_begin(Page *page, const char *caption, const char *const columns[])
{
    html(page->out, "<div class='scroll' role='group' aria-label='%s' tabindex='0'>\n", caption);
    html(page->out, "<table class='data'><thead><tr>");
    for (; *columns; columns++) {
        if (**columns == '>')
            html(page->out, "<th scope='col' class='n'>%s", *columns + 1);
        else
            html(page->out, "<th scope='col'>%s", *columns);
    }
    html(page->out, "\n<tbody>");
}

void component_table_end(Page *page, size_t left_out)
{
    html(page->out, "\n</table></div>\n");
    if (left_out > 0)
        html(page->out,
             "<p class='note'>Not shown: %s with less behind them. The "
             "<a href='%smethod.html#downloads'>downloads</a> have everything.</p>\n",
             label_count(left_out, "row").text, page->root);
}

void component_row(Page *page)
{
    html(page->out, "\n<tr><th scope='row'>");
}

Page *component_cell(Page *page)
{
    html(page->out, "<td>");
    return page;
}

void component_number(Page *page, Label number)
{
    html(page->out, "<td class='n'>%s", number.text);
}

void component_ratio(Page *page, Estimate ratio)
{
    component_number(page, label_ratio(ratio.value));
    if (isfinite(ratio.low))
        html(page->out, " <small>%s</small>", label_range(ratio.low, ratio.high).text);
}

void component_speed(Page *page, double gbps, double elapsed_ns)
{
    component_number(page, label_figure(gbps, 1, ""));
    if (isfinite(elapsed_ns))
        html(page->out, " <small>%s µs</small>", label_microseconds(elapsed_ns).text);
}

/* What a run says of its chip: its worst pair of the lattice that counts, or NAN. */
static double ratio_of(const Fleet *fleet, const Input *input)
{
    const uint32_t cores = fleet_host(fleet, input)->ane_cores;
    LatticeVote vote = {0};

    for (uint32_t i = 0; i < input->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];
        const Experiment *experiment = &fleet->row_keys.items[finding->row_key].experiment;
        if (experiment->topic == TOPIC_PAIR && fleet_counts(fleet, finding))
            verdict_vote_add(&vote, experiment_on_shape(experiment), cores, finding->figures.ratio);
    }
    const bool tells = verdict_is_affected(vote.ratio) || verdict_vote_is_complete(&vote, cores);
    return tells ? vote.ratio : NAN;
}

Contribution component_contribution(const Fleet *fleet, const Input *input)
{
    bool counts = false, objected = false;

    if (input->status == STATUS_DUPLICATE)
        return CONTRIBUTION_DUPLICATE;
    for (uint32_t i = 0; i < input->finding_count; i++) {
        const Finding *finding = &fleet->findings.items[input->first_finding + i];
        counts = counts || (fleet_counts(fleet, finding) && !finding->reason);
        objected = objected || (finding->reason && !finding->only_if_alone);
    }
    return !counts ? CONTRIBUTION_NONE : objected ? CONTRIBUTION_PART : CONTRIBUTION_WHOLE;
}

static const char *status_of(const Fleet *fleet, const Input *input)
{
    static const char *const texts[] = {"counts", "counts in part", "duplicate", "does not count"};
    const Contribution share = component_contribution(fleet, input);

    return share == CONTRIBUTION_NONE && input->failed ? "failed" : texts[share];
}

void component_runs(Page *page, const Input *const *runs, size_t count)
{
    static const char *const columns[] = {"Run",    "Day",    "Chip",   "macOS", "Class",
                                          ">Ratio", "Source", "Status", NULL};
    const Fleet *fleet = &page->site->table->fleet;

    component_table_begin(page, "Runs", columns);
    for (size_t i = 0; i < count; i++) {
        const Input *input = runs[i];
        const Platform *host = fleet_host(fleet, input);
        const double ratio = ratio_of(fleet, input);
        const Label day = label_format("%.10s", timestamp_format(input->started_s).text);

        component_row(page);
        component_input(page, input);
        html(component_cell(page)->out, "%s",
             input->type == INPUT_BUNDLE ? day.text : HTML_UNKNOWN);
        component_chip(component_cell(page), host->chip);
        component_os(component_cell(page), &host->os);
        component_class(component_cell(page), ratio);
        component_number(page, label_ratio(ratio));
        component_source(component_cell(page), input->source);
        html(component_cell(page)->out, "%s", status_of(fleet, input));
    }
    component_table_end(page, 0);
}
