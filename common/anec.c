#include "common/anec.h"

#include <ctype.h>
#include <string.h>

#include "common/text.h"

static const char *const names[] = {"unknown", "none_found", "flag_found"};

AnecOutcome anec_outcome(const char *serialized)
{
    /* Parts of the five invented keys, without the dashes that a flag would put between words. */
    static const char *const signs[] = {"kerneldma", "onemib", "splitcoeff"};
    char letters[ANEC_MAX_TEXT + 1];
    size_t length = 0;

    if (!serialized || !strstr(serialized, "--"))
        return ANEC_UNKNOWN;
    for (; *serialized && length < ANEC_MAX_TEXT; serialized++)
        if (*serialized != '-' && *serialized != '_')
            letters[length++] = (char)tolower((unsigned char)*serialized);
    letters[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(letters, signs[i]))
            return ANEC_FLAG_FOUND;
    return ANEC_NONE_FOUND;
}

const char *anec_outcome_name(AnecOutcome outcome)
{
    return names[outcome];
}

AnecOutcome anec_outcome_named(const char *name)
{
    const int index = text_index(name, names, COUNT_OF(names));
    return index < 0 ? ANEC_UNKNOWN : (AnecOutcome)index;
}
