#include "agent/report/findings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/base/text.h"

enum { MAX_QUOTED_BYTES = 300 };

/* An NSError prints as `Error Domain=D Code=N "TEXT" UserInfo={...}`. Unless another error is
 * nested in it, all but TEXT is repetition. Returns the length of the part that `*text` then points
 * to. */
static int trim_description(const char **text)
{
    const char *open = strchr(*text, '"'), *close = strstr(*text, "\" UserInfo={");

    if (!text_starts_with(*text, "Error Domain=") || !close || close == open ||
        text_starts_with(open, "\"(null)\"") || strstr(close, "NSUnderlyingError"))
        return MAX_QUOTED_BYTES;
    *text = open + 1;
    return (int)MIN_OF(close - *text, MAX_QUOTED_BYTES);
}

void findings_explain(const Failure *failure, Error *why)
{
    const char *text = text_or(failure->text, "no reason was given");
    const int length = trim_description(&text);

    error_format(why, "run_failed", "the step \"%.40s\" failed: %.*s", failure->step, length, text);
    if (!isnan(failure->code))
        error_format(why, why->code, "%s (%.60s, code %.0f)", why->message,
                     text_or(failure->domain, "no domain"), failure->code);
}

bool findings_scan_failed(const Scan *scan, Error *why)
{
    if (!scan->ok) {
        findings_explain(&scan->failure, why);
        return true;
    }
    for (size_t i = 0; i < scan->arm_count; i++) {
        const Arm *arm = &scan->arms[i];
        if (arm->wrong_output) {
            error_format(why, pair_objection_code(OBJECTION_WRONG_OUTPUT),
                         "the output of %" PRIu32 "x%" PRIu32 " was not the expected one",
                         arm->shape.cout, arm->shape.cin);
            return true;
        }
    }
    return false;
}

static void find_failure(const Run *run, Error *failure)
{
    if (run->failure.step) {
        findings_explain(&run->failure, failure);
        return;
    }
    for (size_t i = 0; i < run->scan_count; i++)
        if (!scan_is_floor(&run->scans[i]) && findings_scan_failed(&run->scans[i], failure))
            return;
}

/* The objection that stood in the way of an answer. A flat stock pair on 32 cores is expected, so
 * it is the reason only if there is no other. */
static Objection main_objection(const Findings *findings)
{
    Objection found = OBJECTION_NONE;

    for (size_t i = 0; i < findings->pairs.count; i++) {
        const Pair *pair = &findings->pairs.items[i];
        if (pair->probe->shape.kind == KIND_FP16 && pair->objection != OBJECTION_NONE &&
            (found == OBJECTION_NONE || found == OBJECTION_OFF_LATTICE))
            found = pair->objection;
    }
    return found;
}

static void explain_unknown(Findings *findings)
{
    const Objection objection = main_objection(findings);
    Error *why = &findings->why_unknown;

    if (findings->failure.code[0])
        *why = findings->failure;
    else if (objection != OBJECTION_NONE)
        error_format(why, pair_objection_code(objection), "%s", pair_objection_text(objection));
    else
        error_format(why, "no_lattice_pair",
                     "this run did not time the pairs that decide for this chip; run again with "
                     "no --preset, --cout or --cins");
}

static bool find_sweeps(Findings *findings, Error *err)
{
    Sweep sweep;

    for (size_t i = 0; i < findings->pairs.count; i++) {
        if (!sweep_find(&findings->pairs, i, &sweep))
            continue;
        Sweep *slot = vec_push(&findings->sweeps);
        if (!slot)
            return error_no_memory(err);
        *slot = sweep;
    }
    return true;
}

static bool find_refusals(Findings *findings, const Scan *scan, Error *err)
{
    const cJSON *refused = json_get_array(scan->json, "refused"), *item;
    Shape shape;
    Error ignored;

    cJSON_ArrayForEach(item, refused) {
        const Failure failure = failure_decode(json_get_object(item, "error"));
        if (!failure.step || !arm_decode_shape(item, &shape, &ignored))
            continue;
        Refusal *refusal = vec_push(&findings->refusals);
        if (!refusal)
            return error_no_memory(err);
        *refusal = (Refusal){scan, json_get_text(item, "role"), shape, failure};
    }
    return true;
}

bool findings_make(Findings *findings, const Run *run, Error *err)
{
    *findings = (Findings){.run = run, .anec = json_get_object(run->json, "anec")};
    findings->compiler_flag_outcome =
        compiler_flag_outcome(json_get_text(findings->anec, "serialized"));
    if (!joules_judge(&findings->joules, energy_record(run), err) ||
        !pair_find_all(run, &findings->pairs, err) ||
        !fix_find_all(&findings->pairs, &findings->fixes, err) || !find_sweeps(findings, err))
        return false;
    for (size_t i = 0; i < run->scan_count; i++)
        if (!find_refusals(findings, &run->scans[i], err))
            return false;

    find_failure(run, &findings->failure);
    findings->deciding = verdict_deciding_pair(run, &findings->pairs);
    if (!findings->deciding)
        explain_unknown(findings);
    else if (verdict_is_affected(findings->deciding->ratio.value))
        findings->answer = ANSWER_AFFECTED;
    else
        findings->answer = ANSWER_NOT_AFFECTED;
    if (!findings->failure.code[0])
        findings->failure = findings->joules.rejection;
    return true;
}

void findings_free(Findings *findings)
{
    vec_free(&findings->pairs);
    vec_free(&findings->fixes);
    vec_free(&findings->sweeps);
    vec_free(&findings->refusals);
}
