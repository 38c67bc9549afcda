#include "base/amount.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

static struct amount_text format_thousandths(int64_t amount)
{
    struct amount_text result;
    int length = snprintf(result.text, sizeof result.text, "%" PRId64 ".%03d", amount / 1000,
                          (int)(amount % 1000));

    while (result.text[length - 1] == '0')
        length--;
    if (result.text[length - 1] == '.')
        length--;
    result.text[length] = '\0';
    return result;
}

/* Divides amount by base as often as that is exact, and returns how often. */
static size_t reduce(int64_t *amount, int64_t base)
{
    size_t power = 0;

    for (; *amount != 0 && *amount % base == 0; power++)
        *amount /= base;
    return power;
}

static bool counts_bytes(const char *resource)
{
    return strstr(resource, "memory") != NULL || strstr(resource, "storage") != NULL ||
           text_starts_with(resource, "hugepages-");
}

bool amount_is_in_thousandths(const char *resource)
{
    return text_equal(resource, "cpu") || text_equal(resource, "requests.cpu") ||
           text_equal(resource, "limits.cpu") || text_equal(resource, "GPUs");
}

struct amount_text amount_format(const char *resource, int64_t amount)
{
    static const char *const binary_suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    static const char *const decimal_suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    const char *suffix = "";
    struct amount_text result;

    if (amount_is_in_thousandths(resource) && amount >= 0)
        return format_thousandths(amount);
    if (counts_bytes(resource)) {
        int64_t binary = amount;
        int64_t decimal = amount;
        const size_t binary_power = reduce(&binary, 1024);
        const size_t decimal_power = reduce(&decimal, 1000);

        amount = binary <= decimal ? binary : decimal;
        suffix =
            binary <= decimal ? binary_suffixes[binary_power] : decimal_suffixes[decimal_power];
    }
    snprintf(result.text, sizeof result.text, "%" PRId64 "%s", amount, suffix);
    return result;
}
