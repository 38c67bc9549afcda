#include "base/timestamp.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Each reader below moves *at past what it accepts. */

static bool read_digits(const char **at, int width, int largest, int *number)
{
    *number = 0;
    for (int i = 0; i < width; i++, (*at)++) {
        if (!isdigit((unsigned char)**at))
            return false;
        *number = *number * 10 + (**at - '0');
    }
    return *number <= largest;
}

static bool read_one_of(const char **at, const char *characters)
{
    if (**at == '\0' || strchr(characters, **at) == NULL)
        return false;
    (*at)++;
    return true;
}

static bool read_date(const char **at, int64_t *seconds)
{
    int year, month, day;

    if (!(read_digits(at, 4, 9999, &year) && read_one_of(at, "-") &&
          read_digits(at, 2, 12, &month) && read_one_of(at, "-") && read_digits(at, 2, 31, &day)))
        return false;

    /* timegm() carries February 30 over into March, and so gives it away. */
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    return date.tm_mon == month - 1 && date.tm_mday == day;
}

static bool read_hours_and_minutes(const char **at, int *seconds)
{
    int hours, minutes;

    if (!(read_digits(at, 2, 23, &hours) && read_one_of(at, ":") &&
          read_digits(at, 2, 59, &minutes)))
        return false;
    *seconds = (hours * 60 + minutes) * 60;
    return true;
}

static bool read_fraction(const char **at, int *ms)
{
    *ms = 0;
    if (!read_one_of(at, "."))
        return true;

    const char *first = *at;
    for (int place = 100; isdigit((unsigned char)**at); place /= 10, (*at)++)
        *ms += (**at - '0') * place;
    return *at != first;
}

static bool read_offset(const char **at, int *seconds_east)
{
    const bool west = **at == '-';

    *seconds_east = 0;
    if (read_one_of(at, "Zz"))
        return true;
    if (!(read_one_of(at, "+-") && read_hours_and_minutes(at, seconds_east)))
        return false;
    if (west)
        *seconds_east = -*seconds_east;
    return true;
}

bool timestamp_parse(const char *text, int64_t *ms)
{
    int64_t midnight;
    int minute, second, fraction, offset;

    if (!(read_date(&text, &midnight) && read_one_of(&text, "Tt ") &&
          read_hours_and_minutes(&text, &minute) && read_one_of(&text, ":") &&
          read_digits(&text, 2, 60, &second) && read_fraction(&text, &fraction) &&
          read_offset(&text, &offset) && *text == '\0'))
        return false;
    *ms = (midnight + minute + second - offset) * 1000 + fraction;
    return true;
}

struct timestamp_text timestamp_format(int64_t ms)
{
    const int fraction = (int)((ms % 1000 + 1000) % 1000);
    const time_t seconds = ms / 1000 - (ms % 1000 < 0 ? 1 : 0);
    struct timestamp_text result;
    struct tm parts;

    gmtime_r(&seconds, &parts);
    const size_t length = strftime(result.text, sizeof result.text, "%FT%T", &parts);
    snprintf(result.text + length, sizeof result.text - length, ".%03dZ", fraction);
    return result;
}
