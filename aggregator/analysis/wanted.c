#include "aggregator/analysis/wanted.h"

#include <stdio.h>

#include "common/base/text.h"

static Want want(WantReason reason, const char *chip, uint32_t cores, const char *os,
                 uint32_t machines, const char *detail)
{
    Want made = {.reason = reason,
                 .preset = cores >= LATTICE_DUAL_CORES ? "dual" : "stock",
                 .machines = machines};

    text_copy(made.chip, sizeof made.chip, chip);
    text_copy(made.to, sizeof made.to, os);
    text_copy(made.detail, sizeof made.detail, detail);
    return made;
}

static uint32_t short_of_quorum(uint32_t machines)
{
    return machines < VERDICT_QUORUM ? VERDICT_QUORUM - machines : 1;
}

static bool add_changes(Wanted *wanted, const Comparison *changes)
{
    for (size_t i = 0; i < changes->cells.count; i++) {
        const Cell *cell = &changes->cells.items[i];
        if (cell->change == CHANGE_UNCHANGED || cell->evidence == EVIDENCE_CONFIRMED ||
            experiment_lattice_index(&cell->experiment, cell->ane_cores) < 0)
            continue;
        Want made = want(WANT_CONFIRM_CHANGE, cell->chip, cell->ane_cores, cell->to.name,
                         cell->more_needed, NULL);
        text_copy(made.from, sizeof made.from, cell->from.name);
        snprintf(made.detail, sizeof made.detail,
                 "It seems that %s. Run on the same Mac before and after the update.",
                 change_text(cell->change));
        if (!vec_append(wanted, made))
            return false;
    }
    return true;
}

static bool add_chip(Wanted *wanted, const Headline *headline)
{
    const Verdict *verdict = &headline->verdict;
    const bool is_signed = verdict->source <= SOURCE_OPEN;
    const Verdict *keys = is_signed ? verdict : &headline->other;
    WantReason reason = WANT_DISPUTED;
    const char *detail = "One source finds it flat and another finds it affected.";

    if (verdict->source == SOURCE_NONE) {
        reason = WANT_NO_VERDICT;
        detail = "No run so far could tell.";
    } else if (!headline->disputed && !is_signed) {
        reason = WANT_NO_SIGNED_RUN;
        detail = "Only published figures or profiler files exist.";
    } else if (!headline->disputed) {
        return true;
    }
    const uint32_t machines = short_of_quorum(keys->source <= SOURCE_OPEN ? keys->machines : 0);
    return vec_append(wanted,
                      want(reason, headline->chip, headline->ane_cores, "", machines, detail));
}

static bool add_version(Wanted *wanted, const Headline *headline)
{
    const Verdict *verdict = &headline->verdict;
    const bool split =
        verdict_is_affected(verdict->ratio_min) != verdict_is_affected(verdict->ratio_max);

    if (verdict->source > SOURCE_LEGACY || (!split && verdict->machines >= VERDICT_QUORUM))
        return true;
    return vec_append(wanted, want(split ? WANT_DISPUTED : WANT_FEW_MACHINES, headline->chip,
                                   headline->ane_cores, headline->os_version,
                                   short_of_quorum(verdict->machines),
                                   split ? "Some machines are flat and others are affected."
                                         : "It takes three machines to outvote a faulty one."));
}

static bool add_unmeasured(Wanted *wanted, const Table *table)
{
    Chip chip;

    for (size_t index = 0; (chip = chip_known(index)).family != CHIP_UNNAMED; index++) {
        size_t i = 0;
        while (i < table->chips.count && !text_equal(table->chips.items[i].chip, chip.name))
            i++;
        if (i == table->chips.count &&
            !vec_append(wanted, want(WANT_NEVER_MEASURED, chip.name, chip.ane_cores, "",
                                     VERDICT_QUORUM, "The table has no result for this chip.")))
            return false;
    }
    return true;
}

static int compare_requests(const void *first, const void *second)
{
    const Want *a = first, *b = second;
    int order = ORDER_OF(a->reason, b->reason);

    THEN_BY(order, chip_compare_names(a->chip, b->chip));
    THEN_BY(order, macos_compare_versions(b->to, a->to));
    THEN_BY(order, macos_compare_versions(b->from, a->from));
    return order;
}

static int compare_wants(const void *a, const void *b)
{
    const Want *left = a, *right = b;
    int order = compare_requests(left, right);

    THEN_BY(order, ORDER_OF(left->machines, right->machines));
    THEN_BY(order, text_compare(left->preset, right->preset));
    return THEN_BY(order, text_compare(left->detail, right->detail));
}

bool wanted_build(Wanted *wanted, const Table *table, const Comparison *changes, Error *err)
{
    *wanted = (Wanted){0};
    bool ok = add_changes(wanted, changes) && add_unmeasured(wanted, table);
    for (size_t i = 0; ok && i < table->chips.count; i++)
        ok = add_chip(wanted, &table->chips.items[i]);
    for (size_t i = 0; ok && i < table->versions.count; i++)
        ok = add_version(wanted, &table->versions.items[i]);

    /* One run answers for all of a chip's pairs, so ask once. */
    vec_sort(wanted, compare_wants);
    vec_unique(wanted, compare_requests);
    return ok || error_no_memory(err);
}

const char *want_reason_name(WantReason reason)
{
    static const char *const names[] = {"confirm_change", "disputed",      "never_measured",
                                        "no_verdict",     "no_signed_run", "few_machines"};
    return names[reason];
}
