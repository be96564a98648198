#include "tests/virtual-mac/launcher/profile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/launcher/schema.h"

enum { DECIMAL = 10 };

static cJSON *read_data(const char *data, const char *name)
{
    char *path = support_format("%s/%s.json", data, name);
    cJSON *json = support_read_json(path);
    free(path);
    return json;
}

static cJSON *read_profile(const char *data, const char *name)
{
    char *built_in = support_format("%s/profiles/%s.json", data, name);
    bool is_built_in = !strchr(name, '/') && access(built_in, F_OK) == 0;
    if (!is_built_in && access(name, F_OK) != 0)
        support_die("'%s' is neither a file nor a profile in %s/profiles", name, data);
    cJSON *profile = support_read_json(is_built_in ? built_in : name);
    free(built_in);
    return profile;
}

/* Takes over `value`. */
static void put(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

/* Makes the objects on the way to `path`. Returns the last, and leaves the key in `*path`. */
static cJSON *walk(cJSON *object, const char **path)
{
    for (const char *dot; (dot = strchr(*path, '.'));) {
        char *key = support_format("%.*s", (int)(dot - *path), *path);
        if (!cJSON_IsObject(support_member(object, key)))
            put(object, key, cJSON_CreateObject());
        object = support_member(object, key);
        free(key);
        *path = dot + 1;
        if (support_equal(object->string, "sysctl")) /* its keys have dots of their own */
            break;
    }
    return object;
}

static void set(cJSON *profile, const char *path, cJSON *value)
{
    cJSON *object = walk(profile, &path);
    put(object, path, value);
}

/* PATH=VALUE. The value is JSON, or else text; it stays text where it replaces text. */
static void assign(cJSON *root, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        support_die("'%s' is not of the form NAME=VALUE", assignment);
    char *path = support_format("%.*s", (int)(equals - assignment), assignment);
    const char *key = path;
    cJSON *object = walk(root, &key);
    cJSON *value = cJSON_ParseWithOpts(equals + 1, NULL, true);
    if (!value || (cJSON_IsNumber(value) && support_text(object, key))) {
        cJSON_Delete(value);
        value = cJSON_CreateString(equals + 1);
    }
    put(object, key, value);
    free(path);
}

static void add_failure(cJSON *profile, cJSON *failure)
{
    if (!support_member(profile, "failures"))
        cJSON_AddArrayToObject(profile, "failures");
    cJSON_AddItemToArray(support_member(profile, "failures"), failure);
}

static bool is_listed(const cJSON *list, const cJSON *value)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, list) {
        if (cJSON_Compare(entry, value, true))
            return true;
    }
    return false;
}

static void reproduce_step(cJSON *profile, const cJSON *route, const cJSON *step)
{
    const char *name = support_text(step, "step");
    const char *how = support_text(step, "how");
    const cJSON *error = support_member(step, "error");
    if (!how)
        how = support_equal(name, "output") ? "wrong" : cJSON_IsObject(error) ? "error" : "silent";

    cJSON *failure = cJSON_CreateObject();
    cJSON_AddStringToObject(failure, "step", name);
    cJSON_AddStringToObject(failure, "effect", how);
    cJSON_AddStringToObject(failure, "route", support_text(route, "route"));
    cJSON_AddStringToObject(failure, "dialect", support_text(route, "dialect"));
    if (cJSON_IsObject(error))
        put(failure, "error", cJSON_Duplicate(error, true));
    add_failure(profile, failure);
}

/* Returns whether there is a plan, in which case Core ML did not fail to make one. */
static bool reproduce_plan(cJSON *profile, const cJSON *plan)
{
    const cJSON *on_engine = support_member(support_member(plan, "convolutions"), "ane");
    if (cJSON_IsNumber(on_engine) && on_engine->valueint == 0) {
        cJSON *failure = cJSON_CreateObject();
        cJSON_AddStringToObject(failure, "step", "placement");
        cJSON_AddStringToObject(failure, "effect", "error");
        add_failure(profile, failure);
    }
    return cJSON_IsObject(plan);
}

/* What went wrong on a volunteer's Mac, and the padding seen there, become settings. */
static void reproduce_routes(cJSON *profile, const cJSON *schema)
{
    const cJSON *known_steps = schema;
    const char *const way[] = {"properties", "failures", "items", "properties", "step", "enum"};
    for (size_t i = 0; i < LENGTH_OF(way); i++)
        known_steps = support_member(known_steps, way[i]);

    const cJSON *routes = support_member(profile, "routes");
    const cJSON *route = NULL;
    cJSON_ArrayForEach(route, routes) {
        bool has_plan = reproduce_plan(profile, support_member(route, "plan"));
        const cJSON *steps = support_member(route, "steps");
        const cJSON *step = NULL;
        cJSON_ArrayForEach(step, steps) {
            if (cJSON_IsFalse(support_member(step, "ok")) &&
                !(has_plan && support_equal(support_text(step, "step"), "plan")) &&
                is_listed(known_steps, support_member(step, "step")))
                reproduce_step(profile, route, step);
        }
        double row =
            support_number(support_member(support_member(route, "strides"), "input"), "row");
        if (row > 0)
            set(profile, "engine.row_alignment", cJSON_CreateNumber(row));
    }
}

