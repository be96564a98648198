#include "tests/unit/support/payload.h"

#include <string.h>

#include "tests/unit/support/expect.h"

enum { ROUNDS = 12 };

static void release_document(void *slot)
{
    cJSON_Delete(*(cJSON **)slot);
}

cJSON *payload_parse(const char *json)
{
    cJSON **document = scratch_alloc(sizeof(cJSON *), release_document);
    Buf *text = scratch_buf();
    Error err;

    buf_add_text(text, json);
    for (char *quote = text->data; (quote = strchr(quote, '\''));)
        *quote = '"';
    *document = json_parse(text->data, text->size, &err);
    must(*document, &err);
    return *document;
}

const char *payload_print(const cJSON *document)
{
    char *printed = cJSON_PrintUnformatted(document);
    const char *text = scratch_text("%s", printed);

    cJSON_free(printed);
    return text;
}

/* NULL removes the member. */
static void replace_member(cJSON *object, const char *name, const cJSON *value)
{
    cr_assert(cJSON_IsObject(object), "\"%s\" has no object to be in", name);
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    if (value)
        cJSON_AddItemToObject(object, name, cJSON_Duplicate(value, true));
}

const char *payload_with(const char *object, const char *members)
{
    cJSON *document = payload_parse(object);
    const cJSON *more = payload_parse(scratch_text("{%s}", members)), *member;

    cJSON_ArrayForEach(member, more)
        replace_member(document, member->string, member);
    return payload_print(document);
}

const char *payload_set(const char *document, const char *path, const char *value)
{
    cJSON *root = payload_parse(document), *parent = root;

    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        const char *step = scratch_text("%.*s", (int)(slash - path), path);

        parent = cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, (int)strtol(step, NULL, 10))
                                       : cJSON_GetObjectItemCaseSensitive(parent, step);
    }
    replace_member(parent, path, value ? payload_parse(value) : NULL);
    return payload_print(root);
}

static void add_item(Buf *list, const char *item)
{
    buf_add_text(list, list->size ? "," : "");
    buf_add_text(list, item);
}

static const char *joined(const char *const items[])
{
    Buf *list = scratch_buf();

    for (; *items; items++)
        add_item(list, *items);
    return buf_text(list);
}

const char *payload_repeat(const char *item, size_t count)
{
    Buf *list = scratch_buf();

    for (size_t i = 0; i < count; i++)
        add_item(list, item);
    return buf_text(list);
}

const char *payload_rounds(const char *role, uint32_t cout, uint32_t cin, const double *us,
                           size_t rounds)
{
    Buf *ns = scratch_buf();

    for (size_t i = 0; i < rounds; i++) {
        const long long call = llround(us[i] * 1000);
        add_item(ns, scratch_text("[%lld,%lld,%lld]", call, call, call));
    }
    return scratch_text("{'role': '%s', 'cout': %u, 'cin': %u, 'check': 'passed', 'ns': [%s]}",
                        role, cout, cin, buf_text(ns));
}

const char *payload_arm(const char *role, uint32_t cout, uint32_t cin, double us)
{
    double rounds[ROUNDS];

    for (size_t i = 0; i < ROUNDS; i++)
        rounds[i] = us;
    return payload_rounds(role, cout, cin, rounds, ROUNDS);
}

const char *payload_control(double us)
{
    return payload_arm("control", 4096, 2016, us);
}

const char *payload_probe(double us)
{
    return payload_arm("probe", 4096, 2048, us);
}

const char *payload_split(const char *axis, uint32_t parts, double us)
{
    return payload_with(payload_arm("fix", 4096, 2048, us),
                        scratch_text("'kind': 'conv_fp16_split_%s', 'parts': %u", axis, parts));
}

const char *payload_scan_of(const char *const arms[])
{
    return scratch_text("{'name': 'scan', 'status': 'ok', 'route': 'client', 'arms': [%s]}",
                        joined(arms));
}

const char *payload_pair(uint32_t cout, uint32_t cin_off, uint32_t cin_on, double off_us,
                         double on_us)
{
    return payload_scan(payload_arm("control", cout, cin_off, off_us),
                        payload_arm("probe", cout, cin_on, on_us));
}

const char *payload_stock(double off_us, double on_us)
{
    return payload_scan(payload_control(off_us), payload_probe(on_us));
}

const char *payload_uneven(size_t count, double first, double rest)
{
    double us[ROUNDS];

    for (size_t i = 0; i < ROUNDS; i++)
        us[i] = 200 * (i < count ? first : rest);
    return payload_scan(payload_control(200), payload_rounds("probe", 4096, 2048, us, ROUNDS));
}

/* At full speed a channel of Cin takes 1/8 us. */
static const char *ramp_arm(const char *role, uint32_t cin, double depth, double lines)
{
    const double left = fmax(0, 1 - fabs(cin - 2048.0) * 8 / lines);
    return payload_arm(role, 4096, cin, cin / 8.0 * (1 + (depth - 1) * left));
}

