#include "agent/check/render/details.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "agent/model/folder.h"
#include "agent/publish/terminal.h"
#include "common/base/text.h"
#include "common/verdict/fix.h"

enum { MAX_NAMES = 24, NAME_COLUMNS = 72, MEASURED_COLUMNS = 28 };

/* Most chips have no verdict, and add_unjudged names those once. */
static void add_outcome(Page *page, const Group *group, Outcome outcome)
{
    const FleetTable *table = page->result->table;
    size_t unjudged = 0;

    for (size_t i = 0; i < table->chips.count; i++) {
        const ChipEvidence *chip = &table->chips.items[i];
        const Forecast *forecast = &group->forecasts[i];
        if (forecast->outcome != outcome)
            continue;
        if (chip->notch_class == CLASS_UNKNOWN && !forecast->basis) {
            unjudged++;
            continue;
        }
        page_add_listed(page, chip->name);
        if (outcome == OUTCOME_MEASURED_HIT || outcome == OUTCOME_MEASURED_MISS)
            buf_printf(&page->line, " (%.2fx)", forecast->basis->ratio);
    }
    if (unjudged > 0)
        page_add_listed(page, label_format("%zu with no verdict", unjudged).text);
    if (page->line.size)
        page_end_list(page, label_format("  %s", outcome_label(outcome)).text,
                      PAGE_LABEL_COLUMNS + 2);
}

static void add_unjudged(Page *page)
{
    const FleetTable *table = page->result->table;

    for (size_t i = 0; i < table->chips.count; i++)
        if (table->chips.items[i].notch_class == CLASS_UNKNOWN)
            page_add_listed(page, table->chips.items[i].name);
    if (page->line.size) {
        buf_add_char(&page->out, '\n');
        page_end_list(page, "No verdict yet:", PAGE_LABEL_COLUMNS + 2);
    }
}

static const char *standing_label(const Group *group)
{
    if (group->counts)
        return group->in_doubt ? ", whose size is in doubt" : "";
    return group->first->layer->form == FORM_TABLE
               ? ", not counted since it is looked up"
               : ", not counted since the checkpoint has another form";
}

void details_add_outcomes(Page *page)
{
    const CheckResult *result = page->result;
    size_t clear = 0;

    for (size_t i = 0; i < result->groups.count; i++) {
        const Group *group = &result->groups.items[i];
        clear += !group->notable;
        if (!group->notable)
            continue;
        buf_add_char(&page->out, '\n');
        page_add_names(page, group, MAX_NAMES, NAME_COLUMNS);
        buf_printf(&page->line, " (%s)%s:", weight_label(group->weight).text,
                   standing_label(group));
        page_end_paragraph(page, "", 0);
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            add_outcome(page, group, outcome);
    }
    if (clear > 0 && clear < result->groups.count)
        buf_add_text(&page->out, "\nThe other layers are clear on every chip.\n");
    if (clear < result->groups.count)
        add_unjudged(page);
}

void details_add_timelines(Page *page)
{
    const FleetTable *table = page->result->table;
    size_t shown = 0;

    for (const ChipEvidence *chip = table->chips.items;
         chip < table->chips.items + table->chips.count; chip++) {
        if (!chip->remarks)
            continue;
        if (shown++ == 0)
            buf_add_text(&page->out, "\nOver macOS updates:\n");
        buf_add_printable(&page->line, chip->remarks);
        page_end_paragraph(page, label_format("  %s ", chip->name).text, PAGE_LABEL_COLUMNS + 2);
    }
}

/* Adds nothing unless the layer is the first that this padding mends. */
static void add_padding(Page *page, const LayerResult *item)
{
    const Network *network = page->result->network;
    const Source *source = &network->sources.items[item->layer->source];
    const LayerResult *first = &page->result->layers.items[source->first_layer];
    const Padding *padding = &item->padding;

    for (const LayerResult *other = first; other < first + source->layer_count; other++) {
        if (!other->group->has_advice || !padding_touches(padding, other->layer))
            continue;
        if (other < item)
            return;
        page_add_name(page, other->layer->name, NAME_COLUMNS);
    }
    if (network->sources.count > 1)
        buf_printf(&page->line, " of %s", label_format("%s", source_short_name(source->path)).text);
    buf_printf(&page->line,
               ": pad %s from %" PRIu32 " to %" PRIu32 " with zeros (+%.2f%% of those weights)%s",
               padding->dimension.name, padding->dimension.size, padding->size,
               100.0 * padding->size / padding->dimension.size - 100,
               padding->dimension.drop_outputs ? ", and drop the extra outputs" : "");
    page_end_paragraph(page, "  -", 4);
}

