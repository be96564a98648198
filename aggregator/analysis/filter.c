#include "aggregator/analysis/filter.h"

#include <string.h>

#include "common/base/text.h"

static bool add_term(Filter *filter, const char *text, size_t length, Error *err)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length == 0)
        return true;
    if (filter->count == FILTER_MAX_TERMS)
        return error_set(err, ERROR_USAGE, "--only takes %d names at most", FILTER_MAX_TERMS);

    const Label word = label_format("%.*s", (int)MIN_OF(length, sizeof(Label)), text);
    Platform *term = &filter->terms[filter->count++];
    if (!macos_parse(word.text, &term->os)) {
        *term = (Platform){0};
        text_copy(term->chip, sizeof term->chip, text_or(chip_named(word.text).name, word.text));
    }
    return true;
}

bool filter_parse(Filter *filter, const char *text, Error *err)
{
    *filter = (Filter){0};
    for (const char *at = text; *at; at += strcspn(at, ",")) {
        at += strspn(at, ", ");
        if (!add_term(filter, at, strcspn(at, ","), err))
            return false;
    }
    return filter->count > 0 ||
           error_set(err, ERROR_USAGE, "--only takes chips or macOS, such as \"M4 Pro,27.2.1\"");
}

bool filter_term_matches(const Platform *term, const char *chip, const MacOS *os)
{
    return term->chip[0] ? !chip || text_equal(term->chip, chip)
                         : !os || macos_matches(os, &term->os);
}

bool filter_admits(const Filter *filter, const char *chip, const MacOS *os)
{
    bool named[2] = {false}, matched[2] = {false};

    for (size_t i = 0; filter && i < filter->count; i++) {
        const size_t is_chip = filter->terms[i].chip[0] != '\0';

        named[is_chip] = true;
        matched[is_chip] = matched[is_chip] || filter_term_matches(&filter->terms[i], chip, os);
    }
    return named[0] == matched[0] && named[1] == matched[1];
}

bool filter_admits_any(const Filter *filter, BuildSpan builds)
{
    for (size_t i = 0; i < builds.count; i++)
        if (filter_admits(filter, builds.items[i].host->chip, &builds.items[i].host->os))
            return true;
    return false;
}

bool filter_names_a_macos(const Filter *filter)
{
    for (size_t i = 0; filter && i < filter->count; i++)
        if (!filter->terms[i].chip[0])
            return true;
    return false;
}
