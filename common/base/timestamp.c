#include "common/base/timestamp.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const char PATTERN[] = "0000-00-00T00:00:00Z";

enum { DAY_LENGTH = 10, TM_YEAR_ZERO = 1900 };

#define LAST_SECOND INT64_C(253402300799) /* of 9999 */

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

bool timestamp_parse(const char *text, int64_t *seconds)
{
    const size_t length = text ? strlen(text) : 0;
    char full[sizeof PATTERN];

    if (length != DAY_LENGTH && length != sizeof PATTERN - 1)
        return false;
    snprintf(full, sizeof full, "%s%s", text, PATTERN + length);

    struct tm fields = {
        .tm_year = two_digits(full) * 100 + two_digits(full + 2) - TM_YEAR_ZERO,
        .tm_mon = two_digits(full + 5) - 1,
        .tm_mday = two_digits(full + 8),
        .tm_hour = two_digits(full + 11),
        .tm_min = two_digits(full + 14),
        .tm_sec = two_digits(full + 17),
    };
    const int64_t found = timegm(&fields);
    /* timegm takes February 30 for a day in March, so the text must come back the same. */
    if (strcmp(timestamp_format(found).text, full) != 0)
        return false;
    *seconds = found;
    return true;
}

Timestamp timestamp_format(int64_t seconds)
{
    Timestamp stamp = {""};
    struct tm fields;

    if (seconds >= 0 && seconds <= LAST_SECOND && gmtime_r(&(time_t){seconds}, &fields))
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return stamp;
}
