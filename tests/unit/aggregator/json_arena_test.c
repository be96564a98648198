/* Under AddressSanitizer these also show that each block is freed once, and by its owner. */
#include "aggregator/digest/json_arena.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

#include "common/base/json.h"

static JsonArena arena;

static bool is_in_arena(const void *block)
{
    return (uintptr_t)block - (uintptr_t)arena.bytes < sizeof arena.bytes;
}

static cJSON *parse(const char *text)
{
    Error err;
    return json_parse(text, strlen(text), &err);
}

Test(json_arena, serves_only_between_entering_and_leaving)
{
    cJSON *before = parse("[1]");

    json_arena_enter(&arena);
    cJSON *during = parse("{\"odd\":\"sizes\",\"n\":[2]}");
    cr_assert(!is_in_arena(before) && is_in_arena(during));
    cr_assert_eq((uintptr_t)json_get(during, "n") % _Alignof(max_align_t), 0);
    cr_assert_str_eq(json_get_text(during, "odd"), "sizes");
    cr_assert_null(parse("[1,2,"));
    cJSON_Delete(before);
    json_arena_leave(during);

    cJSON *after = parse("[3]");
    cr_assert(!is_in_arena(after));
    cJSON_Delete(after);
}

Test(json_arena, a_document_that_outgrows_it_is_whole)
{
    enum { COUNT = 20000 };
    Buf text = buf_new(MIB);
    const cJSON *item;
    int next = 0;

    for (int i = 0; i < COUNT; i++)
        buf_printf(&text, "%c%d", i == 0 ? '[' : ',', i);
    buf_add_char(&text, ']');
    json_arena_enter(&arena);
    cJSON *document = parse(buf_text(&text));
    cr_assert(is_in_arena(document) && !is_in_arena(cJSON_GetArrayItem(document, COUNT - 1)));
    cJSON_ArrayForEach(item, document)
        next += item->valueint == next;
    cr_assert_eq(next, COUNT);
    json_arena_leave(document);
    buf_free(&text);
}
