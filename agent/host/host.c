#include "agent/host/host.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/host/readings.h"
#include "common/base/json.h"
#include "common/base/label.h"
#include "common/base/text.h"

static uint32_t count_in(const cJSON *object, const char *name)
{
    uint64_t count;

    return json_to_uint(json_get(object, name), 0, UINT16_MAX, &count) ? (uint32_t)count : 0;
}

/* Each engine is a service of its own, and an Ultra or an M6 has two. */
static uint32_t sum_of_engines(const cJSON *registry)
{
    const cJSON *service;
    uint32_t cores = 0;

    cJSON_ArrayForEach(service, registry) {
        if (text_equal(json_get_text(service, "class"), READINGS_ENGINE_CLASS))
            cores += count_in(json_get_object(service, "properties"), READINGS_ENGINE_CORES);
    }
    return cores;
}

static MacOS find_os(const cJSON *sysctl, const cJSON *platform)
{
    return macos_identify(text_or(json_get_text(platform, "ProductVersion"),
                                  json_get_text(sysctl, "kern.osproductversion")),
                          text_or(json_get_text(sysctl, "kern.osversion"),
                                  json_get_text(platform, "ProductBuildVersion")));
}

static void describe(Host *host)
{
    const Label cores =
        host->ane_cores ? label_format("%" PRIu32 " ANE cores, ", host->ane_cores) : (Label){""};
    char text[sizeof host->description];

    snprintf(text, sizeof text, "%s (%s), %smacOS %s (%s)",
             text_or(host->chip.name, "unknown chip"), text_or(host->hw_model, "unknown model"),
             cores.text, text_or(host->os.version, "unknown"),
             text_or(host->os.build, "unknown build"));
    text_copy(host->description, sizeof host->description, text);
}

Host host_interpret(cJSON *readings)
{
    const cJSON *sysctl = json_get_object(readings, "sysctl");
    Host host = {
        .readings = readings,
        .brand = json_get_text(sysctl, "machdep.cpu.brand_string"),
        .hw_model = json_get_text(sysctl, "hw.model"),
        .os = find_os(sysctl, json_get_object(readings, "platform")),
        .translated = count_in(sysctl, "sysctl.proc_translated") != 0,
        .registry_cores = sum_of_engines(json_get_array(readings, "registry")),
        .framework_cores = count_in(json_get_object(readings, "device_info"), "numANECores"),
    };

    host.chip = chip_identify(host.brand, host.hw_model);
    const uint32_t counts[] = {host.registry_cores, host.framework_cores, host.chip.ane_cores};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (chip_plausible_cores(counts[i]))
            host.ane_cores = MAX_OF(host.ane_cores, counts[i]);
    describe(&host);
    return host;
}

bool host_detect(Host *host, Error *err)
{
    System system;

    if (!system_open(&system, err))
        return false;
    *host = host_interpret(readings_take(&system, err));
    host->system = system;
    return host->readings;
}

void host_free(Host *host)
{
    cJSON_Delete(host->readings);
    *host = (Host){0};
}

bool host_check(const Host *host, Error *err)
{
    /* hasANE is no guide: the framework has a client for virtual machines, which can hang. */
    if (host->chip.family == CHIP_VIRTUAL_MACHINE ||
        count_in(json_get_object(host->readings, "sysctl"), "kern.hv_vmm_present") != 0 ||
        json_get_bool(json_get_object(host->readings, "device_info"), "isVirtualMachine", false))
        return error_set(err, "virtual_machine",
                         "this is a virtual machine, which cannot time the Neural Engine; run "
                         "this on the Mac itself");
    if (host->chip.family == CHIP_INTEL)
        return error_set(err, "not_a_mac",
                         "this is an Intel Mac, and only Apple Silicon has a Neural Engine");
    return true;
}

uint32_t host_lattice_cores(const Host *host)
{
    return host->ane_cores ? host->ane_cores : chip_cores(&host->chip, 0);
}

static void put_count(JsonWriter *json, const char *name, uint32_t count)
{
    if (count)
        json_put_uint(json, name, count);
    else
        json_put_null(json, name);
}

void host_write(const Host *host, JsonWriter *json)
{
    json_put_text(json, "brand", host->brand);
    json_put_text(json, "hw_model", host->hw_model);
    put_count(json, "ane_cores", host->ane_cores);
    json_put_text(json, "os_version", text_or(host->os.version, NULL));
    json_put_text(json, "os_build", text_or(host->os.build, NULL));
    json_put_bool(json, "translated", host->translated);
    json_open_object(json, "ane_cores_by_source");
    put_count(json, "registry", host->registry_cores);
    put_count(json, "framework", host->framework_cores);
    put_count(json, "table", host->chip.ane_cores);
    json_close(json);
    json_put_value(json, "readings", host->readings);
}
