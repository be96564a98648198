#include "agent/check/fleet_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "agent/net/http.h"
#include "common/base/asset.h"
#include "common/base/text.h"

#define TABLE_SCHEMA "anefleet.table/1"
#define BUILT_IN "results/table.json.zst"
#define MAX_TABLE_SIZE (64 * MIB)

enum {
    MAX_CHIPS = 1024,
    MAX_SHAPES = 4096, /* of one chip */
};

static const char *const least_trusted_first[] = {"published", "legacy", "open", "reviewed"};

static cJSON *fetch(const char *url, Error *err)
{
    Buf body = buf_new(MAX_TABLE_SIZE);
    cJSON *document = NULL;

    if (http_get(url, &body, err) && !(document = json_parse(buf_text(&body), body.size, err)))
        error_format(err, err->code, "the table at %s: %s", url, err->message);
    buf_free(&body);
    return document;
}

static cJSON *unpack(const Asset *asset, Error *err)
{
    const size_t size = MIN_OF(ZSTD_getFrameContentSize(asset->data, asset->size), MAX_TABLE_SIZE);
    char *text = calloc(size + 1, 1);
    cJSON *document = NULL;

    if (text && ZSTD_decompress(text, size, asset->data, asset->size) == size)
        document = json_parse(text, size, err);
    else
        error_format(err, "too_large", "the built-in table is too large to unpack");
    free(text);
    return document;
}

static cJSON *read_table(const char *origin, Error *err)
{
    if (origin)
        return url_has_scheme(origin) ? fetch(origin, err)
                                      : json_read_file(origin, MAX_TABLE_SIZE, err);

    const Asset *asset = asset_find(agent_assets, BUILT_IN);
    if (asset)
        return unpack(asset, err);
    error_format(err, "not_found", "this program was built without a table: give one with --table");
    return NULL;
}

ChipEvidence *fleet_table_find(const FleetTable *table, const char *name)
{
    for (size_t i = 0; i < table->chips.count; i++)
        if (text_equal(table->chips.items[i].name, name))
            return &table->chips.items[i];
    return NULL;
}

/* Finds the chip, or adds it with no verdict. */
static ChipEvidence *need_chip(FleetTable *table, const Chip *known, Error *err)
{
    ChipEvidence *chip = fleet_table_find(table, known->name);

    if (chip)
        return chip;
    if (table->chips.count == MAX_CHIPS) {
        error_format(err, "too_large", "there are more than %d chips", MAX_CHIPS);
        return NULL;
    }
    chip = vec_push(&table->chips);
    if (!chip) {
        (void)error_no_memory(err);
        return NULL;
    }
    text_copy(chip->name, sizeof chip->name, known->name);
    chip->cores = chip_cores(known, 0);
    return chip;
}

static ChipEvidence *chip_of(FleetTable *table, const cJSON *json, Error *err)
{
    const char *name;

    if (!json_need_text(json, "chip", &name, err))
        return NULL;
    const Chip known = chip_named(name);
    return need_chip(table, &known, err);
}

static bool add_headline(FleetTable *table, const cJSON *json, Error *err)
{
    ChipEvidence *chip = chip_of(table, json, err);
    uint64_t cores;

    if (!chip)
        return false;
    if (json_to_uint(json_get(json, "ane_cores"), 1, UINT32_MAX, &cores) &&
        chip_plausible_cores(cores))
        chip->cores = (uint32_t)cores;
    chip->notch_class = verdict_class_named(json_get_text(json, "class"));
    if (chip->notch_class == CLASS_HOST_DOMINATED)
        chip->notch_class = CLASS_UNKNOWN;
    chip->source = json_get_text(json, "source");
    chip->ratio = json_get_number(json, "ratio");
    chip->machines = json_get_number(json, "machines");
    chip->disputed = json_get_bool(json, "disputed", false);
    chip->elsewhere = cJSON_IsObject(json_get(json, "elsewhere"));
    chip->since = json_get_text(json, "since");
    chip->remarks = json_get_text(json, "remarks");
    return true;
}

/* Some published rows have a bandwidth and no time, and some have neither. */
static double ns_per_byte(const cJSON *row, const char *time, const char *bandwidth, double bytes)
{
    const double us = json_get_number(row, time), gbps = json_get_number(row, bandwidth);

    return us > 0 ? us * NS_PER_US / bytes : gbps > 0 ? 1 / gbps : NAN;
}

static bool decode_row(const cJSON *row, Measurement *measurement, Error *err)
{
    Shape on = shape_of(0, 0, KIND_FP16), off = shape_of(0, 0, KIND_FP16);

    if (!json_need_uint(row, "cout", 1, SHAPE_MAX_CHANNELS, &on.cout, err) ||
        !json_need_uint(row, "cin_on", 1, SHAPE_MAX_CHANNELS, &on.cin, err) ||
        !json_need_uint(row, "cin_off", 1, SHAPE_MAX_CHANNELS, &off.cin, err))
        return false;
    off.cout = on.cout;
    if (json_get(row, "cout_off") &&
        !json_need_uint(row, "cout_off", 1, SHAPE_MAX_CHANNELS, &off.cout, err))
        return false;
    *measurement = (Measurement){
        .shape = on,
        .ratio = json_get_number(row, "ratio"),
        .lost_ns_per_byte = ns_per_byte(row, "on_us", "on_gbps", (double)shape_bytes(on)) -
                            ns_per_byte(row, "off_us", "off_gbps", (double)shape_bytes(off)),
        .source = json_get_text(row, "source"),
        .os = macos_identify(json_get_text(row, "os_version"), json_get_text(row, "os_build")),
        .machines = fmax(json_get_number(row, "machines"), 0),
        .scheduled = json_get_bool(row, "scheduled", false),
    };
    return true;
}

