#include "agent/home/saved_bundles.h"

#include <string.h>

#include "common/base/text.h"

const char *saved_state_name(SavedState state)
{
    static const char *const names[SAVED_STATE_COUNT] = {"kept", "unsent", "sent", "withdrawn"};
    return names[state];
}

static bool saved_path(const Home *home, const SavedBundle *item, Path *path, Error *err)
{
    return path_format(path, err, "%s/%s/%s" BUNDLE_SUFFIX, home->folder.text,
                       saved_state_name(item->state), id_format(&item->id).text);
}

BundleLocation saved_locate(const Home *home, const Id *id)
{
    Error ignored;
    Path path;

    for (SavedState state = 0; state < SAVED_STATE_COUNT; state++)
        if (saved_path(home, &(SavedBundle){state, *id}, &path, &ignored) && file_exists(path.text))
            return (BundleLocation){*id, true, state, path};
    return (BundleLocation){.id = *id};
}

/* Gives the path of `item`, whose folder then exists. */
static bool make_room(const Home *home, const SavedBundle *item, Path *path, Error *err)
{
    return home_path(home, saved_state_name(item->state), path, err) &&
           file_make_folders(path->text, HOME_FOLDER_MODE, err) &&
           saved_path(home, item, path, err);
}

bool saved_move(const Home *home, const SavedBundle *item, SavedState state, Error *err)
{
    Path from, to;

    return saved_path(home, item, &from, err) &&
           make_room(home, &(SavedBundle){state, item->id}, &to, err) &&
           (rename(from.text, to.text) == 0 ||
            error_errno(err, "unwritable", "cannot move a bundle to %s", to.text));
}

bool saved_put(const Home *home, SavedState state, const BundleFile *sealed, Error *err)
{
    const BundleLocation now = saved_locate(home, &sealed->bundle.id);
    Path path;

    if (now.saved)
        return saved_move(home, &(SavedBundle){now.state, now.id}, state, err);
    return make_room(home, &(SavedBundle){state, now.id}, &path, err) &&
           file_replace(path.text, &sealed->file, HOME_FILE_MODE, err);
}

static bool id_of_file(const char *name, Id *id)
{
    IdText text;

    text_copy(text.text, sizeof text.text, name);
    return id_parse(text.text, id) && text_equal(name + strlen(text.text), BUNDLE_SUFFIX);
}

static bool list_one(const Home *home, const char *name, SavedState state, SavedBundles *items,
                     Error *err)
{
    FileNames names = {0};
    Path folder;

    bool ok = home_path(home, name, &folder, err) &&
              (!file_exists(folder.text) || file_list(folder.text, &names, err));
    for (size_t i = 0; ok && i < names.count; i++) {
        SavedBundle item = {.state = state};
        if (id_of_file(names.items[i], &item.id))
            ok = vec_append(items, item) || error_no_memory(err);
    }
    file_names_free(&names);
    return ok;
}

bool saved_list(const Home *home, SavedBundles *items, Error *err)
{
    for (SavedState state = 0; state < SAVED_STATE_COUNT; state++)
        if (!list_one(home, saved_state_name(state), state, items, err))
            return false;
    return true;
}

bool saved_read(const Home *home, const SavedBundle *item, BundleFile *sealed, Error *err)
{
    Path path;

    if (!saved_path(home, item, &path, err) || !bundle_file_read(sealed, path.text, err))
        return false;
    return (sealed->bundle.type == BUNDLE_RESULT && !id_compare(&sealed->bundle.id, &item->id)) ||
           error_set(err, "misnamed", "%s is not the bundle that its name says", path.text);
}

/* A damaged bundle has no run id to match, and must not hide the others. */
static bool is_named(const Home *home, const SavedBundle *item, const char *start)
{
    BundleFile sealed = {0};
    Error ignored;

    if (id_starts_with(id_format(&item->id).text, start))
        return true;
    const bool named = saved_read(home, item, &sealed, &ignored) &&
                       id_starts_with(run_id_format(&sealed.run.run_id).text, start);
    bundle_file_free(&sealed);
    return named;
}

static bool pick(const Home *home, const SavedBundles *items, const char *start, BundleFile *sealed,
                 Error *err)
{
    SavedBundle item = {0};
    bool found = false;

    for (size_t i = 0; i < items->count; i++) {
        if (!is_named(home, &items->items[i], start))
            continue;
        if (found && id_compare(&item.id, &items->items[i].id) != 0)
            return error_set(err, "ambiguous", "several ids start with %s; give more of it", start);
        item = items->items[i];
        found = true;
    }
    if (!found)
        return error_set(err, "not_found",
                         "no saved bundle has the id %s; `show --list` lists them", start);
    return saved_read(home, &item, sealed, err);
}

static bool withdrawal_path(const Home *home, const Id *id, Path *path, Error *err)
{
    return path_format(path, err, "%s/" HOME_WITHDRAWALS "/%s" BUNDLE_SUFFIX, home->folder.text,
                       id_format(id).text);
}

bool saved_put_withdrawal(const Home *home, const Buf *file, const Id *id, Path *path, Error *err)
{
    return home_path(home, HOME_WITHDRAWALS, path, err) &&
           file_make_folders(path->text, HOME_FOLDER_MODE, err) &&
           withdrawal_path(home, id, path, err) &&
           file_replace(path->text, file, HOME_FILE_MODE, err);
}

bool saved_list_withdrawals(const Home *home, SavedBundles *items, Error *err)
{
    return list_one(home, HOME_WITHDRAWALS, SAVED_KEPT, items, err);
}

static bool find_withdrawal(const Home *home, const char *start, Path *path)
{
    SavedBundles items = {0};
    size_t matches = 0;
    Error ignored;

    const bool listed = saved_list_withdrawals(home, &items, &ignored);
    for (size_t i = 0; listed && i < items.count; i++)
        matches += id_starts_with(id_format(&items.items[i].id).text, start) &&
                   withdrawal_path(home, &items.items[i].id, path, &ignored);
    vec_free(&items);
    return matches == 1;
}

bool saved_find(const Home *home, const char *name, BundleFile *sealed, Error *err)
{
    SavedBundles items = {0};
    Path withdrawal;

    if (file_exists(name) || !id_is_prefix(name))
        return bundle_file_read(sealed, name, err);
    if (find_withdrawal(home, name, &withdrawal))
        return bundle_file_read(sealed, withdrawal.text, err);

    const bool ok = saved_list(home, &items, err) && pick(home, &items, name, sealed, err);
    vec_free(&items);
    return ok;
}