static void add_split(Page *page, Weight whole, const Conv *split)
{
    buf_printf(&page->line, " %s as", split->shape.kind == KIND_SPLIT_CIN ? "Cin" : "Cout");
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Weight part = advice_part(whole, split, i);
        buf_printf(&page->line, "%s %" PRIu32, i ? " +" : "",
                   split->shape.kind == KIND_SPLIT_CIN ? part.cin : part.cout);
    }
}

static void add_splits(Page *page, const Group *group)
{
    const Conv *splits = group->splits;

    page_add_names(page, group, MAX_NAMES, NAME_COLUMNS);
    if (group->weight.groups > 1)
        buf_add_text(&page->line, ": it is in groups, which no plain split keeps");
    else if (!splits[AXIS_CIN].shape.parts && !splits[AXIS_COUT].shape.parts)
        buf_printf(&page->line, ": no split into %d equal parts or fewer will do", CONV_MAX_PARTS);
    else
        buf_printf(&page->line, ": %ssplit", group->first->padding.size ? "or else " : "");
    if (splits[AXIS_CIN].shape.parts)
        add_split(page, group->weight, &splits[AXIS_CIN]);
    if (splits[AXIS_CIN].shape.parts && splits[AXIS_COUT].shape.parts)
        buf_add_text(&page->line, ", or");
    if (splits[AXIS_COUT].shape.parts)
        add_split(page, group->weight, &splits[AXIS_COUT]);
    page_end_paragraph(page, "  -", 4);
}

void details_add_fixes(Page *page)
{
    const CheckResult *result = page->result;
    bool first = true;

    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        if (!item->group->has_advice)
            continue;
        if (first)
            buf_add_text(&page->out, "\nFixes that keep the function and clear 16 and 32 cores:\n");
        first = false;
        if (item->padding.size)
            add_padding(page, item);
        if (item == item->group->first)
            add_splits(page, item->group);
    }
}

static void add_command(Page *page, const char *model)
{
    const char *name = path_name(model), *dot = strrchr(name, '.');
    Path fixed;

    /* A folder given as "." or ".." has no name, and nothing may be written inside it. */
    if (name[strspn(name, ".")] == '\0')
        snprintf(fixed.text, sizeof fixed.text, "%s/../fixed.mlmodelc", model);
    else
        snprintf(fixed.text, sizeof fixed.text, "%.*s-fixed.mlmodelc",
                 (int)(dot && text_starts_with(dot, ".ml") ? (size_t)(dot - model) : strlen(model)),
                 model);
    if (file_exists(fixed.text)) {
        buf_printf(&page->line, "%s exists already. If it is this fix, use it in place of %s.",
                   label_format("%s", path_name(fixed.text)).text, label_format("%s", name).text);
        page_end_paragraph(page, "", 2);
        return;
    }
    terminal_add_command(&page->out, page->program, "fix");
    terminal_add_argument(&page->out, NULL, model, page->on_terminal);
    terminal_add_argument(&page->out, "--out", fixed.text, page->on_terminal);
    buf_add_char(&page->out, '\n');
}

bool details_add_commands(Page *page)
{
    const CheckResult *result = page->result;
    bool is_all = true, has_package = false;
    const Source *last = NULL;

    for (size_t i = 0; i < result->layers.count; i++) {
        const LayerResult *item = &result->layers.items[i];
        const Source *source = &result->network->sources.items[item->layer->source];
        const bool helps = source->fix_target && item->layer->stored.splittable;
        is_all &= helps || !item->group->has_advice;
        if (!helps || !item->group->has_advice || source == last)
            continue;
        if (!last)
            buf_add_text(&page->out,
                         "\nTo write a copy that is split off the notch (experimental):\n");
        add_command(page, source->fix_target);
        has_package |= model_folder_is_package(source->fix_target);
        last = source;
    }
    if (has_package)
        buf_add_text(&page->out, "A package needs a Mac, which compiles it first.\n");
    return is_all;
}

