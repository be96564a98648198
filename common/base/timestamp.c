#include "common/base/timestamp.h"

#include <string.h>

static const char PATTERN[] = "0000-00-00T00:00:00Z";

enum { DAY_LENGTH = 10, FIRST_YEAR = 1970, LAST_YEAR = 9999 };

static int64_t days_in_month(int64_t year, int64_t month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (month == 2 && leap);
}

static int64_t leap_years_before(int64_t year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

static int64_t days_before_year(int64_t year)
{
    return 365 * (year - FIRST_YEAR) + leap_years_before(year) - leap_years_before(FIRST_YEAR);
}

static int64_t two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

bool timestamp_parse(const char *text, int64_t *seconds)
{
    const size_t length = text ? strlen(text) : 0;
    char full[sizeof PATTERN];

    if (length != DAY_LENGTH && length != sizeof PATTERN - 1)
        return false;
    memcpy(full, PATTERN, sizeof full);
    for (size_t i = 0; i < length; i++) {
        if (PATTERN[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != PATTERN[i])
            return false;
        full[i] = text[i];
    }
    const int64_t year = two_digits(full) * 100 + two_digits(full + 2);
    const int64_t month = two_digits(full + 5), day = two_digits(full + 8);
    const int64_t hour = two_digits(full + 11), minute = two_digits(full + 14);
    const int64_t second = two_digits(full + 17);
    if (year < FIRST_YEAR || month < 1 || month > 12 || day < 1 ||
        day > days_in_month(year, month) || hour > 23 || minute > 59 || second > 59)
        return false;

    int64_t days = days_before_year(year) + day - 1;
    for (int64_t earlier = 1; earlier < month; earlier++)
        days += days_in_month(year, earlier);
    *seconds = days * TIMESTAMP_DAY_S + hour * TIMESTAMP_HOUR_S + minute * 60 + second;
    return true;
}

static void put_two_digits(char *text, int64_t value)
{
    text[0] = (char)('0' + value / 10);
    text[1] = (char)('0' + value % 10);
}

Timestamp timestamp_format(int64_t seconds)
{
    Timestamp stamp = {""};
    int64_t days = seconds / TIMESTAMP_DAY_S, year = FIRST_YEAR + days / 366, month = 1;

    if (seconds < 0 || days >= days_before_year(LAST_YEAR + 1))
        return stamp;
    while (days >= days_before_year(year + 1))
        year++;
    for (days -= days_before_year(year); days >= days_in_month(year, month); month++)
        days -= days_in_month(year, month);

    memcpy(stamp.text, PATTERN, sizeof PATTERN);
    put_two_digits(stamp.text, year / 100);
    put_two_digits(stamp.text + 2, year % 100);
    put_two_digits(stamp.text + 5, month);
    put_two_digits(stamp.text + 8, days + 1);
    put_two_digits(stamp.text + 11, seconds / TIMESTAMP_HOUR_S % 24);
    put_two_digits(stamp.text + 14, seconds / 60 % 60);
    put_two_digits(stamp.text + 17, seconds % 60);
    return stamp;
}
