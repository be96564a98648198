/* Completion blocks, by clang's Block-ABI-Apple.rst. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include "tests/virtual-mac/core/vclock.h"
#include "tests/virtual-mac/standins/CoreML/classes.h"

#define SIGNATURE "v24@?0@8@16"
#define ANSWER_NS (5 * NS_PER_MS)

enum { HAS_HELPERS = 1 << 25, IS_GLOBAL = 1 << 28, HAS_SIGNATURE = 1 << 30 };
enum { BLOCK_SIZE_MAX = 1 << 16, FINISH_S = 5 };

typedef struct Block Block;

typedef struct {
    unsigned long reserved, size;
    union {
        const char *signature;
        struct {
            void (*copy)(Block *to, const Block *from);
            void (*dispose)(const Block *block);
            const char *signature;
        } helped;
    };
} Descriptor;

struct Block {
    const void *kind;
    int32_t flags, reserved;
    void (*invoke)(Block *block, id result, id error);
    const Descriptor *descriptor;
};

struct Handler {
    Block *block;
    Block seen; /* its first fields, as they were when it was given */
    id result;
    NSError *error;
    sem_t *started;
};

/* Held for reading from the moment that a thread calls its handler until it has let go of all. */
static pthread_rwlock_t finishing = PTHREAD_RWLOCK_INITIALIZER;

/* A caller may exit as soon as its handler has run, and has then leaked nothing. */
__attribute__((destructor)) static void let_threads_finish(void)
{
    struct timespec deadline = {time(NULL) + FINISH_S, 0};
    pthread_rwlock_timedwrlock(&finishing, &deadline);
}

static bool is_symbol(const void *address, const char *name)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_saddr == address &&
           support_equal(info.dli_sname, name);
}

static bool is_on_stack(const void *address)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)address - (uintptr_t)lowest < size;
}

/* The compiler puts each object's class, in quotes, after its @. */
static bool is_handler_signature(const char *given)
{
    for (const char *wanted = SIGNATURE; given && *given == *wanted; wanted++) {
        if (!*given++)
            return true;
        if (*given == '"' && (given = strchr(given + 1, '"')))
            given++;
    }
    return false;
}

/* What is wrong with it, or NULL. */
static const char *fault_of(const Block *block)
{
    if (!block)
        return "is NULL";
    bool is_global = is_symbol(block->kind, "_NSConcreteGlobalBlock");
    if (!is_global && !is_symbol(block->kind, "_NSConcreteStackBlock"))
        return "does not start with the address of _NSConcreteGlobalBlock or _NSConcreteStackBlock";
    if ((block->flags & ~(HAS_HELPERS | HAS_SIGNATURE)) != (is_global ? IS_GLOBAL : 0) ||
        block->reserved != 0)
        return "has flags that do not go with its class";
    const Descriptor *descriptor = block->descriptor;
    if (!block->invoke || !descriptor)
        return "has no function or no descriptor";
    if ((is_global && is_on_stack(block)) || is_on_stack(descriptor))
        return "may be used after the call returns, and needs something that is on the stack";
    if (descriptor->reserved != 0 || descriptor->size < sizeof(Block) ||
        descriptor->size > BLOCK_SIZE_MAX)
        return "has a descriptor that does not give 0 and its size";
    if ((block->flags & HAS_SIGNATURE) &&
        !is_handler_signature(block->flags & HAS_HELPERS ? descriptor->helped.signature
                                                         : descriptor->signature))
        return "does not have the signature " SIGNATURE;
    return NULL;
}

Handler *handler_take(void *given)
{
    bridge_require_pool("Core ML");
    Block *block = given;
    const char *fault = fault_of(block);
    if (fault)
        SESSION_CRASH("the completion block %s", fault);
    Handler *handler = support_allocate(1, sizeof *handler);
    *handler = (Handler){.block = block, .seen = *block};
    if (block->flags & IS_GLOBAL)
        return handler;
    size_t size = block->descriptor->size;
    handler->block = memcpy(support_allocate(size, 1), block, size);
    if (block->flags & HAS_HELPERS)
        block->descriptor->helped.copy(handler->block, block);
    return handler;
}

static void require_unchanged(const Handler *handler)
{
    if (memcmp(handler->block, &handler->seen, sizeof(Block)) != 0)
        SESSION_CRASH("the completion block was changed or freed while Core ML held it");
}

void handler_abandon(Handler *handler)
{
    if (!(handler->seen.flags & IS_GLOBAL))
        free(handler->block);
    free(handler);
}

void handler_call_now(Handler *handler, id result, NSError *error)
{
    require_unchanged(handler);
    handler->block->invoke(handler->block, result, error);
    require_unchanged(handler);
    if ((handler->seen.flags & (IS_GLOBAL | HAS_HELPERS)) == HAS_HELPERS)
        handler->block->descriptor->helped.dispose(handler->block);
    handler_abandon(handler);
}

static void *answer(void *argument)
{
    Handler *handler = argument;
    id result = handler->result;
    NSError *error = handler->error;
    /* From here on, a caller that waits on the virtual clock cannot run past this thread. */
    vclock_join();
    sem_post(handler->started);
    vclock_wait(ANSWER_NS);

    pthread_rwlock_rdlock(&finishing);
    GSRegisterCurrentThread();
    {
        WITH_POOL();
        handler_call_now(handler, [result autorelease], [error autorelease]);
    }
    GSUnregisterCurrentThread();
    pthread_rwlock_unlock(&finishing);
    return NULL;
}

void handler_call_later(Handler *handler, id result, NSError *error)
{
    sem_t started;
    sem_init(&started, 0, 0);
    handler->result = [result retain];
    handler->error = [error retain];
    handler->started = &started;
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer, handler) != 0)
        support_die("cannot start a thread");
    pthread_detach(thread);
    while (sem_wait(&started) != 0)
        continue;
    sem_destroy(&started);
}
