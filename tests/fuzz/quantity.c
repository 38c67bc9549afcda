/* A quantity's amount is never negative, is 0 only for 0, and reads back as it is printed. */
#include <math.h>

#include "base/amount.h"
#include "base/arena.h"
#include "base/quantity.h"
#include "targets.h"

static void check_amount(struct quantity quantity, const char *resource)
{
    const int64_t amount = quantity_to_amount(quantity, resource);
    struct quantity again;

    BERTH_ASSERT(amount >= 0 && (amount == 0) == (quantity.nanos == 0));
    BERTH_ASSERT(quantity_to_amount(quantity_add(quantity, quantity), resource) >= amount);
    BERTH_ASSERT(quantity_parse(amount_format(resource, amount).text, &again));
    BERTH_ASSERT(quantity_to_amount(again, resource) == amount);
}

void fuzz_quantity(const char *bytes, size_t size)
{
    struct arena arena = {0};
    struct quantity quantity;

    if (quantity_parse(arena_strndup(&arena, bytes, size), &quantity)) {
        BERTH_ASSERT(isfinite(quantity_to_double(quantity)));
        if (quantity.nanos >= 0) {
            check_amount(quantity, "cpu");
            check_amount(quantity, "memory");
        }
    }
    arena_free(&arena);
}
