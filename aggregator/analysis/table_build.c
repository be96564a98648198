#include "aggregator/analysis/table_build.h"

#include "aggregator/analysis/table_internal.h"
#include "aggregator/fleet/load.h"

bool table_analyse(Table *table, Error *err)
{
    return rows_build(table, err) && builds_build(table, err) && chip_verdicts_build(table, err) &&
           set_aside_build(table, err) && notes_build(table, err);
}

bool table_build(Table *table, Store *store, bool allow_simulated, Error *err)
{
    *table = (Table){0};
    return fleet_load(&table->fleet, store, allow_simulated, err) && table_analyse(table, err);
}
