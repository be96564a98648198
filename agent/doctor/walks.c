#include "agent/doctor/walks.h"

#include <sodium.h>

#include "agent/doctor/figures.h"
#include "agent/measure/attempt.h"
#include "agent/process/interrupt.h"
#include "common/base/text.h"

#define USUAL_WALK_S 1.0
#define COLD_WALK_S 3.0

/* Enough calls that the last quarter of them, even of a fast control, come after the ramp. */
enum { COLD_CALLS = 1000, SMALL_CHANNELS = 192, SMALL_PARTS = 3 };

#define ON(route) (1u << (route))
#define ON_PRIVATE (ON(ROUTE_CLIENT) | ON(ROUTE_IN_MEMORY) | ON(ROUTE_PACKAGE))
#define ON_PUBLIC ON(ROUTE_CORE_ML)
#define ON_ALL (ON_PRIVATE | ON_PUBLIC)

/* In the order in which an attempt takes them. */
static const struct {
    const char *name;
    uint32_t routes;
} steps[] = {
    {"libraries", ON_ALL},   {"classes", ON_ALL},
    {"files", ON_ALL},       {"package", ON(ROUTE_PACKAGE) | ON_PUBLIC},
    {"model", ON_ALL},       {"compile", ON_PRIVATE},
    {"load", ON_ALL},        {"plan", ON_PUBLIC},
    {"features", ON_PUBLIC}, {"attributes", ON_PRIVATE},
    {"surface", ON_PRIVATE}, {"request", ON_PRIVATE},
    {"evaluate", ON_ALL},    {"output", ON_ALL},
    {"unload", ON_ALL},
};

typedef struct {
    const Host *host;
    Progress progress;
    Attempt attempt;
    Error busy;         /* has a code once the compiler service has not answered */
    Ways working;       /* in the order of the walks */
    RouteRatios ratios; /* of those */
} Walks;

static const char *manner_of(const Fault *fault)
{
    if (text_equal(fault->domain, FAULT_CRASH))
        return "exception";
    return text_equal(fault->domain, FAULT_HANG) ? "hang" : "error";
}

void walks_write_step(JsonWriter *json, const char *name, const char *step, const Fault *fault,
                      const char *manner)
{
    json_open_object(json, name);
    json_put_text(json, "step", step);
    json_put_bool(json, "ok", !fault);
    if (fault) {
        json_put_text(json, "how", manner ? manner : manner_of(fault));
        fault_write(fault, json, "error");
    }
    json_close(json);
}

static const cJSON *arm_at(const AttemptOutcome *outcome, int index)
{
    return cJSON_GetArrayItem(json_get_array(outcome->result, "arms"), index);
}

/* The control's if that is not on the engine, and else the probe's. */
static const cJSON *plan_of(const AttemptOutcome *outcome)
{
    const bool strayed = scan_decode_not_on_ane(arm_at(outcome, 0), SCAN_ROUTE_CORE_ML);

    return json_get_object(arm_at(outcome, strayed ? 0 : 1), "plan");
}

/* The attributes, the plan and the output can be wrong without ending the walk. */
static void write_passed_step(const AttemptOutcome *outcome, const char *step, JsonWriter *json)
{
    const char *manner = NULL;
    const cJSON *arm;
    Fault fault = {0};

    if (text_equal(step, "attributes"))
        fault_read(&fault, json_get_object(outcome->strides, "error"));
    if (text_equal(step, "plan"))
        fault_read(&fault, json_get_object(plan_of(outcome), "error"));
    cJSON_ArrayForEach(arm, json_get_array(outcome->result, "arms")) {
        if (text_equal(step, "output") && !manner && !attempt_arm_passed(arm, &fault))
            manner = json_get_number(arm, "poisoned_channels") > 0 ? "untouched" : "wrong";
    }
    walks_write_step(json, NULL, step, fault_is_set(&fault) ? &fault : NULL, manner);
}

static void write_steps(Route route, const AttemptOutcome *outcome, JsonWriter *json)
{
    size_t passed = outcome->result ? COUNT_OF(steps) : 0;

    for (size_t i = 0; !outcome->result && i < COUNT_OF(steps); i++)
        if (text_equal(steps[i].name, outcome->fault.step))
            passed = i;
    json_open_array(json, "steps");
    for (size_t i = 0; i < passed; i++)
        if (steps[i].routes & ON(route))
            write_passed_step(outcome, steps[i].name, json);
    if (!outcome->result)
        walks_write_step(json, NULL, outcome->fault.step, &outcome->fault, NULL);
    json_close(json);
}

