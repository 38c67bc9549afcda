#ifndef BERTH_METRICS_AMOUNTS_H
#define BERTH_METRICS_AMOUNTS_H

#include "base/amount.h"

/* Prometheus has base units: cores, and not their thousandths. */
static inline double metric_amount(const char *resource, int64_t amount)
{
    return amount_is_in_thousandths(resource) ? (double)amount / 1000 : (double)amount;
}

#endif
