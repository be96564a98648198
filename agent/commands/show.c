#include <unistd.h>

#include "agent/commands/all.h"
#include "agent/home/saved_bundles.h"
#include "agent/report/run_json.h"
#include "agent/report/run_text.h"
#include "common/base/text.h"
#include "common/base/timestamp.h"
#include "common/bundle/withdrawal.h"

enum { OPTION_JSON, OPTION_RAW, OPTION_LIST };

static const CliOption options[] = {
    [OPTION_JSON] = {"json", NULL, "print the verdict as JSON"},
    [OPTION_RAW] = {"raw", NULL, "print the very JSON that an upload sends"},
    [OPTION_LIST] = {"list", NULL, "list the saved bundles instead"},
    {0},
};

typedef struct {
    int64_t started_s;
    Id id;
    char text[160];
} ListLine;

static int compare_lines(const void *a, const void *b)
{
    const ListLine *first = a, *second = b;
    const int order = ORDER_OF(first->started_s, second->started_s);

    return order ? order : id_compare(&first->id, &second->id);
}

static void describe(const Home *home, const SavedBundle *item, ListLine *line)
{
    BundleFile sealed = {0};
    Assessment assessment = {0};
    const Run *run = &sealed.run;
    char preset[16];
    Error err;

    line->id = item->id;
    if (saved_read(home, item, &sealed, &err) && assessment_make(&assessment, run, &err)) {
        const Pair *pair = assessment.deciding;
        line->started_s = run->started_s;
        text_copy(preset, sizeof preset, run->preset);
        snprintf(line->text, sizeof line->text, "%-9s  %s  %-8s  %-7s  %s%s",
                 saved_state_name(item->state), timestamp_format(run->started_s).text,
                 text_or(run->os.build, "-"), preset,
                 verdict_class_label(pair ? pair->notch_class : CLASS_UNKNOWN),
                 run->simulated ? " (simulated)" : "");
    } else {
        snprintf(line->text, sizeof line->text, "%-9s  cannot be read: %s",
                 saved_state_name(item->state), err.code);
    }
    assessment_free(&assessment);
    bundle_file_free(&sealed);
}

static bool add_list(const Home *home, Buf *out, Error *err)
{
    SavedBundles items = {0};
    VEC(ListLine) lines = {0};

    bool ok = saved_list(home, &items, err);
    for (size_t i = 0; ok && i < items.count; i++) {
        ListLine *line = vec_push(&lines);
        if (line)
            describe(home, &items.items[i], line);
        else
            ok = error_no_memory(err);
    }
    vec_sort(&lines, compare_lines);
    for (size_t i = 0; i < lines.count; i++)
        buf_printf(out, "%s  %s\n", id_short(&lines.items[i].id).text, lines.items[i].text);
    if (ok && lines.count == 0)
        fputs("No bundles are saved.\n", stderr);
    vec_free(&lines);
    vec_free(&items);
    return ok;
}

/* JSON's white space may hold a carriage return, and its strings a C1 control, so on a terminal a
 * stranger's bundle is printed as safe text. Anywhere else it is the exact bytes. */
static void add_raw(const Buf *json, Buf *out)
{
    if (!isatty(STDOUT_FILENO)) {
        buf_add(out, buf_text(json), json->size);
        return;
    }
    buf_add_printable(out, buf_text(json));
    buf_add_char(out, '\n');
}

static bool add_withdrawal(const Bundle *bundle, Buf *out, Error *err)
{
    RunIds runs = {0};

    const bool ok = withdrawal_decode(bundle->document, &runs, err);
    buf_printf(out, "A withdrawal of these runs, signed by %s:\n",
               signature_key_format(&bundle->signer).text);
    for (size_t i = 0; i < runs.count; i++)
        buf_printf(out, "  %s\n", run_id_format(&runs.items[i]).text);
    vec_free(&runs);
    return ok;
}

static void add_text(const BundleFile *sealed, const Assessment *assessment,
                     const BundleLocation *where, Buf *out)
{
    run_text_assessment(assessment, out);
    buf_add_char(out, '\n');
    run_text_contents(&sealed->run, sealed->file.size, out);
    buf_printf(out, "\nBundle  %s\nRun     %s\nKey     %s (the signature is good)\n",
               id_format(&where->id).text, run_id_format(&sealed->run.run_id).text,
               signature_key_format(&sealed->bundle.signer).text);
    if (where->saved)
        buf_printf(out, "State   %s\n", saved_state_name(where->state));
}

static bool add_result(const Home *home, const BundleFile *sealed, bool json, Buf *out, Error *err)
{
    const BundleLocation where = saved_locate(home, &sealed->bundle.id);
    Assessment assessment;

    const bool ok = assessment_make(&assessment, &sealed->run, err);
    if (ok && json)
        run_json(&assessment, &where, NULL, out);
    else if (ok)
        add_text(sealed, &assessment, &where, out);
    assessment_free(&assessment);
    return ok;
}

static bool add_bundle(const Home *home, const CliArgs *args, Buf *out, Error *err)
{
    const bool json = args->values[OPTION_JSON];
    BundleFile sealed = {0};

    bool ok = saved_find(home, args->operands[0], &sealed, err);
    const bool result = sealed.bundle.type == BUNDLE_RESULT;
    if (ok && (args->values[OPTION_RAW] || (json && !result)))
        add_raw(&sealed.bundle.json, out);
    else if (ok)
        ok = result ? add_result(home, &sealed, json, out, err)
                    : add_withdrawal(&sealed.bundle, out, err);
    bundle_file_free(&sealed);
    return ok;
}

static CliStatus run_show(const CliArgs *args, Error *err)
{
    const bool list = args->values[OPTION_LIST];
    Home home;

    if (args->operand_count != (list ? 0 : 1))
        return cli_status(error_set(err, ERROR_USAGE, "give one bundle, or --list"));
    if (list + !!args->values[OPTION_JSON] + !!args->values[OPTION_RAW] > 1)
        return cli_status(error_set(err, ERROR_USAGE, "give only one of --json, --raw and --list"));

    Buf out = buf_new(BUNDLE_MAX_UNPACKED + RUN_TEXT_MAX_BYTES);
    const bool ok = home_find(&home, err) &&
                    (list ? add_list(&home, &out, err) : add_bundle(&home, args, &out, err)) &&
                    file_print(stdout, &out, err);
    buf_free(&out);
    return cli_status(ok);
}

const CliCommand command_show = {
    .name = "show",
    .operands = "BUNDLE",
    .summary = "verify a bundle, and print its verdict and what it holds",
    .description = "BUNDLE is a file, or the start of the id of a saved bundle or of its run.",
    .options = options,
    .run = run_show,
};
