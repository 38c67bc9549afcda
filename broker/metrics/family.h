/* A metric with its series: what the registry keeps, and the text format shows. */
#ifndef BERTH_METRICS_FAMILY_H
#define BERTH_METRICS_FAMILY_H

#include <stdint.h>

#include "base/vector.h"
#include "metrics/registry.h"

struct series {
    struct metric_labels labels;
    double value; /* of a histogram, the sum */
    /* A histogram's observations, each in the first bucket that holds it; then all the others. */
    uint64_t *counts;
};

struct family {
    const struct metric *metric;
    VECTOR(struct series) series; /* sorted by labels */
};

static inline size_t metric_label_count(const struct metric *metric)
{
    size_t count = 0;

    while (count < METRIC_LABEL_LIMIT && metric->labels[count] != NULL)
        count++;
    return count;
}

/* Without the last one, which has no bound. */
static inline size_t metric_bucket_count(const struct metric *metric)
{
    size_t count = 0;

    while (count < METRIC_BUCKET_LIMIT && metric->buckets->bounds[count] > 0)
        count++;
    return count;
}

void family_write(const struct family *family, struct text *out);

#endif
