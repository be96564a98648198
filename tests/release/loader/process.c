/* Spawning and waiting. Darwin's file actions and attributes are pointers, here to glibc's. */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/release/loader/loader.h"

DEFINE_TABLE(spawn_flags, DARWIN_SPAWN_FLAGS);
DEFINE_TABLE(wait_flags, DARWIN_WAIT_FLAGS);

typedef posix_spawn_file_actions_t *Actions;
typedef posix_spawnattr_t *Attributes;

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        loader_fail("out of memory");
    return memory;
}

static int darwin_posix_spawn_file_actions_init(Actions *actions)
{
    *actions = allocate(sizeof **actions);
    return error_to_darwin(posix_spawn_file_actions_init(*actions));
}

static int darwin_posix_spawn_file_actions_destroy(Actions *actions)
{
    posix_spawn_file_actions_destroy(*actions);
    free(*actions);
    *actions = NULL;
    return 0;
}

static int darwin_posix_spawn_file_actions_addclose(Actions *actions, int fd)
{
    return error_to_darwin(posix_spawn_file_actions_addclose(*actions, fd));
}

static int darwin_posix_spawn_file_actions_adddup2(Actions *actions, int from, int to)
{
    return error_to_darwin(posix_spawn_file_actions_adddup2(*actions, from, to));
}

static int darwin_posix_spawn_file_actions_addopen(Actions *actions, int fd, const char *path,
                                                   int flags, uint16_t mode)
{
    flags = open_flags_to_host(flags);
    return error_to_darwin(posix_spawn_file_actions_addopen(*actions, fd, path, flags, mode));
}

static int darwin_posix_spawnattr_init(Attributes *attributes)
{
    *attributes = allocate(sizeof **attributes);
    return error_to_darwin(posix_spawnattr_init(*attributes));
}

static int darwin_posix_spawnattr_destroy(Attributes *attributes)
{
    posix_spawnattr_destroy(*attributes);
    free(*attributes);
    *attributes = NULL;
    return 0;
}

static int darwin_posix_spawnattr_setflags(Attributes *attributes, short flags)
{
    short host = (short)flags_to_host(&spawn_flags, flags);
    return error_to_darwin(posix_spawnattr_setflags(*attributes, host));
}

static int darwin_posix_spawnattr_setpgroup(Attributes *attributes, pid_t group)
{
    return error_to_darwin(posix_spawnattr_setpgroup(*attributes, group));
}

static int darwin_posix_spawnattr_setsigdefault(Attributes *attributes, const DarwinSignalSet *set)
{
    sigset_t host = signal_set_to_host(*set);
    return error_to_darwin(posix_spawnattr_setsigdefault(*attributes, &host));
}

static int darwin_posix_spawnattr_setsigmask(Attributes *attributes, const DarwinSignalSet *set)
{
    sigset_t host = signal_set_to_host(*set);
    return error_to_darwin(posix_spawnattr_setsigmask(*attributes, &host));
}

/* The arguments that make the launcher run the Mach-O at `path`. The caller frees the array. */
static const char **launcher_arguments(const char *path, char *const *argv)
{
    size_t count = 1;
    while (argv[count])
        count++;
    const char **arguments = allocate((count + 2) * sizeof *arguments);
    memcpy(arguments + 1, argv, count * sizeof *arguments);
    arguments[0] = loader_launcher();
    arguments[1] = path;
    return arguments;
}

/* A Mach-O gets a loader of its own. Any other program must be one of the virtual Mac's. */
static int darwin_posix_spawn(pid_t *process, const char *path, const Actions *actions,
                              const Attributes *attributes, char *const *argv,
                              char *const *environment)
{
    char buffer[PATH_MAX];
    const char **wrapped = image_is_macho(path) ? launcher_arguments(path, argv) : NULL;
    int result = posix_spawn(process, wrapped ? loader_launcher() : path_in_sysroot(path, buffer),
                             actions ? *actions : NULL, attributes ? *attributes : NULL,
                             wrapped ? (char *const *)wrapped : argv, environment);
    free(wrapped);
    return error_to_darwin(result);
}

/* A status has the same layout on both systems, but may hold a signal's number. */
static pid_t darwin_waitpid(pid_t process, int *status, int flags)
{
    pid_t ended = waitpid(process, status, flags_to_host(&wait_flags, flags));
    if (ended > 0 && status && WIFSIGNALED(*status))
        *status += signal_to_darwin(WTERMSIG(*status)) - WTERMSIG(*status);
    return ended;
}

const Import process_imports[] = {
    ADAPTED(posix_spawn),
    ADAPTED(posix_spawn_file_actions_addclose),
    ADAPTED(posix_spawn_file_actions_adddup2),
    ADAPTED(posix_spawn_file_actions_addopen),
    ADAPTED(posix_spawn_file_actions_destroy),
    ADAPTED(posix_spawn_file_actions_init),
    ADAPTED(posix_spawnattr_destroy),
    ADAPTED(posix_spawnattr_init),
    ADAPTED(posix_spawnattr_setflags),
    ADAPTED(posix_spawnattr_setpgroup),
    ADAPTED(posix_spawnattr_setsigdefault),
    ADAPTED(posix_spawnattr_setsigmask),
    ADAPTED(waitpid),
    {0},
};
