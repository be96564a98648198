#include "aggregator/site/common/components.h"

#include <math.h>
#include <string.h>

#include "aggregator/analysis/run_status.h"
#include "aggregator/render/words.h"
#include "aggregator/site/common/grid.h"
#include "common/base/text.h"
#include "common/verdict/fix.h"

const char *component_class_style(double ratio)
{
    return isnan(ratio) ? "none" : verdict_class_label(verdict_class(ratio));
}

const char *component_headline_style(const Headline *headline)
{
    if (headline->caveat == CAVEAT_NONE)
        return component_class_style(headline->verdict.ratio);
    return headline->caveat == CAVEAT_ALL_SLOW ? "notch" : "milder";
}

Label component_version(const MacOS *os)
{
    return label_format("%s%s", text_or(os->version, "not recorded"),
                        macos_is_beta(os) ? " beta" : "");
}

Label component_ratio(const Verdict *verdict)
{
    if (!verdict_is_split(verdict))
        return label_ratio(verdict->ratio);
    return label_format("%s or %s", label_ratio(verdict->split.low).text,
                        label_ratio(verdict->split.high).text);
}

Label component_day(const Input *input)
{
    return label_format("%.10s",
                        input->type == INPUT_BUNDLE ? timestamp_format(input->started_s).text : "");
}

const char *component_chip_answer(const SiteChip *chip)
{
    return catalog_has_results(chip) ? words_answer(&chip->timeline->headline) : "not measured yet";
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

void component_headline(Page *page, const Headline *headline)
{
    html(page->out, "<span class='badge %s'>%s</span>", component_headline_style(headline),
         words_headline(headline));
}

void component_answer(Page *page, const Headline *headline, const char *words)
{
    html(page->out, "<span class='answer %s'>%s</span>", component_headline_style(headline), words);
}

static Words first_bytes(const char *text, size_t length)
{
    Words words = {""};

    words_add(&words, "%.*s", (int)MIN_OF(length, sizeof words.text), text);
    return words;
}

void component_credit(Page *page, const char *credit)
{
    html(page->out, "<li>");
    for (const char *start; (start = strstr(credit, "https://"));) {
        size_t length = strcspn(start, " ,;()<>\"'");

        while (start[length - 1] == '.')
            length--;
        const Words address = first_bytes(start, length);
        html(page->out, "%s<a href='%s'>%s</a>", first_bytes(credit, (size_t)(start - credit)).text,
             address.text, address.text + strlen("https://"));
        credit = start + length;
    }
    html(page->out, "%s\n", credit);
}

void component_gain(Page *page, double speedup)
{
    const bool works = fix_works(speedup);
    html(page->out, "<span class='badge %s'>%s</span>", works ? "fixed" : "none",
         fix_outcome(speedup));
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
    html(page->out, "%s", component_version(os).text);
    if (os->build[0])
        html(page->out, " <small>%s</small>", os->build);
}

void component_control(Page *page, Shape control)
{
    html(page->out, " <small>against %u" HTML_TIMES "%u</small>", control.cout, control.cin);
}

void component_experiment(Page *page, const Experiment *experiment)
{
    const Shape off = experiment->off, on = experiment->on;

    html(page->out, "%s", shape_label(on, HTML_TIMES).text);
    if (experiment->topic == TOPIC_PAIR)
        component_control(page, off);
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
    const IdText name = id_short(&input->id);

    if (catalog_has_page(page->site, input))
        html(page->out, "<a href='%s%s'><code>%s</code></a>", page->root,
             paths_run(&input->id).text, name.text);
    else
        html(page->out, "<code>%s</code>", name.text);
}

void component_empty(Page *page, const char *text)
{
    html(page->out, "<p class='empty'>%s</p>\n", text);
}

void component_stat(Page *page, const char *title, const char *figure, const char *note)
{
    html(page->out, "<div><dt>%s</dt><dd><b>%s</b> <span>%s</span></dd></div>\n", title, figure,
         note);
}

void component_runs(Page *page, const Input *const *runs, size_t count)
{
    static const char *const texts[] = {"counts", "counts in part", "duplicate",
                                        "failed", "excluded",       "does not count"};
    const Fleet *fleet = &page->site->table->fleet;

    grid_begin(page, "Runs");
    for (size_t i = 0; i < count; i++) {
        const Input *input = runs[i];
        const Platform *host = fleet_host(fleet, input);
        const RunStatus status = run_status(fleet, input);

        component_input(grid_row(page, "Run"), input);
        grid_text(page, "Day", component_day(input).text);
        component_chip(grid_cell(page, "Chip"), host->chip);
        component_os(grid_cell(page, "macOS"), &host->os);
        component_class(grid_cell(page, "Class"), status.ratio);
        grid_number(page, ">Ratio", label_ratio(status.ratio));
        component_source(grid_cell(page, "Source"), input->source);
        grid_text(page, "Status",
                  status.standing <= STANDING_PARTLY &&
                          !words_standing(page->site->table, input).counts
                      ? "on record"
                      : texts[status.standing]);
    }
    grid_end(page, 0);
}
