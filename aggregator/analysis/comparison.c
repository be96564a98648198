#include "aggregator/analysis/comparison.h"

#include "aggregator/analysis/compare/cells.h"
#include "common/base/text.h"

static bool is_in_question(const Build *build, const CompareRequest *request)
{
    const MacOS *os = &build->host->os;

    if (request->chosen)
        return macos_matches(os, &request->from) || macos_matches(os, &request->to);
    return build->step->place < PLACE_TOO_NEW &&
           (request->by_build || build->step->place != PLACE_OLD_BETA);
}

static bool list_broken(Comparison *comparison, const Table *table, const CompareRequest *request,
                        const Filter *only, Error *err)
{
    const Step *last = NULL;

    for (size_t i = 0; i < table->builds.count; i++) {
        const Build *build = &table->builds.items[i];

        if (build->step == last || !step_is_broken(build->step) ||
            !is_in_question(build, request) ||
            !filter_admits(only, build->host->chip, &build->host->os))
            continue;
        last = build->step;
        if (!vec_append(&comparison->broken, last))
            return error_no_memory(err);
    }
    return true;
}

/* A cell passes by any build that its later side stands for. */
static bool passes(const Table *table, const Cell *cell, const Filter *only)
{
    const BuildSpan builds =
        cell->step ? cell->step->builds : table_find_chip(table, cell->chip)->builds;

    for (size_t i = 0; only && i < builds.count; i++)
        if (macos_matches(&builds.items[i].host->os, &cell->to.os) &&
            filter_admits(only, cell->chip, &builds.items[i].host->os))
            return true;
    return !only;
}

bool comparison_build(Comparison *comparison, const Table *table, const CompareRequest *request,
                      const Filter *only, Error *err)
{
    Cells *cells = &comparison->cells;
    size_t kept = 0;

    *comparison = (Comparison){0};
    if (request->chosen || request->by_build) {
        if (!cells_build(cells, &table->fleet, table->chips.items, table->chips.count, request,
                         err))
            return false;
    } else if (!vec_copy(cells, &table->cells)) {
        return error_no_memory(err);
    }
    for (size_t i = 0; i < cells->count; i++)
        if (!cell_is_retired(&cells->items[i]) && passes(table, &cells->items[i], only))
            cells->items[kept++] = cells->items[i];
    cells->count = kept;
    return list_broken(comparison, table, request, only, err);
}

void comparison_free(Comparison *comparison)
{
    vec_free(&comparison->cells);
    vec_free(&comparison->broken);
}

bool comparison_has_two_ends(const CompareRequest *request)
{
    return !(request->from.build[0] && text_equal(request->from.build, request->to.build)) &&
           macos_compare(&request->from, &request->to) != 0;
}
