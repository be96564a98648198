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
#define MAX_TABLE_SIZE (256 * MIB)

/* A headline or a row. With no `json`, it is a chip of our own list. */
typedef struct {
    char chip[CHIP_NAME_CAPACITY];
    const cJSON *json;
    bool is_row;
    size_t position;
} Mention;

typedef VEC(Mention) Mentions;

typedef struct {
    FleetTable *table;
    VEC(Chip) chosen; /* none if all are wanted */
    size_t sound_rows, unlisted_chips;
} Reader;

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

static void read_headline(ChipEvidence *chip, const cJSON *json)
{
    uint64_t cores;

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
}

/* Some published rows have a bandwidth and no time, and some have neither. */
static double ns_per_byte(const cJSON *row, const char *time, const char *bandwidth, double bytes)
{
    const double us = json_get_number(row, time), gbps = json_get_number(row, bandwidth);

    return us > 0 ? us * NS_PER_US / bytes : gbps > 0 ? 1 / gbps : NAN;
}

static Kind kind_of(const cJSON *row)
{
    const char *kind = json_get_text(row, "kind");

    return kind ? kind_named(kind) : KIND_FP16;
}

static bool decode_row(const cJSON *row, Measurement *measurement, Error *err)
{
    Shape on = shape_of(0, 0, kind_of(row)), off = on;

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
    if (text_equal(source, FLEET_TABLE_OWN_SOURCE))
        return COUNT_OF(least_trusted_first) + 1;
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

static int compare_positions(const void *a, const void *b)
{
    return ORDER_OF(((const Measurement *)a)->position, ((const Measurement *)b)->position);
}

static int compare_shapes(const void *first, const void *second)
{
    const Measurement *a = first, *b = second;
    int order = ORDER_OF(a->shape.cout, b->shape.cout);

    THEN_BY(order, ORDER_OF(a->shape.cin, b->shape.cin));
    THEN_BY(order, ORDER_OF(a->shape.kind, b->shape.kind));
    return THEN_BY(order, compare_positions(a, b));
}

/* Each shape keeps the place of its first row. */
static void keep_most_trusted(ChipEvidence *chip)
{
    Measurement *const items = chip->measurements.items;
    size_t kept = 0;

    vec_sort(&chip->measurements, compare_shapes);
    for (size_t i = 0; i < chip->measurements.count; i++) {
        if (kept == 0 || !shape_equal(items[kept - 1].shape, items[i].shape)) {
            items[kept++] = items[i];
        } else if (fleet_table_compare_trust(chip, &items[i], &items[kept - 1]) > 0) {
            items[i].position = items[kept - 1].position;
            items[kept - 1] = items[i];
        }
    }
    chip->measurements.count = kept;
    vec_sort(&chip->measurements, compare_positions);
}

static void pass_over(FleetTable *table, const Error *why)
{
    if (table->bad_rows++ == 0)
        table->first_bad_row = *why;
}

static bool add_row(Reader *reader, ChipEvidence *chip, const Mention *row, Error *err)
{
    Measurement measurement;
    Error why;

    if (!decode_row(row->json, &measurement, &why)) {
        pass_over(reader->table, &why);
        return true;
    }
    reader->sound_rows++;
    measurement.position = row->position;
    return !(measurement.ratio > 0) || vec_append(&chip->measurements, measurement) ||
           error_no_memory(err);
}

/* From all its mentions. Only so many chips fit in a report, and made-up ones cost nothing. */
static bool add_chip(Reader *reader, const Mention *first, const Mention *end, Error *err)
{
    const Chip named = chip_named(first->chip);

    if (first->json && reader->chosen.count == 0 &&
        reader->unlisted_chips++ >= FLEET_TABLE_MAX_UNLISTED_CHIPS) {
        reader->table->chips_left_out++;
        return true;
    }

    ChipEvidence *chip = vec_push(&reader->table->chips);
    if (!chip)
        return error_no_memory(err);
    memcpy(chip->name, first->chip, sizeof chip->name);
    chip->cores = chip_cores(&named, 0);
    for (const Mention *mention = first; mention < end; mention++) {
        if (mention->is_row && !add_row(reader, chip, mention, err))
            return false;
        if (!mention->is_row && mention->json)
            read_headline(chip, mention->json);
    }
    keep_most_trusted(chip);
    return true;
}

static bool add_mention(const Reader *reader, Mentions *mentions, const Chip *chip,
                        const cJSON *json, bool is_row)
{
    Mention mention = {.json = json, .is_row = is_row, .position = mentions->count};
    bool wanted = reader->chosen.count == 0;

    for (size_t i = 0; i < reader->chosen.count; i++)
        wanted |= text_equal(reader->chosen.items[i].name, chip->name);
    memcpy(mention.chip, chip->name, sizeof mention.chip);
    return !wanted || vec_append(mentions, mention);
}

/* A row that is not current is of a beta or an earlier era, or was outvoted. */
static bool is_evidence(const cJSON *row)
{
    const Kind kind = kind_of(row);

    return kind != KIND_UNKNOWN && !kind_info(kind)->split && json_get_bool(row, "current", true) &&
           verdict_class_named(json_get_text(row, "class")) != CLASS_HOST_DOMINATED;
}

static bool add_mentions(const Reader *reader, Mentions *mentions, const cJSON *list, bool are_rows)
{
    const cJSON *item;
    const char *name;
    Error why;

    cJSON_ArrayForEach(item, list) {
        if (are_rows && !is_evidence(item))
            continue;
        if (json_need_text(item, "chip", &name, &why)) {
            const Chip chip = chip_named(name);
            if (!add_mention(reader, mentions, &chip, item, are_rows))
                return false;
        } else if (reader->chosen.count == 0) {
            pass_over(reader->table, &why);
        }
    }
    return true;
}

static int compare_mentions(const void *first, const void *second)
{
    const Mention *a = first, *b = second;
    int order = chip_compare_names(a->chip, b->chip);

    return THEN_BY(order, ORDER_OF(a->position, b->position));
}

/* Sorting brings each chip's mentions together: ours, then its headline, then its rows. */
static bool add_chips(Reader *reader, const cJSON *headlines, const cJSON *rows, Error *err)
{
    Mentions mentions = {0};
    bool ok = true;

    for (size_t i = 0; ok && chip_known(i).family != CHIP_UNNAMED; i++) {
        const Chip known = chip_known(i);
        ok = add_mention(reader, &mentions, &known, NULL, false);
    }
    ok = (ok && add_mentions(reader, &mentions, headlines, false) &&
          add_mentions(reader, &mentions, rows, true)) ||
         error_no_memory(err);
    vec_sort(&mentions, compare_mentions);
    for (size_t first = 0, end = 0; ok && first < mentions.count; first = end) {
        while (end < mentions.count &&
               text_equal(mentions.items[end].chip, mentions.items[first].chip))
            end++;
        ok = add_chip(reader, mentions.items + first, mentions.items + end, err);
    }
    vec_free(&mentions);
    return ok;
}

static bool decode_table(Reader *reader, Error *err)
{
    FleetTable *table = reader->table;
    const cJSON *chips, *rows;

    if (!json_need_schema(table->document, TABLE_SCHEMA, err) ||
        !json_need_bool(table->document, "simulated", &table->simulated, err) ||
        !json_need_array(table->document, "chips", &chips, err) ||
        !json_need_array(table->document, "rows", &rows, err) ||
        !add_chips(reader, chips, rows, err))
        return false;
    return table->bad_rows == 0 || reader->sound_rows > 0 ||
           error_set(err, table->first_bad_row.code, "%s", table->first_bad_row.message);
}

static bool choose(Reader *reader, const char *names, Error *err)
{
    do {
        const size_t length = strcspn(names, ",");
        char name[CHIP_NAME_CAPACITY];
        text_copy(name, MIN_OF(length + 1, sizeof name), names);
        if (!vec_append(&reader->chosen, chip_named(name)))
            return error_no_memory(err);
        names += length;
    } while (*names++ == ',');
    return true;
}

static bool check_chosen(const Reader *reader, Error *err)
{
    for (size_t i = 0; i < reader->chosen.count; i++)
        if (!fleet_table_find(reader->table, reader->chosen.items[i].name))
            return error_set(err, ERROR_USAGE,
                             "--chip takes names such as M1,\"M4 Pro\", and \"%s\" is not known",
                             reader->chosen.items[i].name);
    return true;
}

bool fleet_table_load(FleetTable *table, const char *origin, const char *chips, Error *err)
{
    Reader reader = {.table = table};

    *table = (FleetTable){.document = read_table(origin, err), .is_narrowed = chips};

    const bool ok = table->document && (!chips || choose(&reader, chips, err)) &&
                    (decode_table(&reader, err) ||
                     error_set(err, err->code, "the table %s: %s",
                               text_or(origin, "that was built in"), err->message)) &&
                    check_chosen(&reader, err);
    vec_free(&reader.chosen);
    return ok;
}

bool fleet_table_admit(FleetTable *table, const Chip *named, ChipEvidence **chip, Error *err)
{
    *chip = fleet_table_find(table, named->name);
    if (*chip || table->is_narrowed || !named->name[0])
        return true;
    *chip = vec_push(&table->chips);
    if (!*chip)
        return error_no_memory(err);
    memcpy((*chip)->name, named->name, sizeof named->name);
    (*chip)->cores = chip_cores(named, 0);
    return true;
}

bool fleet_table_add_own(ChipEvidence *chip, Measurement measurement, Error *err)
{
    measurement.source = FLEET_TABLE_OWN_SOURCE;
    for (size_t i = 0; i < chip->measurements.count; i++) {
        if (shape_equal(chip->measurements.items[i].shape, measurement.shape)) {
            chip->measurements.items[i] = measurement;
            return true;
        }
    }
    return vec_append(&chip->measurements, measurement) || error_no_memory(err);
}

void fleet_table_free(FleetTable *table)
{
    for (size_t i = 0; i < table->chips.count; i++)
        vec_free(&table->chips.items[i].measurements);
    vec_free(&table->chips);
    cJSON_Delete(table->document);
}