static bool may_go_on(const Walks *walks)
{
    return !walks->busy.code[0] && !interrupt_requested();
}

/* Runs walks->attempt on that scan, and opens an object for it. */
static AttemptOutcome walk(Walks *walks, const PresetScan *scan, const char *doing,
                           JsonWriter *json, const char *name)
{
    Attempt *attempt = &walks->attempt;

    attempt->scan = scan;
    progress_stage(&walks->progress, attempt->cold_calls > 0 ? COLD_WALK_S : USUAL_WALK_S,
                   "%s the %s route in %s%s", doing, route_names[attempt->way.route],
                   model_dialect_names[attempt->way.dialect],
                   attempt->rest_owed ? label_format(" after %d s of rest", PROGRAM_REST_S).text
                                      : "");

    const AttemptOutcome outcome = attempt_run(attempt);
    attempt_met_busy_compiler(&outcome, &walks->busy);
    attempt->scan = NULL;
    json_open_object(json, name);
    ways_write(attempt->way, json);
    return outcome;
}

static void end_walk(AttemptOutcome *outcome, JsonWriter *json)
{
    if (!outcome->result)
        fault_write(&outcome->fault, json, "error");
    json_close(json);
    attempt_free_outcome(outcome);
}

static void add_stock_pair(PresetScan *scan, bool identity)
{
    const LatticePair *pair = lattice_pair(0);

    for (Role role = ROLE_CONTROL; role <= ROLE_PROBE; role++) {
        Conv conv = conv_whole(
            shape_of(pair->cout, role == ROLE_PROBE ? pair->cin_on : pair->cin_off, KIND_FP16));
        conv.identity = identity;
        scan->arms[scan->arm_count++] = (PresetArm){role, conv};
    }
}

/* Each walk is a short scan of the stock pair, so it takes the very steps that `run` does. */
static void write_route(Walks *walks, JsonWriter *json)
{
    const RouteAndDialect way = walks->attempt.way;
    PresetScan scan = {0};

    add_stock_pair(&scan, false);

    AttemptOutcome outcome = walk(walks, &scan, "Trying", json, NULL);
    const cJSON *plan = plan_of(&outcome);
    write_steps(way.route, &outcome, json);
    json_put_value(json, "strides", outcome.strides);
    if (json_get(plan, "operations"))
        json_put_value(json, "plan", plan);
    if (outcome.result) {
        const PairFigures pair =
            figures_of_pair(&outcome, way.route, &walks->host->chip, 0, CALLS_ALL);
        json_put_value(json, "arm", arm_at(&outcome, 0));
        figures_write(&pair, json, "pair");
        if (pair.objection == OBJECTION_NONE) {
            walks->working.items[walks->working.count++] = way;
            figures_add_ratio(&walks->ratios, pair.ratio);
        }
    }
    end_walk(&outcome, json);
}

/* The profiler's own sequence is the start of a run of calls from cold. */
static void write_cold_start(Walks *walks, JsonWriter *json)
{
    const Chip *chip = &walks->host->chip;
    RouteAndDialect *way = &walks->attempt.way;
    PresetScan scan = {0};

    *way = walks->working.items[0];
    for (size_t i = 0; i < walks->working.count; i++)
        if (walks->working.items[i].route == ROUTE_PACKAGE)
            *way = walks->working.items[i];
    add_stock_pair(&scan, true);
    walks->attempt.cold_calls = COLD_CALLS;

    AttemptOutcome outcome = walk(walks, &scan, "Timing a cold start on", json, "cold_start");
    if (outcome.result) {
        const PairFigures first = figures_of_pair(&outcome, way->route, chip, 0, CALLS_OF_PROFILER);
        const PairFigures last = figures_of_pair(&outcome, way->route, chip, 0,
                                                 (CallRange){COLD_CALLS * 3 / 4, COLD_CALLS / 4});
        figures_write(&first, json, "profiler");
        figures_write(&last, json, "last_quarter");
        json_put_value(json, "arms", json_get(outcome.result, "arms"));
    }
    walks->attempt.cold_calls = 0;
    end_walk(&outcome, json);
}

/* Only our text can leave the identity out. */
static void write_identity(Walks *walks, JsonWriter *json)
{
    const RouteAndDialect way = walks->attempt.way = walks->working.items[0];
    PresetScan scan = {0};

    if (route_takes_packages(way.route))
        return;
    add_stock_pair(&scan, false);
    add_stock_pair(&scan, true);

    AttemptOutcome outcome = walk(walks, &scan, "Timing the identity on", json, "identity");
    for (size_t i = 0; outcome.result && i < 2; i++) {
        const PairFigures pair =
            figures_of_pair(&outcome, way.route, &walks->host->chip, 2 * i, CALLS_ALL);
        figures_write(&pair, json, i == 0 ? "without" : "with");
    }
    end_walk(&outcome, json);
}

