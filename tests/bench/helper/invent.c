#include "tests/bench/helper/invent.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/json_writer.h"
#include "common/base/rng.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/bundle/run.h"

enum {
    RECENT_BUILDS = 24, /* the fleet runs the newest of the known builds */
    MAX_UPDATES = 2,    /* that one machine goes through */
    FIRST_DAY = 20750,  /* since 1970 */
    DAYS = 60,
    MAX_UPTIME_HOURS = 500,
};

/* Shares of the machines, and then of the runs. */
#define IN_MEMORY_SHARE 0.03
#define SCHEDULED_SHARE 0.15
#define SLEPT_SHARE 0.005
#define NOISY_SHARE 0.005

#define FLOOR_NS 90000.0
#define TICK_NS (125.0 / 3) /* a Mac's clock runs at 24 MHz */

typedef struct {
    const char *hw_model, *chip;
    uint32_t ane_cores, memory_gbps;
} MacModel;

typedef struct {
    const char *build, *version, *released;
} Release;

static const MacModel models[] = {
#include "gen/macs.inc"
};

static const Release releases[] = {
#include "gen/macos-builds.inc"
};

typedef struct {
    Rng rng;
    const MacModel *model;
    const Release *release;
    SigningKey key;
    char brand[CHIP_NAME_CAPACITY];
    bool in_memory, scheduled, slept;
    double gbps, notch_depth;
    double round_noise; /* as a share of the time */
} Sitting;

/* Streams of different kinds must not repeat each other. */
typedef enum { STREAM_CHIP = 1, STREAM_MACHINE, STREAM_RUN } Stream;

static Rng stream_of(Stream stream, uint64_t number)
{
    return (Rng){rng_next(&(Rng){(uint64_t)stream << 56 ^ number})};
}

static double between(Rng *rng, double low, double high)
{
    return low + (high - low) * rng_unit(rng);
}

/* Near 1, and at most `spread` from it. */
static double wobble(Rng *rng, double spread)
{
    const double up = rng_unit(rng), down = rng_unit(rng);
    return 1 + spread * (up - down);
}

static void fill_randomly(Rng *rng, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)rng_next(rng);
}

/* Most chips get a notch, and some of those lose it with an update. */
static void choose_timing(Sitting *sitting, size_t release)
{
    uint64_t name = 0;

    for (const char *c = sitting->model->chip; *c; c++)
        name = name * UINT8_MAX + (uint8_t)*c;
    Rng chip = stream_of(STREAM_CHIP, name);
    const bool affected = rng_below(&chip, 3) > 0;
    const size_t fixed_in = rng_below(&chip, 3 * RECENT_BUILDS);

    sitting->gbps = between(&chip, 40, 120);
    sitting->notch_depth = affected && release < fixed_in ? between(&chip, 1.8, 4) : 1;
}

static Sitting choose_sitting(const Population *population, uint64_t number)
{
    Sitting sitting = {.rng = stream_of(STREAM_RUN, number)};
    Rng machine = stream_of(STREAM_MACHINE, rng_below(&sitting.rng, population->machines));
    uint8_t seed[SIGNATURE_SEED_SIZE];

    fill_randomly(&machine, seed, sizeof seed);
    sitting.key = signature_key_from_seed(seed);
    sitting.model = &models[rng_below(&machine, COUNT_OF(models))];
    snprintf(sitting.brand, sizeof sitting.brand, "Apple %s", sitting.model->chip);
    sitting.in_memory = rng_unit(&machine) < IN_MEMORY_SHARE;
    sitting.scheduled = rng_unit(&machine) < SCHEDULED_SHARE;

    const size_t release = (size_t)rng_below(&machine, RECENT_BUILDS - MAX_UPDATES) +
                           rng_below(&sitting.rng, MAX_UPDATES + 1);
    sitting.release = &releases[COUNT_OF(releases) - RECENT_BUILDS + release];
    choose_timing(&sitting, release);
    sitting.gbps *= wobble(&machine, 0.05);
    sitting.slept = rng_unit(&sitting.rng) < SLEPT_SHARE;
    sitting.round_noise = rng_unit(&sitting.rng) < NOISY_SHARE ? 0.9 : 0.02;
    return sitting;
}

