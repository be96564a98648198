#include "agent/model/folder.h"

#include <string.h>
#include <sys/stat.h>

/* A real model has a dozen files in three levels. Links that lead in a circle exceed either. */
enum { MAX_DEPTH = 8, MAX_ENTRIES = 10000 };

bool model_folder_is_package(const char *path)
{
    return file_is_in(path, PACKAGE_MANIFEST) && file_is_in(path, PACKAGE_DATA);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool visit(ModelFolder *folder, const char *path, size_t root_length, int depth, Error *err)
{
    FileNames names = {0};
    struct stat status;
    Path child;

    if (depth > MAX_DEPTH || folder->folders.count + folder->files.count >= MAX_ENTRIES)
        return error_set(err, "bad_model",
                         "a compiled model has no such depth or number of files: %s", path);
    if (stat(path, &status) != 0)
        return error_errno(err, "unreadable", "cannot read %s", path);
    if (S_ISREG(status.st_mode)) {
        folder->bytes += (uint64_t)status.st_size;
        return file_names_add(&folder->files, path + root_length, err);
    }
    if (!S_ISDIR(status.st_mode))
        return error_set(err, "bad_model", "%s is neither a file nor a folder", path);

    bool ok =
        file_names_add(&folder->folders, path + root_length, err) && file_list(path, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = path_format(&child, err, "%s/%s", path, names.items[i]) &&
             visit(folder, child.text, root_length, depth + 1, err);
    file_names_free(&names);
    return ok;
}

bool model_folder_list(ModelFolder *folder, const char *path, Error *err)
{
    *folder = (ModelFolder){0};
    return visit(folder, path, strlen(path), 0, err);
}

void model_folder_free(ModelFolder *folder)
{
    file_names_free(&folder->folders);
    file_names_free(&folder->files);
}

bool model_folder_copy(const char *from, const char *to, CopyGuard guard, Error *err)
{
    ModelFolder folder;
    Path source, copy;

    bool ok = model_folder_list(&folder, from, err);
    for (size_t i = 0; ok && i < folder.folders.count; i++)
        ok = path_format(&copy, err, "%s%s", to, folder.folders.items[i]) &&
             file_make_folders(copy.text, 0755, err);
    for (size_t i = 0; ok && i < folder.files.count; i++)
        ok = guard.may_go_on(guard.context, err) &&
             path_format(&source, err, "%s%s", from, folder.files.items[i]) &&
             path_format(&copy, err, "%s%s", to, folder.files.items[i]) &&
             (file_exists(copy.text) || file_copy(source.text, copy.text, err));
    model_folder_free(&folder);
    return ok;
}
