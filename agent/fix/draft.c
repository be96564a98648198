#include "agent/fix/draft.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_free(const char *place, Error *err)
{
    return !file_exists(place) ||
           error_set(err, "exists", "%s exists already: remove it, or give another --out", place);
}

static bool check_outside(const char *parent, const char *input, Error *err)
{
    Path above, next;

    if (!path_format(&above, err, "%s", parent))
        return false;
    while (!file_is_same(above.text, input)) {
        if (!path_format(&next, err, "%s/..", above.text))
            return false;
        if (!file_is_folder(next.text) || file_is_same(next.text, above.text))
            return true;
        above = next;
    }
    return error_set(err, ERROR_USAGE, "--out must not be inside %s, which is only read", input);
}

/* The run that we waited for has removed its folder, so the lock may be on one that is gone. */
static bool lock_hidden(Draft *draft, Error *err)
{
    for (;;) {
        struct stat named, locked;
        if (mkdir(draft->hidden.text, 0777) != 0 && errno != EEXIST)
            return error_errno(err, "unwritable", "cannot write %s", draft->place);
        draft->lock = file_lock_folder(draft->hidden.text);

        const bool is_there = lstat(draft->hidden.text, &named) == 0;
        if (is_there && !S_ISDIR(named.st_mode))
            return error_set(err, "exists", "%s is in the way: remove it", draft->hidden.text);
        if (is_there && (!draft->lock.held ||
                         (fstat(draft->lock.fd, &locked) == 0 && locked.st_ino == named.st_ino)))
            return true;
        file_unlock_folder(&draft->lock);
    }
}

bool draft_begin(Draft *draft, const char *place, const char *input, Error *err)
{
    const char *name = path_name(place);
    const int parent_length = (int)(name - place);
    Path parent;

    *draft = (Draft){.place = place};
    return check_free(place, err) && path_format(&parent, err, "%.*s.", parent_length, place) &&
           check_outside(parent.text, input, err) &&
           path_format(&draft->hidden, err, "%.*s.%s.unfinished", parent_length, place, name) &&
           lock_hidden(draft, err) &&
           path_format(&draft->result, err, "%s/result", draft->hidden.text) &&
           path_format(&draft->scratch, err, "%s/scratch", draft->hidden.text) &&
           file_remove_tree(draft->result.text, err) &&
           file_remove_tree(draft->scratch.text, err) && check_free(place, err);
}

bool draft_commit(const Draft *draft, Error *err)
{
    return check_free(draft->place, err) &&
           (rename(draft->result.text, draft->place) == 0 ||
            error_errno(err, "unwritable", "cannot write %s", draft->place));
}

void draft_end(Draft *draft)
{
    if (draft->result.text[0] && rmdir(draft->hidden.text) != 0)
        file_discard_tree(draft->hidden.text);
    file_unlock_folder(&draft->lock);
}
