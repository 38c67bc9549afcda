/* One lock guards everything. An update holds it for two binary searches. */
#include "metrics/registry.h"

#include <pthread.h>

#include "metrics/family.h"

const struct metric_buckets metric_seconds = {
    {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60},
};

const struct metric_buckets metric_bytes = {
    {1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28},
};

struct metrics {
    struct arena arena; /* which holds this struct too */
    pthread_mutex_t lock;
    VECTOR(struct family) families; /* sorted by name */
};

struct metrics *metrics_create(void)
{
    struct arena arena = {0};
    struct metrics *metrics = ARENA_NEW(&arena, struct metrics);

    metrics->arena = arena;
    pthread_mutex_init(&metrics->lock, NULL);
    return metrics;
}

void metrics_destroy(struct metrics *metrics)
{
    if (metrics == NULL)
        return;

    struct arena arena = metrics->arena;
    pthread_mutex_destroy(&metrics->lock);
    arena_free(&arena);
}

/* The index of the first of the sorted items that is not before key. */
static size_t first_not_before(const void *key, const void *items, size_t count, size_t size,
                               int (*compare)(const void *key, const void *item))
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (compare(key, (const char *)items + middle * size) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_names(const void *name, const void *family)
{
    return strcmp(name, ((const struct family *)family)->metric->name);
}

static struct family *family_of(struct metrics *metrics, const struct metric *metric)
{
    const size_t at =
        first_not_before(metric->name, metrics->families.items, metrics->families.count,
                         sizeof(struct family), compare_names);

    if (at == metrics->families.count ||
        compare_names(metric->name, &metrics->families.items[at]) != 0)
        VECTOR_INSERT(&metrics->arena, &metrics->families, at, (struct family){metric});
    BERTH_ASSERT(metrics->families.items[at].metric == metric); /* a name has one description */
    return &metrics->families.items[at];
}

static int compare_labels(const void *key, const void *series)
{
    const char *const *wanted = ((const struct metric_labels *)key)->values;
    const char *const *found = ((const struct series *)series)->labels.values;
    int order = 0;

    for (size_t i = 0; order == 0 && i < METRIC_LABEL_LIMIT && found[i] != NULL; i++)
        order = strcmp(wanted[i], found[i]);
    return order;
}

/* Whether the family has the series; *at is where it is, or would go. */
static bool locate(const struct family *family, const struct metric_labels *labels, size_t *at)
{
    *at = first_not_before(labels, family->series.items, family->series.count,
                           sizeof(struct series), compare_labels);
    return *at < family->series.count && compare_labels(labels, &family->series.items[*at]) == 0;
}

static bool may_add(const struct family *family, const struct metric_labels *labels)
{
    const struct metric *metric = family->metric;

    for (size_t i = 0; i < metric_label_count(metric); i++) {
        const size_t length = strlen(labels->values[i]);

        if (length > METRIC_LABEL_VALUE_LIMIT ||
            utf8_valid_prefix(labels->values[i], length) < length)
            return false;
    }
    return family->series.count <
           (metric->series_limit != 0 ? metric->series_limit : METRIC_DEFAULT_SERIES_LIMIT);
}

static struct series *add_series(struct arena *arena, struct family *family,
                                 const struct metric_labels *labels, size_t at)
{
    struct series series = {0};

    for (size_t i = 0; i < metric_label_count(family->metric); i++)
        series.labels.values[i] = arena_strdup(arena, labels->values[i]);
    if (family->metric->type == METRIC_HISTOGRAM)
        series.counts = ARENA_ARRAY(arena, uint64_t, metric_bucket_count(family->metric) + 1);
    VECTOR_INSERT(arena, &family->series, at, series);
    return &family->series.items[at];
}

/* Takes the lock. The series stays in its place until the caller releases that. */
static struct series *lock_series(struct metrics *metrics, const struct metric *metric,
                                  const struct metric_labels *labels)
{
    static const struct metric_labels overflow = {
        {METRIC_OVERFLOW, METRIC_OVERFLOW, METRIC_OVERFLOW, METRIC_OVERFLOW},
    };
    size_t at;

    for (size_t i = 0; i < METRIC_LABEL_LIMIT; i++)
        BERTH_ASSERT((labels->values[i] == NULL) == (metric->labels[i] == NULL));
    pthread_mutex_lock(&metrics->lock);

    struct family *family = family_of(metrics, metric);
    if (locate(family, labels, &at))
        return &family->series.items[at];
    if (may_add(family, labels))
        return add_series(&metrics->arena, family, labels, at);
    if (locate(family, &overflow, &at))
        return &family->series.items[at];
    return add_series(&metrics->arena, family, &overflow, at);
}

void metrics_declare(struct metrics *metrics, const struct metric *metric,
                     struct metric_labels labels)
{
    lock_series(metrics, metric, &labels);
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_add(struct metrics *metrics, const struct metric *metric, struct metric_labels labels,
                 double amount)
{
    BERTH_ASSERT(metric->type == METRIC_GAUGE || (metric->type == METRIC_COUNTER && amount >= 0));
    lock_series(metrics, metric, &labels)->value += amount;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_set(struct metrics *metrics, const struct metric *metric, struct metric_labels labels,
                 double value)
{
    BERTH_ASSERT(metric->type == METRIC_GAUGE);
    lock_series(metrics, metric, &labels)->value = value;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_raise(struct metrics *metrics, const struct metric *metric,
                   struct metric_labels labels, double value)
{
    BERTH_ASSERT(metric->type == METRIC_GAUGE);

    struct series *series = lock_series(metrics, metric, &labels);
    if (value > series->value)
        series->value = value;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_observe(struct metrics *metrics, const struct metric *metric,
                     struct metric_labels labels, double value)
{
    BERTH_ASSERT(metric->type == METRIC_HISTOGRAM);

    const size_t bucket_count = metric_bucket_count(metric);
    size_t bucket = 0;
    while (bucket < bucket_count && value > metric->buckets->bounds[bucket])
        bucket++;

    struct series *series = lock_series(metrics, metric, &labels);
    series->counts[bucket]++;
    series->value += value;
    pthread_mutex_unlock(&metrics->lock);
}

struct writing {
    const struct metrics *metrics;
    struct text *out;
};

static int write_families(void *context, struct berth_error *err)
{
    const struct writing *writing = context;

    (void)err;
    VECTOR_EACH (family, &writing->metrics->families)
        family_write(family, writing->out);
    return BERTH_OK;
}

int metrics_write(struct metrics *metrics, struct text *out, struct berth_error *err)
{
    pthread_mutex_lock(&metrics->lock);
    /* A guard of its own, so that running out of memory cannot jump past the unlock. */
    const int status =
        arena_guard(out->arena, write_families, &(struct writing){metrics, out}, err);
    pthread_mutex_unlock(&metrics->lock);
    return status;
}
