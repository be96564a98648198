#include <inttypes.h>

#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"
#include "aggregator/render/report.h"
#include "common/base/text.h"

#define RELEASED_CSV                                                                               \
    "chip,os_version,os_build,runs,failed_runs,anec,anec_flag_found,anec_none_found,anec_unknown," \
    "anec_options,class,ratio,ratio_min,ratio_max,source,machines,simulated"

enum { VERSIONS_IN_A_MATRIX = 6 };

typedef VEC(const char *) Versions;

static int compare_versions(const void *a, const void *b)
{
    return macos_compare_versions(*(const char *const *)a, *(const char *const *)b);
}

static bool list_versions(const Table *table, Versions *versions)
{
    for (size_t i = 0; i < table->versions.count; i++)
        if (!vec_append(versions, table->versions.items[i].os_version))
            return false;
    if (table->unversioned.count > 0 && !vec_append(versions, ""))
        return false;
    vec_sort(versions, compare_versions);
    vec_unique(versions, text_compare_items);
    return true;
}

static void matrix_cell(TextTable *grid, const char *version, const Headline *headline)
{
    const char *title = text_or(version, "not recorded");
    const char *label =
        headline ? verdict_class_label(verdict_class(headline->verdict.ratio)) : "-";

    if (!headline || headline->verdict.source == SOURCE_NONE)
        text_table_cell(grid, title, "%s", label);
    else
        text_table_cell(grid, title, "%s %.2f (%" PRIu32 " %s%s)", label, headline->verdict.ratio,
                        headline->verdict.machines, source_name(headline->verdict.source),
                        headline->disputed ? ", disputed" : "");
}

static void write_matrix(const Table *table, const char *const *versions, size_t count,
                         Format format, Buf *out)
{
    TextTable grid = text_table_new(out);

    for (size_t i = 0; i < table->chips.count; i++) {
        const Headline *cells[VERSIONS_IN_A_MATRIX];
        bool any = false;
        for (size_t v = 0; v < count; v++) {
            cells[v] = table_find_version(table, table->chips.items[i].chip, versions[v]);
            any |= cells[v] != NULL;
        }
        if (!any)
            continue;
        text_table_cell(&grid, "Chip", "%s", table->chips.items[i].chip);
        for (size_t v = 0; v < count; v++)
            matrix_cell(&grid, versions[v], cells[v]);
        text_table_end_row(&grid, NULL);
    }
    document_table(&grid, NULL, format, out);
}

/* The options are compared with those of the chip's last earlier build that has any. */
static void write_builds(const Table *table, Format format, Buf *out)
{
    TextTable grid = text_table_new(out);
    Buf change = buf_new(4 * (size_t)COMPILER_FLAG_MAX_TEXT);
    const char *options = NULL;

    for (size_t i = 0; i < table->builds.count; i++) {
        const Build *build = &table->builds.items[i];
        Record record = {.count = 0};

        if (i > 0 && !text_equal(build->host->chip, build[-1].host->chip))
            options = NULL;
        const bool comparable = options && build->anec_text;
        buf_truncate(&change, 0);
        if (comparable)
            compiler_flag_add_difference(&change, options, build->anec_text);
        options = text_or(build->anec_text, options);

        columns_of_build(&record, build);
        record_text(&record, NULL, "Change in its options",
                    comparable ? text_or(buf_text(&change), "none") : NULL);
        record_write_row(&record, &grid);
    }
    document_table(&grid, "Failed runs and the compiler probe, by build", format, out);
    if (change.state != BUF_OK)
        out->state = change.state;
    buf_free(&change);
}

static void csv_columns(Record *record, const void *item)
{
    const Build *build = item;

    columns_of_build(record, build);
    columns_verdict(record, &build->verdict);
}

void report_table_by_os(const Table *table, Format format, Buf *out)
{
    Versions versions = {0};

    if (format == FORMAT_JSON) {
        report_table(table, format, out);
        return;
    }
    if (format == FORMAT_CSV) {
        document_csv(table, &(RecordList){RECORD_LIST(table->builds, csv_columns)},
                     &(Build){.host = &(Platform){.chip = ""}}, RELEASED_CSV, out);
        return;
    }
    if (!list_versions(table, &versions))
        out->state = BUF_NO_MEMORY;
    document_title(table, "The ANE notch, by chip and macOS version", format, out);
    document_paragraph(versions.count > 0 ? "Each cell gives the class, the ratio and the machines."
                                          : "There are no results to show.",
                       format, out);
    for (size_t first = 0; first < versions.count; first += VERSIONS_IN_A_MATRIX)
        write_matrix(table, versions.items + first,
                     MIN_OF(versions.count - first, VERSIONS_IN_A_MATRIX), format, out);
    write_builds(table, format, out);
    vec_free(&versions);
}
