#include <inttypes.h>

#include "aggregator/render/columns.h"
#include "aggregator/render/table_json.h"
#include "common/base/text.h"

enum { VERSIONS_IN_A_SHEET = 6 };

typedef VEC(const char *) Versions;

static int compare_versions(const void *a, const void *b)
{
    return macos_compare_versions(*(const char *const *)a, *(const char *const *)b);
}

static bool list_versions(const Table *table, Versions *versions)
{
    size_t kept = 0;

    for (size_t i = 0; i < table->versions.count; i++)
        if (!vec_append(versions, table->versions.items[i].os_version))
            return false;
    vec_sort(versions, compare_versions);
    for (size_t i = 0; i < versions->count; i++)
        if (kept == 0 || !text_equal(versions->items[kept - 1], versions->items[i]))
            versions->items[kept++] = versions->items[i];
    versions->count = kept;
    return true;
}

static void matrix_cell(TextTable *grid, const Headline *headline)
{
    if (!headline || headline->verdict.source == SOURCE_NONE) {
        text_table_text(grid, headline ? verdict_class_label(CLASS_UNKNOWN) : NULL);
        return;
    }
    const Verdict *verdict = &headline->verdict;
    text_table_printf(grid, "%s %.2f (%" PRIu32 " %s%s)",
                      verdict_class_label(verdict_class(verdict->ratio)), verdict->ratio,
                      verdict->machines, source_name(verdict->source),
                      headline->disputed ? ", disputed" : "");
}

static void write_matrix(const Table *table, const char *const *versions, size_t count,
                         Format format, Buf *out)
{
    TextTable grid = text_table_new("Chip");

    for (size_t v = 0; v < count; v++)
        text_table_add_column(&grid, versions[v]);
    for (size_t i = 0; i < table->chips.count; i++) {
        const Headline *cells[VERSIONS_IN_A_SHEET];
        bool any = false;
        for (size_t v = 0; v < count; v++) {
            cells[v] = table_find_version(table, table->chips.items[i].chip, versions[v]);
            any |= cells[v] != NULL;
        }
        if (any)
            text_table_text(&grid, table->chips.items[i].chip);
        for (size_t v = 0; any && v < count; v++)
            matrix_cell(&grid, cells[v]);
    }
    text_table_finish(&grid, NULL, format, out);
}

/* The options are compared with those of the chip's last earlier build that has any. */
static void options_cell(TextTable *grid, const char *before, const char *after)
{
    Buf text = buf_new(4 * (size_t)COMPILER_FLAG_MAX_TEXT);

    if (before && after) {
        compiler_flag_add_difference(&text, before, after);
        if (text.size == 0)
            buf_add_text(&text, "none");
    }
    text_table_text(grid, buf_text(&text));
    if (text.state != BUF_OK)
        grid->cells.state = text.state;
    buf_free(&text);
}

static void write_builds(const Table *table, Format format, Buf *out)
{
    TextTable grid = text_table_new("Chip|macOS|>Runs|>Failed|Compiler flag|Change in its options");
    const char *options = NULL;

    for (size_t i = 0; i < table->builds.count; i++) {
        const Build *build = &table->builds.items[i];
        if (i > 0 && !text_equal(build->host->chip, build[-1].host->chip))
            options = NULL;
        text_table_text(&grid, build->host->chip);
        cell_os(&grid, &build->host->os);
        text_table_fixed(&grid, build->runs, 0);
        text_table_fixed(&grid, build->failed_runs, 0);
        text_table_text(&grid, compiler_flag_name(build->anec));
        options_cell(&grid, options, build->anec_text);
        options = text_or(build->anec_text, options);
    }
    text_table_finish(&grid, "Failed runs and the compiler probe, by build", format, out);
}

void report_table_by_os(const Table *table, Format format, Buf *out)
{
    Versions versions = {0};

    if (format == FORMAT_JSON || format == FORMAT_CSV) {
        (format == FORMAT_JSON ? table_json_json : table_json_by_os_csv)(table, out);
        return;
    }
    if (!list_versions(table, &versions))
        out->state = BUF_NO_MEMORY;
    text_table_title(table, "The ANE notch, by chip and macOS version", format, out);
    text_table_paragraph(versions.count > 0
                             ? "Each cell gives the class, the ratio and the machines."
                             : "No result names its macOS version.",
                         format, out);
    for (size_t first = 0; first < versions.count; first += VERSIONS_IN_A_SHEET)
        write_matrix(table, versions.items + first,
                     MIN_OF(versions.count - first, VERSIONS_IN_A_SHEET), format, out);
    write_builds(table, format, out);
    vec_free(&versions);
}
