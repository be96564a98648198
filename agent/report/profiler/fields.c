#include "agent/report/profiler/fields.h"

#include <math.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/verdict/compiler_flag.h"

#define ARTICLE "https://eiln.github.io/posts/ane-dma.html"

void profiler_put_identity(JsonWriter *json, const ProfilerHost *host)
{
    json_open_object(json, "anefleet");
    json_put_text(json, "run_id", text_or(host->run_id.text, NULL));
    json_put_text(json, "bundle_id", text_or(host->bundle_id.text, NULL));
    json_put_text(json, "chip", text_or(host->chip.name, NULL));
    json_put_text(json, "os_version", text_or(host->os.version, NULL));
    json_put_text(json, "os_build", text_or(host->os.build, NULL));
    json_put_bool(json, "simulated", host->simulated);
    json_close(json);
}

void profiler_put_chip(JsonWriter *json, const ProfilerHost *host)
{
    char name[sizeof "Apple " + CHIP_NAME_CAPACITY] = "unknown";
    char platform[sizeof "macOS--arm64-arm-64bit" + sizeof host->os.version];

    if (host->chip.name[0])
        snprintf(name, sizeof name, "Apple %s", host->chip.name);
    snprintf(platform, sizeof platform, "macOS-%s-arm64-arm-64bit", host->os.version);

    json_open_object(json, "chip");
    json_put_text(json, "hw_model", host->hw_model);
    json_put_text(json, "brand", host->brand);
    json_put_text(json, "platform", host->os.version[0] ? platform : NULL);
    json_put_text(json, "guessed_chip", name);
    json_put_uint(json, "guessed_ane_cores", host->ane_cores);
    json_put_bool(json, "dual_cluster", host->ane_cores >= LATTICE_DUAL_CORES);
    json_put_text(json, "label", text_or(host->label, name));
    json_put_null(json, "python");
    json_close(json);
}

void profiler_put_heading(JsonWriter *json, const ProfilerHost *host, uint32_t cores, uint32_t cout)
{
    profiler_put_identity(json, host);
    json_put_text(json, "article", ARTICLE);
    profiler_put_chip(json, host);
    json_put_uint(json, "cores", cores);
    json_put_number(json, "cout", cout ? (double)cout : NAN);
}

static void put_share_as(JsonWriter *json, const char *mib_name, const char *notch_name,
                         Shape shape, uint32_t cores)
{
    json_put_number(json, mib_name, lattice_mib_per_core(shape, cores));
    json_put_bool(json, notch_name, lattice_on_notch(shape, cores));
}

void profiler_put_share(JsonWriter *json, Shape shape, uint32_t cores)
{
    put_share_as(json, "mib_per_core", "on_prefetch_notch", shape, cores);
}

void profiler_put_shape(JsonWriter *json, Shape shape, uint32_t cores)
{
    json_put_uint(json, "cin", shape.cin);
    json_put_uint(json, "cout", shape.cout);
    json_put_uint(json, "cores", cores);
    json_put_uint(json, "bytes_per_core", shape_bytes(shape) / cores);
    profiler_put_share(json, shape, cores);
    json_put_bool(json, "in_notch_window", lattice_in_window(shape, cores));
    json_put_uint(json, "total_fp16_bytes", shape_bytes(shape));
    if (shape.cout % LATTICE_STOCK_CORES == 0)
        put_share_as(json, "mib_per_core_16", "on_prefetch_notch_16", shape, LATTICE_STOCK_CORES);
    if (shape.cout % LATTICE_DUAL_CORES == 0)
        put_share_as(json, "mib_per_core_32", "on_prefetch_notch_32", shape, LATTICE_DUAL_CORES);
}

static Shape probe_of(const LatticePair *pair)
{
    return shape_of(pair->cout, pair->cin_on, KIND_FP16);
}

uint32_t profiler_lattice_cores(const LatticePair *pair)
{
    return lattice_probe_cores(probe_of(pair), LATTICE_DUAL_CORES);
}

void profiler_put_lattice_pair(JsonWriter *json, const LatticePair *pair)
{
    const uint32_t cores = profiler_lattice_cores(pair);
    const Label note = label_format("the probe is %.0f MiB per core on %u cores",
                                    lattice_mib_per_core(probe_of(pair), cores), (unsigned)cores);

    json_put_text(json, "name", pair->name);
    json_put_text(json, "note", note.text);
    json_put_uint(json, "cores", cores);
    json_put_uint(json, "cout", pair->cout);
    json_open_array(json, "cins");
    json_put_uint(json, NULL, pair->cin_off);
    json_put_uint(json, NULL, pair->cin_on);
    json_close(json);
}

/* Null when the probe shows nothing either way. */
static void put_whether(JsonWriter *json, const char *name, CompilerFlag outcome,
                        CompilerFlag wanted)
{
    if (outcome == COMPILER_FLAG_UNKNOWN)
        json_put_null(json, name);
    else
        json_put_bool(json, name, outcome == wanted);
}

static void put_outcome(JsonWriter *json, const char *serialized)
{
    const CompilerFlag outcome = compiler_flag_outcome(serialized);

    json_put_text(json, "outcome", compiler_flag_name(outcome));
    json_put_text(json, "serialized", serialized);
    put_whether(json, "fabricated_keys_dropped", outcome, COMPILER_FLAG_NONE_FOUND);
    put_whether(json, "has_1mib_kernel_dma_split_flag", outcome, COMPILER_FLAG_FOUND);
}

void profiler_put_background(JsonWriter *json, const ProfilerHost *host)
{
    json_open_array(json, "dual_lattice");
    for (uint32_t i = 0; i < LATTICE_PAIR_COUNT; i++) {
        json_open_object(json, NULL);
        profiler_put_lattice_pair(json, lattice_pair(i));
        json_close(json);
    }
    json_close(json);
    json_open_object(json, "compiler");
    put_outcome(json, host->compiler_options);
    json_close(json);
}

void profiler_put_probe(JsonWriter *json, const ProfilerHost *host)
{
    const bool probed = compiler_flag_outcome(host->compiler_options) != COMPILER_FLAG_UNKNOWN;

    json_open_object(json, NULL);
    profiler_put_identity(json, host);
    json_put_text(json, "status", probed ? "probed" : "probe_failed");
    json_put_int(json, "returncode", probed ? 0 : 1);
    put_outcome(json, host->compiler_options);
    json_close(json);
}
