#include "agent/host/readings.h"

#include "agent/ane/ane.h"
#include "agent/darwin/iokit.h"
#include "agent/process/supervisor.h"
#include "common/base/json.h"

/* A program built with an older SDK may be shown a false SystemVersion.plist, but not this. */
#define PLATFORM_PLIST "/System/Library/CoreServices/.SystemVersionPlatform.plist"

static const char *const sysctl_texts[] = {
    "machdep.cpu.brand_string", "hw.model",       "hw.target",
    "kern.osproductversion",    "kern.osversion", "kern.osrelease",
};

static const char *const sysctl_numbers[] = {
    "hw.optional.arm64",
    "hw.memsize",
    "kern.hv_vmm_present",
    "sysctl.proc_translated",
};

static const char *const platform_keys[] = {"ProductVersion", "ProductBuildVersion",
                                            "ProductVersionExtra"};

static const char *const registry_classes[] = {READINGS_ENGINE_CLASS, "H1xANELoadBalancer"};

static const char *const registry_keys[] = {
    READINGS_ENGINE_CORES,
    "ANEDevicePropertyNumANEs",
    "ANEDevicePropertyTypeANEArchitectureTypeStr",
    "ANEDevicePropertyANEVersion",
    "ANEDevicePropertyANEMinorVersion",
    "ANEDevicePropertyANEHWBoardType",
    "ANEDevicePropertyANEHWBoardSubType",
    "ANEDevicePropertyANECPUSubType",
};

static void write_sysctl(const System *system, JsonWriter *json)
{
    char text[512];
    uint64_t number;

    json_open_object(json, "sysctl");
    for (size_t i = 0; i < COUNT_OF(sysctl_texts); i++)
        json_put_text(json, sysctl_texts[i],
                      system_sysctl_text(system, sysctl_texts[i], text, sizeof text) ? text : NULL);
    for (size_t i = 0; i < COUNT_OF(sysctl_numbers); i++) {
        if (system_sysctl_number(system, sysctl_numbers[i], &number))
            json_put_uint(json, sysctl_numbers[i], number);
        else
            json_put_null(json, sysctl_numbers[i]);
    }
    json_close(json);
}

/* Writes the listed members of `object` that are strings or numbers, and frees it. */
static void write_listed(cJSON *object, const char *const *keys, size_t count, JsonWriter *json,
                         const char *name)
{
    if (cJSON_IsObject(object)) {
        json_open_object(json, name);
        for (size_t i = 0; i < count; i++) {
            const cJSON *value = json_get(object, keys[i]);
            if (cJSON_IsString(value) || cJSON_IsNumber(value))
                json_put_value(json, keys[i], value);
        }
        json_close(json);
    } else {
        json_put_null(json, name);
    }
    cJSON_Delete(object);
}

static void write_platform(JsonWriter *json)
{
    Cf cf;
    Error ignored;

    write_listed(cf_open(&cf, &ignored) ? cf_read_property_list(&cf, PLATFORM_PLIST) : NULL,
                 platform_keys, COUNT_OF(platform_keys), json, "platform");
}

typedef struct {
    JsonWriter *json;
    const char *class_name;
} ServiceList;

static void write_service(const IoKit *iokit, IoObject service, const char *name, void *context)
{
    const ServiceList *list = context;

    json_open_object(list->json, NULL);
    json_put_text(list->json, "class", list->class_name);
    json_put_text(list->json, "name", name);
    write_listed(iokit_property(iokit, service, "DeviceProperties"), registry_keys,
                 COUNT_OF(registry_keys), list->json, "properties");
    json_close(list->json);
}

static void write_registry(JsonWriter *json)
{
    IoKit iokit;
    Error ignored;

    if (!iokit_open(&iokit, &ignored)) {
        json_put_null(json, "registry");
        return;
    }
    json_open_array(json, "registry");
    for (size_t i = 0; i < COUNT_OF(registry_classes); i++)
        iokit_visit(&iokit, registry_classes[i], write_service,
                    &(ServiceList){json, registry_classes[i]});
    json_close(json);
}

static bool ask_device(Job *job, const cJSON *input, Fault *fault)
{
    Runtime runtime;
    Error err;

    (void)input;
    if (!runtime_open(&runtime, &err) || !library_open(&ane_library, NULL, &err))
        return fault_from_error(fault, "libraries", &err);
    if (!runtime_class(&runtime, METHOD_DEVICE_HAS_ANE))
        return fault_set(fault, "classes", "this macOS has no class _ANEDeviceInfo");

    JsonWriter *json = job_report(job);
    json_open_object(json, "result");
    ane_write_device_info(&runtime, json);
    json_close(json);
    job_send(job);
    return true;
}

const JobKind readings_device_job = {"device", ask_device};

static void write_device_info(JsonWriter *json)
{
    const WorkerCall call = {.job = readings_device_job.name,
                             .patience_ms = WORKER_SHORT_PATIENCE_MS};
    Fault ignored;
    cJSON *answers = supervisor_run(&call, &ignored);

    json_put_value(json, "device_info", answers);
    cJSON_Delete(answers);
}

cJSON *readings_take(const System *system, Error *err)
{
    Buf text = buf_new(MIB);
    JsonWriter json = json_writer(&text, 0);

    json_open_object(&json, NULL);
    write_sysctl(system, &json);
    write_platform(&json);
    write_registry(&json);
    write_device_info(&json);
    json_close(&json);

    cJSON *readings = buf_check(&text, err) ? json_parse(text.data, text.size, err) : NULL;
    buf_free(&text);
    return readings;
}