static void put_samples(JsonWriter *json, Sitting *sitting, const cJSON *arm)
{
    const Shape shape = shape_of((uint32_t)json_get_number(arm, "cout"),
                                 (uint32_t)json_get_number(arm, "cin"), KIND_FP16);
    const bool on_notch = lattice_on_notch(shape, sitting->model->ane_cores);
    const double streaming_ns = (double)shape_bytes(shape) / sitting->gbps;
    const double typical_ns = FLOOR_NS + streaming_ns * (on_notch ? sitting->notch_depth : 1);
    const cJSON *round, *sample;

    json_open_array(json, "ns");
    cJSON_ArrayForEach(round, json_get(arm, "ns")) {
        const double round_ns = typical_ns * wobble(&sitting->rng, sitting->round_noise);
        json_open_array(json, NULL);
        cJSON_ArrayForEach(sample, round) {
            const double ticks = floor(round_ns * wobble(&sitting->rng, 0.04) / TICK_NS);
            json_put_uint(json, NULL, (uint64_t)(ticks * TICK_NS));
        }
        json_close(json);
    }
    json_close(json);
}

/* What this sitting has in place of the text of that name, or NULL. */
static const char *own_text(const Sitting *sitting, const char *name)
{
    const struct {
        const char *name, *text;
    } texts[] = {
        {"brand", sitting->brand},
        {"machdep.cpu.brand_string", sitting->brand},
        {"hw_model", sitting->model->hw_model},
        {"hw.model", sitting->model->hw_model},
        {"os_version", sitting->release->version},
        {"kern.osproductversion", sitting->release->version},
        {"ProductVersion", sitting->release->version},
        {"os_build", sitting->release->build},
        {"kern.osversion", sitting->release->build},
        {"ProductBuildVersion", sitting->release->build},
        {"route", sitting->in_memory ? "in_memory" : "client"},
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (strcmp(name, texts[i].name) == 0)
            return texts[i].text;
    return NULL;
}

static void put_text(JsonWriter *json, Sitting *sitting, const cJSON *value)
{
    const char *name = value->string;
    RunId run_id;

    if (text_equal(name, "run_id")) {
        fill_randomly(&sitting->rng, run_id.bytes, sizeof run_id.bytes);
        json_put_text(json, name, run_id_format(&run_id).text);
    } else if (text_equal(name, "key")) {
        json_put_text(json, name, signature_key_format(&sitting->key.public_key).text);
    } else if (text_equal(name, "started")) {
        const int64_t hour = FIRST_DAY * INT64_C(24) + rng_below(&sitting->rng, DAYS * 24);
        json_put_text(json, name, timestamp_format(hour * TIMESTAMP_HOUR_S).text);
    } else {
        json_put_text(json, name,
                      text_or(name ? own_text(sitting, name) : NULL, value->valuestring));
    }
}

static void put_scalar(JsonWriter *json, Sitting *sitting, const cJSON *value)
{
    const char *name = value->string;
    uint64_t whole;

    if (cJSON_IsString(value))
        put_text(json, sitting, value);
    else if (text_equal(name, "scheduled"))
        json_put_bool(json, name, sitting->scheduled);
    else if (text_equal(name, "slept"))
        json_put_bool(json, name, sitting->slept);
    else if (text_equal(name, "seed"))
        json_put_uint(json, name, (uint32_t)rng_next(&sitting->rng));
    else if (text_equal(name, "uptime_hours"))
        json_put_uint(json, name, rng_below(&sitting->rng, MAX_UPTIME_HOURS));
    else if (json_to_uint(value, 0, UINT32_MAX, &whole))
        json_put_uint(json, name, whole);
    else
        json_put_value(json, name, value);
}

static void put_copy(JsonWriter *json, Sitting *sitting, const cJSON *value)
{
    const cJSON *member;

    if (!value->child) {
        put_scalar(json, sitting, value);
        return;
    }
    (cJSON_IsObject(value) ? json_open_object : json_open_array)(json, value->string);
    cJSON_ArrayForEach(member, value) {
        if (text_equal(member->string, "ns"))
            put_samples(json, sitting, value);
        else
            put_copy(json, sitting, member);
    }
    json_close(json);
}

bool invent_bundle(const Population *population, uint64_t number, Buf *out, Id *id, Error *err)
{
    Sitting sitting = choose_sitting(population, number);
    const bool is_dual = sitting.model->ane_cores >= LATTICE_DUAL_CORES;
    Buf payload = buf_new(BUNDLE_MAX_UNPACKED);
    JsonWriter json = json_writer(&payload, 0);

    put_copy(&json, &sitting, is_dual ? population->dual : population->stock);
    const bool ok =
        bundle_seal(BUNDLE_RESULT, &sitting.key, &payload, population->level, out, id, err);
    buf_free(&payload);
    return ok;
}
