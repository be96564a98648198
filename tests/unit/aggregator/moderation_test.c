/* The moderation log: "Moderation" in docs/open-data.md. */
#include <string.h>

#include "tests/unit/aggregator/history.h"
#include "tests/unit/support/expect.h"

TestSuite(moderation, .fini = scratch_release);

static void release_log(void *log)
{
    moderation_free(log);
}

static Moderation *new_log(void)
{
    return scratch_alloc(sizeof(Moderation), release_log);
}

static const char *line(uint32_t number, const char *members)
{
    const char *entry =
        scratch_text("{'schema': 'anefleet.moderation/1', 'number': %u, %s}", number, members);
    return scratch_text("%s\n", payload_print(payload_parse(entry)));
}

static const char *about_key(const char *action, uint32_t key, const char *reason)
{
    const PublicKey subject = pile_key(key);

    return scratch_text("'action': '%s', 'key': '%s', 'reason': '%s'", action,
                        signature_key_format(&subject).text, reason);
}

static const char *about_input(const char *action, const Id *id, const char *reason)
{
    return scratch_text("'action': '%s', 'input': '%s', 'reason': '%s'", action, id_format(id).text,
                        reason);
}

static const char *undo(uint32_t number)
{
    return scratch_text("'action': 'undo', 'undoes': %u", number);
}

#define numbered(...) numbered_list(PAYLOAD_LIST(__VA_ARGS__))
static const char *numbered_list(const char *const entries[])
{
    Buf *lines = scratch_buf();

    for (uint32_t i = 0; entries[i]; i++)
        buf_add_text(lines, line(i + 1, entries[i]));
    return buf_text(lines);
}

static const Moderation *parsed(const char *lines)
{
    Moderation *log = new_log();
    Error err;

    must(moderation_parse(log, lines, &err), &err);
    return log;
}

static const char *excluded_for(const Moderation *log, const Id *id, const PublicKey *key)
{
    const Ruling *ruling = moderation_exclusion(log, id, key);
    return ruling ? ruling->reason : NULL;
}

Test(moderation, a_ruling_touches_only_its_own_subject)
{
    const PublicKey good = pile_key(1), bad = pile_key(2);
    const Id faked = {{1}}, other = {{2}};
    Id namesake;

    memcpy(&namesake, &bad, sizeof namesake);
    const Moderation *log =
        parsed(numbered(about_key("review", 1, ""), about_key("exclude", 2, "floods"),
                        about_input("exclude", &faked, "made up")));

    cr_expect(moderation_is_reviewed(log, &good) && !moderation_is_reviewed(log, &bad));
    expect_text(excluded_for(log, &faked, &good), "made up");
    expect_text(excluded_for(log, &other, &bad), "floods");
    expect_text(excluded_for(log, &other, &good), NULL);
    expect_text(excluded_for(log, &namesake, NULL), NULL);
}

Test(moderation, an_undo_lifts_one_ruling_and_leaves_its_twin)
{
    const Id id = {{1}};
    const char *first = about_input("exclude", &id, "first");
    const char *second = about_input("exclude", &id, "second");

    expect_text(excluded_for(parsed(numbered(first, second)), &id, NULL), "first");
    expect_text(excluded_for(parsed(numbered(first, second, undo(1))), &id, NULL), "second");
    expect_text(excluded_for(parsed(numbered(first, second, undo(1), undo(2))), &id, NULL), NULL);
}

Test(moderation, a_bad_entry_stops_the_log_and_its_line_is_named)
{
    const Id id = {{1}};
    const char *review = about_key("review", 1, "");
    const struct {
        const char *third, *complaint;
    } cases[] = {
        {line(4, review), "entry 3 is missing"},
        {line(2, review), "entry 3 is missing"},
        {line(3, about_key("ban", 1, "floods")), "\"action\""},
        {line(3, about_key("exclude", 1, "")), "needs a reason"},
        {line(3, about_input("review", &id, "")), "only a key"},
        {line(3, "'action': 'review', 'key': 'ssh-rsa AAAA'"), "ssh-ed25519"},
        {line(3, undo(1)), "already undone"},
        {line(3, undo(2)), "an undo"},
        {line(3, undo(3)), "no entry 3"},
        {"{\"schema\": \"anefleet.moderation/3\"}", "schema"},
        {"<<<<<<< HEAD", "line 4"},
    };
    Error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *lines = scratch_text("%s \n%s", numbered(review, undo(1)), cases[i].third);

        expect_failure(moderation_parse(new_log(), lines, &err), &err, "bad_moderation_log");
        cr_expect(text_starts_with(err.message, "line 4 ") &&
                      strstr(err.message, cases[i].complaint),
                  "case %zu: %s", i, err.message);
    }
}

