#include "aggregator/digest/from_published.h"

#include <math.h>

#include "common/base/text.h"
#include "common/verdict/compiler_flag.h"

static bool read_figure(const cJSON *pair, const char *name, double scale, double *figure,
                        Error *err)
{
    *figure = json_get_number(pair, name) * scale;
    return !json_get(pair, name) || (*figure > 0 && *figure <= (double)RUN_MAX_SAMPLE_NS) ||
           error_set(err, "bad_field", "\"%s\" must be a positive number or null", name);
}

/* A size that already has a value need not be given. */
static bool read_size(const cJSON *object, const char *name, uint32_t max, uint32_t *size,
                      Error *err)
{
    return (*size > 0 && !json_get(object, name)) ||
           json_need_uint(object, name, 1, max, size, err);
}

static bool read_probe(const cJSON *object, Shape *probe, Error *err)
{
    *probe = shape_of(0, 0, KIND_FP16);
    return read_size(object, "cout", SHAPE_MAX_CHANNELS, &probe->cout, err) &&
           read_size(object, "cin_on", SHAPE_MAX_CHANNELS, &probe->cin, err) &&
           read_size(object, "width", SHAPE_MAX_WIDTH, &probe->width, err);
}

static bool read_pair(const cJSON *pair, DigestFinding *finding, Error *err)
{
    Shape *control = &finding->experiment.off;

    finding->say = SAY_VOTES;
    control->cin = 0;
    return read_size(pair, "cout_off", SHAPE_MAX_CHANNELS, &control->cout, err) &&
           read_size(pair, "cin_off", SHAPE_MAX_CHANNELS, &control->cin, err) &&
           read_figure(pair, "off_us", NS_PER_US, &finding->figures.control_ns, err) &&
           read_figure(pair, "on_us", NS_PER_US, &finding->figures.probe_ns, err) &&
           read_figure(pair, "off_gbps", 1, &finding->off_gbps, err) &&
           read_figure(pair, "on_gbps", 1, &finding->on_gbps, err) &&
           read_figure(pair, "ratio", 1, &finding->figures.ratio, err);
}

static bool read_fix(const cJSON *fix, DigestFinding *finding, Error *err)
{
    Shape *shape = &finding->experiment.off;

    shape->kind = json_get(fix, "kind") ? kind_named(json_get_text(fix, "kind")) : KIND_FP16;
    if (shape->kind == KIND_UNKNOWN)
        return error_set(err, "bad_field", "\"kind\" must be a kind of arm, such as %s",
                         kind_name(KIND_SPLIT_COUT));
    return (!kind_info(shape->kind)->split ||
            json_need_uint(fix, "parts", 2, SHAPE_MAX_CHANNELS, &shape->parts, err)) &&
           read_size(fix, "cout_off", SHAPE_MAX_CHANNELS, &shape->cout, err) &&
           read_size(fix, "cin_off", SHAPE_MAX_CHANNELS, &shape->cin, err) &&
           read_figure(fix, "fix_us", NS_PER_US, &finding->figures.fix_ns, err) &&
           read_figure(fix, "probe_us", NS_PER_US, &finding->figures.probe_ns, err) &&
           read_figure(fix, "speedup", 1, &finding->figures.speedup, err);
}

static bool add_list(DigestDraft *draft, const cJSON *run, const char *name, Topic topic,
                     Error *err)
{
    const cJSON *list = NULL, *item;

    if (json_get(run, name) && !json_need_array(run, name, &list, err))
        return false;
    cJSON_ArrayForEach(item, list) {
        DigestFinding finding = {.experiment.topic = (uint8_t)topic, .figures = FIGURES_UNKNOWN};
        Experiment *experiment = &finding.experiment;

        text_copy(experiment->route, sizeof experiment->route, json_get_text(run, "route"));
        if (!read_probe(item, &experiment->on, err))
            return false;
        experiment->off = experiment->on;
        if (!(topic == TOPIC_PAIR ? read_pair : read_fix)(item, &finding, err))
            return false;
        if (topic == TOPIC_PAIR && isnan(finding.off_gbps))
            finding.off_gbps = shape_gbps(experiment->off, finding.figures.control_ns);
        if (topic == TOPIC_PAIR && isnan(finding.on_gbps))
            finding.on_gbps = shape_gbps(experiment->on, finding.figures.probe_ns);
        if (!isnan(finding.figures.ratio))
            digest_add_finding(draft, &finding);
    }
    return true;
}

bool digest_from_published(DigestDraft *draft, const cJSON *run, Error *err)
{
    DigestHead *head = &draft->head;
    const cJSON *pairs;
    const char *name, *credit;

    if (!json_need_text(run, "chip", &name, err) || !json_need_text(run, "credit", &credit, err) ||
        !json_need_array(run, "pairs", &pairs, err))
        return false;
    const Chip chip = chip_named(name);
    if (chip.family == CHIP_UNNAMED)
        return error_set(err, "bad_field", "\"chip\" must not be empty");
    text_copy(head->host.chip, sizeof head->host.chip, chip.name);
    head->host.ane_cores = chip_cores(&chip, 0);
    head->host.os =
        macos_identify(json_get_text(run, "os_version"), json_get_text(run, "os_build"));
    head->credit = digest_add_text(draft, "%s", credit);
    head->hw_model = digest_add_name(draft, json_get_text(run, "hw_model"));
    head->probed = json_get(run, "anec") != NULL;
    head->anec = (uint8_t)compiler_flag_named(json_get_text(run, "anec"));
    head->floor_ns = NAN;
    /* Wide pairs have a list of their own because release 0.1.0 would take them for width 1. */
    return add_list(draft, run, "pairs", TOPIC_PAIR, err) &&
           add_list(draft, run, "wide_pairs", TOPIC_PAIR, err) &&
           add_list(draft, run, "fixes", TOPIC_FIX, err);
}