/* Adds what has gathered in `line`. Only a terminal gets it wrapped. */
static void end_words(Page *page, size_t indent)
{
    if (page->on_terminal)
        buf_add_words(&page->out, buf_text(&page->line), page->line.size, indent);
    else
        buf_add_text(&page->out, buf_text(&page->line));
    buf_truncate(&page->line, 0);
}

/* Scripts may match these words, which release 0.1.0 prints. */
static Label arm_label(const MeasuredShape *scan, const MeasuredArm *arm)
{
    const Shape shape = arm->conv.shape;

    if (arm == scan->arms)
        return label_format("  original %s", weight_label(scan->weight).text);
    if (conv_is_split(&arm->conv))
        return label_format("    %s", shape_kind_label(shape).text);
    return label_format("    padded to %" PRIu32 SHAPE_TIMES "%" PRIu32, shape.cout, shape.cin);
}

static void add_measured_arm(Page *page, const MeasuredShape *scan, const MeasuredArm *arm)
{
    const Label label = arm_label(scan, arm);
    const bool is_long = strlen(label.text) >= MEASURED_COLUMNS;

    buf_printf(&page->out, "%-*s", MEASURED_COLUMNS, label.text);
    if (is_long)
        buf_printf(&page->out, "%s%*s", page->on_terminal ? "\n" : " ",
                   page->on_terminal ? MEASURED_COLUMNS : 0, "");
    if (arm->error.code[0]) {
        buf_printf(&page->line, "no result: %s", arm->error.message);
        end_words(page, MEASURED_COLUMNS);
    } else {
        buf_printf(&page->out, "%9.1f µs", arm->median_ns / NS_PER_US);
    }
    if (!isnan(arm->speedup.value))
        buf_printf(&page->out, "  %.2fx (%s)  %s", arm->speedup.value,
                   label_interval(arm->speedup.low, arm->speedup.high, 2).text,
                   fix_works(arm->speedup.value) ? "a gain" : "no clear gain");
    buf_add_char(&page->out, '\n');
}

void details_add_measured(Page *page, const MeasuredFixes *timed)
{
    if (!timed)
        return;
    if (timed->scans.count == 0) {
        buf_add_text(&page->out, "\nNo layer needs a fix, so nothing was timed.\n");
        return;
    }
    buf_add_char(&page->out, '\n');
    buf_printf(&page->line, "Timed on %s%s:", timed->mac.simulated ? "a simulated " : "",
               timed->mac.description);
    end_words(page, 0);
    buf_add_char(&page->out, '\n');
    for (size_t i = 0; i < timed->scans.count; i++) {
        const MeasuredShape *scan = &timed->scans.items[i];
        const size_t count = scan->arms[0].error.code[0] ? 1 : scan->arm_count;
        for (size_t arm = 0; arm < count; arm++)
            add_measured_arm(page, scan, &scan->arms[arm]);
    }
}

/* Returns whether there were any. */
static bool add_notes(Page *page, NoteKind kind, const char *heading)
{
    const Network *network = page->result->network;
    bool any = false;

    for (size_t i = 0; i < network->notes.count; i++) {
        if (network->notes.items[i].kind != kind)
            continue;
        if (!any)
            buf_printf(&page->out, "\n%s:\n", heading);
        any = true;
        buf_add_text(&page->line, network->notes.items[i].text);
        page_end_paragraph(page, "  -", 4);
    }
    return any;
}

bool details_add_notes(Page *page)
{
    add_notes(page, NOTE_ASSUMED, "Assumed");

    const bool partial = add_notes(page, NOTE_NOT_CHECKED, "Not checked");
    add_notes(page, NOTE_REMARK, "Also");
    return partial;
}
