#include "tests/virtual-mac/package/package.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/package/internal.h"

/* The last entry of buildInfo is a digest of all that follows it. */
#define SEAL_START "{\"virtual-mac-seal\", \""
#define SEAL_END "\"}})]\n"
#define BLOB_PATH "\"@model_path/"

enum { MODEL_VERSION = 1, MODEL_DESCRIPTION = 2, MODEL_PROGRAM = 502 };
enum { SEAL_LENGTH = 2 * crypto_hash_sha256_BYTES };

/* The macOS that first read each version of the specification, from version 7. */
enum { FIRST_VERSION = 7 };
static const long FIRST_MACOS[] = {13, 14, 15, 26};

/* Everything that a refusal must not leak. */
typedef struct {
    WireReader reader;
    char *specification;
    Text text;
    char *body;
    size_t body_size;
    MilProgram *mil;
} Job;

static void seal_of(const char *body, char seal[SEAL_LENGTH + 1])
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const uint8_t *)body, strlen(body));
    sodium_bin2hex(seal, SEAL_LENGTH + 1, digest, sizeof digest);
}

static const char *path_in(Job *job, const char *folder, const char *name)
{
    return wire_keep_text(&job->reader, support_format("%s/%s", folder, name));
}

static void write_text(Job *job, const char *target)
{
    bool is_ios18 = job->text.opset >= MIL_IOS18;
    const char *string = is_ios18 ? "string" : "tensor<string, []>";
    char seal[SEAL_LENGTH + 1];
    seal_of(job->body, seal);
    char *text = support_format(
        "program(%s)\n[buildInfo = dict<%s, %s>({{\"coremlc-component-MIL\", \"3510.2.1\"}, "
        "{\"coremlc-version\", \"3505.4.1\"}, " SEAL_START "%s" SEAL_END "%s",
        is_ios18 ? "1.3" : "1.0", string, string, seal, job->body);
    support_write(path_in(job, target, "model.mil"), text, strlen(text));
    free(text);
}

/* `source` is the specification's folder. */
static void copy_weights(Job *job, const char *package, const char *source, const char *target)
{
    cJSON *copied = wire_keep(&job->reader, cJSON_CreateObject());
    for (const char *at = job->body; (at = strstr(at, BLOB_PATH));) {
        at += strlen(BLOB_PATH);
        const char *name =
            wire_keep_text(&job->reader, support_format("%.*s", (int)strcspn(at, "\""), at));
        if (support_member(copied, name))
            continue;
        cJSON_AddTrueToObject(copied, name);
        manifest_require_item(&job->reader, package, name);
        size_t size = 0;
        char *bytes = strstr(name, "..") ? NULL : support_read(path_in(job, source, name), &size);
        WIRE_REQUIRE(&job->reader, bytes, "Could not open %s/%s", source, name);
        support_write(path_in(job, target, name), bytes, size);
        free(bytes);
    }
}

static uint64_t specification_version(Wire model)
{
    uint64_t version = wire_number(model, MODEL_VERSION);
    uint64_t index = version - FIRST_VERSION;
    WIRE_REQUIRE(model.reader,
                 index < LENGTH_OF(FIRST_MACOS) && !session_is_before(FIRST_MACOS[index], 0),
                 "The .mlmodel supplied is of version %u, which this macOS does not support",
                 (unsigned)version);
    return version;
}

static void compile(Job *job, const char *package, const char *target)
{
    WireReader *reader = &job->reader;
    const char *path = manifest_find_model(reader, package);
    size_t size = 0;
    job->specification = support_read(path, &size);
    WIRE_REQUIRE(reader, job->specification, "cannot read %s", path);
    Wire model = {reader, (uint8_t *)job->specification, (uint8_t *)job->specification + size};

    uint64_t version = specification_version(model);
    text_write_program(&job->text, wire_field(model, MODEL_PROGRAM, "the program"), version);
    if (fflush(job->text.file) != 0)
        support_die("out of memory");
    const char *source =
        wire_keep_text(reader, support_format("%.*s", (int)(strrchr(path, '/') - path), path));
    copy_weights(job, package, source, target);
    write_text(job, target);

    job->mil = mil_read(target, "model.mil");
    WIRE_REQUIRE(reader, job->mil->verdict == MIL_ACCEPTED, "%s", job->mil->reason);
    Wire description = wire_field(model, MODEL_DESCRIPTION, "the description");
    /* Only Xcode writes metadata.json, so its content goes where no caller should look. */
    support_write_json(path_in(job, target, "coremldata.bin"),
                       description_check(description, job->mil));
    support_write(path_in(job, target, "analytics/coremldata.bin"), "", 1);
}

static bool try_compile(Job *job, const char *package, const char *target)
{
    if (setjmp(job->reader.refusal) != 0)
        return false;
    compile(job, package, target);
    return true;
}

MilProgram *package_compile(const char *package, const char *target, char **reason)
{
    Job job = {.reader.kept = cJSON_CreateArray()};
    job.text.file = open_memstream(&job.body, &job.body_size);
    if (!job.text.file)
        support_die("out of memory");
    if (!try_compile(&job, package, target)) {
        *reason = support_format("%s", job.reader.reason);
        if (job.mil)
            mil_free(job.mil);
        job.mil = NULL;
        support_remove_tree(target);
    }
    fclose(job.text.file);
    free(job.body);
    free(job.specification);
    cJSON_Delete(job.reader.kept);
    return job.mil;
}

bool package_wrote(const char *folder, const char *text_name)
{
    char *path = support_format("%s/%s", folder, text_name);
    char *text = support_read(path, NULL);
    const char *start = text ? strstr(text, SEAL_START) : NULL;
    const char *end = start ? strstr(start, SEAL_END) : NULL;
    char seal[SEAL_LENGTH + 1];
    if (end)
        seal_of(end + strlen(SEAL_END), seal);
    bool is_sealed = end && strncmp(start + strlen(SEAL_START), seal, SEAL_LENGTH) == 0;
    free(text);
    free(path);
    return is_sealed;
}