/* The aggregator has weighed the sources against each other, so its choice comes first. */
static int source_trust(const ChipEvidence *chip, const char *source)
{
    if (source && text_equal(source, chip->source))
        return COUNT_OF(least_trusted_first);
    return text_index(source, least_trusted_first, COUNT_OF(least_trusted_first));
}

int fleet_table_compare_trust(const ChipEvidence *chip, const Measurement *a, const Measurement *b)
{
    int order = ORDER_OF(source_trust(chip, a->source), source_trust(chip, b->source));

    THEN_BY(order, ORDER_OF(a->machines >= VERDICT_QUORUM, b->machines >= VERDICT_QUORUM));
    THEN_BY(order, macos_compare(&a->os, &b->os));
    THEN_BY(order, ORDER_OF(b->scheduled, a->scheduled));
    THEN_BY(order, ORDER_OF(a->machines, b->machines));
    return order ? order : ORDER_OF(a->ratio, b->ratio);
}

static bool keep_most_trusted(ChipEvidence *chip, const Measurement *measurement, Error *err)
{
    for (size_t i = 0; i < chip->measurements.count; i++) {
        Measurement *held = &chip->measurements.items[i];
        if (!shape_equal(held->shape, measurement->shape))
            continue;
        if (fleet_table_compare_trust(chip, measurement, held) > 0)
            *held = *measurement;
        return true;
    }
    if (chip->measurements.count == MAX_SHAPES)
        return error_set(err, "too_large", "%s has more than %d shapes", chip->name, MAX_SHAPES);
    return vec_append(&chip->measurements, *measurement) || error_no_memory(err);
}

static bool add_row(FleetTable *table, const cJSON *row, Error *err)
{
    const char *kind = json_get_text(row, "kind");
    Measurement measurement;

    /* A row that is not current is of a beta or an earlier era, or was outvoted. */
    if ((kind && kind_named(kind) != KIND_FP16) || !json_get_bool(row, "current", true) ||
        verdict_class_named(json_get_text(row, "class")) == CLASS_HOST_DOMINATED)
        return true;

    ChipEvidence *chip = chip_of(table, row, err);
    return chip && decode_row(row, &measurement, err) &&
           (!(measurement.ratio > 0) || keep_most_trusted(chip, &measurement, err));
}

static bool decode_table(FleetTable *table, Error *err)
{
    const cJSON *chips, *rows, *item;

    if (!json_need_schema(table->document, TABLE_SCHEMA, err) ||
        !json_need_bool(table->document, "simulated", &table->simulated, err) ||
        !json_need_array(table->document, "chips", &chips, err) ||
        !json_need_array(table->document, "rows", &rows, err))
        return false;
    cJSON_ArrayForEach(item, chips)
        if (!add_headline(table, item, err))
            return false;
    cJSON_ArrayForEach(item, rows)
        if (!add_row(table, item, err))
            return false;
    return true;
}

static int compare_chips(const void *a, const void *b)
{
    return chip_compare_names(((const ChipEvidence *)a)->name, ((const ChipEvidence *)b)->name);
}

bool fleet_table_load(FleetTable *table, const char *origin, Error *err)
{
    *table = (FleetTable){.document = read_table(origin, err)};
    if (!table->document)
        return false;
    if (!decode_table(table, err))
        return error_set(err, err->code, "the table %s: %s", text_or(origin, "that was built in"),
                         err->message);
    for (size_t i = 0; chip_known(i).family != CHIP_UNNAMED; i++) {
        const Chip known = chip_known(i);
        if (!need_chip(table, &known, err))
            return false;
    }
    vec_sort(&table->chips, compare_chips);
    return true;
}

bool fleet_table_select(FleetTable *table, const char *names, Error *err)
{
    bool chosen[MAX_CHIPS] = {false};
    size_t kept = 0;

    do {
        const size_t length = strcspn(names, ",");
        char name[CHIP_NAME_CAPACITY];
        text_copy(name, MIN_OF(length + 1, sizeof name), names);
        const ChipEvidence *chip = fleet_table_find(table, chip_named(name).name);
        if (!chip)
            return error_set(err, ERROR_USAGE,
                             "--chip takes names such as M1,\"M4 Pro\", and \"%s\" is not known",
                             name);
        chosen[chip - table->chips.items] = true;
        names += length;
    } while (*names++ == ',');

    for (size_t i = 0; i < table->chips.count; i++) {
        if (chosen[i])
            table->chips.items[kept++] = table->chips.items[i];
        else
            vec_free(&table->chips.items[i].measurements);
    }
    table->chips.count = kept;
    return true;
}

void fleet_table_free(FleetTable *table)
{
    for (size_t i = 0; i < table->chips.count; i++)
        vec_free(&table->chips.items[i].measurements);
    vec_free(&table->chips);
    cJSON_Delete(table->document);
}
