/* The SMC's user client, as vladkens/macmon and metaspartan/mactop call it. */
#include "tests/virtual-mac/core/power.h"
#include "tests/virtual-mac/standins/IOKit/handles.h"

enum {
    SELECTOR = 2,
    COMMAND_READ = 5,
    COMMAND_KEY_INFO = 9,
    RESULT_BAD_SIZE = 135,
    RESULT_NO_KEY = 132,
    KEY_PSTR = 0x50535452,
    TYPE_FLOAT = 0x666c7420,
};

typedef struct {
    uint32_t key;
    uint8_t version_and_limits[24];
    uint32_t size, type;
    uint8_t attributes[4];
    uint8_t result, status, command, padding;
    uint32_t index;
    uint8_t value[32];
} Message;

_Static_assert(sizeof(Message) == 80 && offsetof(Message, command) == 42, "the driver's layout");

int IOServiceOpen(uint32_t service, uint32_t task, uint32_t type, uint32_t *connection)
{
    ACCOUNT();
    WITH_POOL();
    NSDictionary *found = handle_object(service, HANDLE_SERVICE, __func__);
    if (task != TASK_PORT)
        SESSION_CRASH("%s was given 0x%x, which is not the value of mach_task_self_", __func__,
                      task);
    if (type != 0 || ![[found objectForKey:@"class"] isEqual:@"AppleSMC"])
        return IO_UNSUPPORTED;
    *connection = handle_open(HANDLE_CONNECTION, found);
    return 0;
}

int IOServiceClose(uint32_t connection)
{
    ACCOUNT();
    WITH_POOL();
    if (!connection)
        return IO_BAD_ARGUMENT;
    handle_close(connection, HANDLE_CONNECTION, __func__);
    return 0;
}

static Message reply_to(const Message *question)
{
    if (question->command != COMMAND_READ && question->command != COMMAND_KEY_INFO)
        SESSION_CRASH("the SMC was sent command %u; only reading is safe", question->command);
    if (question->key != KEY_PSTR ||
        support_equal(support_text(session_part("power"), "sensor"), "no_key"))
        return (Message){.result = RESULT_NO_KEY};
    if (question->command == COMMAND_KEY_INFO)
        return (Message){.size = sizeof(float), .type = TYPE_FLOAT};
    if (question->size != sizeof(float))
        return (Message){.result = RESULT_BAD_SIZE};

    Message reply = {0};
    float watts = power_read_sensor();
    memcpy(reply.value, &watts, sizeof watts);
    return reply;
}

int IOConnectCallStructMethod(uint32_t connection, uint32_t selector, const void *in,
                              size_t in_size, void *out, size_t *out_size)
{
    ACCOUNT();
    handle_object(connection, HANDLE_CONNECTION, __func__);
    Message message;
    if (selector != SELECTOR || in_size != sizeof message || *out_size != sizeof message)
        return IO_BAD_ARGUMENT;
    memcpy(&message, in, sizeof message);
    message = reply_to(&message);
    memcpy(out, &message, sizeof message);
    return 0;
}
