#include "common/bundle/armor.h"

#include <stdio.h>

#include "tests/unit/support/expect.h"

/* For each block, its bytes or the error's message, with a bar after each. */
static void expect_blocks(const char *text, const char *wanted)
{
    Buf bytes = buf_new(8), found = buf_new(KIB);
    ArmorReader reader;
    Error err;

    must(armor_open(&reader, text, strlen(text), &err), &err);
    while (armor_has_next(&reader))
        buf_printf(&found, "%s|",
                   armor_next(&reader, &bytes, &err) ? buf_text(&bytes) : err.message);
    expect_text(buf_text(&found), wanted);
    armor_close(&reader);
    buf_free(&found);
    buf_free(&bytes);
}

Test(armor, is_standard_base64_in_64_columns)
{
    Buf file = buf_new(KIB), text = buf_new(KIB);

    buf_add_repeated(&file, (char)0xFB, 49);
    armor_add(&file, &text);
    expect_text(buf_text(&text),
                "-----BEGIN ANEFLEET BUNDLE-----\n"
                "+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7+/v7\n"
                "+w==\n"
                "-----END ANEFLEET BUNDLE-----\n");
    buf_free(&text);
    buf_free(&file);
}

Test(armor, reads_the_same_wrapped_at_any_width_behind_any_margin)
{
    static const char *const margins[] = {"\n",     "\r\n", "\n> ", "\n>> > ",
                                          "\n    ", "\n\t", " ",    "\n\xC2\xA0"};
    const char *block = ARMOR_BEGIN "\nZm9vYmE=\n" ARMOR_END "\n";

    for (size_t m = 0; m < COUNT_OF(margins); m++) {
        for (size_t width = 1; width <= strlen(block); width++) {
            Buf text = buf_new(4 * KIB);

            buf_add_text(&text, "Mine \xFF is:\n```text");
            for (size_t at = 0; at < strlen(block); at += width)
                buf_printf(&text, "%s%.*s", margins[m], (int)width, block + at);
            buf_add_text(&text, "```\nThanks!");
            expect_blocks(buf_text(&text), "fooba|");
            buf_free(&text);
        }
    }
}

Test(armor, a_damaged_block_is_named_and_costs_no_other)
{
    static const char *const cases[][2] = {
        {ARMOR_BEGIN "Zm9v", "it is cut short, with no END line"},
        {"Zm9v" ARMOR_END, "its BEGIN line is missing"},
        {ARMOR_BEGIN "Zm9" ARMOR_END, "characters are missing from it, or were added"},
        {ARMOR_BEGIN ARMOR_END, "characters are missing from it, or were added"},
        {ARMOR_BEGIN "Zm.v" ARMOR_END, "it has characters that are not base64"},
        {ARMOR_BEGIN "Zg==Zg==" ARMOR_END, "it has characters that are not base64"},
        {ARMOR_BEGIN "Zm9vZm9vZm9v" ARMOR_END, "it holds over 8 bytes"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[KIB], wanted[KIB];

        snprintf(text, sizeof text, ARMOR_BEGIN "YQ==" ARMOR_END "%s" ARMOR_BEGIN "Yg==" ARMOR_END,
                 cases[i][0]);
        snprintf(wanted, sizeof wanted, "a|%s|b|", cases[i][1]);
        expect_blocks(text, wanted);
    }
    expect_blocks("", "");
    expect_blocks("an ANEFLEET BUNDLE----- in prose", "");
}
