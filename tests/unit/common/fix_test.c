/* Workarounds: "Sweeps, fixes and the compiler probe" in docs/verdicts.md. */
#include "tests/unit/support/expect.h"
#include "tests/unit/support/payload.h"

TestSuite(fix, .fini = scratch_release);

static const char *beside_stock(const char *arms)
{
    return payload_scan(payload_control(200), payload_probe(600), arms);
}

static const Fixes *fixes_of(const char *scan)
{
    return &payload_assess(payload_run(scan))->fixes;
}

static const Fix *only_fix(const char *scan)
{
    const Fixes *fixes = fixes_of(scan);

    must_count(fixes->count, 1);
    return &fixes->items[0];
}

Test(fix, each_has_its_own_speedup_over_the_probe)
{
    const Fixes *fixes = fixes_of(payload_scan(payload_split("cout", 2, 600), payload_control(200),
                                               payload_probe(600), payload_split("cout", 3, 150),
                                               payload_arm("fix", 4160, 2048, 240)));

    must_count(fixes->count, 3);
    expect_number(fixes->items[0].speedup.value, 1);
    expect_number(fixes->items[1].speedup.value, 4);
    expect_number(fixes->items[1].arm->shape.parts, 3);
    expect_number(fixes->items[2].speedup.value, 2.5);
    expect_number(fixes->items[2].pair->probe->shape.cout, 4096);
}

Test(fix, the_speedup_is_taken_by_rounds)
{
    const Fix *fix = only_fix(
        payload_scan(payload_control(200),
                     payload_rounds("probe", 4096, 2048, (const double[]){500, 300, 800}, 3),
                     payload_rounds("fix", 4160, 2048, (const double[]){100, 200, 400}, 3)));

    expect_number(fix->speedup.value, 2);
}

/* 16 MiB at twice an M4 Pro's 273 GB/s take 30.73 µs. */
Test(fix, one_that_is_faster_than_memory_allows_is_set_aside)
{
    expect_number(only_fix(beside_stock(payload_split("cin", 2, 30.8)))->objection, OBJECTION_NONE);
    expect_number(only_fix(beside_stock(payload_split("cin", 2, 30.7)))->objection,
                  OBJECTION_TOO_FAST);
    expect_number(only_fix(beside_stock(payload_split("cin", 2, 0)))->objection,
                  OBJECTION_TOO_FAST);
}

Test(fix, it_works_from_1_3)
{
    cr_expect(fix_works(1.3));
    cr_expect_not(fix_works(1.299));
    cr_expect_not(fix_works(NAN));
    expect_text(fix_outcome(1.3), "works");
    expect_text(fix_outcome(1.299), "no gain");
}

Test(fix, it_takes_the_role_a_known_kind_and_the_probes_width)
{
    const char *fix = payload_split("cin", 2, 200);

    expect_number(fixes_of(beside_stock(fix))->count, 1);
    expect_number(fixes_of(beside_stock(payload_with(fix, "'role': 'point'")))->count, 0);
    expect_number(fixes_of(beside_stock(payload_with(fix, "'kind': 'conv_new'")))->count, 0);
    expect_number(fixes_of(beside_stock(payload_with(fix, "'width': 2")))->count, 0);
}

Test(fix, it_needs_a_pair_in_its_own_scan)
{
    const char *alone = payload_scan(payload_probe(600), payload_split("cin", 2, 200));
    expect_number(payload_assess(payload_run(payload_stock(200, 600), alone))->fixes.count, 0);
}

Test(fix, a_padded_fix_can_be_the_control_but_the_probe_is_never_its_own_fix)
{
    const Fix *fix = only_fix(
        payload_scan(payload_arm("fix", 4096, 2048, 600), payload_arm("fix", 4096, 2080, 200)));

    cr_expect_eq(fix->arm, fix->pair->control);
    expect_number(fix->speedup.value, 3);
}

Test(fix, a_second_probe_does_not_list_it_twice)
{
    const char *scan = payload_scan(payload_control(200), payload_probe(600), payload_probe(800),
                                    payload_split("cin", 2, 200));

    expect_number(only_fix(scan)->speedup.value, 3);
}

Test(fix, its_own_wrong_output_or_any_objection_to_its_pair_spoils_it)
{
    const char *scan = beside_stock(payload_split("cin", 2, 200));
    const Fix *wrong = only_fix(payload_set(scan, "arms/2/rms_error", "0.5"));

    cr_expect_eq(only_fix(scan)->objection, OBJECTION_NONE);
    cr_expect(wrong->objection == OBJECTION_WRONG_OUTPUT &&
              wrong->pair->objection == OBJECTION_NONE);
    cr_expect_eq(only_fix(payload_set(scan, "conditions", "{'slept': true}"))->objection,
                 OBJECTION_SLEPT);
}
