#include "agent/measure/energy_attempt.h"

#include "agent/host/conditions.h"
#include "common/base/json.h"

void energy_attempt_run(Attempt *attempt, const System *system, JsonWriter *json, const char *name)
{
    static const char *const members[] = {"arms", "blocks", "samples"};
    const size_t arms = attempt->scan ? attempt->scan->arm_count : attempt->models.count;

    const Conditions before = conditions_read(system);
    AttemptOutcome outcome = attempt_run_shown(attempt, system, "Measuring energy",
                                               energy_plan_s(attempt->schedule, arms));
    const Conditions after = conditions_read(system);
    const Conditions conditions = conditions_between(&before, &after);

    json_open_object(json, name);
    attempt_write_way(attempt->way, json);
    conditions_write(&conditions, json, "conditions");
    for (size_t i = 0; outcome.result && i < COUNT_OF(members); i++)
        json_put_value(json, members[i], json_get(outcome.result, members[i]));
    if (!outcome.result)
        fault_write(&outcome.fault, json, "error");
    json_close(json);
    attempt_free_outcome(&outcome);
}
