
#include "aggregator/analysis/table_internal.h"
#include "aggregator/analysis/votes.h"
#include "common/base/text.h"

static bool count_votes(Row *row, const Fleet *fleet, const RowKey *row_key, Tally *tally,
                        Error *err)
{
    Vote median;

    if (!tally_rows(tally, fleet, &(const Row *){row}, 1, err) ||
        !tally_median(tally, &median, err))
        return false;
    row->figures = median.figures;
    row->machines = (uint32_t)tally->votes.count;
    row->runs = median.runs;
    row->ratio_min = row->ratio_max = row->off_gbps = row->on_gbps = NAN;
    for (size_t i = 0; i < tally->votes.count; i++) {
        row->ratio_min = fmin(row->ratio_min, tally->votes.items[i].figures.ratio);
        row->ratio_max = fmax(row->ratio_max, tally->votes.items[i].figures.ratio);
    }
    if (row->experiment.topic != TOPIC_PAIR)
        return true;

    const Shape off = row->experiment.off;
    const Shape on = row->experiment.on;
    const bool printed = row->source == SOURCE_PUBLISHED;
    row->off_gbps = printed ? row_key->off_gbps : shape_gbps(off, row->figures.control_ns);
    row->on_gbps = printed ? row_key->on_gbps : shape_gbps(on, row->figures.probe_ns);
    row->hidden = verdict_is_off_lattice(on, row->host->ane_cores, row->ratio_max);
    return true;
}

static bool add_row(Table *table, const RowKey *row_key, size_t start, size_t end, Tally *tally,
                    Error *err)
{
    const Fleet *fleet = &table->fleet;
    const Input *input =
        &fleet->inputs.items[fleet->findings.items[table->row_findings[start]].input];
    Row row = (Row){
        .host = &fleet->hosts.items[row_key->host],
        .source = row_key->source,
        .experiment = row_key->experiment,
        .credit = fleet_text(fleet, input->credit),
        .findings = table->row_findings + start,
        .finding_count = (uint32_t)(end - start),
    };

    return count_votes(&row, fleet, row_key, tally, err) &&
           (vec_append(&table->rows, row) || error_no_memory(err));
}

static int compare_figures(double a, double b)
{
    return isnan(a) || isnan(b) ? ORDER_OF(!isnan(a), !isnan(b)) : ORDER_OF(a, b);
}

/* Only published rows can tie as far as their figures. */
static int compare_rows(const void *a, const void *b)
{
    const Row *left = a, *right = b;
    int order = chip_compare_names(left->host->chip, right->host->chip);

    THEN_BY(order, experiment_compare(&left->experiment, &right->experiment));
    THEN_BY(order, platform_compare(left->host, right->host));
    THEN_BY(order, ORDER_OF(left->source, right->source));
    THEN_BY(order, compare_figures(left->figures.ratio, right->figures.ratio));
    THEN_BY(order, compare_figures(left->figures.control_ns, right->figures.control_ns));
    THEN_BY(order, compare_figures(left->figures.probe_ns, right->figures.probe_ns));
    THEN_BY(order, compare_figures(left->off_gbps, right->off_gbps));
    THEN_BY(order, compare_figures(left->on_gbps, right->on_gbps));
    THEN_BY(order, text_compare(left->credit, right->credit));
    return order;
}

static bool group_findings(const Fleet *fleet, Grouping *by_key, Error *err)
{
    for (size_t i = 0; i < fleet->findings.count; i++) {
        const Finding *finding = &fleet->findings.items[i];
        if (fleet_counts(fleet, finding) &&
            !grouping_add(by_key, finding->row_key, fleet->inputs.items[finding->input].machine, i,
                          err))
            return false;
    }
    return grouping_sort(by_key, err);
}

bool rows_build(Table *table, Error *err)
{
    Grouping by_key = {0};
    Tally tally = {0};

    bool ok = group_findings(&table->fleet, &by_key, err) &&
              ((table->row_findings = calloc(by_key.count + 1, sizeof *table->row_findings)) ||
               error_no_memory(err));
    for (size_t i = 0; ok && i < by_key.count; i++)
        table->row_findings[i] = by_key.items[i].item;
    for (size_t start = 0, end; ok && start < by_key.count; start = end) {
        end = grouping_major_end(&by_key, start);
        ok = add_row(table, &table->fleet.row_keys.items[by_key.items[start].major], start, end,
                     &tally, err);
    }
    if (ok)
        vec_sort(&table->rows, compare_rows);
    for (size_t i = 0; ok && i < table->rows.count; i++)
        if (table->rows.items[i].credit)
            ok = vec_append(&table->credits, table->rows.items[i].credit) || error_no_memory(err);
    vec_sort(&table->credits, text_compare_items);
    vec_unique(&table->credits, text_compare_items);
    vec_free(&by_key);
    tally_free(&tally);
    return ok;
}
