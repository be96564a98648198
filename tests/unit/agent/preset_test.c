#include <criterion/criterion.h>

#include "agent/preset/preset.h"

static Error err;

static Preset load(const char *name)
{
    Preset preset;

    cr_assert(preset_load(&preset, name, &err), "%s", err.message);
    return preset;
}

Test(preset, stock_and_dual_are_the_lattices_that_verdicts_count)
{
    for (uint32_t cores = 16; cores <= 32; cores += 16) {
        Preset preset = load(preset_for_cores(cores));
        cr_assert_eq(preset.scans.count, cores == 16 ? 1 : LATTICE_PAIR_COUNT);
        for (uint32_t i = 0; i < preset.scans.count; i++) {
            const PresetScan *scan = &preset.scans.items[i];
            const LatticePair *pair = lattice_pair(i);
            cr_expect_str_eq(scan->name, pair->name);
            cr_expect(scan->arm_count == 2 && scan->cores == 0);
            cr_expect(
                shape_equal(scan->arms[0].conv.shape, shape_of(pair->cout, pair->cin_off, 0)));
            cr_expect(shape_equal(scan->arms[1].conv.shape, shape_of(pair->cout, pair->cin_on, 0)));
        }
        preset_free(&preset);
    }
}

static void expect_sensible(const PresetScan *scan, uint32_t cores)
{
    for (const PresetArm *arm = scan->arms; arm < scan->arms + scan->arm_count; arm++) {
        const Conv *conv = &arm->conv;
        if (arm->role == ROLE_PROBE)
            cr_expect(lattice_on_notch(conv->shape, cores), "%s", scan->name);
        if (arm->role != ROLE_CONTROL && arm->role != ROLE_FIX)
            continue;
        for (uint32_t i = 0; i < conv->shape.parts; i++) {
            const ConvPart part = conv_part(conv, i);
            const Kind kind = conv_is_split(conv) ? KIND_FP16 : conv->shape.kind;
            /* A chip with two engines may give a layer to one. */
            for (uint32_t at_work = 16; at_work <= cores; at_work += 16)
                cr_expect_not(lattice_in_window(shape_of(part.rows, part.columns, kind), at_work),
                              "%s", scan->name);
        }
    }
}

Test(preset, probes_are_on_the_notch_and_controls_and_fixes_are_clear_of_it)
{
    static const char *const names[] = {"sweep", "fixes", "weights"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Preset preset = load(names[i]);
        for (uint32_t cores = 16; cores <= 32; cores += 16) {
            size_t suitable = 0;
            for (size_t s = 0; s < preset.scans.count; s++) {
                if (!preset_scan_suits(&preset.scans.items[s], cores))
                    continue;
                expect_sensible(&preset.scans.items[s], cores);
                suitable++;
            }
            cr_expect_gt(suitable, 0, "%s on %u cores", names[i], cores);
        }
        preset_free(&preset);
    }
}

Test(preset, a_padded_fix_takes_only_the_inputs_of_its_probe)
{
    Preset preset = load("fixes");
    const PresetArm *padded = &preset.scans.items[0].arms[2];

    cr_expect(padded->conv.shape.cin == 2080 && padded->conv.live_cin == 2048);
    cr_expect(preset_arm_is_optional(padded));
    cr_expect_not(preset_arm_is_optional(&preset.scans.items[0].arms[1]));
    preset_free(&preset);
}

Test(preset, only_a_fix_shares_the_weights_of_the_probe)
{
    static const uint32_t offsets[] = {0, 1, 1, 1, 1};
    Preset fixes = load("fixes"), sweep = load("sweep");

    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        cr_expect_eq(preset_seed_offset(fixes.scans.items, i), offsets[i]);
        cr_expect_eq(preset_seed_offset(sweep.scans.items, i), i);
    }
    preset_free(&fixes);
    preset_free(&sweep);
}
