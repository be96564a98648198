#include "aggregator/analysis/table.h"

void table_free(Table *table)
{
    fleet_free(&table->fleet);
    for (size_t i = 0; i < table->chips.count; i++)
        timeline_free(&table->chips.items[i]);
    vec_free(&table->chips);
    vec_free(&table->steps);
    vec_free(&table->rows);
    vec_free(&table->builds);
    vec_free(&table->cells);
    vec_free(&table->failures);
    vec_free(&table->credits);
    vec_free(&table->set_aside);
    vec_free(&table->notes);
    vec_free(&table->requests);
    free(table->row_findings);
    table->row_findings = NULL;
}

static int compare_with_chip(const void *chip, const void *timeline)
{
    return chip_compare_names(chip, ((const Timeline *)timeline)->headline.chip);
}

const Timeline *table_find_chip(const Table *table, const char *chip)
{
    if (table->chips.count == 0)
        return NULL;
    return bsearch(chip, table->chips.items, table->chips.count, sizeof(Timeline),
                   compare_with_chip);
}

static const Timeline *chip_of(const Table *table, const Input *input)
{
    return table_find_chip(table, fleet_host(&table->fleet, input)->chip);
}

const MachineVerdict *table_vote_of(const Table *table, const Input *input)
{
    const Timeline *chip = chip_of(table, input);

    return chip ? machine_verdicts_find(&chip->votes, &table->fleet, input) : NULL;
}

Role table_role_of(const Table *table, const Input *input)
{
    return role_of(chip_of(table, input), table_vote_of(table, input));
}
