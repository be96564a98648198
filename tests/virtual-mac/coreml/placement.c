#include "tests/virtual-mac/coreml/placement.h"

#include <stdlib.h>

#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/coreml/bundle_cache.h"

/* A layer of one row left the CPU only with this many inputs (chrishayuk/larql). */
enum { NARROW_CIN_LEAST = 5120, NARROW_CIN_MOST = 16384 };

static bool has_engine(void)
{
    const cJSON *answer = support_member(session_part("device_info"), "hasANE");
    return cJSON_IsBool(answer) ? cJSON_IsTrue(answer)
                                : cJSON_GetArraySize(session_part("registry")) > 0;
}

bool placement_permits(ComputeUnits units, Unit unit)
{
    ComputeUnits own = unit == UNIT_ANE ? UNITS_CPU_AND_ENGINE : UNITS_CPU_AND_GPU;
    return unit == UNIT_CPU || (has_engine() && (units == UNITS_ALL || units == own));
}

static bool is_worth_moving(const MilFunction *function)
{
    const cJSON *settings = session_part("core_ml");
    size_t least_width = (size_t)support_number(settings, "leaves_cpu_from_width");
    size_t bytes = 0;
    for (const MilStatement *step = function->statements; step; step = step->next) {
        const MilLayer *layer = &step->layer;
        if (layer->weight && (layer->columns >= least_width ||
                              (layer->cin >= NARROW_CIN_LEAST && layer->cin <= NARROW_CIN_MOST)))
            bytes += mil_byte_count(&layer->weight->type);
    }
    return bytes >= (size_t)support_number(settings, "leaves_cpu_from_bytes");
}

static Unit choose_unit(const Compiled *compiled, const MilFunction *function, ComputeUnits units)
{
    if (!is_worth_moving(function) ||
        failure_at("placement", &compiled->subject).effect != EFFECT_NONE)
        return UNIT_CPU;
    if (placement_permits(units, UNIT_ANE))
        return UNIT_ANE;
    return placement_permits(units, UNIT_GPU) ? UNIT_GPU : UNIT_CPU;
}

static void count_request(const char *step, Configuration configuration)
{
    cJSON *options = cJSON_CreateObject();
    cJSON_AddNumberToObject(options, "computeUnits", configuration.units);
    if (configuration.function_name) {
        char *name = support_format("%.*s", ACCOUNT_NAME_MAX, configuration.function_name);
        cJSON_AddStringToObject(options, "functionName", name);
        free(name);
    }
    account_add(account_request(step, "coreml", 0, options), 0, 0);
}

bool placement_prepare(const Compiled *compiled, const char *folder, Configuration configuration,
                       const char *step, Placement *placement, EngineError *error)
{
    count_request(step, configuration);
    placement->function = compiled_function(compiled, configuration.function_name, error);
    if (!placement->function)
        return false;
    placement->unit = choose_unit(compiled, placement->function, configuration.units);
    if (bundle_cache_add(folder, placement))
        timing_take("compile_ms");
    return true;
}
