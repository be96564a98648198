/* The baseline for the agent's timer: the virtual Mac's evaluate alone, under --no-evaluate. */
#include "agent/ane/ane_route.h"
#include "common/base/stats.h"
#include "tests/bench/helper/commands.h"

enum { BATCHES = 101, CALLS_PER_BATCH = 1000, SURFACE_BYTES = 64 };

typedef bool (*SendEvaluate)(ObjcId, ObjcSel, ObjcId model, ObjcId options, ObjcId request,
                             unsigned qos, ObjcId *error);

/* The clock is read once a batch, so its cost does not count. */
static bool time_batch(const AneModel *model, ObjcId request, double *call_ns, Fault *fault)
{
    const Runtime *runtime = &model->ane->runtime;
    const SendEvaluate send = (SendEvaluate)runtime->objc_msgSend;
    void *pool = runtime_push_pool(runtime);
    ObjcId error = NULL;
    bool ok = true;

    const uint64_t start_ns = system_clock_ns(&model->ane->system, SYSTEM_CLOCK_AWAKE);
    for (int call = 0; ok && call < CALLS_PER_BATCH; call++)
        ok = send(model->client, runtime->selectors[METHOD_CLIENT_EVALUATE], model->object,
                  model->evaluate_options, request, ANE_QOS_USER_INTERACTIVE, &error);
    const uint64_t end_ns = system_clock_ns(&model->ane->system, SYSTEM_CLOCK_AWAKE);

    *call_ns = (double)(end_ns - start_ns) / CALLS_PER_BATCH;
    runtime_pop_pool(runtime, pool);
    return ok || fault_set(fault, "evaluate", "run this under virtual-mac --no-evaluate");
}

static bool time_evaluate(const Ane *ane, double *call_ns, Fault *fault)
{
    Surface surface = {0};
    const AneBinding binding = {&surface, 0};
    AneModel model = {0};
    ObjcId request = NULL;
    double batch_ns[BATCHES] = {0};

    bool ok = ane_model_open(&model, ane, "/never-compiled", fault) &&
              surface_new(&surface, &ane->surfaces, SURFACE_BYTES, fault) &&
              (request = ane_new_request(ane, &binding, 1, &binding, 1, 0, fault));
    for (size_t i = 0; ok && i < BATCHES; i++)
        ok = time_batch(&model, request, &batch_ns[i], fault);
    *call_ns = stats_median(batch_ns, BATCHES);
    if (request)
        ane_free_request(ane, request);
    surface_free(&surface);
    ane_model_close(&model);
    return ok;
}

static CliStatus run(const CliArgs *args, Error *err)
{
    double call_ns;
    Fault fault;
    Ane ane;

    (void)args;
    if (!ane_open(&ane, ANE_ROUTE_CLIENT, &fault) || !time_evaluate(&ane, &call_ns, &fault))
        return cli_status(error_set(err, "failed", "%s: %s", fault.step, fault.text));
    printf("%.1f\n", call_ns);
    return CLI_DONE;
}

const CliCommand command_bare_evaluate = {
    .name = "bare-evaluate",
    .summary = "print the nanoseconds that one evaluate takes when it does nothing",
    .run = run,
};
