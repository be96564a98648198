#include "agent/check/render/details.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/text_table.h"

enum {
    MAX_GROUPS = 8,
    MAX_NAMES = 4,
    MAX_CHIPS_NAMED = 6,
    SHAPE_COLUMNS = 26, /* a longer shape gets a line to itself */
    COUNT_COLUMNS = 5,
};

/* A Core ML model's weight counts once in each function that uses it. */
static void add_subject(Page *page, uint64_t some, const char *one_does, const char *many_do)
{
    const CheckResult *result = page->result;
    const size_t sources = result->network->sources.count;
    const char *noun = network_has(result->network, SOURCE_CORE_ML) ? "layer" : "weight";

    if (network_has(result->network, SOURCE_SHAPE)) {
        buf_printf(&page->line, "%s %s", weight_label(result->groups.items[0].weight).text,
                   one_does);
        return;
    }
    if (some < result->matrices)
        buf_printf(&page->line, "%" PRIu64 " of the %" PRIu64 " %ss", some, result->matrices, noun);
    else if (some > 2)
        buf_printf(&page->line, "all %" PRIu64 " %ss", some, noun);
    else
        buf_printf(&page->line, some == 2 ? "both %ss" : "the only %s", noun);
    if (sources > 1)
        buf_printf(&page->line, " in %zu files", sources);
    buf_printf(&page->line, " %s", some == 1 ? one_does : many_do);
}

static void add_answer(Page *page)
{
    const CheckResult *result = page->result;
    const bool incomplete = result->network->incomplete;
    size_t chips = 0;

    for (size_t i = 0; i < result->chips.count; i++)
        chips += result->chips.items[i].hits > 0;
    if (result->hit) {
        buf_printf(&page->line, "Slowed on %zu chip%s: ", chips, chips > 1 ? "s" : "");
        add_subject(page, result->hits, "meets the notch.", "meet the notch.");
    } else if (result->at_risk > 0) {
        buf_add_text(&page->line, "No known hit, but ");
        add_subject(page, result->at_risk, "is in the notch's window.",
                    "are in the notch's window.");
    } else if (incomplete) {
        buf_add_text(&page->line, "No known hit among the weights that were understood.");
    } else if (result->matrices == 0) {
        buf_add_text(&page->line, "No hit: it multiplies by no weight.");
    } else {
        buf_add_text(&page->line, "No hit: ");
        add_subject(page, result->matrices, "is clear", "are clear");
        buf_printf(&page->line, " on %s.",
                   result->table->is_narrowed ? "the chips named" : "every chip");
    }
    if (!result->hit && result->hit_if_fused)
        buf_add_text(&page->line, " A converter that fuses layers would make a hit: see --fused.");
    if (incomplete)
        buf_add_text(&page->line, " This answer is not complete: see \"Not checked\" below.");
    page_end_paragraph(page, "", 0);
}

static bool is_shown(const Group *group, const CheckResult *result)
{
    return group->at_risk && (group->hit || !result->hit);
}

static void add_group(Page *page, const Group *group, int shape_columns)
{
    const Label shape = weight_label(group->weight);
    const bool is_long = strlen(shape.text) > SHAPE_COLUMNS;
    const int indent = 2 + shape_columns + 2 + COUNT_COLUMNS + 2;

    if (is_long)
        buf_printf(&page->out, "  %s\n", shape.text);
    page_add_names(page, group, MAX_NAMES, (size_t)(TEXT_LINE_COLUMNS - indent - 1));
    buf_add_text(&page->line, group->in_doubt ? " (size in doubt)" : "");
    page_end_paragraph(page,
                       label_format("  %-*s  %*" PRIu64, shape_columns, is_long ? "" : shape.text,
                                    COUNT_COLUMNS, group->matrices)
                           .text,
                       indent);
}

static void add_groups(Page *page)
{
    const CheckResult *result = page->result;
    const Group *end = result->groups.items + result->groups.count;
    size_t columns = strlen("Cout x Cin"), count = 0;

    for (const Group *group = result->groups.items; group < end; group++) {
        const size_t length = strlen(weight_label(group->weight).text);
        if (is_shown(group, result) && length <= SHAPE_COLUMNS)
            columns = MAX_OF(columns, length);
    }
    buf_printf(&page->out, "\n  %-*s  Count  Layers\n", (int)columns, "Cout x Cin");
    for (const Group *group = result->groups.items; group < end; group++)
        if (is_shown(group, result) && count++ < MAX_GROUPS)
            add_group(page, group, (int)columns);
    if (count > MAX_GROUPS)
        buf_printf(&page->out, "  and %zu more shapes\n", count - MAX_GROUPS);
    if (result->hit && result->at_risk > result->hits)
        buf_printf(&page->out,
                   "  %" PRIu64 " more in the window may be slowed too; nobody knows yet.\n",
                   result->at_risk - result->hits);
}

