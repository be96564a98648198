#include "agent/publish/submit.h"

#include "agent/publish/desktop.h"
#include "common/base/console.h"
#include "common/bundle/armor.h"

Buf submit_new_paste(void)
{
    return buf_new(REPOSITORY_MAX_PASTE + 2 * BUNDLE_MAX_PACKED);
}

/* A browser sends each line's end as two characters. */
static size_t length_in_issue(const Buf *paste)
{
    size_t length = paste->size;

    for (size_t i = 0; i < paste->size; i++)
        length += paste->data[i] == '\n';
    return length;
}

bool submit_add(Buf *paste, const Buf *file, Error *err)
{
    const size_t before = paste->size;

    armor_add(file, paste);
    if (length_in_issue(paste) <= REPOSITORY_MAX_PASTE)
        return buf_check(paste, err);
    buf_truncate(paste, before);
    return error_set(err, "too_large",
                     before > 0
                         ? "a bundle of %zu bytes does not fit in the same issue; submit "
                           "this one, and then run the command again"
                         : "a bundle of %zu bytes is too large for an issue; add its file to "
                           "results/ in a pull request",
                     file->size);
}

bool submit_hand_over(const Uploader *uploader, const Buf *paste, FILE *stream, Error *err)
{
    Url form;

    if (!url_join(&form, &uploader->repository.url, REPOSITORY_RESULT_FORM, err))
        return false;
    if (desktop_is_remote() || !desktop_copy(paste)) {
        if (!file_print(stream, paste, err))
            return false;
        console_say("\nTo finish, copy all of that, from BEGIN to END, and submit it at\n"
                    "  %s\n",
                    form.text);
    } else {
        console_say("The text is on your clipboard. To finish, paste and submit it %s\n  %s\n",
                    desktop_open(form.text) ? "in the form that has just opened:" : "at",
                    form.text);
    }
    return true;
}

/* Returns false if there is no point in asking about another. */
static bool confirm(const Uploader *uploader, const SavedBundle *item)
{
    BundleFile sealed = {0};
    bool held = false;
    Error ignored;

    const bool go_on =
        !saved_read(&uploader->home, item, &sealed, &ignored) ||
        (repository_holds(&uploader->repository, &sealed.bundle, &sealed.file, &held, &ignored) &&
         (!held || saved_move(&uploader->home, item, SAVED_SENT, &ignored)));
    bundle_file_free(&sealed);
    return go_on;
}

void submit_confirm(const Uploader *uploader, const Id *except)
{
    SavedBundles items = {0};
    Error ignored;

    bool go_on = saved_list(&uploader->home, &items, &ignored);
    for (size_t i = 0; go_on && i < items.count; i++)
        if (items.items[i].state == SAVED_UNSENT &&
            !(except && id_compare(except, &items.items[i].id) == 0))
            go_on = confirm(uploader, &items.items[i]);
    vec_free(&items);
}

bool submit_list_withdrawals(const Uploader *uploader, SavedBundles *waiting, Error *err)
{
    bool reachable = true;
    size_t count = 0;

    if (!upload_is_by_form(uploader))
        return true;
    if (!saved_list_withdrawals(&uploader->home, waiting, err))
        return false;
    for (size_t i = 0; i < waiting->count; i++) {
        BundleFile sealed = {0};
        bool held = false;
        Error ignored;

        if (reachable &&
            saved_find(&uploader->home, id_format(&waiting->items[i].id).text, &sealed, &ignored))
            reachable = repository_holds(&uploader->repository, &sealed.bundle, &sealed.file, &held,
                                         &ignored);
        if (!held)
            waiting->items[count++] = waiting->items[i];
        bundle_file_free(&sealed);
    }
    waiting->count = count;
    return true;
}
