#include "agent/check/render.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "agent/report/run_text.h"

enum { NAME_COLUMNS = 12, SHAPE_COLUMNS = 12, POSITION_COLUMNS = 25, LABEL_COLUMNS = 15 };

/* Text is gathered in `line`, and wrapped into `out` a paragraph at a time. */
typedef struct {
    const CheckResult *result;
    Buf line;
    Buf *out;
} CheckText;

static void end_paragraph(CheckText *page, const char *label, int indent)
{
    buf_printf(page->out, "%-*s", indent, label);
    buf_add_wrapped(page->out, buf_text(&page->line), (size_t)indent);
    buf_truncate(&page->line, 0);
}

/* As end_paragraph, but it breaks lines only at commas, since names of chips have blanks. */
static void end_list(CheckText *page, const char *label, int indent)
{
    size_t column = (size_t)indent;

    buf_printf(page->out, "%-*s", indent, label);
    for (const char *item = buf_text(&page->line); *item;) {
        const size_t length = 1 + strcspn(item + 1, ",");
        const size_t comma = item[length] == ',';
        if (*item == ' ' && column + length + comma > TEXT_LINE_COLUMNS) {
            buf_printf(page->out, "\n%*s", indent - 1, "");
            column = (size_t)indent - 1;
        }
        buf_add(page->out, item, length + comma);
        column += length + comma;
        item += length + comma;
    }
    buf_add_char(page->out, '\n');
    buf_truncate(&page->line, 0);
}

static void add_listed(CheckText *page, const char *item)
{
    buf_printf(&page->line, "%s%s", page->line.size ? ", " : "", item);
}

static void add_position(Shape shape, uint32_t cores, int columns, Buf *out)
{
    const double offset = lattice_offset_lines(shape, cores);
    Label label = label_format("%+.0f", offset);

    if (offset == 0)
        label = (Label){"on the notch"};
    else if (lattice_in_window(shape, cores))
        label = label_format("%+.4g, %.0f%% deep", offset, 100 * forecast_depth(shape, cores));
    buf_printf(out, "%8.3f %-*s", lattice_mib_per_core(shape, cores), columns, label.text);
}

static const char *form_label(const Layer *layer)
{
    if (layer_is_fused(layer))
        return layer->optional ? " (if fused)" : " (fused)";
    return layer->optional ? " (if apart)" : "";
}

static void add_layers(const CheckResult *result, Buf *out)
{
    enum { OFFSET_COLUMNS = 16 };
    int width = NAME_COLUMNS;

    for (size_t i = 0; i < result->layers.count; i++) {
        const Layer *layer = result->layers.items[i].layer;
        width = MAX_OF(width, snprintf(NULL, 0, "%s%s", layer->name, form_label(layer)));
    }
    buf_add_text(out, "MiB of FP16 weights per core, and lines from the nearest notch:\n");
    buf_printf(out, "  %-*s  %-*s %5s  %-*s%s\n", width, "Layer", SHAPE_COLUMNS, "Cout x Cin",
               "Count", POSITION_COLUMNS, "   16 cores", "   32 cores");
    for (size_t i = 0; i < result->layers.count; i++) {
        const Layer *layer = result->layers.items[i].layer;
        buf_printf(out, "  %s%-*s  %-*s %5" PRIu32 "  ", layer->name,
                   width - (int)strlen(layer->name), form_label(layer), SHAPE_COLUMNS,
                   shape_label(layer->shape, SHAPE_TIMES).text, layer->count);
        add_position(layer->shape, LATTICE_STOCK_CORES, OFFSET_COLUMNS, out);
        add_position(layer->shape, LATTICE_DUAL_CORES, 0, out);
        buf_add_char(out, '\n');
    }
}

typedef bool Alike(const LayerResult *a, const LayerResult *b);

static bool same_shape(const LayerResult *a, const LayerResult *b)
{
    return shape_equal(a->layer->shape, b->layer->shape) && a->counts == b->counts;
}

static bool same_padding(const LayerResult *a, const LayerResult *b)
{
    return b->has_advice && padding_touches(&a->advice.padding, b->layer);
}

/* Whether `item` is the first of the layers that are like it. */
static bool leads(const CheckResult *result, const LayerResult *item, Alike *alike)
{
    for (const LayerResult *other = result->layers.items; other < item; other++)
        if (alike(item, other))
            return false;
    return true;
}

static void list_alike(CheckText *page, const LayerResult *item, Alike *alike)
{
    for (size_t i = 0; i < page->result->layers.count; i++)
        if (alike(item, &page->result->layers.items[i]))
            add_listed(page, page->result->layers.items[i].layer->name);
}

