#include "aggregator/analysis/table.h"

void table_free(Table *table)
{
    fleet_free(&table->fleet);
    vec_free(&table->chips);
    vec_free(&table->versions);
    vec_free(&table->unversioned);
    vec_free(&table->rows);
    vec_free(&table->builds);
    vec_free(&table->credits);
    vec_free(&table->set_aside);
    vec_free(&table->notes);
    free(table->row_findings);
    table->row_findings = NULL;
}

static int compare_versions(const void *a, const void *b)
{
    const Headline *left = a, *right = b;
    int order = chip_compare_names(left->chip, right->chip);

    return THEN_BY(order, macos_compare_versions(left->os_version, right->os_version));
}

const Headline *table_find_version(const Table *table, const char *chip, const char *os_version)
{
    const Headline wanted = {.chip = chip, .os_version = os_version};
    const Headlines *list = os_version[0] ? &table->versions : &table->unversioned;

    if (list->count == 0)
        return NULL;
    return bsearch(&wanted, list->items, list->count, sizeof wanted, compare_versions);
}
