#include "base/quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/amount.h"
#include "base/text.h"

#define NANO 1000000000
#define LARGEST ((__int128)INT64_MAX * NANO)

enum {
    DECIMALS = 9,
    LARGEST_EXPONENT = 1000000000, /* beyond it, every text that fits in memory reads the same */
};

/* The number is multiplied by 10^exponent and by 2^shift. */
struct scale {
    int64_t exponent;
    int shift;
};

/* The digits of a number, on either side of its point. */
struct digits {
    const char *whole;
    const char *fraction;
    int64_t whole_count;
    int64_t count;
};

static const struct {
    const char *text;
    struct scale scale;
} suffixes[] = {
    {"", {0, 0}},    {"m", {-3, 0}},  {"Gi", {0, 30}}, {"Mi", {0, 20}},
    {"Ki", {0, 10}}, {"Ti", {0, 40}}, {"Pi", {0, 50}}, {"Ei", {0, 60}},
    {"k", {3, 0}},   {"M", {6, 0}},   {"G", {9, 0}},   {"T", {12, 0}},
    {"P", {15, 0}},  {"E", {18, 0}},  {"u", {-6, 0}},  {"n", {-9, 0}},
};

static bool read_sign(const char **at)
{
    const bool negative = **at == '-';

    if (negative || **at == '+')
        (*at)++;
    return negative;
}

static int64_t skip_digits(const char **at)
{
    const char *first = *at;

    while (isdigit((unsigned char)**at))
        (*at)++;
    return *at - first;
}

static bool read_scale(const char *text, struct scale *scale)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_equal(text, suffixes[i].text)) {
            *scale = suffixes[i].scale;
            return true;
        }
    }
    if (*text != 'e' && *text != 'E')
        return false;
    text++;

    const bool negative = read_sign(&text);
    const char *number = text;
    if (skip_digits(&text) == 0 || *text != '\0')
        return false;

    const int64_t exponent = amount_min(strtoll(number, NULL, 10), LARGEST_EXPONENT);
    *scale = (struct scale){.exponent = negative ? -exponent : exponent};
    return true;
}

/* There are zeros before the first digit and after the last. */
static int digit_at(const struct digits *digits, int64_t place)
{
    if (place < 0 || place >= digits->count)
        return 0;
    if (place < digits->whole_count)
        return digits->whole[place] - '0';
    return digits->fraction[place - digits->whole_count] - '0';
}

/* The number that the digits before `point` make, or LARGEST if that is less. */
static __int128 whole_part(const struct digits *digits, int64_t point)
{
    __int128 whole = 0;

    for (int64_t place = 0; place < point && (whole != 0 || place < digits->count); place++) {
        whole = whole * 10 + digit_at(digits, place);
        if (whole > LARGEST)
            return LARGEST;
    }
    return whole;
}

/* 2^shift times the fraction that starts at `point`, rounded up: long multiplication from the
 * right, so that it is exact for any number of digits. */
static __int128 scaled_fraction(const struct digits *digits, int64_t point, int shift)
{
    uint64_t carry = 0;
    bool inexact = false;

    for (int64_t place = digits->count - 1; place >= point && (carry != 0 || place >= 0); place--) {
        const uint64_t product = ((uint64_t)digit_at(digits, place) << shift) + carry;

        inexact |= product % 10 != 0;
        carry = product / 10;
    }
    return (__int128)carry + inexact;
}

static struct quantity clamped(__int128 nanos)
{
    if (nanos < -LARGEST)
        return (struct quantity){-LARGEST};
    return (struct quantity){nanos > LARGEST ? LARGEST : nanos};
}

bool quantity_parse(const char *text, struct quantity *out)
{
    const bool negative = read_sign(&text);
    struct digits digits = {.whole = text};
    struct scale scale;

    digits.whole_count = skip_digits(&text);
    if (*text == '.')
        text++;
    digits.fraction = text;
    digits.count = digits.whole_count + skip_digits(&text);
    if (digits.count == 0 || !read_scale(text, &scale))
        return false;

    const int64_t point = digits.whole_count + scale.exponent + DECIMALS;
    const __int128 whole = whole_part(&digits, point);
    __int128 nanos = LARGEST;
    if (whole <= LARGEST >> scale.shift)
        nanos = (whole << scale.shift) + scaled_fraction(&digits, point, scale.shift);
    *out = clamped(negative ? -nanos : nanos);
    return true;
}

struct quantity quantity_of_units(int64_t units)
{
    return clamped((__int128)units * NANO);
}

bool quantity_to_units(struct quantity quantity, int64_t *units)
{
    *units = (int64_t)(quantity.nanos / NANO);
    return quantity.nanos % NANO == 0;
}

struct quantity quantity_add(struct quantity a, struct quantity b)
{
    return clamped(a.nanos + b.nanos);
}

struct quantity quantity_multiply(struct quantity quantity, uint32_t factor)
{
    return clamped(quantity.nanos * factor);
}

int64_t quantity_to_amount(struct quantity quantity, const char *resource)
{
    const int64_t unit = amount_is_in_thousandths(resource) ? NANO / 1000 : NANO;
    const __int128 amount = quantity.nanos / unit + (quantity.nanos % unit > 0);

    if (amount < -AMOUNT_MAX)
        return -AMOUNT_MAX;
    return amount > AMOUNT_MAX ? AMOUNT_MAX : (int64_t)amount;
}

double quantity_to_double(struct quantity quantity)
{
    const __int128 magnitude = quantity.nanos < 0 ? -quantity.nanos : quantity.nanos;
    char text[48];

    /* A division would round twice. The text has no decimal point, so no locale changes it. */
    snprintf(text, sizeof text, "%s%lld%09de-9", quantity.nanos < 0 ? "-" : "",
             (long long)(magnitude / NANO), (int)(magnitude % NANO));
    return strtod(text, NULL);
}
