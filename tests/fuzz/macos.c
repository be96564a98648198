/* macOS versions and builds. The input is three lines, each VERSION/BUILD. */
#include "common/hardware/macos.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "tests/fuzz/support/fuzz.h"

static char *cut(char *text, const char *separator)
{
    char *rest = text + strcspn(text, separator);

    if (*rest)
        *rest++ = '\0';
    return rest;
}

static void require_settled(const MacOS *os)
{
    const MacOS again = macos_identify(os->version, os->build);
    MacOS typed;
    int64_t released_s;

    REQUIRE(memcmp(os, &again, sizeof again) == 0);
    REQUIRE(!text_starts_with(os->version, "10.") && !text_starts_with(os->version, "16."));
    if (os->version[0])
        REQUIRE(macos_parse(os->version, &typed) && strcmp(typed.version, os->version) == 0);
    if (os->build[0])
        REQUIRE(macos_parse(os->build, &typed) && strcmp(typed.build, os->build) == 0);
    if (macos_released(os->build, &released_s))
        REQUIRE(released_s > 0);
}

static MacOS read_line(char *line)
{
    MacOS typed;
    const bool parsed = macos_parse(line, &typed);
    const MacOS os = macos_identify(line, cut(line, "/"));

    if (parsed)
        REQUIRE(typed.version[0] || typed.build[0]);
    require_settled(&os);
    return os;
}

/* Sorting and grouping rest on this being a total order. */
static void require_order(const MacOS *a, const MacOS *b, const MacOS *c)
{
    const int order = macos_compare(a, b);

    REQUIRE(ORDER_OF(order, 0) == ORDER_OF(0, macos_compare(b, a)));
    REQUIRE((order == 0) == (memcmp(a, b, sizeof *a) == 0));
    if (order <= 0 && macos_compare(b, c) <= 0)
        REQUIRE(macos_compare(a, c) <= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *first = fuzz_text(data, size), *second = cut(first, "\n"), *third = cut(second, "\n");
    const MacOS a = read_line(first), b = read_line(second), c = read_line(third);

    require_order(&a, &b, &c);
    require_order(&b, &c, &a);
    require_order(&c, &a, &b);
    free(first);
    return 0;
}
