#include "agent/host/conditions.h"

#include <math.h>

#include "agent/darwin/iokit.h"
#include "agent/darwin/runtime.h"
#include "common/base/text.h"
#include "common/bundle/scan.h"

#define THERMAL_KEY "com.apple.system.thermalpressurelevel"

/* The two clocks tick together, so this need only exceed the time between our readings of them. */
#define SHORTEST_SLEEP_NS (500 * NS_PER_MS)

static const char *const apple_power_names[] = {"", "AC Power", "UPS Power", "Battery Power"};
static const char *const power_names[] = {NULL, "ac", "ups", "battery"};

static int read_thermal(const System *system)
{
    uint64_t level;

    return system_notify_state(system, THERMAL_KEY, &level) && level <= CONDITION_MAX_THERMAL
               ? (int)level
               : CONDITION_UNKNOWN;
}

static int read_low_power(void)
{
    static const Method needed[] = {METHOD_PROCESS_INFO, METHOD_PROCESS_LOW_POWER};
    Runtime runtime;
    Error ignored;

    if (!runtime_open(&runtime, &ignored) ||
        !runtime_need(&runtime, needed, COUNT_OF(needed), &ignored))
        return CONDITION_UNKNOWN;

    void *pool = runtime_push_pool(&runtime);
    ObjcId info =
        runtime_get(&runtime, runtime_class(&runtime, METHOD_PROCESS_INFO), METHOD_PROCESS_INFO);
    const int enabled = info ? (int)runtime_get_number(&runtime, info, METHOD_PROCESS_LOW_POWER)
                             : CONDITION_UNKNOWN;
    runtime_pop_pool(&runtime, pool);
    return enabled;
}

static PowerSource read_power(void)
{
    Buf name = buf_new(KIB);
    IoKit iokit;
    Error ignored;
    int index = -1;

    if (iokit_open(&iokit, &ignored) && iokit_power_source(&iokit, &name))
        index = text_index(buf_text(&name), apple_power_names, COUNT_OF(apple_power_names));
    buf_free(&name);
    return index < 0 ? POWER_UNKNOWN : (PowerSource)index;
}

Conditions conditions_read(const System *system)
{
    Conditions conditions = {
        .thermal = read_thermal(system),
        .low_power = read_low_power(),
        .slept = CONDITION_UNKNOWN,
        .power = read_power(),
    };

    if (!system_load_average(system, &conditions.load))
        conditions.load = (double)NAN;
    conditions.since_boot_ns = system_clock_ns(system, SYSTEM_CLOCK_SINCE_BOOT);
    conditions.awake_ns = system_clock_ns(system, SYSTEM_CLOCK_AWAKE);
    return conditions;
}

Conditions conditions_between(const Conditions *before, const Conditions *after)
{
    Conditions span = *after;

    span.thermal = MAX_OF(before->thermal, after->thermal);
    span.low_power = MAX_OF(before->low_power, after->low_power);
    span.power = MAX_OF(before->power, after->power);
    span.load = before->load;
    if (before->since_boot_ns && before->awake_ns && after->since_boot_ns && after->awake_ns)
        span.slept = after->since_boot_ns - before->since_boot_ns >
                     after->awake_ns - before->awake_ns + SHORTEST_SLEEP_NS;
    return span;
}

Conditions conditions_since(const System *system, const Conditions *before)
{
    const Conditions now = conditions_read(system);

    return conditions_between(before, &now);
}

static void put_flag(JsonWriter *json, const char *name, int flag)
{
    if (flag == CONDITION_UNKNOWN)
        json_put_null(json, name);
    else
        json_put_bool(json, name, flag);
}

void conditions_write(const Conditions *conditions, JsonWriter *json, const char *name)
{
    json_open_object(json, name);
    if (conditions->thermal == CONDITION_UNKNOWN)
        json_put_null(json, "thermal");
    else
        json_put_int(json, "thermal", conditions->thermal);
    json_put_text(json, "power", power_names[conditions->power]);
    put_flag(json, "low_power", conditions->low_power);
    json_put_fixed(json, "load", conditions->load, 1);
    put_flag(json, "slept", conditions->slept);
    json_close(json);
}
