#include "base/amount.h"

#include "base/text.h"

/* Returns the end. snprintf() would take several times as long. */
static char *put_number(char *at, int64_t number)
{
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    char digits[20];
    size_t count = 0;

    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0)
        *at++ = '-';
    while (count > 0)
        *at++ = digits[--count];
    return at;
}

static struct amount_text format_thousandths(int64_t amount)
{
    struct amount_text result;
    char *at = put_number(result.text, amount / 1000);
    int64_t fraction = amount % 1000;

    if (fraction > 0)
        *at++ = '.';
    for (; fraction > 0; fraction = fraction % 100 * 10)
        *at++ = (char)('0' + fraction / 100);
    *at = '\0';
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
    memcpy(put_number(result.text, amount), suffix, strlen(suffix) + 1);
    return result;
}