static void write_routes(Walks *walks, const Ways *ways, JsonWriter *json)
{
    json_open_array(json, "routes");
    for (size_t i = 0; i < ways->count && may_go_on(walks); i++) {
        walks->attempt.way = ways->items[i];
        write_route(walks, json);
    }
    json_close(json);
    figures_write_agreement(&walks->ratios, json);
    if (walks->working.count > 0 && may_go_on(walks))
        write_cold_start(walks, json);
    if (walks->working.count > 0 && may_go_on(walks))
        write_identity(walks, json);
}

/* The stock probe, and a small model of every other kind that we can build. */
static PresetScan every_kind(void)
{
    const Shape probe = shape_of(lattice_pair(0)->cout, lattice_pair(0)->cin_on, KIND_FP16);
    PresetScan scan = {.arms = {{ROLE_PROBE, conv_whole(probe)}}, .arm_count = 1};
    Error ignored;

    for (Kind kind = KIND_FP16 + 1; kind < KIND_UNKNOWN; kind++) {
        Conv conv = conv_whole(shape_of(SMALL_CHANNELS, SMALL_CHANNELS, kind));
        conv.shape.parts = conv_is_split(&conv) ? SMALL_PARTS : 1;
        if (conv_validate(&conv, &ignored))
            scan.arms[scan.arm_count++] = (PresetArm){ROLE_POINT, conv};
    }
    return scan;
}

static void write_kinds(const AttemptOutcome *outcome, JsonWriter *json)
{
    static const char *const lists[] = {"arms", "refused"};
    const cJSON *arm;

    json_open_array(json, "kinds");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        cJSON_ArrayForEach(arm, json_get_array(outcome->result, lists[i])) {
            Fault fault;
            fault_read(&fault, json_get_object(arm, "error"));
            json_open_object(json, NULL);
            json_put_text(json, "kind", json_get_text(arm, "kind"));
            json_put_bool(json, "ok", !fault_is_set(&fault) && attempt_arm_passed(arm, &fault));
            if (fault_is_set(&fault))
                fault_write(&fault, json, "error");
            json_close(json);
        }
    }
    json_close(json);
}

/* On the CPU, which tells a fault in our package from one on the way to the engine. */
static void write_packages(Walks *walks, JsonWriter *json)
{
    const PresetScan scan = every_kind();

    walks->attempt.units = (UnitsList){{DEVICE_CPU}, 1};
    walks->attempt.protocol = (Protocol){.rounds = 1, .timed = 1};
    walks->attempt.rest_owed = false;
    json_open_array(json, "packages");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT && may_go_on(walks); dialect++) {
        if (!ways_has_dialect(&walks->host->os, dialect))
            continue;
        walks->attempt.way = (RouteAndDialect){ROUTE_CORE_ML, dialect};

        AttemptOutcome outcome = walk(walks, &scan, "Checking packages on the CPU, by", json, NULL);
        write_kinds(&outcome, json);
        end_walk(&outcome, json);
    }
    json_close(json);
}

void walks_write(const Host *host, RouteChoice routes, JsonWriter *json)
{
    Error refusal;
    const bool has_engine = host_check(host, &refusal);
    const bool packages = (has_engine || error_is(&refusal, "virtual_machine")) &&
                          (routes == ROUTE_AUTO || routes >= route_choose(ROUTE_PACKAGE));
    const Ways ways = ways_for(&host->os, routes);
    const double expected_s =
        (has_engine ? COLD_WALK_S + USUAL_WALK_S * (double)(ways.count + 1) : 0) +
        (packages ? USUAL_WALK_S * DIALECT_COUNT : 0);
    Walks walks = {
        .host = host,
        .progress = progress_new(&host->system, expected_s),
        .attempt = {.protocol = {.rounds = 3, .warm = 3, .timed = 12},
                    .seed = randombytes_random()},
    };

    workspace_sweep(&host->system);
    if (has_engine)
        write_routes(&walks, &ways, json);
    if (packages && may_go_on(&walks))
        write_packages(&walks, json);
    progress_clear(&walks.progress);
    json_put_text(json, "busy", walks.busy.code[0] ? walks.busy.message : NULL);
}
