#include "agent/home/saved_bundles.h"

#include <string.h>
#include <strings.h>

#include "common/base/text.h"

const char *shelf_name(Shelf shelf)
{
    static const char *const names[SHELF_COUNT] = {"kept", "unsent", "sent", "withdrawn"};
    return names[shelf];
}

bool shelf_path(const Home *home, const ShelfItem *item, Path *path, Error *err)
{
    return path_format(path, err, "%s/%s/%s" BUNDLE_SUFFIX, home->folder.text,
                       shelf_name(item->shelf), id_format(&item->id).text);
}

bool shelf_holds(const Home *home, const Id *id, ShelfItem *item)
{
    Error ignored;
    Path path;

    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        *item = (ShelfItem){shelf, *id};
        if (shelf_path(home, item, &path, &ignored) && file_exists(path.text))
            return true;
    }
    return false;
}

/* Gives the path of `item`, whose folder then exists. */
static bool make_room(const Home *home, const ShelfItem *item, Path *path, Error *err)
{
    return home_path(home, shelf_name(item->shelf), path, err) &&
           file_make_folders(path->text, HOME_FOLDER_MODE, err) &&
           shelf_path(home, item, path, err);
}

bool shelf_move(const Home *home, const ShelfItem *item, Shelf shelf, Error *err)
{
    Path from, to;

    return shelf_path(home, item, &from, err) &&
           make_room(home, &(ShelfItem){shelf, item->id}, &to, err) &&
           (rename(from.text, to.text) == 0 ||
            error_errno(err, "unwritable", "cannot move a bundle to %s", to.text));
}

bool shelf_put(const Home *home, Shelf shelf, const Sealed *sealed, Error *err)
{
    ShelfItem item;
    Path path;

    if (shelf_holds(home, &sealed->bundle.id, &item))
        return shelf_move(home, &item, shelf, err);
    return make_room(home, &(ShelfItem){shelf, sealed->bundle.id}, &path, err) &&
           file_replace(path.text, sealed->file.data, sealed->file.size, HOME_FILE_MODE, err);
}

static bool id_of_file(const char *name, Id *id)
{
    IdText text;

    text_copy(text.text, sizeof text.text, name);
    return id_parse(text.text, id) && text_equal(name + strlen(text.text), BUNDLE_SUFFIX);
}

static bool list_one(const Home *home, Shelf shelf, ShelfItems *items, Error *err)
{
    FileNames names = {0};
    Path folder;
    Id id;

    bool ok = home_path(home, shelf_name(shelf), &folder, err) &&
              (!file_exists(folder.text) || file_list(folder.text, &names, err));
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!id_of_file(names.items[i], &id))
            continue;
        ShelfItem *item = vec_push(items);
        if (item)
            *item = (ShelfItem){shelf, id};
        else
            ok = error_no_memory(err);
    }
    file_names_free(&names);
    return ok;
}

bool shelf_list(const Home *home, ShelfItems *items, Error *err)
{
    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++)
        if (!list_one(home, shelf, items, err))
            return false;
    return true;
}

bool shelf_read(const Home *home, const ShelfItem *item, Sealed *sealed, Error *err)
{
    Path path;

    if (!shelf_path(home, item, &path, err) || !sealed_read(sealed, path.text, err))
        return false;
    return (sealed->bundle.type == BUNDLE_RESULT && !id_compare(&sealed->bundle.id, &item->id)) ||
           error_set(err, "misnamed", "%s is not the bundle that its name says", path.text);
}

/* A damaged bundle has no run id to match, and must not hide the others. */
static bool is_named(const Home *home, const ShelfItem *item, const char *start)
{
    const size_t length = strlen(start);
    Sealed sealed = {0};
    Error ignored;

    if (strncasecmp(id_format(&item->id).text, start, length) == 0)
        return true;
    const bool named = shelf_read(home, item, &sealed, &ignored) &&
                       strncasecmp(run_id_format(&sealed.run.run_id).text, start, length) == 0;
    sealed_free(&sealed);
    return named;
}

static bool pick(const Home *home, const ShelfItems *items, const char *start, Sealed *sealed,
                 Error *err)
{
    ShelfItem item = {0};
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
    return shelf_read(home, &item, sealed, err);
}

bool shelf_find(const Home *home, const char *name, Sealed *sealed, Error *err)
{
    const size_t digits = strspn(name, "0123456789abcdefABCDEF");
    ShelfItems items = {0};

    if (file_exists(name) || digits < SHELF_SHORTEST_ID || name[digits] != '\0')
        return sealed_read(sealed, name, err);

    const bool ok = shelf_list(home, &items, err) && pick(home, &items, name, sealed, err);
    vec_free(&items);
    return ok;
}