const char *payload_sweep(double depth, double lines, const uint32_t *cins)
{
    Buf *arms = scratch_buf();

    add_item(arms, ramp_arm("control", 2016, depth, lines));
    add_item(arms, ramp_arm("probe", 2048, depth, lines));
    for (; *cins; cins++)
        add_item(arms, ramp_arm("point", *cins, depth, lines));
    return payload_scan(buf_text(arms));
}

const char *payload_floor(double us)
{
    return payload_with(payload_scan(payload_arm("floor", 256, 256, us)), "'name': 'floor'");
}

const char *payload_run_of(const char *const scans[])
{
    return scratch_text(
        "{'schema': 'anefleet.result/1', 'run_id': '000102030405060708090a0b0c0d0e0f',"
        " 'started': '2026-12-25T10:00:00Z', 'simulated': false, 'agent': {'version': '0.1.0'},"
        " 'host': {'brand': 'Apple M4 Pro', 'os_version': '27.2.1', 'os_build': '26B131'},"
        " 'method': {'protocol': 1, 'preset': 'stock'}, 'scans': [%s]}",
        joined(scans));
}

const char *payload_stock_run(double off_us, double on_us)
{
    return payload_run(payload_stock(off_us, on_us));
}

const char *payload_ultra(double stock, double first, double second)
{
    Buf *scans = scratch_buf();

    if (stock > 0)
        add_item(scans, payload_stock(500, 500 * stock));
    if (first > 0)
        add_item(scans, payload_pair(8192, 2016, 2048, 500, 500 * first));
    if (second > 0)
        add_item(scans, payload_pair(4096, 8128, 8192, 500, 500 * second));
    return payload_on_chip(payload_run(buf_text(scans)), "M3 Ultra");
}

const char *payload_on_chip(const char *run, const char *chip)
{
    return payload_set(run, "host/brand", scratch_text("'Apple %s'", chip));
}

const char *payload_on_macos(const char *run, const char *os)
{
    const int length = (int)strcspn(os, "/");

    run = payload_set(run, "host/os_version", scratch_text("'%.*s'", length, os));
    return payload_set(run, "host/os_build",
                       os[length] ? scratch_text("'%s'", os + length + 1) : NULL);
}

const char *payload_as_record(const char *run, const char *form)
{
    cJSON *document = payload_parse(run), *scan, *arm;

    replace_member(document, "run_id", NULL);
    cJSON_ArrayForEach(scan, cJSON_GetObjectItem(document, "scans")) {
        cJSON_ArrayForEach(arm, cJSON_GetObjectItem(scan, "arms")) {
            if (text_equal(form, "report"))
                continue;
            replace_member(arm, "median_ns", json_get(arm, "ns")->child->child);
            replace_member(arm, "ns", NULL);
        }
    }
    return payload_with(payload_print(document),
                        scratch_text("'schema': '%s', 'form': '%s'", RUN_PROFILER_SCHEMA, form));
}

const char *payload_energy(uint32_t block_s, uint32_t idle_s)
{
    static const int order[] = {0, 1, 1, 0};
    const uint32_t period_s = idle_s + block_s;
    Buf *samples = scratch_buf(), *blocks = scratch_buf();

    for (uint32_t s = 0; s <= 4 * period_s + idle_s; s++) {
        const bool busy = s > 0 && (s - 1) % period_s >= idle_s;
        add_item(samples, scratch_text("[%.0f, %d]", s * 1e9,
                                       busy ? 15 + 10 * order[(s - 1) / period_s] : 5));
    }
    for (uint32_t i = 0; i < COUNT_OF(order); i++)
        add_item(blocks,
                 scratch_text("{'arm': %d, 'evaluations': 1000, 'start_ns': %.0f, 'end_ns': %.0f}",
                              order[i], (i * period_s + idle_s) * 1e9, (i + 1) * period_s * 1e9));
    return scratch_text("{'route': 'client', 'samples': [%s], 'blocks': [%s], 'arms': ["
                        "{'role': 'control', 'cout': 4096, 'cin': 2016, 'check': 'passed'},"
                        "{'role': 'probe', 'cout': 4096, 'cin': 2048, 'check': 'passed'}]}",
                        buf_text(samples), buf_text(blocks));
}

static void release_run(void *run)
{
    run_free(run);
}

static const Run *decode(const char *json, Error *err)
{
    const cJSON *document = payload_parse(json);
    Run *run = scratch_alloc(sizeof *run, release_run);
    const bool is_record = text_equal(json_get_text(document, "schema"), RUN_PROFILER_SCHEMA);

    return (is_record ? run_decode_profiler : run_decode)(document, run, err) ? run : NULL;
}

const Run *payload_decode(const char *run)
{
    Error err;
    const Run *decoded = decode(run, &err);

    must(decoded, &err);
    return decoded;
}

const Error *payload_refusal(const char *run)
{
    Error *err = scratch_alloc(sizeof *err, NULL);

    if (decode(run, err))
        *err = (Error){0};
    return err;
}

static void release_assessment(void *assessment)
{
    assessment_free(assessment);
}

const Assessment *payload_assess(const char *run)
{
    const Run *decoded = payload_decode(run);
    Assessment *assessment = scratch_alloc(sizeof *assessment, release_assessment);
    Error err;

    must(assessment_make(assessment, decoded, &err), &err);
    return assessment;
}
