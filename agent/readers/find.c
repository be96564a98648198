#include "agent/readers/find.h"

#include <string.h>

#include "agent/readers/core_ml.h"
#include "agent/readers/file_kind.h"
#include "agent/readers/safetensors.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define SHARD ".safetensors"

enum { MAX_DEPTH = 4, MAX_ENTRIES = 100000 };

/* Of what a folder holds, only the best sort is read: the others are the same model again. */
typedef enum { SORT_CORE_ML, SORT_CONFIG, SORT_CHECKPOINT, SORT_OTHER, SORT_NONE } Sort;

typedef struct {
    FileNames *found;
    Network *network;
    size_t entries, hits;
    Error *err;
} Search;

static bool add(Search *search, const char *path)
{
    search->hits++;
    if (text_index(path, (const char *const *)search->found->items, search->found->count) >= 0)
        return true;
    if (search->found->count == FIND_MAX_MODELS)
        return error_set(search->err, "too_large", "there are over %d models: check fewer at once",
                         FIND_MAX_MODELS);
    return file_names_add(search->found, path, search->err);
}

static Sort sort_of(const char *path)
{
    const char *name = path_name(path);

    if (name[0] == '.')
        return SORT_NONE;
    if (file_is_folder(path))
        return core_ml_is_folder(path) ? SORT_CORE_ML : SORT_NONE;
    if (text_ends_with(name, ".mlmodel") || text_ends_with(name, ".mil"))
        return SORT_CORE_ML;
    if (text_equal(name, "config.json") || text_equal(name, "params.json"))
        return SORT_CONFIG;
    if (text_ends_with(name, SHARD))
        return SORT_CHECKPOINT;
    return text_ends_with(name, ".json") || file_kind_is_foreign(name) ? SORT_OTHER : SORT_NONE;
}

/* A file that ends like the first is the same model as one that ends like the second. */
static const char *const second_forms[][2] = {
    {".mlpackage", ".mlmodelc"},
    {"params.json", "config.json"},
    {".fp16" SHARD, SHARD},
    {"consolidated" SHARD, "model" SHARD},
    {"consolidated" SHARD, "model" SHARD ".index.json"},
};

static bool is_second_form(const char *path)
{
    Path first;
    Error ignored;

    for (size_t i = 0; i < COUNT_OF(second_forms); i++)
        if (text_ends_with(path, second_forms[i][0]) &&
            path_format(&first, &ignored, "%.*s%s",
                        (int)(strlen(path) - strlen(second_forms[i][0])), path,
                        second_forms[i][1]) &&
            file_exists(first.text))
            return true;
    return false;
}

static bool add_sort(Search *search, const char *folder, const FileNames *names, Sort sort)
{
    Path path;
    bool ok = true;

    for (size_t i = 0; ok && i < names->count; i++) {
        ok = path_format(&path, search->err, "%s/%s", folder, names->items[i]);
        if (!ok || sort_of(path.text) != sort)
            continue;
        if (!is_second_form(path.text))
            ok = add(search, path.text);
        else if (sort != SORT_CONFIG)
            ok = network_note(search->network, NOTE_REMARK, search->err,
                              "Where a model is there in two forms, only one was read.");
    }
    return ok;
}

/* A config comes before the folders beside it, since scripts rely on that answer. */
static bool note_models_below(Search *search, const char *folder, const FileNames *names)
{
    Path path, inner;
    Error ignored;
    bool found = false;

    for (size_t i = 0; !found && i < names->count; i++) {
        FileNames below = {0};
        if (path_format(&path, &ignored, "%s/%s", folder, names->items[i]) &&
            file_is_folder(path.text) && file_list(path.text, &below, &ignored))
            for (size_t k = 0; !found && k < below.count; k++)
                found = path_format(&inner, &ignored, "%s/%s", path.text, below.items[k]) &&
                        sort_of(inner.text) == SORT_CORE_ML;
        file_names_free(&below);
    }
    return !found || network_note(search->network, NOTE_REMARK, search->err,
                                  "This is the config's answer. The folder %.60s holds a converted "
                                  "model, which you can check too.",
                                  path_name(path.text));
}

