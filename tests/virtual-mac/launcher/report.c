#include "tests/virtual-mac/launcher/report.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Frees the sentence. */
static void add_finding(cJSON *findings, char *sentence)
{
    cJSON_AddItemToArray(findings, cJSON_CreateString(sentence));
    free(sentence);
}

static void add_recorded(cJSON *findings, const char *root)
{
    char *path = support_format("%s" FINDINGS_PATH, root);
    char *text = support_read(path, NULL);
    for (char *rest = text; rest && *rest;)
        cJSON_AddItemToArray(findings, cJSON_CreateString(strsep(&rest, "\n")));
    free(text);
    free(path);
}

static void add_noted_files(cJSON *findings, const char *root)
{
    char *path = support_format("%s" FILES_PATH, root);
    char *text = support_read(path, NULL);
    for (char *rest = text; rest && *rest;) {
        const char *noted = strsep(&rest, "\n");
        if (access(noted, F_OK) == 0)
            add_finding(findings, support_format("left behind: Core ML's cache entry %s", noted));
    }
    free(text);
    free(path);
}

static char *describe_temporary(const char *folder, const char *name)
{
    (void)folder;
    return support_format("left behind: %s in the temporary folder", name);
}

static char *describe_cache_entry(const char *folder, const char *name)
{
    char *path = support_format("%s/%s/entry.json", folder, name);
    char *text = support_read(path, NULL);
    cJSON *record = cJSON_Parse(text);
    const char *identity = support_text(record, "identity");
    char *sentence =
        support_format("left behind: the compile cache's entry for %s", identity ? identity : name);
    cJSON_Delete(record);
    free(text);
    free(path);
    return sentence;
}

static void add_contents(cJSON *findings, const char *root, const char *path,
                         char *(*describe)(const char *folder, const char *name))
{
    char *folder = support_format("%s%s", root, path);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!support_equal(name, ".") && !support_equal(name, ".."))
            add_finding(findings, describe(folder, name));
        free(entries[i]);
    }
    free(entries);
    free(folder);
}

cJSON *report_findings(const char *root, unsigned orphans)
{
    cJSON *findings = cJSON_CreateArray();
    add_recorded(findings, root);
    add_contents(findings, root, TEMPORARY_PATH, describe_temporary);
    add_contents(findings, root, CACHE_PATH, describe_cache_entry);
    add_noted_files(findings, root);
    if (orphans > 0)
        add_finding(findings, support_format("left behind: %u running process%s", orphans,
                                             orphans == 1 ? "" : "es"));
    return findings;
}

static void add_count(cJSON *object, const char *key, uint64_t count)
{
    cJSON_AddNumberToObject(object, key, (double)count);
}

static void add_tally(cJSON *account, const SharedTally *tally)
{
    cJSON *line = tally->kind == TALLY_CALL ? cJSON_CreateObject() : cJSON_Parse(tally->key);
    add_count(line, "count", tally->count);
    if (tally->kind != TALLY_REQUEST)
        add_count(line, "elapsed_ns", tally->elapsed_ns);
    if (tally->kind == TALLY_PROGRAM)
        cJSON_AddNumberToObject(line, "joules", (double)tally->nanojoules / NS_PER_S);

    if (tally->kind == TALLY_CALL)
        cJSON_AddItemToObject(support_member(account, "calls"), tally->key, line);
    else
        cJSON_AddItemToArray(
            support_member(account, tally->kind == TALLY_REQUEST ? "requests" : "programs"), line);
}

static void add_unit(cJSON *account, const char *name)
{
    static const char *const SUMS[] = {"count", "elapsed_ns", "joules"};
    double sums[LENGTH_OF(SUMS)] = {0};
    double through_core_ml = 0;
    const cJSON *programs = support_member(account, "programs");
    const cJSON *program = NULL;
    cJSON_ArrayForEach(program, programs) {
        if (!support_equal(support_text(program, "unit"), name))
            continue;
        for (size_t i = 0; i < LENGTH_OF(SUMS); i++)
            sums[i] += support_number(program, SUMS[i]);
        if (support_equal(support_text(program, "route"), "coreml"))
            through_core_ml += support_number(program, "count");
    }
    cJSON *unit = cJSON_AddObjectToObject(support_member(account, "units"), name);
    for (size_t i = 0; i < LENGTH_OF(SUMS); i++)
        cJSON_AddNumberToObject(unit, SUMS[i], sums[i]);
    cJSON_AddNumberToObject(unit, "through_core_ml", through_core_ml);
}

void report_account(const char *path, const Shared *shared, const cJSON *findings)
{
    cJSON *account = cJSON_CreateObject();
    cJSON_AddStringToObject(account, "schema", "anefleet.virtual-mac-account/1");
    cJSON_AddObjectToObject(account, "calls");
    cJSON_AddArrayToObject(account, "requests");
    cJSON_AddArrayToObject(account, "programs");
    uint64_t stand_in_ns = 0;
    for (const SharedTally *tally = shared->tallies; tally < shared->tallies + TALLIES_MAX;
         tally++) {
        if (tally->count > 0)
            add_tally(account, tally);
        if (tally->kind == TALLY_CALL)
            stand_in_ns += tally->elapsed_ns;
    }
    cJSON_AddObjectToObject(account, "units");
    for (Unit unit = 0; unit < UNIT_KINDS; unit++)
        add_unit(account, UNIT_NAMES[unit]);
    uint64_t real_ns = support_real_ns() - shared->started_real_ns;
    add_count(account, "real_ns", real_ns);
    add_count(account, "stand_in_ns", stand_in_ns);
    add_count(account, "clock_ns",
              shared->real_clock ? real_ns : shared->uptime_ns - shared->started_uptime_ns);
    add_count(account, "unreleased_objects", shared->unreleased_objects);
    cJSON_AddItemToObject(account, "findings", cJSON_Duplicate(findings, true));
    support_write_json(path, account);
    cJSON_Delete(account);
}
