#include "base/golang.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"

static const char digits[] = "0123456789";

bool go_parse_bool(const char *text, bool *out)
{
    static const char *const spellings[][2] = {
        {"0", "1"}, {"f", "t"}, {"F", "T"}, {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"},
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_equal(text, spellings[i][0]) || text_equal(text, spellings[i][1])) {
            *out = text_equal(text, spellings[i][1]);
            return true;
        }
    }
    return false;
}

static const char *after_sign(const char *text)
{
    return text + (text[0] == '+' || text[0] == '-');
}

bool go_parse_integer(const char *text, int64_t *out)
{
    const char *number = after_sign(text);

    if (number[0] == '\0' || number[strspn(number, digits)] != '\0')
        return false;
    errno = 0;

    const int64_t parsed = strtoll(text, NULL, 10);
    if (errno != 0)
        return false;
    *out = parsed;
    return true;
}

/* Reads one number and its unit from *text on. Returns nanoseconds, or -1. */
static double duration_part(const char **text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {
        {"ns", 1},   {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3},
        {"ms", 1e6}, {"s", 1e9},  {"m", 60e9}, {"h", 3600e9},
    };
    const char *at = *text;
    double number = 0;
    double divisor = 1;
    size_t digit_count = 0;

    for (; *at >= '0' && *at <= '9'; at++, digit_count++)
        number = number * 10 + (*at - '0');
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++, digit_count++) {
        number = number * 10 + (*at - '0');
        divisor *= 10;
    }
    for (size_t i = 0; i < COUNT_OF(units) && digit_count > 0; i++) {
        if (text_starts_with(at, units[i].name)) {
            *text = at + strlen(units[i].name);
            return number * units[i].ns / divisor;
        }
    }
    return -1;
}

bool go_parse_duration_ms(const char *text, int64_t *out)
{
    const char *at = after_sign(text);
    double total_ns = 0;

    if (at[0] == '\0')
        return false;
    while (at[0] != '\0' && !text_equal(after_sign(text), "0")) {
        const double part_ns = duration_part(&at);

        total_ns += part_ns;
        if (!(part_ns >= 0 && total_ns < (double)INT64_MAX))
            return false;
    }

    const int64_t ns = (int64_t)total_ns;
    *out = (ns / 1000000 + (ns % 1000000 != 0)) * (text[0] == '-' ? -1 : 1);
    return true;
}
