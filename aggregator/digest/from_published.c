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

static bool add_pair(DigestDraft *draft, const cJSON *run, const cJSON *pair, Error *err)
{
    DigestFinding finding = {.experiment = {.topic = TOPIC_PAIR, .kind = KIND_FP16},
                             .figures = {.low = NAN, .high = NAN}};
    Experiment *experiment = &finding.experiment;

    text_copy(experiment->route, sizeof experiment->route, json_get_text(run, "route"));
    if (!json_need_uint(pair, "cout", 1, LATTICE_MAX_CHANNELS, &experiment->cout, err) ||
        !json_need_uint(pair, "cin_off", 1, LATTICE_MAX_CHANNELS, &experiment->cin_off, err) ||
        !json_need_uint(pair, "cin_on", 1, LATTICE_MAX_CHANNELS, &experiment->cin_on, err) ||
        !read_figure(pair, "off_us", 1e3, &finding.figures.off, err) ||
        !read_figure(pair, "on_us", 1e3, &finding.figures.on, err) ||
        !read_figure(pair, "off_gbps", 1, &finding.off_gbps, err) ||
        !read_figure(pair, "on_gbps", 1, &finding.on_gbps, err) ||
        !read_figure(pair, "ratio", 1, &finding.figures.ratio, err))
        return false;
    if (!isnan(finding.figures.ratio))
        digest_add_finding(draft, &finding);
    return true;
}

bool digest_from_published(DigestDraft *draft, const cJSON *run, Error *err)
{
    DigestHead *head = &draft->head;
    const cJSON *pairs, *pair;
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
    head->probed = json_get(run, "anec") != NULL;
    head->anec = (uint8_t)compiler_flag_named(json_get_text(run, "anec"));
    head->floor_ns = NAN;
    cJSON_ArrayForEach(pair, pairs)
        if (!add_pair(draft, run, pair, err))
            return false;
    return true;
}