static const char *evidence_label(const ChipResult *item)
{
    if (item->chip->disputed)
        return "disputed";
    if (item->measured_hits == 0)
        return "predicted";
    return item->measured_hits == item->hits ? "measured" : "partly measured";
}

static void add_costs(Page *page)
{
    const CheckResult *result = page->result;
    const Label title = label_format(">Estimated loss per %s", page_time_unit(page));
    TextTable table = text_table_new(&page->out);

    for (size_t i = 0; i < result->chips.count; i++) {
        const ChipResult *item = &result->chips.items[i];
        const double lost_ms = item->lost_ns / (double)NS_PER_MS;
        if (item->hits == 0)
            continue;
        text_table_cell(&table, "Chip", "%.24s", item->chip->name);
        text_table_cell(&table, ">Slowed", "%" PRIu64, item->hits);
        text_table_cell(&table, title.text, "%s",
                        !(lost_ms > 0)
                            ? "not known"
                            : label_format("%.*f ms", lost_ms < 10 ? 2 : 0, lost_ms).text);
        text_table_cell(&table, "Evidence", "%s", evidence_label(item));
        text_table_end_row(&table, NULL);
    }
    buf_add_char(&page->out, '\n');
    text_table_finish(&table, TABLE_INDENTED, &page->out);
}

static void add_other_chips(Page *page, bool unknown, const char *label)
{
    size_t count = 0;

    for (size_t i = 0; i < page->result->chips.count; i++) {
        const ChipResult *item = &page->result->chips.items[i];
        if (item->hits == 0 && (item->unknowns > 0) == unknown && count++ < MAX_CHIPS_NAMED)
            page_add_listed(page, item->chip->name);
    }
    if (count > MAX_CHIPS_NAMED)
        buf_printf(&page->line, ", and %zu more", count - MAX_CHIPS_NAMED);
    if (count > 0)
        page_end_list(page, label, (int)strlen("  Not slowed: "));
}

static void add_remedy(Page *page, bool verbose)
{
    const Network *network = page->result->network;

    if (details_add_commands(page) && !verbose)
        return;
    details_add_fixes(page);
    for (size_t i = 0; i < page->result->layers.count; i++) {
        const LayerResult *item = &page->result->layers.items[i];
        const Source *source = &network->sources.items[item->layer->source];
        if (item->group->has_advice && source->path && !source->fix_target) {
            buf_printf(&page->out,
                       "Or %s it as it is, and let this split it (experimental):\n"
                       "  anefleet-agent fix MODEL.mlmodelc --out FIXED.mlmodelc\n",
                       source->kind == SOURCE_CORE_ML ? "compile" : "convert");
            return;
        }
    }
}

static void add_positions(Page *page)
{
    const CheckResult *result = page->result;

    if (result->groups.count > 0)
        buf_add_text(&page->out,
                     "\nEach shape's MiB per core, and its lines from the nearest notch:\n");
    for (size_t i = 0; i < result->groups.count; i++) {
        const Group *group = &result->groups.items[i];
        page_add_names(page, group, SIZE_MAX, TEXT_LINE_COLUMNS - 3);
        buf_printf(&page->line, "%s: %" PRIu64 " of %s",
                   group->counts ? "" : page_form_label(group->first->layer), group->matrices,
                   weight_label(group->weight).text);
        page_end_paragraph(page, "", 2);
        for (uint32_t cores = LATTICE_STOCK_CORES; cores <= LATTICE_DUAL_CORES; cores *= 2)
            buf_printf(&page->out, "    %" PRIu32 " cores %7.3f %-*s", cores,
                       weight_mib_per_core(group->weight, cores),
                       cores == LATTICE_STOCK_CORES ? 17 : 0,
                       page_offset_label(group->weight, cores).text);
        buf_add_char(&page->out, '\n');
    }
}

bool check_print_screen(const CheckResult *result, const MeasuredFixes *timed, const char *program,
                        bool verbose, Error *err)
{
    Page page = page_new(result, program, true);

    add_answer(&page);
    if (result->at_risk > 0) {
        if (!network_has(result->network, SOURCE_SHAPE))
            add_groups(&page);
        add_costs(&page);
        add_other_chips(&page, false, "  Not slowed:");
        add_other_chips(&page, true, "  Not known:");
        add_remedy(&page, verbose);
    }
    details_add_measured(&page, timed);
    if (verbose) {
        add_positions(&page);
        details_add_outcomes(&page);
        details_add_timelines(&page);
    }
    details_add_notes(&page);
    if (!verbose && result->at_risk > 0)
        buf_add_text(&page.out, "\n--verbose shows every layer on every chip.\n");
    return page_print(&page, err);
}
