#include "common/base/console.h"

#include "common/base/bar.h"
#include "tests/unit/support/expect.h"

#define TEN "123456789 "
#define SEVENTY TEN TEN TEN TEN TEN TEN TEN

static void expect_wrapped(const char *text, const char *wanted)
{
    Buf out = buf_new(KIB);

    console_wrap(text, &out);
    expect_text(buf_text(&out), wanted);
    buf_free(&out);
}

Test(console, a_sentence_breaks_between_words_after_80_columns)
{
    expect_wrapped(SEVENTY "1234567890\n\nend", SEVENTY "1234567890\n\nend");
    expect_wrapped(SEVENTY "12345 78901\n", SEVENTY "12345\n78901\n");
}

Test(console, a_character_is_one_column_and_a_colour_is_none)
{
    expect_wrapped(SEVENTY "µµµµµ \033[1;31mmmmm\033[0m", SEVENTY "µµµµµ \033[1;31mmmmm\033[0m");
}

Test(console, a_command_stays_in_one_line)
{
    expect_wrapped("  " SEVENTY SEVENTY "\n", "  " SEVENTY SEVENTY "\n");
}

Test(console, a_bar_keeps_to_its_columns)
{
    expect_text(bar_of(0.5, 4, "-").text, "██--");
    expect_text(bar_of(7, 2, "-").text, "██");
    expect_text(bar_of(NAN, 2, "-").text, "--");
}
