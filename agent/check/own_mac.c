#include "agent/check/own_mac.h"

#include <math.h>

#include "agent/home/history.h"
#include "common/base/text.h"
#include "common/verdict/assessment.h"

static Measurement measurement_of(Shape shape, double ratio, double probe_ns, const MacOS *os)
{
    return (Measurement){
        .shape = shape,
        .ratio = ratio,
        .lost_ns_per_byte = probe_ns * (1 - 1 / ratio) / (double)shape_bytes(shape),
        .os = *os,
        .machines = 1,
    };
}

/* One flat Mac does not clear a chip that others have found slow. */
static void adopt_class(ChipEvidence *chip, const Assessment *assessment)
{
    const Pair *deciding = assessment->deciding;

    if (deciding &&
        (chip->notch_class == CLASS_UNKNOWN || text_equal(chip->source, FLEET_TABLE_OWN_SOURCE) ||
         (chip->notch_class == CLASS_NO_NOTCH && deciding->notch_class != CLASS_NO_NOTCH))) {
        chip->notch_class = deciding->notch_class;
        chip->source = FLEET_TABLE_OWN_SOURCE;
        chip->cores = assessment->run->ane_cores;
    }
}

/* `used` gets the chip, if the run had anything to say of it. */
static bool add_assessment(FleetTable *table, const Assessment *assessment, Chip *used, Error *err)
{
    const Run *run = assessment->run;
    ChipEvidence *chip = NULL;

    for (size_t i = 0; i < assessment->pairs.count; i++) {
        const Pair *pair = &assessment->pairs.items[i];
        Shape shape = pair->probe->shape;
        if (assessment->set_aside || !pair_is_sound(pair))
            continue;
        shape.width = shape.width > LATTICE_MAX_WIDTH ? shape.width : 1;
        if (!fleet_table_admit(table, &run->chip, &chip, err) ||
            (chip &&
             !fleet_table_add_own(
                 chip, measurement_of(shape, pair->ratio.value, pair->probe->median_ns, &run->os),
                 err)))
            return false;
    }
    if (chip) {
        adopt_class(chip, assessment);
        table->simulated |= run->simulated;
        *used = run->chip;
    }
    return true;
}

static bool add_run(FleetTable *table, const Home *home, const PastRun *past, Chip *used,
                    Error *err)
{
    BundleFile sealed = {0};
    Assessment assessment = {0};
    Error unreadable;

    const bool ok = !saved_read(home, &past->item, &sealed, &unreadable) ||
                    (assessment_make(&assessment, &sealed.run, err) &&
                     add_assessment(table, &assessment, used, err));
    assessment_free(&assessment);
    bundle_file_free(&sealed);
    return ok;
}

/* A run is withdrawn because something was wrong with it. */
static bool is_usable(const PastRun *past)
{
    return !past->unreadable.text[0] && past->item.state != SAVED_WITHDRAWN;
}

bool own_mac_add_runs(FleetTable *table, Network *network, Error *err)
{
    const PastRun *newest = NULL;
    History history = {0};
    Chip used = {0};
    Error ignored;
    Home home;
    bool ok = true;

    if (!home_find(&home, &ignored) || !history_read(&home, &history, &ignored))
        history.count = 0;
    for (size_t i = 0; i < history.count; i++)
        if (is_usable(&history.items[i]))
            newest = &history.items[i];
    for (const PastRun *past = history.items; ok && newest && past <= newest; past++)
        if (is_usable(past) && history_is_of_model(past, newest->hw_model.text) &&
            past->simulated == newest->simulated && macos_compare(&past->os, &newest->os) == 0)
            ok = add_run(table, &home, past, &used, err);
    if (ok && newest && used.name[0])
        ok = network_note(network, NOTE_REMARK, err,
                          "For the %s, this Mac's own %sruns on macOS %s come before the table.",
                          used.name, newest->simulated ? "simulated " : "",
                          text_or(newest->os.version, "of an unknown version"));
    vec_free(&history);
    return ok;
}

bool own_mac_add_measured(FleetTable *table, const MeasuredFixes *timed, Error *err)
{
    ChipEvidence *chip;

    table->simulated |= timed->mac.simulated;
    for (size_t i = 0; i < timed->scans.count; i++) {
        const MeasuredShape *scan = &timed->scans.items[i];
        const MeasuredArm *original = &scan->arms[0];
        double best = NAN;
        for (size_t arm = 1; arm < scan->arm_count; arm++)
            best = fmax(best, scan->arms[arm].speedup.value);
        if (isnan(best))
            continue;
        if (!fleet_table_admit(table, &timed->mac.chip, &chip, err) ||
            (chip && !fleet_table_add_own(chip,
                                          measurement_of(original->conv.shape, best,
                                                         original->median_ns, &timed->mac.os),
                                          err)))
            return false;
    }
    return true;
}
