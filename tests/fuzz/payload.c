/* The JSON behind a good signature, as a result and as a withdrawal: through verdicts, sweeps,
 * fixes and energy, to the digest and every report. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/bundle/withdrawal.h"
#include "common/verdict/assessment.h"
#include "common/verdict/energy.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/reports.h"

static void require_sound(const Pair *pair)
{
    const Estimate ratio = pair->ratio;

    REQUIRE(pair->control != pair->probe && shape_alike(pair->control->shape, pair->probe->shape));
    if (pair->objection != OBJECTION_NONE)
        return;
    REQUIRE(isfinite(ratio.value) && ratio.value >= VERDICT_LOWEST_RATIO);
    REQUIRE(isnan(ratio.low) || (ratio.low <= ratio.value && ratio.value <= ratio.high));
}

/* What the agent's `show` and `energy` make of it. */
static void judge(const Run *run)
{
    Assessment assessment;
    Error err;

    REQUIRE(assessment_make(&assessment, run, &err));
    for (size_t i = 0; i < assessment.pairs.count; i++)
        require_sound(&assessment.pairs.items[i]);
    REQUIRE(!assessment.deciding == (assessment.why_unknown.code[0] != 0));
    if (assessment.energy_rejection.code[0])
        fuzz_require_clean(&assessment.energy_rejection);
    assessment_free(&assessment);
}

static Buf seal(BundleType type, const uint8_t *data, size_t size)
{
    const size_t capacity = ZSTD_compressBound(size);
    void *frame = malloc(capacity);

    REQUIRE(frame);
    const size_t frame_size = ZSTD_compress(frame, capacity, data, size, 1);
    REQUIRE(!ZSTD_isError(frame_size));
    const Buf sealed = fuzz_sign(type, frame, frame_size);
    free(frame);
    return sealed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    const BundleType type = strstr(text, WITHDRAWAL_SCHEMA) ? BUNDLE_WITHDRAWAL : BUNDLE_RESULT;
    Buf sealed = seal(type, data, size);
    Bundle bundle = {0};
    Entry entry = {0};
    Run run = {0};
    Error err;

    if (!entry_from_bundle(&entry, sealed.data, sealed.size, &err)) {
        fuzz_require_clean(&err);
    } else {
        fuzz_report(&entry, 1);
        if (type == BUNDLE_RESULT) {
            REQUIRE(bundle_open(&bundle, sealed.data, sealed.size, &err));
            REQUIRE(run_decode(bundle.document, &run, &err));
            judge(&run);
        }
    }
    run_free(&run);
    entry_free(&entry);
    bundle_free(&bundle);
    buf_free(&sealed);
    free(text);
    return 0;
}
