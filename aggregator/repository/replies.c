#include "aggregator/repository/replies.h"

#include <math.h>

#include "aggregator/analysis/run_status.h"
#include "aggregator/analysis/wanted.h"
#include "aggregator/render/words.h"
#include "aggregator/site/common/catalog.h"
#include "aggregator/site/common/paths.h"
#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/base/text_table.h"

#define MAX_REPLY_BYTES (64 * MIB)

typedef struct {
    const Site *site;
    const ReplySettings *settings;
    Buf text;

    /* Of the reply that is being written */
    size_t taken, refused;
    const Input *run; /* its last that is in the table; may be NULL */
} Replying;

/* The text is escaped, and ends in one full stop. */
static void add_sentence(Buf *out, const char *text)
{
    text_table_add_markdown(out, text);
    buf_add_text(out, text_ends_with(text, ".") ? "" : ".");
}

static void add_refusal(Replying *replying, const Error *why)
{
    Buf *out = &replying->text;

    replying->refused++;
    buf_printf(out, "**Not taken** (%s): ", why->code);
    add_sentence(out, why->message);
    if (error_is(why, "simulated"))
        buf_add_text(out, " Only runs on a real Mac are taken.\n\n");
    else if (error_is(why, "unknown_schema"))
        buf_add_text(out, " It comes from a newer agent than this repository has.\n\n");
    else
        buf_add_text(
            out, " Nothing is lost: your Mac has the original. This copies it again and "
                 "opens the form. Paste all of it there, since a closed issue is not read again."
                 "\n\n```sh\n" WORDS_INSTALLED_AGENT " upload\n```\n\n");
}

static void add_heading(const Replying *replying, const Input *run, Buf *out)
{
    const Platform *host = fleet_host(&replying->site->table->fleet, run);
    const char *url = replying->settings->public_url;
    const IdText id = id_short(&run->id);

    buf_printf(out, "**Thank you.** The %srun ", run->simulated ? "simulated " : "");
    if (url && catalog_has_page(replying->site, run))
        buf_printf(out, "[%s](%s/%s)", id.text, url, paths_short_run(id.text).text);
    else
        buf_add_text(out, id.text);
    buf_add_text(out, " (");
    text_table_add_markdown(out, text_or(host->chip, "unknown chip"));
    buf_printf(out, ", macOS %s) is in the results", words_os(&host->os).text);
}

static void add_run(Replying *replying, const Input *run)
{
    const Table *table = replying->site->table;
    const RunStatus status = run_status(&table->fleet, run);
    const RunWords standing = words_standing(table, run);
    Buf *out = &replying->text;

    replying->taken++;
    replying->run = run;
    add_heading(replying, run, out);
    if (!isnan(status.ratio))
        buf_printf(out, ": %s, %.2fx", verdict_class_words(verdict_class(status.ratio)),
                   status.ratio);
    buf_printf(out, ". %s%s%s", standing.lead, standing.more.text[0] ? " " : "",
               standing.more.text);
    for (size_t i = 0; i < table->set_aside.count; i++) {
        if (table->set_aside.items[i].input != run)
            continue;
        buf_add_text(out, " Why: ");
        add_sentence(out,
                     text_or(table->set_aside.items[i].detail, table->set_aside.items[i].reason));
        break;
    }
    buf_add_text(out, "\n\n");
}

static void add_arrival(Replying *replying, const Arrival *arrival)
{
    const Input *run = catalog_input(replying->site, &arrival->id);

    if (arrival->refusal) {
        add_refusal(replying, arrival->refusal);
    } else if (arrival->type == INPUT_WITHDRAWAL) {
        replying->taken++;
        buf_add_text(&replying->text,
                     "**Withdrawn.** Your runs that it names are off the table and the site, and "
                     "will not be taken again. Git history and the issues that brought them keep "
                     "their copies.\n\n");
    } else if (run && run->status != STATUS_WITHDRAWN) {
        if (run != replying->run) /* pasted twice */
            add_run(replying, run);
    } else {
        replying->refused++;
        buf_printf(&replying->text,
                   "**Not taken** (withdrawn): the run `%s` was withdrawn by its owner.\n\n",
                   id_short(&arrival->id).text);
    }
}

static void add_command(Replying *replying, const char *preset)
{
    const ReplySettings *settings = replying->settings;

    buf_printf(&replying->text, "\n\n```sh\n%s\n```\n\n",
               words_command(settings->newest_agent ? settings->public_url : NULL, preset).text);
}

static void add_next_steps(Replying *replying)
{
    const Site *site = replying->site;
    const char *chip = fleet_host(&site->table->fleet, replying->run)->chip;
    const char *agent = text_or(fleet_text(&site->table->fleet, replying->run->agent), "");
    const char *newest = replying->settings->newest_agent;

    for (size_t i = 0; i < site->wanted.count; i++) {
        const Want *want = &site->wanted.items[i];

        if (want->reason != WANT_REQUESTED || !text_equal(want->chip, chip))
            continue;
        buf_printf(&replying->text, "The maintainers ask for one more run on the %s. ", chip);
        text_table_add_markdown(&replying->text, want->detail);
        add_command(replying, want->preset);
    }
    if (newest && macos_compare_versions(agent, newest) < 0) {
        buf_printf(&replying->text, "There is a newer agent, %s.", newest);
        if (replying->settings->public_url)
            add_command(replying, NULL);
    }
}

static bool finish_reply(Replying *replying, const char *path, JsonWriter *json, Error *err)
{
    if (replying->run)
        add_next_steps(replying);
    json_open_object(json, NULL);
    json_put_text(json, "path", path);
    json_put_uint(json, "taken", replying->taken);
    json_put_uint(json, "refused", replying->refused);
    json_put_text(json, "markdown", buf_text(&replying->text));
    json_close(json);

    const bool ok = buf_check(&replying->text, err);
    buf_clear(&replying->text);
    replying->taken = replying->refused = 0;
    replying->run = NULL;
    return ok;
}

bool replies_write(const ResultsFolder *results, const ReplySettings *settings, Buf *out,
                   Error *err)
{
    const Arrival *arrivals = results->submitted.list.items;
    const size_t count = results->submitted.list.count;
    Site *site = catalog_new(&results->table, &(SiteSettings){0}, err);
    Replying replying = {.site = site, .settings = settings, .text = buf_new(MAX_REPLY_BYTES)};
    JsonWriter json = json_writer(out, 2);
    bool ok = site != NULL;

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", "anefleet.replies/1");
    json_open_array(&json, "replies");
    for (size_t i = 0; ok && i < count; i++) {
        add_arrival(&replying, &arrivals[i]);
        if (i + 1 == count || !text_equal(arrivals[i + 1].path, arrivals[i].path))
            ok = finish_reply(&replying, arrivals[i].path, &json, err);
    }
    json_close(&json);
    json_close(&json);
    buf_free(&replying.text);
    catalog_free(site);
    return ok;
}
