/* Counters, gauges and histograms, which any thread may update while another writes them out.
 *
 * A metric is described once, by a constant, whose address is its identity:
 *
 *     static const struct metric calls = {"berth_calls_total", METRIC_COUNTER,
 *                                         "Calls that were answered.", {"method", "code"}};
 *
 *     metrics_add(metrics, &calls, LABELS("Explain", "ok"), 1);
 *
 * A series begins with its first update and lasts as long as its registry. So what can go away,
 * such as a pool, belongs in a registry that is made afresh for each reading. */
#ifndef BERTH_METRICS_REGISTRY_H
#define BERTH_METRICS_REGISTRY_H

#include <stddef.h>

#include "base/text.h"

enum {
    METRIC_LABEL_LIMIT = 4,
    METRIC_BUCKET_LIMIT = 16,
    METRIC_DEFAULT_SERIES_LIMIT = 256,
    METRIC_LABEL_VALUE_LIMIT = 320, /* bytes: room for a namespace, a slash and a name */
};

/* One series, with this for each of its labels, takes the updates of all those that are past the
 * metric's limit, or have a label value that is too long or is not UTF-8. */
#define METRIC_OVERFLOW "(other)"

enum metric_type {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_HISTOGRAM,
};

struct metric_buckets {
    double bounds[METRIC_BUCKET_LIMIT]; /* positive and rising; the unused ones are 0 */
};

extern const struct metric_buckets metric_seconds; /* 0.5 ms to 60 s */
extern const struct metric_buckets metric_bytes;   /* 1 KiB to 256 MiB */

struct metric {
    const char *name;
    enum metric_type type;
    const char *help; /* one line, with no backslash */
    const char *labels[METRIC_LABEL_LIMIT];
    const struct metric_buckets *buckets; /* a histogram's */
    size_t series_limit;                  /* not counting the overflow; 0 for the default */
};

/* A value for each of the metric's labels, in their order. The registry copies them. */
struct metric_labels {
    const char *values[METRIC_LABEL_LIMIT];
};

#define LABELS(...) ((struct metric_labels){{__VA_ARGS__}})
#define NO_LABELS LABELS(NULL)

struct metrics;

/* A registry is small and bounded; like the log, it aborts if it cannot get memory. */
struct metrics *metrics_create(void);
void metrics_destroy(struct metrics *metrics);

/* Shows a series at zero before its first update, which a rate would otherwise miss. */
void metrics_declare(struct metrics *metrics, const struct metric *metric,
                     struct metric_labels labels);

/* For counters, and for gauges, whose amount may be negative. */
void metrics_add(struct metrics *metrics, const struct metric *metric, struct metric_labels labels,
                 double amount);

/* For gauges. */
void metrics_set(struct metrics *metrics, const struct metric *metric, struct metric_labels labels,
                 double value);

/* For gauges whose overflow series should show the worst: it never lowers one. */
void metrics_raise(struct metrics *metrics, const struct metric *metric,
                   struct metric_labels labels, double value);

/* For histograms. */
void metrics_observe(struct metrics *metrics, const struct metric *metric,
                     struct metric_labels labels, double value);

/* Appends Prometheus's text format, in order of names and labels. It fails only if the text's
 * arena runs out. */
int metrics_write(struct metrics *metrics, struct text *out, struct berth_error *err);

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

#endif
