#include "agent/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>

#include "agent/darwin/iokit.h"
#include "agent/host/compiler_probe.h"
#include "agent/host/host.h"
#include "agent/measure/fallbacks.h"
#include "agent/process/interrupt.h"
#include "agent/report/profiler/output.h"
#include "agent/report/run_text.h"
#include "common/base/console.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/base/version.h"
#include "common/bundle/bundle.h"
#include "common/bundle/run.h"

/* A sample packs into about three bytes, and a bundle holds 1 MiB. */
enum { MAX_SAMPLES = 200000 };

/* This Mac, and what is to be measured on it. */
typedef struct {
    Host host;
    Preset preset; /* only the scans that suit the chip */
} Plan;

static bool copy_suitable_scans(Plan *plan, const Preset *preset, Error *err)
{
    const uint32_t cores = host_lattice_cores(&plan->host);

    text_copy(plan->preset.name, sizeof plan->preset.name, preset->name);
    plan->preset.experimental = preset->experimental;
    for (size_t i = 0; i < preset->scans.count; i++)
        if (preset_scan_suits(&preset->scans.items[i], cores) &&
            !vec_append(&plan->preset.scans, preset->scans.items[i]))
            return error_no_memory(err);
    return plan->preset.scans.count > 0 ||
           error_set(err, "bad_preset", "the preset %s has no scan for a chip of %" PRIu32 " cores",
                     preset->name, cores);
}

static bool check_size(const Preset *preset, Protocol protocol, Error *err)
{
    uint64_t arms = 0;

    for (size_t i = 0; i < preset->scans.count; i++)
        arms += preset->scans.items[i].arm_count;
    return arms * protocol.rounds * protocol.timed <= MAX_SAMPLES ||
           error_set(err, ERROR_USAGE,
                     "that would take %" PRIu64 " samples, and a bundle holds %d; lower --rounds "
                     "or --timed",
                     arms * protocol.rounds * protocol.timed, MAX_SAMPLES);
}

/* Call free_plan either way. */
static bool make_plan(Plan *plan, const RunRequest *request, Error *err)
{
    *plan = (Plan){0};
    if (!host_detect(&plan->host, err) || !host_check(&plan->host, err))
        return false;
    if (request->preset)
        return copy_suitable_scans(plan, request->preset, err);
    return preset_load(&plan->preset, preset_for_cores(host_lattice_cores(&plan->host)), err);
}

static void free_plan(Plan *plan)
{
    host_free(&plan->host);
    preset_free(&plan->preset);
}

static double expected_s(const Preset *preset, Protocol protocol)
{
    double total_s = 0;

    for (size_t i = 0; i < preset->scans.count; i++)
        total_s += fallbacks_expected_s(&preset->scans.items[i], protocol);
    return total_s;
}

static void introduce(const Plan *plan, const RunRequest *request)
{
    if (request->finish.brief) {
        console_say("Timing the Neural Engine of this %s%s takes about %.0f seconds.\n",
                    plan->host.system.simulated ? "simulated " : "",
                    text_or(plan->host.chip.name, "Mac"),
                    fmax(expected_s(&plan->preset, request->protocol), 2));
        return;
    }
    console_say("Measuring preset %s on %s%s.\n", plan->preset.name,
                plan->host.system.simulated ? "a simulated " : "", plan->host.description);
    if (plan->preset.experimental)
        fputs("This preset is experimental: no Mac is known to have run it yet.\n", stderr);
}

/* Times are rounded down to the hour, so that they do not single out a Mac or its owner. */
static void write_heading(const Plan *plan, const char *key, JsonWriter *json)
{
    const uint64_t hour_ns = (uint64_t)TIMESTAMP_HOUR_S * NS_PER_SECOND;
    const uint64_t hours = system_clock_ns(&plan->host.system, SYSTEM_CLOCK_WALL) / hour_ns;
    const uint64_t since_boot_ns = system_clock_ns(&plan->host.system, SYSTEM_CLOCK_SINCE_BOOT);
    RunId id;

    randombytes_buf(id.bytes, sizeof id.bytes);
    json_put_text(json, "schema", RUN_SCHEMA);
    json_put_text(json, "run_id", run_id_format(&id).text);
    json_put_text(json, "key", key);
    json_put_text(json, "started", timestamp_format((int64_t)hours * TIMESTAMP_HOUR_S).text);
    json_put_bool(json, "simulated", plan->host.system.simulated);
    json_open_object(json, "agent");
    json_put_text(json, "version", ANEFLEET_VERSION);
    json_close(json);
    json_open_object(json, "host");
    host_write(&plan->host, json);
    if (since_boot_ns > 0)
        json_put_uint(json, "uptime_hours", since_boot_ns / hour_ns);
    json_close(json);
}

static void write_method(const Plan *plan, const Fallbacks *fallbacks, bool scheduled,
                         JsonWriter *json)
{
    json_open_object(json, "method");
    json_put_uint(json, "protocol", PROTOCOL_VERSION);
    json_put_text(json, "preset", plan->preset.name);
    json_put_bool(json, "scheduled", scheduled);
    json_put_uint(json, "rounds", fallbacks->protocol.rounds);
    json_put_uint(json, "warm", fallbacks->protocol.warm);
    json_put_uint(json, "timed", fallbacks->protocol.timed);
    json_put_uint(json, "seed", fallbacks->seed);
    json_close(json);
}

