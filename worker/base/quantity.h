/* Kubernetes quantities ("500m", "1.5Gi", "1e3"), held exactly. */
#ifndef BERTH_BASE_QUANTITY_H
#define BERTH_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Kubernetes keeps nine decimals and rounds the rest away from zero. Magnitudes stop at 2^63 - 1
 * whole units. */
struct quantity {
    __int128 nanos;
};

/* Returns false if text is not a quantity. */
bool quantity_parse(const char *text, struct quantity *out);

struct quantity quantity_of_units(int64_t units);

/* Returns false if the quantity is not a whole number. */
bool quantity_to_units(struct quantity quantity, int64_t *units);

/* These saturate. */
struct quantity quantity_add(struct quantity a, struct quantity b);
struct quantity quantity_multiply(struct quantity quantity, uint32_t factor);

/* The quantity in the resource's unit (base/amount.h), rounded up; at most AMOUNT_MAX. */
int64_t quantity_to_amount(struct quantity quantity, const char *resource);

/* The double nearest to its decimal value. */
double quantity_to_double(struct quantity quantity);

#endif
