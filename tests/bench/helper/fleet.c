#include <pthread.h>

#include "aggregator/store/store.h"
#include "common/base/file.h"
#include "tests/bench/helper/commands.h"
#include "tests/bench/helper/crew.h"
#include "tests/bench/helper/invent.h"

enum { OPTION_COUNT, OPTION_FIRST, OPTION_MACHINES, OPTION_OUT, OPTION_DB };

static const CliOption options[] = {
    [OPTION_COUNT] = {"count", "N", "how many bundles"},
    [OPTION_FIRST] = {"first", "N", "the number of the first, to carry on from another fleet (0)"},
    [OPTION_MACHINES] = {"machines", "N", "how many keys to draw from"},
    [OPTION_OUT] = {"out", "DIR", "write them there as files"},
    [OPTION_DB] = {"db", "FILE", "or check them as `ingest` does, and put them in this store"},
    {0},
};

typedef struct {
    Population population;
    uint32_t first;
    const char *folder;
    pthread_mutex_t lock; /* over the store */
    Store *store;
} Order;

static bool write_files(size_t first, size_t end, void *context, Error *err)
{
    const Order *order = context;
    Buf bundle = buf_new(BUNDLE_MAX_PACKED);
    bool ok = true;
    Path path;
    Id id;

    for (size_t i = first; ok && i < end; i++) {
        buf_clear(&bundle);
        ok = invent_bundle(&order->population, order->first + i, &bundle, &id, err) &&
             path_format(&path, err, "%s/%s" BUNDLE_SUFFIX, order->folder, id_format(&id).text) &&
             file_write(path.text, bundle.data, bundle.size, err);
    }
    buf_free(&bundle);
    return ok;
}

static bool put_entries(Order *order, const Entry *entries, size_t count, Error *err)
{
    StoreOutcome outcome;

    pthread_mutex_lock(&order->lock);
    bool ok = store_begin(order->store, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = store_put(order->store, &entries[i], &outcome, err);
    ok = ok && store_commit(order->store, err);
    store_rollback(order->store);
    pthread_mutex_unlock(&order->lock);
    return ok;
}

static bool fill_store(size_t first, size_t end, void *context, Error *err)
{
    Order *order = context;
    const size_t count = end - first;
    Entry *entries = calloc(count, sizeof *entries);
    Buf bundle = buf_new(BUNDLE_MAX_PACKED);
    bool ok = true;
    Id id;

    if (!entries)
        return error_no_memory(err);
    for (size_t i = 0; ok && i < count; i++) {
        buf_clear(&bundle);
        ok = invent_bundle(&order->population, order->first + first + i, &bundle, &id, err) &&
             entry_from_bundle(&entries[i], bundle.data, bundle.size, err);
    }
    ok = ok && put_entries(order, entries, count, err);
    for (size_t i = 0; i < count; i++)
        entry_free(&entries[i]);
    free(entries);
    buf_free(&bundle);
    return ok;
}

/* Files are packed as the agent packs them. A store is only for making tables, which unpacks
 * nothing, so it gets the quickest level. */
static bool deliver(Order *order, const char *db, uint32_t count, Error *err)
{
    order->population.level = db ? 1 : BUNDLE_LEVEL;
    if (!db)
        return file_make_folders(order->folder, 0777, err) &&
               crew_run(count, write_files, order, err);
    order->store = store_open(db, STORE_MAY_CREATE, err);
    return order->store && crew_run(count, fill_store, order, err);
}

static CliStatus run(const CliArgs *args, Error *err)
{
    Order order = {.folder = args->values[OPTION_OUT], .lock = PTHREAD_MUTEX_INITIALIZER};
    Population *population = &order.population;
    uint32_t count = 0;

    if (args->operand_count != 2 || !order.folder == !args->values[OPTION_DB])
        return cli_status(error_set(err, ERROR_USAGE, "give two payloads, and --out or --db"));
    const bool ok =
        cli_require(args, OPTION_COUNT, err) && cli_require(args, OPTION_MACHINES, err) &&
        cli_uint(args, OPTION_COUNT, 1, UINT32_MAX, &count, err) &&
        cli_uint(args, OPTION_FIRST, 0, UINT32_MAX, &order.first, err) &&
        cli_uint(args, OPTION_MACHINES, 1, UINT32_MAX, &population->machines, err) &&
        (population->stock = json_read_file(args->operands[0], BUNDLE_MAX_UNPACKED, err)) &&
        (population->dual = json_read_file(args->operands[1], BUNDLE_MAX_UNPACKED, err)) &&
        deliver(&order, args->values[OPTION_DB], count, err);

    store_close(order.store);
    cJSON_Delete(population->stock);
    cJSON_Delete(population->dual);
    return cli_status(ok);
}

const CliCommand command_fleet = {
    .name = "fleet",
    .operands = "STOCK.json DUAL.json",
    .summary = "make signed, simulated bundles after two payloads of the agent",
    .options = options,
    .run = run,
};
