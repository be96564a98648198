#include "agent/darwin/smc.h"

#include <math.h>

#include "agent/darwin/system.h"
#include "common/base/text.h"

#define STEP "sensor"

enum {
    SELECTOR = 2,
    COMMAND_READ = 5,
    COMMAND_KEY_INFO = 9,
    KEY_PSTR = 0x50535452,   /* 'PSTR' */
    TYPE_FLOAT = 0x666C7420, /* 'flt ' */
};

/* Both the question and the answer. */
typedef struct {
    uint32_t key;
    uint8_t unused[24];
    uint32_t size, type;
    uint32_t attributes;
    uint8_t result, status, command;
    uint32_t index;
    float value;
    uint8_t rest_of_value[28];
} Message;

_Static_assert(sizeof(Message) == 80 && offsetof(Message, value) == 48, "the driver's layout");

static const LibrarySymbol iokit_symbols[] = {
    {LIBRARY_NEEDS(Smc, IOServiceOpen)},
    {LIBRARY_NEEDS(Smc, IOServiceClose)},
    {LIBRARY_NEEDS(Smc, IOConnectCallStructMethod)},
    {0},
};

static const LibrarySymbol system_symbols[] = {{LIBRARY_NEEDS(Smc, mach_task_self_)}, {0}};

static bool open_libraries(Smc *smc, IoKit *iokit, Error *err)
{
    const Library calls = {iokit_library.name, iokit_library.path, iokit_symbols};
    const Library task = {system_library.name, system_library.path, system_symbols};

    return iokit_open(iokit, err) && library_open(&calls, smc, err) &&
           library_open(&task, smc, err);
}

/* macmon opens the service of this name, and mactop the first. */
static void connect_to(const IoKit *iokit, IoObject service, const char *name, void *context)
{
    Smc *smc = context;
    IoObject connection = 0;

    (void)iokit;
    if ((smc->connection && !text_equal(name, "AppleSMCKeysEndpoint")) ||
        smc->IOServiceOpen(service, *smc->mach_task_self_, 0, &connection) != 0)
        return;
    smc_close(smc);
    smc->connection = connection;
}

/* The call can succeed with a refusal in `result`. */
static bool ask(const Smc *smc, Message question, Message *answer)
{
    size_t size = sizeof *answer;

    question.key = KEY_PSTR;
    *answer = (Message){0};
    return smc->IOConnectCallStructMethod(smc->connection, SELECTOR, &question, sizeof question,
                                          answer, &size) == 0 &&
           answer->result == 0;
}

bool smc_open(Smc *smc, Fault *fault)
{
    Message answer;
    IoKit iokit;
    Error err;

    *smc = (Smc){0};
    if (!open_libraries(smc, &iokit, &err))
        return fault_from_error(fault, STEP, &err);
    iokit_visit(&iokit, "AppleSMC", connect_to, smc);
    if (!smc->connection)
        return fault_set(fault, STEP, "there is no AppleSMC service that will open");
    if (!ask(smc, (Message){.command = COMMAND_KEY_INFO}, &answer))
        return fault_set(fault, STEP, "the SMC has no power reading PSTR (result %d)",
                         answer.result);
    if (answer.size != sizeof answer.value || answer.type != TYPE_FLOAT)
        return fault_set(fault, STEP, "the SMC's PSTR is %u bytes of type 0x%08x, and not a float",
                         answer.size, answer.type);
    return true;
}

void smc_close(Smc *smc)
{
    if (smc->connection)
        smc->IOServiceClose(smc->connection);
    smc->connection = 0;
}

double smc_read_watts(const Smc *smc)
{
    Message answer;

    return ask(smc, (Message){.command = COMMAND_READ, .size = sizeof answer.value}, &answer)
               ? (double)answer.value
               : (double)NAN;
}
