#include "agent/measure/model_options.h"

#include <sodium.h>
#include <string.h>

#include "common/base/text.h"

static bool read_units(const char *list, UnitsList *units, Error *err)
{
    bool seen[DEVICE_COUNT] = {false};

    for (const char *item = list;; item++) {
        item += strspn(item, " ");

        const size_t length = strcspn(item, ",");
        const int device = text_index(label_format("%.*s", (int)MIN_OF(length, 8), item).text,
                                      core_ml_device_names, DEVICE_COUNT);
        if (device < 0 || seen[device])
            return error_set(err, ERROR_USAGE,
                             "--units takes ane, gpu and cpu, each at most once and with commas "
                             "between, not \"%s\"",
                             list);
        seen[device] = true;
        units->items[units->count++] = (Device)device;
        item += length;
        if (*item == '\0')
            return true;
    }
}

static bool check_route(const Attempt *attempt, Error *err)
{
    const UserModels *models = &attempt->models;
    const bool takes_text = attempt->routes == route_choose(ROUTE_CLIENT) ||
                            attempt->routes == route_choose(ROUTE_IN_MEMORY);

    if (attempt->units.count > 0 && attempt->routes != route_choose(ROUTE_CORE_ML))
        return error_set(err, ERROR_USAGE, "--units works only on the route coreml");
    for (size_t i = 0; takes_text && i < models->count; i++)
        if (model_folder_is_package(models->paths[i]))
            return error_set(err, ERROR_USAGE, "%s is a package, so its route is package or coreml",
                             models->paths[i]);
    return true;
}

bool model_options_read(const CliArgs *args, ModelOptions options, size_t max_arms,
                        Attempt *attempt, uint64_t *bytes, Error *err)
{
    const char *units = args->values[options.units];

    *attempt = (Attempt){
        .models = {args->operands, args->operand_count, args->values[options.function]},
        .protocol = PROTOCOL_DEFAULT,
        .seed = randombytes_random(),
    };
    if (!cli_choice(args, options.route, &attempt->routes, err) ||
        (units && !read_units(units, &attempt->units, err)))
        return false;
    if (units && attempt->routes == ROUTE_AUTO)
        attempt->routes = route_choose(ROUTE_CORE_ML);

    const size_t copies = scan_job_copies(&attempt->units);
    if (args->operand_count < 1 || attempt_arm_count(attempt) > max_arms)
        return error_set(err, ERROR_USAGE, "give 1 to %zu models%s", max_arms / copies,
                         copies > 1 ? " with that many units" : "");
    if (!check_route(attempt, err) ||
        !user_model_inspect(&attempt->models, attempt->routes == route_choose(ROUTE_CORE_ML), bytes,
                            err))
        return false;
    *bytes *= copies;
    return true;
}
