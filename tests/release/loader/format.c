/* The printf and scanf families. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/release/loader/loader.h"

/* Darwin's va_list is a pointer to the stack. Linux's also counts the saved registers that are
 * left, and here none is (AAPCS64, "The va_list type"). */
typedef union {
    struct {
        void *stack, *general_top, *vector_top;
        int general_offset, vector_offset;
    } fields;
    va_list list;
} HostList;

static int darwin_vfprintf(FILE *stream, const char *format, void *stack)
{
    HostList arguments = {.fields.stack = stack};
    return vfprintf(stream, format, arguments.list);
}

static int darwin_vprintf(const char *format, void *stack)
{
    return darwin_vfprintf(stdout, format, stack);
}

static int darwin_vsnprintf(char *text, size_t size, const char *format, void *stack)
{
    HostList arguments = {.fields.stack = stack};
    return vsnprintf(text, size, format, arguments.list);
}

static void check_room(size_t size, size_t room)
{
    if (size > room)
        loader_fail("snprintf was promised %zu bytes in a buffer of %zu", size, room);
}

static int darwin_vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                                void *stack)
{
    check_room(size, room);
    return darwin_vsnprintf(text, size, format, stack);
}

/* The body of an adapter that hands its variadic arguments, as `list`, to `call`. */
#define FORWARD(call)                                                                              \
    va_list list;                                                                                  \
    va_start(list, LAST_REGISTER);                                                                 \
    int result = (call);                                                                           \
    va_end(list);                                                                                  \
    return result

static int darwin_printf(const char *format, VARIADIC_AFTER_1)
{
    FORWARD(vprintf(format, list));
}

static int darwin_fprintf(FILE *stream, const char *format, VARIADIC_AFTER_2)
{
    FORWARD(vfprintf(stream, format, list));
}

static int darwin_dprintf(int fd, const char *format, VARIADIC_AFTER_2)
{
    FORWARD(vdprintf(fd, format, list));
}

static int darwin_snprintf(char *text, size_t size, const char *format, VARIADIC_AFTER_3)
{
    FORWARD(vsnprintf(text, size, format, list));
}

static int darwin_snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                               VARIADIC_AFTER_5)
{
    check_room(size, room);
    FORWARD(vsnprintf(text, size, format, list));
}

static int darwin_sprintf(char *text, const char *format, VARIADIC_AFTER_2)
{
    FORWARD(vsnprintf(text, INT_MAX, format, list));
}

static int darwin_sprintf_chk(char *text, int flag, size_t room, const char *format,
                              VARIADIC_AFTER_4)
{
    FORWARD(vsnprintf(text, room < INT_MAX ? room : INT_MAX, format, list));
}

static int darwin_sscanf(const char *text, const char *format, VARIADIC_AFTER_2)
{
    FORWARD(vsscanf(text, format, list));
}

const Import format_imports[] = {
    ADAPTED(dprintf),
    ADAPTED(fprintf),
    ADAPTED(printf),
    ADAPTED(snprintf),
    ADAPTED(sprintf),
    ADAPTED(sscanf),
    ADAPTED(vfprintf),
    ADAPTED(vprintf),
    ADAPTED(vsnprintf),
    {"__snprintf_chk", (void *)darwin_snprintf_chk},
    {"__sprintf_chk", (void *)darwin_sprintf_chk},
    {"__vsnprintf_chk", (void *)darwin_vsnprintf_chk},
    {0},
};
