/* Armour. The input is read as a text, and also armoured, wrapped and quoted as a file. */
#include "common/bundle/armor.h"

#include <string.h>

#include "tests/fuzz/support/fuzz.h"

static void require_one_block(const Buf *text, const Buf *file)
{
    Buf bytes = buf_new(file->size);
    ArmorReader reader;
    Error err;

    REQUIRE(armor_open(&reader, buf_text(text), text->size, &err) && armor_has_next(&reader));
    REQUIRE(armor_next(&reader, &bytes, &err) && !armor_has_next(&reader));
    REQUIRE(bytes.size == file->size && memcmp(bytes.data, file->data, file->size) == 0);
    armor_close(&reader);
    buf_free(&bytes);
}

static void require_round_trip(const Buf *file, size_t width)
{
    Buf block = buf_new(16 * MIB), quoted = buf_new(128 * MIB);

    armor_add(file, &block);
    for (size_t at = 0; at < block.size; at += width) {
        buf_add_text(&quoted, "\r\n> ");
        buf_add(&quoted, block.data + at, MIN_OF(width, block.size - at));
    }
    require_one_block(&quoted, file);
    buf_free(&quoted);
    buf_free(&block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buf bytes = buf_new(4 * KIB), file = buf_new(size);
    ArmorReader reader;
    Error err;

    REQUIRE(armor_open(&reader, (const char *)data, size, &err));
    for (size_t blocks = 1; armor_has_next(&reader); blocks++) {
        REQUIRE(blocks <= size / strlen("ENDANEFLEETBUNDLE-----"));
        if (armor_next(&reader, &bytes, &err))
            require_round_trip(&bytes, 64);
        else
            fuzz_require_clean(&err);
    }
    buf_add(&file, data, size);
    if (size > 0)
        require_round_trip(&file, (size_t)data[0] + 1);
    armor_close(&reader);
    buf_free(&file);
    buf_free(&bytes);
    return 0;
}
