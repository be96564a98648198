#include "agent/report/history_text.h"

#include <math.h>

#include "common/base/text.h"
#include "common/base/text_table.h"
#include "common/base/timestamp.h"

static void add_row(TextTable *table, const PastRun *past)
{
    const bool read = !past->unreadable.text[0];

    text_table_cell(table, "Id", "%s", id_short(&past->item.id).text);
    text_table_cell(table, "Day", "%.10s", read ? timestamp_format(past->started_s).text : "-");
    text_table_cell(table, "macOS", "%.18s",
                    macos_is_beta(&past->os) ? past->os.build : text_or(past->os.version, "-"));
    text_table_cell(table, "Preset", "%.7s", text_or(past->preset.text, "-"));
    text_table_cell(table, "Verdict", "%s%s",
                    read ? verdict_class_words(past->notch_class) : "cannot be read",
                    past->simulated ? "*" : "");
    text_table_cell(table, ">Ratio", "%s",
                    isnan(past->ratio) ? "-" : label_format("%.2fx", past->ratio).text);
    text_table_cell(table, "State", "%s", saved_state_name(past->item.state));
    text_table_end_row(table, NULL);
}

void history_text_table(const History *history, size_t most, Buf *out)
{
    TextTable table = text_table_new(out);
    bool simulated = false;

    for (size_t i = history->count - MIN_OF(most, history->count); i < history->count; i++) {
        add_row(&table, &history->items[i]);
        simulated = simulated || history->items[i].simulated;
    }
    text_table_finish(&table, TABLE_PLAIN, out);
    if (simulated)
        buf_add_text(out, "* SIMULATED on a virtual Mac: not a measurement.\n");
}

void history_text_lines(const History *history, Buf *out)
{
    for (size_t i = 0; i < history->count; i++) {
        const PastRun *past = &history->items[i];
        char preset[16];

        buf_printf(out, "%s  %-9s  ", id_short(&past->item.id).text,
                   saved_state_name(past->item.state));
        text_copy(preset, sizeof preset, past->preset.text);
        if (past->unreadable.text[0])
            buf_printf(out, "cannot be read: %s", past->unreadable.text);
        else
            buf_printf(out, "%s  %-8s  %-7s  %s%s", timestamp_format(past->started_s).text,
                       text_or(past->os.build, "-"), preset, verdict_class_label(past->notch_class),
                       past->simulated ? " (simulated)" : "");
        if (!isnan(past->ratio))
            buf_printf(out, "  %.2fx", past->ratio);
        buf_add_char(out, '\n');
    }
}
