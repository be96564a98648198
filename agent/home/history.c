#include "agent/home/history.h"

#include <math.h>
#include <sys/stat.h>

#include "common/base/text.h"
#include "common/verdict/assessment.h"

static PastRun recall(const Home *home, const SavedBundle *item)
{
    PastRun past = {.item = *item, .ratio = NAN};
    BundleFile sealed = {0};
    Assessment assessment = {0};
    const Run *run = &sealed.run;
    struct stat status;
    Error err;

    if (saved_read(home, item, &sealed, &err) && assessment_make(&assessment, run, &err)) {
        past.started_s = run->started_s;
        past.saved_s = stat(saved_locate(home, &item->id).path.text, &status) ? 0 : status.st_mtime;
        past.os = run->os;
        past.hw_model = label_format("%s", text_or(run->hw_model, ""));
        past.preset = label_format("%s", text_or(run->preset, ""));
        past.agent_version = label_format("%s", text_or(run->agent_version, ""));
        past.simulated = run->simulated;
        past.scheduled = run->scheduled;
    } else {
        past.unreadable = label_format("%s", err.code);
    }
    if (assessment.deciding) {
        past.notch_class = assessment.deciding->notch_class;
        past.ratio = assessment.deciding->ratio.value;
    }
    assessment_free(&assessment);
    bundle_file_free(&sealed);
    return past;
}

/* A bundle names only the hour of its run, and its file keeps its time when it is moved. */
static int compare_runs(const void *first, const void *second)
{
    const PastRun *a = first, *b = second;
    int order = ORDER_OF(a->started_s, b->started_s);

    THEN_BY(order, ORDER_OF(a->saved_s, b->saved_s));
    THEN_BY(order, macos_compare(&a->os, &b->os));
    return THEN_BY(order, id_compare(&a->item.id, &b->item.id));
}

bool history_read(const Home *home, History *history, Error *err)
{
    SavedBundles items = {0};

    *history = (History){0};
    bool ok = saved_list(home, &items, err);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = vec_append(history, recall(home, &items.items[i])) || error_no_memory(err);
    vec_sort(history, compare_runs);
    vec_free(&items);
    return ok;
}

bool history_is_of_model(const PastRun *past, const char *hw_model)
{
    return !past->unreadable.text[0] &&
           text_equal(past->hw_model.text, label_format("%s", text_or(hw_model, "")).text);
}

const PastRun *history_before_update(const History *history, const Run *run)
{
    for (size_t i = history->count; i-- > 0;) {
        const PastRun *past = &history->items[i];

        if (!isnan(past->ratio) && history_is_of_model(past, run->hw_model) &&
            past->simulated == run->simulated && past->os.version[0] &&
            macos_compare(&past->os, &run->os) < 0)
            return past;
    }
    return NULL;
}
