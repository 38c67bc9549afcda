/* Amounts of a resource: thousandths of a core for cpu, and whole units for all others.
 * Arithmetic on them saturates, so that a huge quota stays huge. */
#ifndef BERTH_BASE_AMOUNT_H
#define BERTH_BASE_AMOUNT_H

#include <stdbool.h>
#include <stdint.h>

#define AMOUNT_MAX INT64_MAX

static inline int64_t amount_add(int64_t a, int64_t b)
{
    int64_t sum;

    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? AMOUNT_MAX : -AMOUNT_MAX;
    return sum;
}

/* Both factors are 0 or more. */
static inline int64_t amount_multiply(int64_t a, int64_t b)
{
    int64_t product;

    return __builtin_mul_overflow(a, b, &product) ? AMOUNT_MAX : product;
}

static inline int64_t amount_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t amount_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* cpu, also under the names that a ResourceQuota has for it. */
bool amount_is_in_thousandths(const char *resource);

struct amount_text {
    char text[24];
};

/* The amount as a Kubernetes quantity, exactly: "1.5" of cpu, "36Gi" of memory. */
struct amount_text amount_format(const char *resource, int64_t amount);

#endif
