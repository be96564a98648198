#include "aggregator/analysis/table.h"

#include <string.h>

#include "aggregator/analysis/table_internal.h"

static bool build_parts(Table *table, Error *err)
{
    return rows_build(table, err) && builds_build(table, err) && chip_verdicts_build(table, err) &&
           set_aside_build(table, err) && notes_build(table, err);
}

bool table_build(Table *table, Store *store, bool allow_simulated, Error *err)
{
    *table = (Table){0};
    return fleet_load(&table->fleet, store, allow_simulated, err) && build_parts(table, err);
}

bool table_rebuild(Table *table, Store *store, Loader *loader, Error *err)
{
    *table = (Table){0};
    return fleet_reload(&table->fleet, store, loader, err) && build_parts(table, err);
}

void table_free(Table *table)
{
    fleet_free(&table->fleet);
    vec_free(&table->chips);
    vec_free(&table->versions);
    vec_free(&table->rows);
    vec_free(&table->builds);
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

    if (table->versions.count == 0)
        return NULL;
    return bsearch(&wanted, table->versions.items, table->versions.count, sizeof wanted,
                   compare_versions);
}

Shape experiment_off_shape(const Experiment *experiment)
{
    return (Shape){experiment->cout, experiment->cin_off, (Kind)experiment->kind};
}

Shape experiment_on_shape(const Experiment *experiment)
{
    return (Shape){experiment->cout, experiment->cin_on, (Kind)experiment->kind};
}

int experiment_compare(const Experiment *a, const Experiment *b)
{
    int order = ORDER_OF(a->topic, b->topic);

    THEN_BY(order, ORDER_OF(a->kind, b->kind));
    THEN_BY(order, ORDER_OF(a->cout, b->cout));
    THEN_BY(order, ORDER_OF(a->cin_on, b->cin_on));
    THEN_BY(order, ORDER_OF(a->cin_off, b->cin_off));
    THEN_BY(order, ORDER_OF(b->protocol, a->protocol));
    THEN_BY(order, strcmp(a->route, b->route));
    THEN_BY(order, strcmp(b->dialect, a->dialect));
    THEN_BY(order, ORDER_OF(a->scheduled, b->scheduled));
    return order;
}

int platform_compare(const Platform *a, const Platform *b)
{
    if (a == b)
        return 0;
    int order = chip_compare_names(a->chip, b->chip);
    THEN_BY(order, macos_compare(&a->os, &b->os));
    THEN_BY(order, ORDER_OF(a->ane_cores, b->ane_cores));
    return order;
}
