#include "tests/simulation/world.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "aggregator/analysis/table_build.h"
#include "aggregator/digest/from_run.h"

void world_require(bool ok, const Error *err)
{
    if (!ok) {
        fprintf(stderr, "simulation: %s\n", err->message);
        exit(1);
    }
}

double world_normal(Rng *rng)
{
    const double radius = sqrt(-2 * log(1 - rng_unit(rng)));
    return radius * cos(2 * M_PI * rng_unit(rng));
}

double *world_numbers(size_t count)
{
    double *numbers = calloc(count, sizeof *numbers);

    world_require(numbers, &(Error){.message = "no memory"});
    return numbers;
}

MacOS world_macos(const char *name)
{
    MacOS os;

    world_require(macos_parse(name, &os), &(Error){.message = "a macOS is misspelt"});
    return os;
}

static void add_arm(Buf *text, const Samples *samples, size_t arm)
{
    buf_printf(text, "{\"role\":\"%s\",\"cout\":4096,\"cin\":%d,\"check\":\"passed\",\"ns\":[",
               arm ? "probe" : "control", arm ? 2048 : 2016);
    for (size_t round = 0; round < samples->rounds; round++) {
        for (size_t call = 0; call < samples->calls; call++)
            buf_printf(text, "%s%ld",
                       call    ? ","
                       : round ? ",["
                               : "[",
                       lround(samples->ns[arm][round][call]));
        buf_add_char(text, ']');
    }
    buf_add_text(text, "]}");
}

/* The caller deletes the document after freeing the run. */
static cJSON *decode(uint64_t run_id, uint32_t chip, const char *os_name, const Samples *samples,
                     Run *run)
{
    const MacOS os = world_macos(os_name);
    Buf text = buf_new(MIB);
    Error err;

    buf_printf(&text,
               "{\"schema\":\"" RUN_SCHEMA "\",\"run_id\":\"%032llx\",\"simulated\":true,"
               "\"started\":\"2026-12-25T10:00:00Z\",\"agent\":{\"version\":\"0\"},"
               "\"host\":{\"brand\":\"Apple X%u\",\"os_version\":\"%s\",\"os_build\":\"%s\"},"
               "\"method\":{\"protocol\":1,\"preset\":\"stock\"},"
               "\"scans\":[{\"name\":\"stock\",\"status\":\"ok\",\"route\":\"client\",\"arms\":[",
               (unsigned long long)run_id, (unsigned)chip, os.version, os.build);
    add_arm(&text, samples, 0);
    buf_add_char(&text, ',');
    add_arm(&text, samples, 1);
    buf_add_text(&text, "]}]}");

    cJSON *document = json_parse(buf_text(&text), text.size, &err);
    world_require(document && run_decode(document, run, &err), &err);
    buf_free(&text);
    return document;
}

Judgement world_judge(const Samples *samples)
{
    Pairs pairs = {0};
    Error err;
    Run run;
    cJSON *document = decode(1, 1, "27.0", samples, &run);

    world_require(pair_find_all(&run, &pairs, &err), &err);
    const Pair *pair = &pairs.items[0];
    const Judgement judgement = {pair->ratio, .is_kept = pair->objection == OBJECTION_NONE,
                                 .is_noisy = pair->objection == OBJECTION_NOISY,
                                 .is_affected = verdict_is_affected(pair->ratio.value)};
    vec_free(&pairs);
    run_free(&run);
    cJSON_Delete(document);
    return judgement;
}

void world_begin(World *world)
{
    Error err;

    world->store = store_open_in_memory(NULL, &err);
    world_require(world->store && store_begin(world->store, &err), &err);
}

void world_end(World *world)
{
    table_free(&world->table);
    moderation_free(&world->log);
    store_close(world->store);
}

void world_add_run(World *world, uint32_t machine, uint32_t chip, const char *os_name,
                   const Samples *samples)
{
    const uint64_t run_id = rng_next(&world->rng);
    Entry entry = {
        .type = INPUT_BUNDLE, .id = id_of(&run_id, sizeof run_id), .digest = buf_new(MIB)};
    DigestDraft draft = digest_draft(INPUT_BUNDLE, &entry.id);
    StoreOutcome outcome;
    Error err;
    Run run;
    cJSON *document = decode(run_id, chip, os_name, samples, &run);

    memcpy(&draft.head.key, &machine, sizeof machine);
    world_require(digest_from_run(&draft, &run, &err) &&
                      digest_finish(&draft, &entry.digest, &err) &&
                      store_put(world->store, &entry, &outcome, &err),
                  &err);
    entry_free(&entry);
    run_free(&run);
    cJSON_Delete(document);
}

void world_review(World *world, uint32_t machine)
{
    Ruling ruling = {.action = ACTION_REVIEW, .about = ABOUT_KEY};
    Error err;

    memcpy(&ruling.key, &machine, sizeof machine);
    world_require(moderation_append(&world->log, &ruling, &err) &&
                      moderation_save(&world->log, world->store, &err),
                  &err);
}

const Table *world_table(World *world)
{
    Error err;

    table_free(&world->table);
    world_require(table_build(&world->table, world->store, true, &err), &err);
    return &world->table;
}
