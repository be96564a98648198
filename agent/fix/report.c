#include "agent/fix/report.h"

#include <inttypes.h>
#include <string.h>

#include "agent/publish/terminal.h"
#include "common/base/json_writer.h"
#include "common/base/text_table.h"

enum { MAX_SHOWN = 12, PARTS_COLUMNS = 28 };

/* The first few ways in which layers were split, and how many went each way. */
typedef struct {
    FixedLayer first[MAX_SHOWN];
    size_t counts[MAX_SHOWN], count, others;
} Tally;

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static bool is_split_alike(const FixedLayer *a, const FixedLayer *b)
{
    return weight_equal(a->weight, b->weight) &&
           memcmp(a->plan.rows, b->plan.rows, sizeof a->plan.rows) == 0;
}

static void tally_add(Tally *tally, FixedLayer layer)
{
    size_t i = 0;

    layer.weight.width = 0;
    while (i < tally->count && !is_split_alike(&tally->first[i], &layer))
        i++;
    if (i == MAX_SHOWN) {
        tally->others++;
        return;
    }
    tally->first[i] = layer;
    tally->counts[i]++;
    tally->count = MAX_OF(tally->count, i + 1);
}

static Label parts_label(const Plan *plan)
{
    Label label = label_format("%" PRIu32, plan->rows[0]);

    for (uint32_t i = 1; i < plan->parts; i++)
        label = label_format("%s + %" PRIu32, label.text, plan->rows[i]);
    return strlen(label.text) <= PARTS_COLUMNS
               ? label
               : label_format("%" PRIu32 " parts of about %" PRIu32, plan->parts, plan->rows[0]);
}

static void add_splits(const FixRun *run, Buf *out)
{
    TextTable table = text_table_new(out);
    Tally tally = {0};

    for (size_t i = 0; i < run->layers.count; i++)
        if (run->layers.items[i].plan.parts)
            tally_add(&tally, run->layers.items[i]);
    for (size_t i = 0; i < tally.count; i++) {
        text_table_cell(&table, "Cout x Cin", "%s", weight_label(tally.first[i].weight).text);
        text_table_cell(&table, ">Layers", "%zu", tally.counts[i]);
        text_table_cell(&table, "Rows of the parts", "%s", parts_label(&tally.first[i].plan).text);
        text_table_end_row(&table, NULL);
    }
    buf_add_char(out, '\n');
    text_table_finish(&table, TABLE_INDENTED, out);
    if (tally.others)
        buf_printf(out, "  and %zu more, which --json lists\n", tally.others);
}

static void add_left_layer(const FixRun *run, const FixedLayer *layer, bool on_terminal, Buf *out)
{
    Buf line = buf_new(out->max_size);

    buf_add_text(&line, layer->name);
    if (run->function_count > 1)
        buf_printf(&line, " in %s", run->is_pipeline ? layer->file : layer->function);
    if (layer->weight.cout)
        buf_printf(&line, " (%s)", weight_label(layer->weight).text);
    buf_printf(&line, ": %s.", layer->plan.obstacle);
    buf_add_text(out, "  - ");
    if (on_terminal)
        buf_add_wrapped(out, buf_text(&line), 4);
    else
        buf_printf(out, "%s\n", buf_text(&line));
    buf_free(&line);
}

static void add_left(const FixRun *run, bool on_terminal, Buf *out)
{
    const size_t left = run->layers.count - run->split_count;
    const size_t limit = on_terminal ? MIN_OF(left, MAX_SHOWN) : left;

    if (left > 0 || run->unread_stages > 0)
        buf_add_text(out, "\nLeft unsplit:\n");
    for (size_t i = 0, shown = 0; shown < limit; i++) {
        if (run->layers.items[i].plan.obstacle) {
            add_left_layer(run, &run->layers.items[i], on_terminal, out);
            shown++;
        }
    }
    if (left > limit)
        buf_printf(out, "  - and %zu more, which --json lists.\n", left - limit);
    if (run->unread_stages > 0)
        buf_printf(out, "  - %" PRIu32 " stage%s of the older neural-network kind.\n",
                   run->unread_stages, plural(run->unread_stages));
}

