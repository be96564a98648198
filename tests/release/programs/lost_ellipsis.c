/* The mistake that the loader is there to catch: a variadic function, called through a pointer type
 * without the `...`. On Linux it prints 123456789 all the same. On a Mac it does not. */
#include <stdio.h>

int main(void)
{
    int (*volatile print)(const char *, long) = (int (*)(const char *, long))printf;
    return print("%ld\n", 123456789) < 0;
}
