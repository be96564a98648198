#include "tests/virtual-mac/core/failure.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/session.h"

static const char *const EFFECT_NAMES[] = {
    [EFFECT_ERROR] = "error",         [EFFECT_SILENT] = "silent", [EFFECT_EXCEPTION] = "exception",
    [EFFECT_UNTOUCHED] = "untouched", [EFFECT_WRONG] = "wrong",   [EFFECT_HANG] = "hang",
    [EFFECT_SLEEP] = "sleep",
};

static FailureSubject last_loaded;

static bool list_has(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (; *list; list += strcspn(list, " ") + 1) {
        if (strncmp(list, word, length) == 0 && list[length] == ' ')
            return true;
    }
    return false;
}

void failure_list_add(char list[SUBJECT_LIST_SIZE], const char *word)
{
    size_t used = strlen(list);
    if (!list_has(list, word) && used + strlen(word) + sizeof " " <= SUBJECT_LIST_SIZE)
        snprintf(list + used, SUBJECT_LIST_SIZE - used, "%s ", word);
}

static bool is_on_route(const FailureSubject *subject, const char *route)
{
    if (support_equal(subject->route, ROUTE_EITHER))
        return support_equal(route, "package") || support_equal(route, "coreml");
    return support_equal(subject->route, route);
}

static bool filters_match(const cJSON *rule, const FailureSubject *subject)
{
    const char *route = support_text(rule, "route");
    const char *dialect = support_text(rule, "dialect");
    const char *operation = support_text(rule, "op");
    const char *shape = support_text(rule, "shape");
    return (!route || is_on_route(subject, route)) &&
           (!dialect || support_equal(dialect, subject->dialect)) &&
           (!operation || list_has(subject->operations, operation)) &&
           (!shape || list_has(subject->shapes, shape));
}

static bool is_due(const cJSON *rule, uint64_t earlier_matches)
{
    double turn = (double)earlier_matches - support_number(rule, "after");
    return turn >= 0 && (!support_member(rule, "times") || turn < support_number(rule, "times"));
}

static Effect effect_of(const cJSON *rule)
{
    for (Effect effect = 0; effect < LENGTH_OF(EFFECT_NAMES); effect++) {
        if (support_equal(support_text(rule, "effect"), EFFECT_NAMES[effect]))
            return effect;
    }
    return EFFECT_NONE;
}

Failure failure_due(const char *step, const FailureSubject *subject)
{
    Shared *shared = session_shared();
    const cJSON *rules = session_part("failures");
    const cJSON *rule = NULL;
    size_t next_index = 0;
    cJSON_ArrayForEach(rule, rules) {
        size_t index = next_index++;
        if (!support_equal(support_text(rule, "step"), step) ||
            !filters_match(rule, subject ? subject : &last_loaded) ||
            !is_due(rule, shared->failure_matches[index]++))
            continue;
        Effect effect = effect_of(rule);
        if (effect != EFFECT_SLEEP)
            return (Failure){effect, support_member(rule, "error")};
        shared->slept_ns +=
            (uint64_t)support_number(session_part("conditions"), "sleep_s") * NS_PER_S;
    }
    return (Failure){EFFECT_NONE, NULL};
}

Failure failure_at(const char *step, const FailureSubject *subject)
{
    Failure failure = failure_due(step, subject);
    if (failure.effect == EFFECT_HANG)
        failure_hang();
    return failure;
}

void failure_note_loaded(const FailureSubject *subject)
{
    last_loaded = *subject;
}

void failure_hang(void)
{
    for (;;)
        pause();
}