static void add_outcome(const FixRun *run, Buf *out)
{
    if (run->split_count > 0)
        buf_printf(out, "Split %zu layer%s%s, and wrote ", run->split_count,
                   plural(run->split_count), run->forced ? "" : " off the notch");
    else
        buf_printf(out, "%s, so this is a plain copy: ",
                   run->layers.count ? "No layer could be split"
                   : run->forced     ? "There is no layer to split"
                                     : "No layer is near the notch");
    buf_add_printable(out, run->output);
    buf_printf(out, " (%.1f MiB).\n", (double)run->output_bytes / (double)MIB);
    if (run->output_bytes > run->input_bytes + run->input_bytes / 100 + MIB)
        buf_printf(out,
                   "It has grown by %.1f MiB, since a weight that something else also uses, such "
                   "as an embedding, is kept whole beside its parts.\n",
                   (double)(run->output_bytes - run->input_bytes) / (double)MIB);
}

static void add_proof(const FixRun *run, const char *program, bool on_terminal, Buf *out)
{
    buf_add_char(out, '\n');
    if (run->best_width > LATTICE_MAX_WIDTH)
        buf_printf(out, "These layers are all wider than %d, so there may be no gain. ",
                   LATTICE_MAX_WIDTH);
    buf_add_text(out, "`fix` is experimental: no Mac is known to have run it yet. On a Mac, this "
                      "shows the gain and compares the outputs:\n");
    terminal_add_command(out, program, "time");
    terminal_add_argument(out, NULL, run->input, on_terminal);
    terminal_add_argument(out, NULL, run->output, on_terminal);
    if (run->is_pipeline)
        terminal_add_argument(out, "--units", "ane", on_terminal);
    else if (run->function_count > 1)
        terminal_add_argument(out, "--function", run->best_function, on_terminal);
    buf_add_char(out, '\n');
}

void fix_report_add_text(const FixRun *run, const char *program, bool on_terminal, Buf *out)
{
    add_outcome(run, out);
    if (run->split_count > 0)
        add_splits(run, out);
    add_left(run, on_terminal, out);
    if (run->split_count > 0)
        add_proof(run, program, on_terminal, out);
}

static void write_layer(const FixedLayer *layer, JsonWriter *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", layer->name);
    json_put_text(json, "file", layer->file);
    json_put_text(json, "function", layer->function);
    json_put_text(json, "operation", layer->operation);
    if (layer->weight.cout) {
        json_put_uint(json, "cout", layer->weight.cout);
        json_put_uint(json, "cin", layer->weight.cin);
        json_put_number(json, "bits", layer->weight.bits);
    }
    if (layer->plan.obstacle) {
        json_put_text(json, "reason", layer->plan.obstacle);
    } else {
        json_open_array(json, "parts");
        for (uint32_t i = 0; i < layer->plan.parts; i++)
            json_put_uint(json, NULL, layer->plan.rows[i]);
        json_close(json);
    }
    json_close(json);
}

static void write_layers(const FixRun *run, const char *name, bool split, JsonWriter *json)
{
    json_open_array(json, name);
    for (size_t i = 0; i < run->layers.count; i++)
        if ((run->layers.items[i].plan.parts > 0) == split)
            write_layer(&run->layers.items[i], json);
    json_close(json);
}

void fix_report_add_json(const FixRun *run, Buf *out)
{
    JsonWriter json = json_writer(out, 2);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", "anefleet.fix/1");
    json_put_bool(&json, "experimental", true);
    json_put_text(&json, "input", run->input);
    json_put_text(&json, "output", run->output);
    json_put_uint(&json, "input_bytes", run->input_bytes);
    json_put_uint(&json, "output_bytes", run->output_bytes);
    json_put_uint(&json, "unread_stages", run->unread_stages);
    write_layers(run, "split", true, &json);
    write_layers(run, "left", false, &json);
    json_close(&json);
}