/* Most chips have no verdict, and add_unjudged names those once. */
static void add_outcome(CheckText *page, Shape shape, Outcome outcome)
{
    const FleetTable *table = page->result->table;
    size_t unjudged = 0;

    for (size_t i = 0; i < table->chips.count; i++) {
        const ChipEvidence *chip = &table->chips.items[i];
        const Forecast forecast = forecast_shape(chip, shape);
        if (forecast.outcome != outcome)
            continue;
        if (chip->notch_class == CLASS_UNKNOWN && !forecast.basis) {
            unjudged++;
            continue;
        }
        add_listed(page, chip->name);
        if (outcome == OUTCOME_MEASURED_HIT || outcome == OUTCOME_MEASURED_MISS)
            buf_printf(&page->line, " (%.2fx)", forecast.basis->ratio);
    }
    if (unjudged > 0)
        add_listed(page, label_format("%zu with no verdict", unjudged).text);
    if (page->line.size)
        end_list(page, label_format("  %s", outcome_label(outcome)).text, LABEL_COLUMNS + 2);
}

static void add_unjudged(CheckText *page)
{
    const FleetTable *table = page->result->table;

    for (size_t i = 0; i < table->chips.count; i++)
        if (table->chips.items[i].notch_class == CLASS_UNKNOWN)
            add_listed(page, table->chips.items[i].name);
    if (page->line.size) {
        buf_add_char(page->out, '\n');
        end_list(page, "No verdict yet:", LABEL_COLUMNS + 2);
    }
}

static void add_outcomes(CheckText *page)
{
    const CheckResult *result = page->result;
    size_t clear = 0;

    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        clear += !item->notable;
        if (!item->notable || !leads(result, item, same_shape))
            continue;
        buf_add_char(page->out, '\n');
        list_alike(page, item, same_shape);
        buf_printf(&page->line, " (%s)%s:", shape_label(item->layer->shape, SHAPE_TIMES).text,
                   item->counts ? "" : ", not counted since the checkpoint has another form");
        end_paragraph(page, "", 0);
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            add_outcome(page, item->layer->shape, outcome);
    }
    if (clear > 0 && clear < result->layers.count)
        buf_add_text(page->out, "\nThe other layers are clear on every chip.\n");
    if (clear < result->layers.count)
        add_unjudged(page);
}

static void add_timelines(CheckText *page)
{
    const FleetTable *table = page->result->table;
    size_t shown = 0;

    for (const ChipEvidence *chip = table->chips.items;
         chip < table->chips.items + table->chips.count; chip++) {
        if (!chip->remarks)
            continue;
        if (shown++ == 0)
            buf_add_text(page->out, "\nOver macOS updates:\n");
        buf_add_printable(&page->line, chip->remarks);
        end_paragraph(page, label_format("  %s ", chip->name).text, LABEL_COLUMNS + 2);
    }
}

static void add_cost(CheckText *page, const ChipEvidence *chip)
{
    const double lost_ns = result_lost_ns(page->result, chip);
    size_t measured, misses;

    if (isnan(lost_ns))
        buf_printf(page->out, "  %-*s%11s", LABEL_COLUMNS, chip->name, "not known");
    else
        buf_printf(page->out, "  %-*s%8.2f ms", LABEL_COLUMNS, chip->name,
                   lost_ns / (double)NS_PER_MS);
    forecast_count_misses(chip, &measured, &misses);
    if (misses > 0)
        buf_printf(page->out, "  (the formula missed %zu of %zu shapes measured)", misses,
                   measured);
    buf_add_text(page->out, chip->disputed ? "  (its verdict is disputed)\n" : "\n");
}

static void add_costs(CheckText *page)
{
    const CheckResult *result = page->result;

    buf_printf(page->out, "\nEstimated time lost per %s%s:\n",
               result->network->is_bare_shape ? "evaluation" : "token",
               result->fused && !result->network->is_bare_shape ? ", with every fusion made" : "");
    for (size_t i = 0; i < result->table->chips.count; i++)
        if (result_hits(result, &result->table->chips.items[i]))
            add_cost(page, &result->table->chips.items[i]);
}

static void add_padding(CheckText *page, const LayerResult *item)
{
    const Padding *padding = &item->advice.padding;

    list_alike(page, item, same_padding);
    buf_printf(&page->line,
               ": pad %s from %" PRIu32 " to %" PRIu32 " with zeros (+%.2f%% of those weights)%s",
               padding->dimension.name, padding->dimension.size, padding->size,
               100.0 * padding->size / padding->dimension.size - 100,
               padding->dimension.drop_outputs ? ", and drop the extra outputs" : "");
    end_paragraph(page, "  -", 4);
}

static void add_split(CheckText *page, const Conv *split)
{
    buf_printf(&page->line, " %s as", shape_kind_label(split->shape).text);
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Shape part = advice_part_shape(split, i);
        buf_printf(&page->line, "%s %" PRIu32, i ? " +" : "",
                   split->shape.kind == KIND_SPLIT_CIN ? part.cin : part.cout);
    }
}

