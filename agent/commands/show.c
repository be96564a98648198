#include "agent/commands/all.h"
#include "agent/report/history_text.h"
#include "agent/report/run_json.h"
#include "agent/report/run_text.h"
#include "common/base/console.h"
#include "common/bundle/armor.h"
#include "common/bundle/withdrawal.h"

enum { OPTION_JSON, OPTION_RAW, OPTION_LIST, OPTION_ARMOR };

static const CliOption options[] = {
    [OPTION_JSON] = {"json", NULL, "print the verdict as JSON"},
    [OPTION_RAW] = {"raw", NULL, "print the very JSON that an upload sends"},
    [OPTION_LIST] = {"list", NULL, "list the saved runs instead, the oldest first"},
    [OPTION_ARMOR] = {"armor", NULL, "print the bundle as text that can be pasted"},
    {0},
};

static bool add_list(const Home *home, Buf *out, Error *err)
{
    History history;

    const bool ok = history_read(home, &history, err);
    if (console_is_terminal(stdout))
        history_text_table(&history, history.count, out);
    else
        history_text_lines(&history, out);
    if (ok && history.count == 0)
        fputs("No bundles are saved.\n", stderr);
    vec_free(&history);
    return ok;
}

/* JSON's white space may hold a carriage return, and its strings a C1 control, so on a terminal a
 * stranger's bundle is printed as safe text. Anywhere else it is the exact bytes. */
static void add_raw(const Buf *json, Buf *out)
{
    if (!console_is_terminal(stdout)) {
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
    if (ok && args->values[OPTION_ARMOR])
        armor_add(&sealed.file, out);
    else if (ok && (args->values[OPTION_RAW] || (json && !result)))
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
    const int formats =
        !!args->values[OPTION_JSON] + !!args->values[OPTION_RAW] + !!args->values[OPTION_ARMOR];
    Home home;

    if (args->operand_count != (list ? 0 : 1))
        return cli_status(error_set(err, ERROR_USAGE, "give one bundle, or --list"));
    if (list + formats > 1)
        return cli_status(
            error_set(err, ERROR_USAGE, "give only one of --json, --raw, --armor and --list"));

    Buf out = buf_new(BUNDLE_MAX_UNPACKED + RUN_TEXT_MAX_BYTES);
    const bool ok = home_find(&home, err) &&
                    (list ? add_list(&home, &out, err) : add_bundle(&home, args, &out, err)) &&
                    (formats > 0 ? file_print : console_print)(stdout, &out, err);
    buf_free(&out);
    return cli_status(ok);
}

const CliCommand command_show = {
    .name = "show",
    .operands = "BUNDLE",
    .summary = "verify a bundle, and print its verdict and what it holds",
    .description = "BUNDLE is a file, or the start of the id of a saved bundle, of its run or of "
                   "a withdrawal.",
    .options = options,
    .newer_options = OPTION_ARMOR,
    .run = run_show,
};