/* Returns whether any scan has timings. */
static bool write_scans(const Preset *preset, Fallbacks *fallbacks, JsonWriter *json)
{
    const size_t count = preset->scans.count;
    bool timed = false;

    json_open_array(json, "scans");
    for (size_t i = 0; i < count && !interrupt_requested(); i++) {
        const PresetScan *scan = &preset->scans.items[i];
        if (fallbacks_leaves_out(fallbacks, scan))
            continue;
        progress_stage(fallbacks->progress, fallbacks_expected_s(scan, fallbacks->protocol),
                       "Scan %zu of %zu, %s", i + 1, count, scan->name);
        if (fallbacks_run_scan(fallbacks, scan, json))
            timed = true;
    }
    json_close(json);
    progress_clear(fallbacks->progress);
    return timed;
}

/* Returns whether any scan has timings. `busy` gets a code if the compiler was. */
static bool write_payload(const Plan *plan, const RunRequest *request, const char *key,
                          Buf *payload, Error *busy)
{
    Progress progress =
        progress_new(&plan->host.system, expected_s(&plan->preset, request->protocol));
    Fallbacks fallbacks = {
        .system = &plan->host.system,
        .progress = &progress,
        .protocol = request->protocol,
        .seed = randombytes_random(),
        .ways = ways_for(&plan->host.os, request->routes),
    };
    JsonWriter json = json_writer(payload, 0);

    progress.quiet = request->finish.brief;
    json_open_object(&json, NULL);
    write_heading(plan, key, &json);
    write_method(plan, &fallbacks, request->finish.scheduled, &json);
    const bool timed = write_scans(&plan->preset, &fallbacks, &json);
    if (request->energy.cycles > 0 && !interrupt_requested())
        fallbacks_run_energy(&fallbacks, plan->preset.scans.items, request->energy, &json);

    /* Last, so that nothing it does to the compiler can touch a timing. */
    compiler_probe_write(&json);
    json_close(&json);
    *busy = fallbacks.busy;
    return timed;
}

static bool save_interrupted(Finish *finish, const Buf *payload, bool timed, Error *err)
{
    if (!timed)
        return error_set(err, ERROR_INTERRUPTED, "interrupted before any scan had finished");
    return (finish_run(finish, payload, err) || error_is(err, "run_failed")) &&
           error_set(err, ERROR_INTERRUPTED,
                     "interrupted; the scans that had finished are saved, and nothing was sent");
}

static bool finish_busy(Finish *finish, const Buf *payload, bool keep, const Error *busy,
                        Error *err)
{
    return (!keep || finish_run(finish, payload, err) || error_is(err, "run_failed")) &&
           error_set(err, busy->code, "%s", busy->message);
}

static bool prepare(const Plan *plan, Error *err)
{
    uint64_t largest = 0;

    for (size_t i = 0; i < plan->preset.scans.count; i++)
        largest = MAX_OF(largest, preset_scan_bytes(&plan->preset.scans.items[i]));
    return fallbacks_prepare(&plan->host.system, largest, err);
}

static bool measure(const Plan *plan, const RunRequest *request, Buf *payload, Error *err)
{
    Finish *finish = finish_open(&request->finish, err);
    Error busy;

    if (!finish || !prepare(plan, err)) {
        finish_close(finish);
        return false;
    }
    introduce(plan, request);

    Wakefulness wakefulness = iokit_keep_awake();
    interrupt_catch();
    const bool timed = write_payload(plan, request, finish_key(finish), payload, &busy);
    interrupt_release();
    iokit_let_sleep(&wakefulness);

    const bool ok = buf_check(payload, err) &&
                    (interrupt_requested() ? save_interrupted(finish, payload, timed, err)
                     : busy.code[0]        ? finish_busy(finish, payload,
                                                         timed && !request->finish.scheduled, &busy, err)
                                           : finish_run(finish, payload, err));
    finish_close(finish);
    return ok;
}

bool run_preset(const RunRequest *request, Error *err)
{
    Buf payload = buf_new(BUNDLE_MAX_UNPACKED);
    Plan plan;

    const bool ok = make_plan(&plan, request, err) && preset_add_floor(&plan.preset, err) &&
                    check_size(&plan.preset, request->protocol, err) &&
                    measure(&plan, request, &payload, err);
    free_plan(&plan);
    buf_free(&payload);
    return ok;
}

static bool print_plan(const Plan *plan, const ProfilerOptions *options, Error *err)
{
    const Host *host = &plan->host;
    char serialized[COMPILER_FLAG_MAX_TEXT];
    Fault ignored;

    const bool probed = options->probe_anec && compiler_probe_run(serialized, &ignored);
    const ProfilerHost shown = {
        .brand = host->brand,
        .hw_model = host->hw_model,
        .label = options->label,
        .chip = host->chip,
        .ane_cores = chip_cores(&host->chip, host->ane_cores),
        .os = host->os,
        .simulated = host->system.simulated,
        .compiler_options = probed ? serialized : NULL,
    };
    Buf text = buf_new(RUN_TEXT_MAX_BYTES);

    profiler_plan(options, &shown, &plan->preset, &text);
    const bool ok = file_print(stdout, &text, err);
    buf_free(&text);
    return ok;
}

bool run_print_plan(const RunRequest *request, Error *err)
{
    Plan plan;

    const bool ok =
        make_plan(&plan, request, err) && print_plan(&plan, &request->finish.profiler, err);
    free_plan(&plan);
    return ok;
}