static void fill_in(cJSON *object, const cJSON *defaults)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, defaults) {
        cJSON *given = support_member(object, entry->string);
        if (!given)
            put(object, entry->string, cJSON_Duplicate(entry, true));
        else if (cJSON_IsObject(given) && cJSON_IsObject(entry))
            fill_in(given, entry);
    }
}

/* Darwin was nine ahead of macOS up to 15, is 25 on macOS 26, and has caught up since. */
static long darwin_major(long macos)
{
    enum { FIRST_BY_YEAR = 26, OLD_LEAD = 9 };
    return macos < FIRST_BY_YEAR ? macos + OLD_LEAD : macos - (macos == FIRST_BY_YEAR);
}

static void apply_os(cJSON *profile, const char *os)
{
    const char *slash = strchr(os, '/');
    long major = strtol(os, NULL, DECIMAL);
    if (!slash || major <= 0 || !slash[1])
        support_die("--os needs VERSION/BUILD, such as 26.6.2/25G83, not '%s'", os);
    char *version = support_format("%.*s", (int)(slash - os), os);
    char *release = support_format("%ld.0.0", darwin_major(major));
    const char *const values[][2] = {
        {"sysctl.kern.osproductversion", version}, {"platform.ProductVersion", version},
        {"sysctl.kern.osversion", slash + 1},      {"platform.ProductBuildVersion", slash + 1},
        {"device_info.buildVersion", slash + 1},   {"sysctl.kern.osrelease", release},
    };
    for (size_t i = 0; i < LENGTH_OF(values); i++)
        set(profile, values[i][0], cJSON_CreateString(values[i][1]));
    free(release);
    free(version);
}

/* Core ML's classes lack what is newer than the macOS, and GCC cannot encode a block's type. */
static void fill_in_classes(cJSON *profile, const char *data)
{
    cJSON *known = read_data(data, "classes");
    if (!support_member(profile, "classes"))
        cJSON_AddObjectToObject(profile, "classes");
    const char *version = support_text(support_member(profile, "platform"), "ProductVersion");
    const cJSON *releases = support_member(known, "missing_before");
    const cJSON *release = NULL;
    cJSON_ArrayForEach(release, releases) {
        char *dot = NULL;
        long major = strtol(release->string, &dot, DECIMAL);
        if (support_is_before(version, major, strtol(dot + 1, NULL, DECIMAL)))
            fill_in(support_member(profile, "classes"), release);
    }
    fill_in(support_member(profile, "classes"), support_member(known, "encodings"));
    cJSON_Delete(known);
}

/* Each $ of the pattern takes the next word of the argument, whose words are joined by dots. */
static char *fill_path(const char *pattern, const char *argument, const char *fault)
{
    const char *blank = strchr(pattern, '$');
    if ((blank != NULL) != (*argument != '\0'))
        support_die("the fault %s has too %s arguments", fault, blank ? "few" : "many");
    if (!blank)
        return support_format("%s", pattern);
    size_t length = strcspn(argument, ".");
    char *rest = fill_path(blank + 1, argument + length + (argument[length] == '.'), fault);
    char *path =
        support_format("%.*s%.*s%s", (int)(blank - pattern), pattern, (int)length, argument, rest);
    free(rest);
    return path;
}

static void apply_fault(cJSON *profile, const cJSON *faults, const char *request)
{
    char *words = support_format("%s", request);
    char *argument = words;
    const char *name = strsep(&argument, ":");
    const cJSON *fault = support_member(faults, name);
    if (!fault)
        support_die("'%s' is not a fault; see virtual-mac --help", name);

    const cJSON *edits = support_member(fault, "set");
    const cJSON *edit = NULL;
    cJSON_ArrayForEach(edit, edits) {
        const char *given = argument ? argument : support_text(fault, "default");
        char *path = fill_path(edit->string, given ? given : "", name);
        set(profile, path, cJSON_Duplicate(edit, true));
        free(path);
    }
    if (!edits) {
        cJSON *failure = cJSON_Duplicate(fault, true);
        while (argument)
            assign(failure, strsep(&argument, ","));
        add_failure(profile, failure);
    }
    free(words);
}

cJSON *profile_build(const char *data, const Options *options)
{
    cJSON *schema = read_data(data, "doctor.schema");
    cJSON *defaults = read_data(data, "defaults");
    cJSON *faults = read_data(data, "faults");
    cJSON *profile = read_profile(data, options->profile);
    schema_require(schema, profile);

    reproduce_routes(profile, schema);
    fill_in(profile, defaults);
    if (options->os)
        apply_os(profile, options->os);
    fill_in_classes(profile, data);
    for (size_t i = 0; i < options->faults.count; i++)
        apply_fault(profile, faults, options->faults.items[i]);
    for (size_t i = 0; i < options->settings.count; i++)
        assign(profile, options->settings.items[i]);

    /* A report may hold parts that are not known here, but an option must not add one. */
    schema_require(schema, profile);
    for (size_t i = 0; i < options->settings.count; i++) {
        const char *setting = options->settings.items[i];
        char *part = support_format("%.*s", (int)strcspn(setting, ".="), setting);
        if (!support_member(support_member(schema, "properties"), part))
            support_die("profile.%s is not a known setting", part);
        free(part);
    }
    if (cJSON_GetArraySize(support_member(profile, "failures")) > FAILURES_MAX)
        support_die("the profile has more than %d failures", FAILURES_MAX);
    cJSON_Delete(faults);
    cJSON_Delete(defaults);
    cJSON_Delete(schema);
    return profile;
}