static void add_splits(CheckText *page, const LayerResult *item)
{
    const Conv *splits = item->advice.splits;

    list_alike(page, item, same_shape);
    if (!splits[AXIS_CIN].shape.parts && !splits[AXIS_COUT].shape.parts)
        buf_printf(&page->line, ": no split into %d equal parts or fewer will do", CONV_MAX_PARTS);
    else
        buf_printf(&page->line, ":%s", item->advice.padding.size ? " or else" : "");
    if (splits[AXIS_CIN].shape.parts)
        add_split(page, &splits[AXIS_CIN]);
    if (splits[AXIS_CIN].shape.parts && splits[AXIS_COUT].shape.parts)
        buf_add_text(&page->line, ", or");
    if (splits[AXIS_COUT].shape.parts)
        add_split(page, &splits[AXIS_COUT]);
    end_paragraph(page, "  -", 4);
}

static void add_fixes(CheckText *page)
{
    const CheckResult *result = page->result;
    bool first = true;

    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        if (!item->has_advice)
            continue;
        if (first)
            buf_add_text(page->out, "\nFixes that keep the function and clear 16 and 32 cores:\n");
        first = false;
        if (item->advice.padding.size && leads(result, item, same_padding))
            add_padding(page, item);
        if (leads(result, item, same_shape))
            add_splits(page, item);
    }
}

static void add_measured_arm(CheckText *page, const MeasuredArm *arm, const MeasuredArm *original)
{
    const bool is_fix = arm != original;
    const Label label =
        is_fix ? shape_fix_label(arm->conv.shape, original->conv.shape, SHAPE_TIMES)
               : label_format("original %s", shape_label(arm->conv.shape, SHAPE_TIMES).text);

    buf_printf(page->out, "  %s%-*s", is_fix ? "  " : "", is_fix ? 24 : 26, label.text);
    if (arm->error.code[0])
        buf_printf(page->out, "no result: %s", arm->error.message);
    else
        buf_printf(page->out, "%9.1f µs", arm->median_ns / NS_PER_US);
    if (!isnan(arm->speedup.value))
        buf_printf(page->out, "  %.2fx (%s)  %s", arm->speedup.value,
                   label_interval(arm->speedup.low, arm->speedup.high, 2).text,
                   fix_outcome(arm->speedup.value));
    buf_add_char(page->out, '\n');
}

static void add_measured(CheckText *page, const MeasuredFixes *timed)
{
    if (timed->scans.count == 0) {
        buf_add_text(page->out, "\nNo layer needs a fix, so nothing was timed.\n");
        return;
    }
    buf_printf(page->out, "\nTimed on %s%s:\n", timed->mac.simulated ? "a simulated " : "",
               timed->mac.description);
    for (size_t i = 0; i < timed->scans.count; i++) {
        const MeasuredShape *scan = &timed->scans.items[i];
        const size_t count = scan->arms[0].error.code[0] ? 1 : scan->arm_count;
        for (size_t arm = 0; arm < count; arm++)
            add_measured_arm(page, &scan->arms[arm], scan->arms);
    }
}

/* Returns whether there were any. */
static bool add_notes(CheckText *page, NoteKind kind, const char *heading)
{
    const Network *network = page->result->network;
    bool any = false;

    for (size_t i = 0; i < network->notes.count; i++) {
        if (network->notes.items[i].kind != kind)
            continue;
        if (!any)
            buf_printf(page->out, "\n%s:\n", heading);
        any = true;
        buf_add_text(&page->line, network->notes.items[i].text);
        end_paragraph(page, "  -", 4);
    }
    return any;
}

static void add_verdict(CheckText *page, bool partial)
{
    const CheckResult *result = page->result;
    bool unknown = false, if_fused = false;

    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        unknown |= item->has_advice;
        if_fused |= item->hit && layer_is_fused(item->layer);
    }
    for (size_t i = 0; i < result->table->chips.count; i++)
        if (result_hits(result, &result->table->chips.items[i]))
            add_listed(page, result->table->chips.items[i].name);
    if (!result->hit)
        buf_printf(&page->line, "%s%s%s",
                   unknown ? "no known hit, but a layer is in the window of a chip with no verdict"
                           : "no hit",
                   partial ? " among the layers listed" : "",
                   if_fused ? ", unless layers are fused (see --fused)" : "");
    buf_add_char(&page->line, '.');
    buf_add_char(page->out, '\n');

    const char *label = result->hit ? "Verdict: hit on " : "Verdict: ";
    end_list(page, label, (int)strlen(label));
}

void check_render_text(const CheckResult *result, const MeasuredFixes *timed, Buf *out)
{
    CheckText page = {result, buf_new(out->max_size), out};

    if (result->table->simulated || (timed && timed->mac.simulated))
        buf_add_text(out, RUN_TEXT_SIMULATED);
    add_layers(result, out);
    add_outcomes(&page);
    add_timelines(&page);
    if (result->hit)
        add_costs(&page);
    add_fixes(&page);
    if (timed)
        add_measured(&page, timed);
    add_notes(&page, NOTE_ASSUMED, "Assumed");

    const bool partial = add_notes(&page, NOTE_NOT_CHECKED, "Not checked");
    add_notes(&page, NOTE_REMARK, "Also");
    add_verdict(&page, partial);
    if (page.line.state != BUF_OK)
        out->state = page.line.state;
    buf_free(&page.line);
}
