#include "common/verdict/fix.h"

#include "common/base/text.h"

static Objection objection_to(const Arm *fix, const Pair *pair, const Chip *chip)
{
    if (fix->wrong_output)
        return OBJECTION_WRONG_OUTPUT;
    return pair_is_sound(pair) && pair_is_too_fast(fix, chip) ? OBJECTION_TOO_FAST
                                                              : pair->objection;
}

bool fix_find_all(const Run *run, const Pairs *pairs, Fixes *fixes, Error *err)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const Pair *pair = &pairs->items[i];
        if (i > 0 && pair->scan == pairs->items[i - 1].scan)
            continue;
        for (size_t a = 0; a < pair->scan->arm_count; a++) {
            const Arm *arm = &pair->scan->arms[a];
            if (!text_equal(arm->role, "fix") || arm == pair->probe ||
                arm->shape.kind == KIND_UNKNOWN || arm->shape.width != pair->probe->shape.width)
                continue;
            const Fix fix = {pair, arm, pair_ratio(pair->probe, arm),
                             objection_to(arm, pair, &run->chip)};
            if (!vec_append(fixes, fix))
                return error_no_memory(err);
        }
    }
    return true;
}

bool fix_works(double speedup)
{
    return verdict_is_affected(speedup);
}

const char *fix_outcome(double speedup)
{
    return fix_works(speedup) ? "works" : "no gain";
}