Test(moderation, a_refused_ruling_takes_no_number)
{
    Moderation *log = new_log();
    Error err;

    expect_failure(moderation_append(log, &(Ruling){.action = ACTION_EXCLUDE}, &err), &err,
                   "bad_ruling");
    must(moderation_append(log, &(Ruling){.number = 9, .action = ACTION_EXCLUDE, .reason = "x"},
                           &err),
         &err);
    must_count(log->rulings.count, 1);
    expect_number(log->rulings.items[0].number, 1);
}

static bool save(Store *store, const char *lines, Error *err)
{
    const bool ok = store_begin(store, err) && moderation_save(parsed(lines), store, err) &&
                    store_commit(store, err);

    store_rollback(store);
    return ok;
}

static const char *written(Store *store)
{
    Moderation *log = new_log();
    Buf *out = scratch_buf();
    Error err;

    must(moderation_load(log, store, &err), &err);
    moderation_write(log, out);
    return buf_text(out);
}

Test(moderation, the_frozen_log_comes_out_of_a_store_as_it_went_in)
{
    const char *lines = buf_text(scratch_read("tests/fixtures/frozen/results-1/moderation.jsonl"));
    Store *store = pile_new();
    Error err;

    must(save(store, lines, &err), &err);
    expect_text(written(store), lines);
}

Test(moderation, logs_merge_if_one_continues_the_other_and_else_conflict)
{
    const char *path = scratch_path("fleet.db");
    const char *review = about_key("review", 1, ""), *other = about_key("review", 2, "");
    Error err;
    Store *file = pile_keep(store_open(path, STORE_MAY_CREATE, &err), &err);

    must(save(file, numbered(review), &err) && save(file, numbered(review, undo(1)), &err) &&
             save(file, numbered(review), &err),
         &err);
    expect_failure(save(file, numbered(review, other, undo(2)), &err), &err, "log_conflict");

    Store *above = pile_keep(store_open_in_memory(path, &err), &err);
    expect_failure(save(above, numbered(other), &err), &err, "log_conflict");
    must(save(above, numbered(review, undo(1), other), &err), &err);
    expect_number(parsed(written(above))->rulings.count, 3);
    expect_number(parsed(written(file))->rulings.count, 2);
}

static const char *about_agent(const char *action, const char *agent)
{
    return scratch_text("'action': '%s', 'agent': '%s', 'reason': 'times the wrong call'", action,
                        agent);
}

static const char *second_schema(const char *line)
{
    return payload_set(line, "schema", "'anefleet.moderation/2'");
}

Test(moderation, only_a_ruling_on_an_agent_has_the_second_schema)
{
    Store *store = pile_new();

    pile_exclude_agent(store, "0.2.0");
    pile_undo(store, 1);
    const char *first = written(store), *second = strchr(first, '\n');

    cr_expect(strstr(first, "anefleet.moderation/2") && strstr(first, "\"0.2.0\""));
    cr_expect(strstr(second, "anefleet.moderation/1") && !strstr(second, "moderation/2"));
    expect_number(parsed(first)->rulings.count, 2);
}

Test(moderation, an_agent_can_only_be_excluded_and_by_a_version_that_fits)
{
    const char *const lines[] = {
        line(1, about_agent("exclude", "0.2.0")),
        second_schema(line(1, about_agent("review", "0.2.0"))),
        second_schema(line(1, about_agent("exclude", ""))),
        second_schema(line(1, about_agent("exclude", scratch_text("%032d", 1)))),
        second_schema(line(1, about_key("exclude", 1, "floods"))),
    };
    const Moderation *log = parsed(second_schema(line(1, about_agent("exclude", "0.2.0"))));
    Error err;

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect_failure(moderation_parse(new_log(), lines[i], &err), &err, "bad_moderation_log");
    cr_expect_not_null(moderation_agent_exclusion(log, "0.2.0"));
    cr_expect(!moderation_agent_exclusion(log, "0.2") && !moderation_agent_exclusion(log, NULL) &&
              !moderation_agent_exclusion(log, "0.2.0-rc1"));
}

Test(moderation, an_excluded_agents_runs_are_set_aside_until_that_is_undone)
{
    Store *store = history_store("1 26.1 3");
    const Entry *entry = history_add(store, "r2 26.1 1 agent=0.2.0");

    pile_exclude_agent(store, "0.2.0");
    expect_text(pile_reasons(store, entry), "excluded");
    expect_text(history_headline(&history_chip(store)->headline), "open 3.00 from 1");
    pile_undo(store, 2);
    expect_text(history_verdict(&history_chip(store)->headline.verdict), "reviewed 1.00 from 1");
}