static bool search_folder(Search *search, const char *folder, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool search_below(Search *search, const char *folder, const FileNames *names, int depth)
{
    Path path;

    for (size_t i = 0; depth < MAX_DEPTH && i < names->count; i++)
        if (!path_format(&path, search->err, "%s/%s", folder, names->items[i]) ||
            (names->items[i][0] != '.' && file_is_folder(path.text) &&
             !core_ml_is_folder(path.text) && !search_folder(search, path.text, depth + 1)))
            return false;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool search_folder(Search *search, const char *folder, int depth)
{
    FileNames names = {0};
    Sort best = SORT_NONE;
    Path path;

    bool ok = file_list(folder, &names, search->err) &&
              ((search->entries += names.count) <= MAX_ENTRIES ||
               error_set(search->err, "too_large",
                         "the folder holds over %d files: give the model itself", MAX_ENTRIES));
    for (size_t i = 0; ok && i < names.count; i++) {
        ok = path_format(&path, search->err, "%s/%s", folder, names.items[i]);

        const Sort sort = ok ? sort_of(path.text) : SORT_NONE;
        best = MIN_OF(best, sort);
    }
    ok = ok && (best >= SORT_OTHER || add_sort(search, folder, &names, best)) &&
         (best == SORT_CONFIG ? note_models_below(search, folder, &names)
                              : search_below(search, folder, &names, depth)) &&
         (depth > 0 || search->hits > 0 || add_sort(search, folder, &names, SORT_OTHER));
    file_names_free(&names);
    return ok;
}

static bool list_shards(const cJSON *index, FileNames *names, Error *err)
{
    const cJSON *map, *entry;

    if (!json_need_object(index, "weight_map", &map, err))
        return false;
    cJSON_ArrayForEach(entry, map) {
        const char *name = cJSON_GetStringValue(entry);
        if (!name || strchr(name, '/'))
            return error_set(err, MIL_BAD_MODEL, "weight_map must name files beside the index");

        const size_t place = vec_lower_bound(names, &name, text_compare_items);
        if (place < names->count && text_equal(names->items[place], name))
            continue;
        if (names->count == FIND_MAX_MODELS)
            return error_set(err, "too_large", "it names over %d shards", FIND_MAX_MODELS);
        if (!file_names_add(names, name, err))
            return false;
        vec_sort(names, text_compare_items);
    }
    return names->count > 0 || error_set(err, MIL_BAD_MODEL, "its weight_map is empty");
}

/* An index has no shapes. */
static bool add_shards(Search *search, const char *path)
{
    Error *err = search->err;
    cJSON *index = json_read_file(path, SAFETENSORS_MAX_HEADER_BYTES, err);
    FileNames names = {0};
    Path shard;

    bool ok = index && (list_shards(index, &names, err) ||
                        error_set(err, err->code, "%s: %s", path, err->message));
    for (size_t i = 0; ok && i < names.count; i++)
        ok = path_format(&shard, err, "%.*s%s", (int)(path_name(path) - path), path,
                         names.items[i]) &&
             (file_exists(shard.text) ||
              error_set(err, "not_found", "an index has no shapes, and its shard %s is missing",
                        shard.text)) &&
             add(search, shard.text);
    file_names_free(&names);
    cJSON_Delete(index);
    return ok;
}

bool find_models(const char *path, FileNames *found, Network *network, Error *err)
{
    Search search = {found, network, .err = err};
    Path trimmed;

    if (!path_trim(&trimmed, path, err))
        return false;
    if (text_ends_with(path, SHARD ".index.json"))
        return add_shards(&search, path);
    if (!file_is_folder(path) || text_equal(path, "-") || core_ml_is_folder(trimmed.text))
        return add(&search, trimmed.text);
    return search_folder(&search, trimmed.text, 0) &&
           (search.hits > 0 ||
            error_set(err, "not_found", "%s holds no Core ML model, config.json or safetensors",
                      path));
}

bool find_checkpoint_beside(const char *config, FileNames *found, Network *network, Error *err)
{
    Search search = {found, network, .err = err};
    FileNames names = {0};
    Path folder;

    const bool ok =
        path_format(&folder, err, "%.*s", (int)(path_name(config) - config) - 1, config) &&
        file_list(folder.text, &names, err) &&
        add_sort(&search, folder.text, &names, SORT_CHECKPOINT);
    file_names_free(&names);
    return ok;
}

/* Of a name such as "model-00001-of-00004.safetensors"; else 0. */
static unsigned long shard_total(const char *path)
{
    const char *of = strstr(path_name(path), "-of-");

    return of && text_ends_with(path, SHARD) ? strtoul(of + strlen("-of-"), NULL, 10) : 0;
}

bool find_missing_shards(const FileNames *found, Network *network, Error *err)
{
    for (size_t i = 0; i < found->count; i++) {
        const unsigned long total = shard_total(found->items[i]);
        unsigned long present = 0;
        for (size_t k = 0; total > 0 && k < found->count; k++)
            present += shard_total(found->items[k]) == total;
        if (present < total)
            return network_note(network, NOTE_NOT_CHECKED, err,
                                "Only %lu of the checkpoint's %lu shards %s read.", present, total,
                                present > 1 ? "were" : "was");
    }
    return true;
}
