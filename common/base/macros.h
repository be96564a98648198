/* Compiler attributes and the few macros that C lacks. */
#ifndef ANEFLEET_COMMON_BASE_MACROS_H
#define ANEFLEET_COMMON_BASE_MACROS_H

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as qsort wants it. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Breaks a tie, in a comparison by several keys. */
#define THEN_BY(order, next) ((order) = (order) ? (order) : (next))

#endif
