/* Scripts read these lines, so they stay as release 0.1.0 printed them for a config or a shape. */
#include "agent/check/render/details.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/base/text.h"

enum { NAME_COLUMNS = 12, SHAPE_COLUMNS = 12, POSITION_COLUMNS = 25, OFFSET_COLUMNS = 16 };

/* Says where the layers from here on are, if there is more than one place. */
static void add_place(Page *page, const Layer *layer, const Layer *previous)
{
    const Network *network = page->result->network;
    const Stored *stored = &layer->stored;

    if ((network->sources.count < 2 && !network->has_functions) ||
        (previous && previous->source == layer->source &&
         previous->stored.function == stored->function))
        return;
    buf_add_printable(&page->out, network->sources.items[layer->source].path);
    if (stored->stage > 0)
        buf_printf(&page->out, ", stage %" PRIu32, stored->stage);
    if (stored->function)
        buf_printf(&page->out, ", function %s", stored->function);
    buf_add_text(&page->out, ":\n");
}

static void add_layer(const Layer *layer, int name_columns, int shape_columns, Buf *out)
{
    buf_printf(out, "  %s%-*s  %-*s %5" PRIu32 "  ", layer->name,
               name_columns - (int)strlen(layer->name), page_form_label(layer), shape_columns,
               weight_label(layer->weight).text, layer->count);
    for (uint32_t cores = LATTICE_STOCK_CORES; cores <= LATTICE_DUAL_CORES; cores *= 2)
        buf_printf(out, "%8.3f %-*s", weight_mib_per_core(layer->weight, cores),
                   cores == LATTICE_STOCK_CORES ? OFFSET_COLUMNS : 0,
                   page_offset_label(layer->weight, cores).text);
    buf_add_char(out, '\n');
}

static void add_layers(Page *page)
{
    const Network *network = page->result->network;
    const Layer *layers = network->layers.items;
    int names = NAME_COLUMNS, shapes = SHAPE_COLUMNS;
    bool all_fp16 = true;

    for (size_t i = 0; i < network->layers.count; i++) {
        names = MAX_OF(names, (int)(strlen(layers[i].name) + strlen(page_form_label(&layers[i]))));
        shapes = MAX_OF(shapes, (int)strlen(weight_label(layers[i].weight).text));
        all_fp16 &= weight_kind(layers[i].weight) == KIND_FP16;
    }
    buf_printf(&page->out, "MiB of %s weights per core, and lines from the nearest notch:\n",
               all_fp16 ? "FP16" : "stored");
    buf_printf(&page->out, "  %-*s  %-*s %5s  %-*s%s\n", names, "Layer", shapes, "Cout x Cin",
               "Count", POSITION_COLUMNS, "   16 cores", "   32 cores");
    for (size_t i = 0; i < network->layers.count; i++) {
        add_place(page, &layers[i], i > 0 ? &layers[i - 1] : NULL);
        add_layer(&layers[i], names, shapes, &page->out);
    }
}

static void add_cost(const ChipResult *item, Buf *out)
{
    const ChipEvidence *chip = item->chip;
    size_t measured, misses;

    if (isnan(item->lost_ns))
        buf_printf(out, "  %-*s%11s", PAGE_LABEL_COLUMNS, chip->name, "not known");
    else
        buf_printf(out, "  %-*s%8.2f ms", PAGE_LABEL_COLUMNS, chip->name,
                   item->lost_ns / (double)NS_PER_MS);
    forecast_count_misses(chip, &measured, &misses);
    if (misses > 0)
        buf_printf(out, "  (the formula missed %zu of %zu shapes measured)", misses, measured);
    buf_add_text(out, chip->disputed ? "  (its verdict is disputed)\n" : "\n");
}

static void add_costs(Page *page)
{
    const CheckResult *result = page->result;

    buf_printf(&page->out, "\nEstimated time lost per %s%s:\n", page_time_unit(page),
               result->fused && network_has(result->network, SOURCE_CONFIG)
                   ? ", with every fusion made"
                   : "");
    for (size_t i = 0; i < result->chips.count; i++)
        if (result->chips.items[i].hits > 0)
            add_cost(&result->chips.items[i], &page->out);
}

static const char *no_hit_label(const CheckResult *result)
{
    const char *label = "no hit";

    for (size_t i = 0; i < result->groups.count; i++) {
        const Group *group = &result->groups.items[i];
        if (group->has_advice && !weight_is_wide(group->weight))
            return "no known hit, but a layer is in the window of a chip with no verdict";
        if (group->at_risk)
            label = "no known hit, but a layer in the window is wide or in doubt";
    }
    return label;
}

static void add_verdict(Page *page, bool partial)
{
    const CheckResult *result = page->result;
    const char *label = result->hit ? "Verdict: hit on " : "Verdict: ";

    for (size_t i = 0; i < result->chips.count; i++)
        if (result->chips.items[i].hits > 0)
            page_add_listed(page, result->chips.items[i].chip->name);
    if (!result->hit)
        buf_printf(&page->line, "%s%s%s", no_hit_label(result),
                   partial ? " among the layers listed" : "",
                   result->hit_if_fused ? ", unless layers are fused (see --fused)" : "");
    else if (result->network->incomplete)
        buf_add_text(&page->out, "\nThe verdict is not complete: it is of the layers listed.\n");
    buf_add_char(&page->line, '.');
    buf_add_char(&page->out, '\n');
    page_end_list(page, label, (int)strlen(label));
}

bool check_print_lines(const CheckResult *result, const MeasuredFixes *timed, const char *program,
                       Error *err)
{
    Page page = page_new(result, program, false);

    add_layers(&page);
    details_add_outcomes(&page);
    details_add_timelines(&page);
    if (result->hit)
        add_costs(&page);
    details_add_fixes(&page);
    details_add_commands(&page);
    details_add_measured(&page, timed);
    add_verdict(&page, details_add_notes(&page));
    return page_print(&page, err);
}
