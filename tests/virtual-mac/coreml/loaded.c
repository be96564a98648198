#include "tests/virtual-mac/coreml/loaded.h"

#include <stdlib.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/power.h"
#include "tests/virtual-mac/core/session.h"

static bool describe_features(Loaded *loaded, EngineError *error)
{
    const MilFunction *function = loaded->placement.function;
    size_t count = 0;
    for (const MilValue *value = function->values; value; value = value->next)
        count += value->is_input || value->is_output;
    loaded->features = support_allocate(count, sizeof(Feature));
    for (const MilValue *value = function->values; value; value = value->next) {
        if ((value->is_input || value->is_output) &&
            !compiled_feature(&loaded->compiled, function, value,
                              &loaded->features[loaded->feature_count++]))
            return error_set(error, ERROR_GENERAL, "No feature has the type of %s.", value->name);
    }
    return true;
}

bool loaded_open(Loaded *loaded, const char *folder, Configuration configuration,
                 EngineError *error)
{
    const FailureSubject *subject = &loaded->compiled.subject;
    if (!compiled_open(&loaded->compiled, folder, error) ||
        !placement_prepare(&loaded->compiled, folder, configuration, "load", &loaded->placement,
                           error) ||
        !describe_features(loaded, error))
        return false;
    if (engine_is_busy())
        failure_hang();
    timing_take("load_ms");
    if (!error_spares("compile", subject, error) || !error_spares("load", subject, error))
        return false;
    Unit unit = loaded->placement.unit;
    if (unit == UNIT_ANE && !engine_claim_slot(&loaded->slot))
        return error_set(error, ERROR_GENERAL, "Too many programs are loaded on the engine.");

    loaded->is_loaded = true;
    loaded->stream = timing_stream(loaded->placement.function, unit);
    loaded->load_factor = timing_load_factor();
    loaded->tally = account_program(subject, loaded->placement.function->name, unit);
    failure_note_loaded(subject);
    session_hold(HELD_PROGRAM);
    return true;
}

void loaded_close(Loaded *loaded)
{
    if (loaded->is_loaded && loaded->placement.unit == UNIT_ANE)
        engine_free_slot(loaded->slot);
    if (loaded->is_loaded)
        session_give_back(HELD_PROGRAM);
    free(loaded->features);
    compiled_close(&loaded->compiled);
}

size_t loaded_row_alignment(const Loaded *loaded)
{
    if (loaded->placement.unit != UNIT_ANE)
        return 1;
    return (size_t)support_number(session_part("engine"), "row_alignment");
}

/* Returns whether any value changed. */
static bool gather(const Loaded *loaded)
{
    bool has_changed = false;
    for (size_t i = 0; i < loaded->feature_count; i++) {
        const Feature *feature = &loaded->features[i];
        if (feature->pixel_format)
            has_changed |= image_read(feature->image, feature->is_rgb, feature->value);
        else if (feature->role != FEATURE_OUTPUT)
            has_changed |= array_read(feature->array, feature->value->halves);
    }
    return has_changed;
}

static void run(Loaded *loaded, Effect effect)
{
    if (gather(loaded) || !loaded->is_computed) {
        account_add(account_tally(TALLY_CALL, "compute"), 0, 0);
        mil_run(loaded->placement.function);
        loaded->is_computed = true;
    }
    for (size_t i = 0; i < loaded->feature_count; i++) {
        const Feature *feature = &loaded->features[i];
        bool is_wrong = feature->role == FEATURE_OUTPUT && effect == EFFECT_WRONG;
        if (is_wrong)
            program_spoil(feature->value);
        if (feature->role != FEATURE_INPUT)
            array_write(feature->array, feature->value->halves);
        if (is_wrong)
            program_spoil(feature->value);
        if (feature->role == FEATURE_STATE)
            loaded->is_computed = false;
    }
}

bool loaded_predict(Loaded *loaded, uint64_t started_ns, EngineError *error)
{
    if (session_shared()->no_evaluate)
        return true;
    if (!error_spares("evaluate", &loaded->compiled.subject, error))
        return false;
    Effect effect = failure_at("output", &loaded->compiled.subject).effect;
    if (effect == EFFECT_NONE || effect == EFFECT_WRONG)
        run(loaded, effect);

    uint64_t elapsed_ns =
        timing_evaluate(started_ns, loaded->stream, loaded->load_factor, CALLER_CORE_ML);
    account_add(loaded->tally, elapsed_ns,
                power_spend(loaded->placement.unit, elapsed_ns, loaded->stream.bytes));
    return true;
}
