/* sysctl, clocks, the temporary folder and notifications, with Darwin's numbers. The error codes
 * used here have the same values on Linux. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/session.h"
#include "tests/virtual-mac/core/vclock.h"

enum {
    DARWIN_REALTIME = 0,
    DARWIN_MONOTONIC_RAW = 4,
    DARWIN_MONOTONIC = 6,
    DARWIN_UPTIME_RAW = 8,
    DARWIN_USER_TEMP_DIR = 65537,
    NOTIFY_INVALID_TOKEN = 2,
};

/* The counter runs at 24 MHz: three ticks take 125 ns. */
enum { TICKS = 3, TICKS_NS = 125 };
enum { BRAND_PROPERTY_SIZE = 32, LOAD_AVERAGES = 3, TOKENS_MAX = 64, READS_BEFORE_TICK = 16 };

int sysctlbyname(const char *name, void *old_value, size_t *size, void *new_value, size_t new_size);
uint64_t clock_gettime_nsec_np(uint32_t clock);
uint32_t notify_register_check(const char *name, int *token);
uint32_t notify_get_state(int token, uint64_t *state);
uint32_t notify_cancel(int token);

uint32_t mach_task_self_ = TASK_PORT;

static struct {
    bool is_held;
    uint64_t state;
} tokens[TOKENS_MAX];

static int fail_with(int code)
{
    errno = code;
    return -1;
}

/* Gives `length` bytes, and zeros up to `total`. */
static int answer(void *buffer, size_t *size, const void *bytes, size_t length, size_t total)
{
    if (buffer && *size < total)
        return fail_with(ENOMEM);
    if (buffer)
        memcpy(memset(buffer, 0, total), bytes, length);
    *size = total;
    return 0;
}

int sysctlbyname(const char *name, void *old_value, size_t *size, void *new_value, size_t new_size)
{
    ACCOUNT();
    if (new_value || new_size)
        return fail_with(EPERM);
    if (support_equal(name, "kern.boottime")) {
        int64_t timeval[] = {(int64_t)(session_shared()->boot_date_ns / NS_PER_S), 0};
        return answer(old_value, size, timeval, sizeof timeval, sizeof timeval);
    }
    const cJSON *value = support_member(session_part("sysctl"), name);
    if (cJSON_IsString(value)) {
        /* The brand comes at the size of its device tree property, so NULs can follow it. */
        size_t length = strlen(value->valuestring) + 1;
        size_t unit = support_equal(name, "machdep.cpu.brand_string") ? BRAND_PROPERTY_SIZE : 1;
        return answer(old_value, size, value->valuestring, length, support_round_up(length, unit));
    }
    if (!cJSON_IsNumber(value))
        return fail_with(ENOENT);
    int64_t number = (int64_t)value->valuedouble;
    bool is_wide = support_equal(name, "hw.memsize") || number > INT32_MAX;
    size_t width = is_wide ? sizeof(int64_t) : sizeof(int32_t);
    return answer(old_value, size, &number, width, width);
}

/* A caller that spins on the clock must see it move. */
static uint64_t read_uptime_ns(void)
{
    static _Thread_local uint64_t last_ns;
    static _Thread_local unsigned repeats;
    uint64_t now_ns = vclock_uptime_ns();
    repeats = now_ns == last_ns ? repeats + 1 : 0;
    last_ns = now_ns;
    if (repeats == READS_BEFORE_TICK)
        vclock_wait(NS_PER_US);
    return now_ns * TICKS / TICKS_NS * TICKS_NS / TICKS;
}

uint64_t clock_gettime_nsec_np(uint32_t clock)
{
    ACCOUNT();
    uint64_t uptime_ns = read_uptime_ns();
    uint64_t since_boot_ns = uptime_ns + session_shared()->slept_ns;
    switch (clock) {
    case DARWIN_UPTIME_RAW:
        return uptime_ns;
    case DARWIN_MONOTONIC_RAW:
        return since_boot_ns;
    case DARWIN_MONOTONIC:
        return since_boot_ns / NS_PER_US * NS_PER_US;
    case DARWIN_REALTIME:
        return (session_shared()->boot_date_ns + since_boot_ns) / NS_PER_US * NS_PER_US;
    default:
        errno = EINVAL;
        return 0;
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int nanosleep(const struct timespec *duration, struct timespec *left)
{
    ACCOUNT();
    if (duration->tv_sec < 0 || duration->tv_nsec < 0 || duration->tv_nsec >= (long)NS_PER_S)
        return fail_with(EINVAL);
    if (session_shared()->real_clock) {
        int code = clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
        return code == 0 ? 0 : fail_with(code);
    }
    vclock_wait((uint64_t)duration->tv_sec * NS_PER_S + (uint64_t)duration->tv_nsec);
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
size_t confstr(int name, char *buffer, size_t size)
{
    ACCOUNT();
    if (name != DARWIN_USER_TEMP_DIR) {
        errno = EINVAL;
        return 0;
    }
    char *path = session_path(TEMPORARY_PATH);
    int length = snprintf(buffer, buffer ? size : 0, "%s", path);
    free(path);
    return (size_t)length + 1;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int getloadavg(double averages[], int count)
{
    ACCOUNT();
    int given = 0;
    for (; given < count && given < LOAD_AVERAGES; given++)
        averages[given] = support_number(session_part("conditions"), "load");
    return given;
}

/* A name that nobody sets reads as 0, so a misspelt one looks like a cool Mac. */
static uint64_t state_of(const char *name)
{
    const cJSON *conditions = session_part("conditions");
    if (support_equal(name, "com.apple.system.thermalpressurelevel"))
        return (uint64_t)support_number(conditions, "thermal_level");
    return support_equal(name, "com.apple.system.lowpowermode") &&
           cJSON_IsTrue(support_member(conditions, "low_power"));
}

static bool is_token(int token)
{
    return token >= 0 && token < TOKENS_MAX && tokens[token].is_held;
}

uint32_t notify_register_check(const char *name, int *token)
{
    ACCOUNT();
    for (*token = 0; is_token(*token);)
        ++*token;
    if (*token == TOKENS_MAX)
        SESSION_CRASH("%d notify tokens are held at once", TOKENS_MAX);
    tokens[*token].is_held = true;
    tokens[*token].state = state_of(name);
    session_hold(HELD_NOTIFY_TOKEN);
    return 0;
}

uint32_t notify_get_state(int token, uint64_t *state)
{
    ACCOUNT();
    if (!is_token(token))
        return NOTIFY_INVALID_TOKEN;
    *state = tokens[token].state;
    return 0;
}

uint32_t notify_cancel(int token)
{
    ACCOUNT();
    if (!is_token(token))
        return NOTIFY_INVALID_TOKEN;
    tokens[token].is_held = false;
    session_give_back(HELD_NOTIFY_TOKEN);
    return 0;
}
