#include "common/bundle/id.h"
#include "tests/unit/support/expect.h"

/* The SHA-256 of "abc", from FIPS 180. */
#define ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

Test(id, is_a_sha256_in_hex_and_12_digits_for_people)
{
    const Id id = id_of("abc", 3);
    Id parsed;

    expect_text(id_format(&id).text, ABC);
    expect_text(id_short(&id).text, "ba7816bf8f01");
    cr_assert(id_parse(ABC, &parsed));
    cr_expect_arr_eq(&parsed, &id, sizeof id);
}

Test(id, only_64_hex_digits_parse)
{
    static const char *const bad[] = {NULL, "", &ABC[1], (ABC "0"), (ABC "\n")};
    char spoiled[] = ABC;
    Id id;

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_expect_not(id_parse(bad[i], &id), "case %zu", i);
    spoiled[63] = 'g';
    cr_expect_not(id_parse(spoiled, &id));
}

Test(id, the_order_is_that_of_the_digits)
{
    const Id low = {{0x7f, 0xff}}, high = {{0x80}}, higher = {{0x80, [31] = 1}};

    cr_expect_lt(id_compare(&low, &high), 0);
    cr_expect_gt(id_compare(&higher, &high), 0);
    cr_expect_eq(id_compare(&high, &high), 0);
}

Test(id, a_prefix_is_6_to_64_digits_in_either_case)
{
    cr_expect(id_is_prefix("bA7816") && id_is_prefix(ABC));
    cr_expect_not(id_is_prefix("ba781"));
    cr_expect_not(id_is_prefix(ABC "0"));
    cr_expect_not(id_is_prefix("ba7816.zst"));
    cr_expect(id_starts_with(ABC, "BA7816B"));
    cr_expect_not(id_starts_with(ABC, "a7816b"));
    cr_expect_not(id_starts_with("ba7816", "ba7816b"));
}

Test(id, a_prefix_stands_for_a_range)
{
    Id least, greatest;

    cr_assert(id_range("BA7816b", &least, &greatest));
    expect_text(id_format(&least).text,
                "ba7816b000000000000000000000000000000000000000000000000000000000");
    expect_text(id_format(&greatest).text,
                "ba7816bfffffffffffffffffffffffffffffffffffffffffffffffffffffffff");
    cr_assert(id_range(ABC, &least, &greatest));
    expect_text(id_format(&least).text, ABC);
    expect_text(id_format(&greatest).text, ABC);
    cr_expect_not(id_range("ba781", &least, &greatest));
}

Test(id, it_is_found_in_what_people_paste)
{
    static const char *const cases[][2] = {
        {ABC, ABC},
        {"  BA7816bf ", "ba7816bf"},
        {"./sent/" ABC ".anefleet.zst", ABC},
        {"https://example.org/runs/ba7816bf8f01.html#arms", "ba7816bf8f01"},
        {"https://example.org/runs/ba7816bf8f01?from=feed", "ba7816bf8f01"},
        {"", ""},
        {"ba781", ""},
        {"ba7816g", ""},
        {"ba7816bf/", ""},
        {ABC "0", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(id_pasted(cases[i][0]).text, cases[i][1]);
}
